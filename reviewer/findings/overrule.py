"""Settle a conflict against its locked side. No proposal changes a locked text, but a person may."""

from collections.abc import Sequence

from reviewer.errors import NeedsConfirmation, Refused
from reviewer.findings.case import Case, Choice
from reviewer.findings.finding import Anchor
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.remedies.lookup import remedy_for, resolve
from reviewer.findings.state import CurrentState, ResolvedAnchor
from reviewer.ledger.operations import Quote
from reviewer.markdown.claims import flat
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan

_LONGEST_QUOTE = 160


class _Unlocked(CurrentState):
    """The current state as it would be if nothing were locked."""

    def placed(self, anchors: Sequence[Anchor]) -> list[ResolvedAnchor]:
        unlocked = super().placed(anchors)
        return [
            ResolvedAnchor(anchor, memory._replace(hot=False, seal="", sealed_claims=())) for anchor, memory in unlocked
        ]


def wins_by_lock(proposal: Proposal) -> bool:
    """Tell whether the winning claim of a conflict is locked."""
    winner = proposal.winner
    if winner is None or not winner.in_stash or proposal.finding.relation != "conflict":
        return False
    return any(ResolvedAnchor(anchor, winner).locked for anchor in proposal.winning)


def plan_for(stash: Stash, queue: Queue, proposal: Proposal, force: bool) -> Plan:
    """Return the plan that accepting the other side would write if nothing were locked."""
    locked, held = proposal.winner, proposal.winning[0]
    assert locked
    rivals = [anchor for anchor in proposal.finding.anchors if anchor.side != held.side and anchor.ref in proposal.refs]
    rival = max(rivals, key=lambda anchor: anchor.since or getattr(stash.lookup(anchor.ref), "since", 0) or 0)
    finding = proposal.finding
    swapped = resolve(Case(finding, choice=Choice(rival.ref, rival.text)), _Unlocked(*queue.state()))
    if swapped is None or not swapped.winning or swapped.winning[0].side != rival.side:
        raise Refused(f"The locked claim cannot be changed from here. Contradict it in {locked.ref}.")
    plan = Plan(stash, "contradict", f"Overruled {locked.ref} by {rival.ref}", finding.reason)
    for memory in (memory for memory in proposal.memories if memory.in_stash):
        plan.expect(memory)
    plan.evidence += [Quote(quote.ref, quote.text) for quote in finding.quotes]
    remedy_for(finding.category).add_to(plan, swapped)
    plan.settle()
    if not force:
        old, new = (flat(anchor.said)[:_LONGEST_QUOTE] for anchor in (held, rival))
        result = "retires that memory" if locked.ref in dict(swapped.retirements) else "corrects that claim"
        raise NeedsConfirmation(
            f"Overrule the lock? This {result}.\n\n{locked.ref} is locked:\n{old}\n\n{rival.ref} says:\n{new}"
        )
    return plan
