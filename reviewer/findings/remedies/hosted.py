"""A proposal of the host's own, which `host_queue` has the host write."""

from reviewer.findings.finding import Finding
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState
from reviewer.memory.states import State


class Hosted(Remedy):
    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        """Its file is checked when it is accepted, so that a stale one can still be rejected."""
        if finding.id in present.decided:
            return None
        targets = tuple(filter(None, map(present.stash.memories.get, finding.refs)))
        if finding.external.get("retires"):
            retirements = tuple((each.ref, State.ARCHIVED) for each in targets)
            return Proposal(finding, "archive", targets, losers=targets, retirements=retirements)
        return Proposal(finding, "rewrite" if finding.refs else "promote", targets)
