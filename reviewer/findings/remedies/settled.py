"""An open claim that later commits have settled: it is marked, with the commits that say so."""

from reviewer.findings.finding import Finding
from reviewer.findings.keys import claims_key
from reviewer.findings.proposal import Edit, Proposal
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState


class Settled(Remedy):
    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        placed = next(iter(present.placed(finding.anchors)), None)
        if placed is None or not (placed.editable and placed.memory.current):
            return None
        anchor, memory = placed
        key = claims_key("conflict", memory, [anchor.text])
        if key in present.decided:
            return None
        return Proposal(finding, "revise", (memory,), edits=(Edit(anchor, anchor.becomes or ""),), keys=(key,))
