"""What deciding a proposal writes. The diff that is shown comes from this same plan."""

from reviewer.errors import Refused, Stale
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.registry import REMEDIES
from reviewer.ledger.marks import DECISION, TALLY, to_json
from reviewer.ledger.operations import Quote
from reviewer.stash.notes import SHORT_NOTE, claims_of
from reviewer.stash.stash import Stash
from reviewer.writes import actions, claims
from reviewer.writes.plan import Plan


def plan_for(stash: Stash, proposal: Proposal, lock: bool = False) -> Plan:
    finding = proposal.finding
    reason = f"{finding.reason} ({finding.judge}) {proposal.policy}".strip()
    plan = Plan(stash, "accept", f"Accepted: {proposal.headline}", reason)
    add_acceptance(plan, proposal, lock)
    return plan.settle()


def add_acceptance(plan: Plan, proposal: Proposal, lock: bool = False) -> None:
    """Every check that can fail comes before the first edit, so a batch can go on without this one."""
    if proposal.undecided:
        raise Refused(f"No winner is suggested for {proposal.headline}. {proposal.policy} Pick one first.")
    remedy = REMEDIES[proposal.finding.remedy]
    remedy.require_unchanged(plan, proposal)
    if any(plan.mark(DECISION, key) for key in proposal.decision_keys):
        raise Stale(f"{proposal.headline} has been decided already.")
    kept = proposal.winner or proposal.memories[0]
    if lock and (proposal.kind in ("archive", "deprecate") or kept.outside):
        raise Refused("This leaves nothing in the stash to lock. Accept it without the lock.")
    plan.by_proposal = True
    remedy.add_to(plan, proposal)
    if lock and proposal.winning and _is_part_of_more(proposal):
        claims.add_seals(plan, kept.ref, [anchor.text for anchor in proposal.winning])
    elif lock:
        actions.add_lock(plan, kept.ref)
    if proposal.keys:  # it ends by its own effect, and returns if that is reversed
        _count(plan, proposal, "accepted")
    else:
        add_decision(plan, proposal, "accepted")


def add_decision(plan: Plan, proposal: Proposal, decision: str) -> None:
    for key in proposal.decision_keys:
        plan.set_mark(DECISION, key, decision)
    _count(plan, proposal, decision)


def _is_part_of_more(proposal: Proposal) -> bool:
    """Then the person has confirmed that claim, and not the long note or the index around it."""
    assert proposal.winner and proposal.stash
    if any(anchor.in_header for anchor in proposal.winning):
        return False
    return proposal.winner.kind != "note" or len(claims_of(proposal.stash.document(proposal.winner))) > SHORT_NOTE


def _count(plan: Plan, proposal: Proposal, decision: str) -> None:
    finding = proposal.finding
    plan.set_mark(TALLY, finding.id, to_json([finding.judge, decision]))
    quoted = {each.ref for each in finding.evidence}
    plan.evidence += [Quote(each.ref, each.text) for each in finding.evidence]
    plan.evidence += [Quote(ref, "") for ref in dict.fromkeys(proposal.refs) if ref not in quoted]
