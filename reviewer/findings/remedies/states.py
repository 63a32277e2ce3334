"""Give one memory another state: archive it, revive it, or retire it since it is called outdated."""

from reviewer.checks.upkeep import is_revivable
from reviewer.findings.finding import Finding
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import Remedy, whole_memory
from reviewer.findings.state import CurrentState
from reviewer.memory.states import State
from reviewer.writes import actions
from reviewer.writes.plan import Plan


class Archive(Remedy):
    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        memory = whole_memory(finding, present)
        if not memory or not memory.retirable or memory.state != finding.details.get("state"):
            return None
        if finding.details.get("expiry") and not memory.expired(present.stash.settings.clock()):
            return None
        return Proposal(finding, "archive", (memory,), losers=(memory,), retirements=((memory.ref, State.ARCHIVED),))


class Revive(Remedy):
    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        memory = whole_memory(finding, present)
        fits = memory and not memory.hot and is_revivable(memory, present.stash)
        return Proposal(finding, "revive", (memory,)) if memory and fits else None

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        actions.add_restoration(plan, proposal.memories[0])


class Outdated(Remedy):
    """Superseded where the text names a successor, and else deprecated."""

    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        memory = whole_memory(finding, present)
        if not memory or not memory.retirable or not memory.current:
            return None
        heir = present.stash.memories.get(finding.winner)
        if heir and heir.current and heir.scope == memory.scope:
            retirement = ((memory.ref, State.SUPERSEDED),)
            return Proposal(finding, "supersede", (memory, heir), heir, (memory,), retirements=retirement)
        return Proposal(
            finding, "deprecate", (memory,), losers=(memory,), retirements=((memory.ref, State.DEPRECATED),)
        )
