"""A proposal of the host's own, which `host_queue` has the host write."""

from reviewer.findings.case import Case
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState
from reviewer.memory.states import State


class Hosted(Remedy):
    def resolve(self, case: Case, present: CurrentState) -> Proposal | None:
        # Its file is checked only when it is accepted, so that a stale one can still be rejected.
        finding = case.finding
        if finding.id in present.decided:
            return None
        targets = tuple(filter(None, map(present.stash.memories.get, finding.refs)))
        if finding.hosted and finding.hosted.retires:
            retirements = tuple((each.ref, State.ARCHIVED) for each in targets)
            return Proposal(case, "archive", targets, losers=targets, retirements=retirements)
        return Proposal(case, "rewrite" if finding.refs else "promote", targets)
