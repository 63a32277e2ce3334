"""What deciding a proposal writes. The diff that is shown comes from this same plan."""

from reviewer.disk.changeset import naming
from reviewer.errors import Refused, Stale
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.lookup import remedy_for
from reviewer.ledger.marks import DECISION, TALLY, to_json
from reviewer.ledger.operations import Quote
from reviewer.markdown.document import read_document
from reviewer.memory.model import Memory
from reviewer.stash.notes import SHORT_NOTE, claims_of
from reviewer.stash.stash import Stash
from reviewer.writes import actions, claims
from reviewer.writes.plan import Plan


def plan_for(stash: Stash, proposal: Proposal, lock: bool = False) -> Plan:
    """Return the plan that accepts one proposal. With `lock`, it also locks what stays."""
    finding = proposal.finding
    reason = f"{finding.reason} ({finding.origin.by}) {proposal.policy}".strip()
    plan = Plan(stash, "accept", _summary(proposal), reason)
    add_acceptance(plan, proposal, lock)
    if proposal.case.drafted_by != "you":
        _require_whole_markdown(plan, proposal)
    return plan.settle()


def _summary(proposal: Proposal) -> str:
    """Return the line for the history. The headline counts every hunk, so it says if some were left."""
    taken, total = sum(placed.taken for placed in proposal.hunks), len(proposal.hunks)
    is_partial = taken < total and proposal.case.drafted_by != "you"
    return f"Accepted: {proposal.headline}" + (f", {taken} of {total} hunks" if is_partial else "")


def add_acceptance(plan: Plan, proposal: Proposal, lock: bool = False) -> None:
    """Add a proposal's writes to a plan. It refuses before the first edit, so a batch can go on without it."""
    if proposal.undecided:
        raise Refused(f"No winner is suggested for {proposal.headline}. {proposal.policy} Pick one first.")
    remedy = remedy_for(proposal.finding.category)
    remedy.require_unchanged(plan, proposal)
    if any(plan.mark(DECISION, key) for key in proposal.decision_keys):
        raise Stale(f"{proposal.headline} has been decided already.")
    kept = proposal.winner or proposal.memories[0]
    if lock and (proposal.kind in ("archive", "deprecate") or kept.outside):
        raise Refused("This leaves nothing in the stash to lock. Accept it without the lock.")
    plan.by_proposal = True
    remedy.add_to(plan, proposal)
    if lock and proposal.winning and _is_part_of_more(plan.stash, proposal):
        claims.add_seals(plan, kept.ref, [anchor.text for anchor in proposal.winning])
    elif lock and proposal.is_from_reader:
        claims.add_seals(plan, kept.ref, _new_claims(plan, kept))
    elif lock:
        actions.add_lock(plan, kept.ref)
    if proposal.keys:  # it ends by its own effect, and returns if that is reversed
        _count(plan, proposal, "accepted")
    else:
        add_decision(plan, proposal, "accepted")


def _require_whole_markdown(plan: Plan, proposal: Proposal) -> None:
    """Refuse a plan that breaks a fence, a table, emphasis, brackets or HTML. A person's own wording is theirs."""
    from reviewer.markdown.soundness import what_breaks

    # A merge may bring in what was broken in the other note already.
    merged = [plan.stash.document(memory).body for memory in proposal.losers if proposal.kind == "merge"]
    for change in plan.changes():
        if change.before is None or change.after is None:
            continue
        with naming(change.path):
            before, after = read_document(change.before).body, read_document(change.after).body
        if before != after and (broken := what_breaks(after, [before, *merged])):
            raise Refused(f"{change.path}: this edit would leave {broken}. Word it yourself, or reject it.")


def add_decision(plan: Plan, proposal: Proposal, decision: str) -> None:
    for key in proposal.decision_keys:
        plan.set_mark(DECISION, key, decision)
    _count(plan, proposal, decision)


def _new_claims(plan: Plan, memory: Memory) -> list[str]:
    """Return the claims that a plan brings into a note. The person has not confirmed its others."""
    before = {claim.text for claim in claims_of(plan.stash.document(memory))}
    after = claims_of(plan.document(plan.host.path_of(memory.ref)))
    return [claim.text for claim in after if claim.text not in before and claim.kind != "heading"]


def _is_part_of_more(stash: Stash, proposal: Proposal) -> bool:
    """Tell whether the winning claim stands in a long note or an index, of which the person has confirmed no more."""
    assert proposal.winner
    if any(anchor.in_header for anchor in proposal.winning):
        return False
    return proposal.winner.kind != "note" or len(claims_of(stash.document(proposal.winner))) > SHORT_NOTE


def _count(plan: Plan, proposal: Proposal, decision: str) -> None:
    """Count a decision in its judge's tally, and add the finding's evidence to the plan."""
    finding = proposal.finding
    plan.set_mark(TALLY, finding.id, to_json([finding.origin.by, decision]))
    quoted = {quote.ref for quote in finding.quotes}
    plan.evidence += [Quote(quote.ref, quote.text) for quote in finding.quotes]
    plan.evidence += [Quote(ref, "") for ref in dict.fromkeys(proposal.refs) if ref not in quoted]
