"""A proposal of the host's own, which `host_queue` has the host write."""

from reviewer.findings.case import Case
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState
from reviewer.memory.states import State


class Hosted(Remedy):
    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        # Its file is checked only when it is accepted, so that a stale one can still be rejected.
        finding = case.finding
        if finding.id in state.decided:
            return None
        targets = tuple(filter(None, map(state.stash.memories.get, finding.refs)))
        if finding.hosted and finding.hosted.retires:
            retirements = tuple((memory.ref, State.ARCHIVED) for memory in targets)
            return Proposal(case, "archive", targets, losers=targets, retirements=retirements)
        return Proposal(case, "rewrite" if finding.refs else "promote", targets)
