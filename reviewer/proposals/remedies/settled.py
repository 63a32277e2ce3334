"""An open claim that later commits have settled: it is marked, with the commits that say so."""

from reviewer.detectors.finding import Finding
from reviewer.detectors.keys import claims_key
from reviewer.proposals.present import Present
from reviewer.proposals.proposal import Edit, Proposal
from reviewer.proposals.remedies.remedy import Remedy


class Settled(Remedy):
    def resolve(self, finding: Finding, present: Present) -> Proposal | None:
        placed = next(iter(present.placed(finding.anchors)), None)
        if placed is None or not (placed.editable and placed.memory.current):
            return None
        anchor, memory = placed
        key = claims_key("conflict", memory, [anchor.text])
        if key in present.decided:
            return None
        return Proposal(finding, "revise", (memory,), edits=(Edit(anchor, anchor.becomes or ""),), keys=(key,))
