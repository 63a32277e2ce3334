"""Give one memory another state: archive it, revive it, or retire it since it is called outdated."""

from reviewer.findings.case import Case
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import Remedy, whole_memory
from reviewer.findings.state import CurrentState
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.stash.stash import Stash
from reviewer.writes import actions
from reviewer.writes.plan import Plan


class Archive(Remedy):
    """Archive a memory, unless its state has changed since the finding."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        memory = whole_memory(case.finding, state)
        if not memory or not memory.retirable or memory.state != case.finding.anchors[0].state:
            return None
        return Proposal(case, "archive", (memory,), losers=(memory,), retirements=((memory.ref, State.ARCHIVED),))


class ArchiveExpired(Archive):
    """Archive a memory whose expiry date has passed."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        proposal = super().resolve(case, state)
        return proposal if proposal and proposal.memories[0].expired(state.stash.settings.clock()) else None


class Revive(Remedy):
    """Restore a memory whose successors were all found wrong."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        memory = whole_memory(case.finding, state)
        fits = memory and not memory.hot and is_revivable(memory, state.stash)
        return Proposal(case, "revive", (memory,)) if memory and fits else None

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        actions.add_restoration(plan, proposal.memories[0])


class Outdated(Remedy):
    """Supersede a note if its finding names a successor, and else deprecate it."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        memory = whole_memory(case.finding, state)
        if not memory or not memory.retirable or not memory.current:
            return None
        heir = state.stash.memories.get(case.finding.successor)
        if heir and heir.current and heir.scope == memory.scope:
            retirement = ((memory.ref, State.SUPERSEDED),)
            return Proposal(case, "supersede", (memory, heir), heir, (memory,), retirements=retirement)
        return Proposal(case, "deprecate", (memory,), losers=(memory,), retirements=((memory.ref, State.DEPRECATED),))


def is_revivable(memory: Memory, stash: Stash) -> bool:
    """Tell whether a memory was superseded by notes that have all been found wrong, with nothing in their place."""
    if memory.state != State.SUPERSEDED:
        return False
    successors = [stash.memories.get(ref) for ref in stash.links.successors(memory.ref)]
    return bool(successors) and all(
        successor and successor.state == State.CONTRADICTED and not successor.successors for successor in successors
    )
