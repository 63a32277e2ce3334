"""What accepting a proposal writes. The diff that is shown comes from this same plan."""

import posixpath
from typing import NamedTuple

from reviewer.errors import Refused, Stale
from reviewer.judges import guard
from reviewer.judges.guard import Flag
from reviewer.judges.verdict import Clash
from reviewer.ledger.marks import DECISION, TALLY, to_json
from reviewer.ledger.operations import Quote
from reviewer.markdown.encoding import with_newline
from reviewer.markdown.splice import with_fields
from reviewer.memory.model import Memory
from reviewer.memory.refs import link_to
from reviewer.memory.states import CAPTURE_KEY, LINK_KEYS, STATE_KEY, State
from reviewer.memory.summary import PROMOTED_KEY
from reviewer.proposals import drafts
from reviewer.proposals.resolve import Proposal
from reviewer.stash.stash import Stash
from reviewer.text.substitution import substitute
from reviewer.writes import actions
from reviewer.writes.plan import Plan


class Draft(NamedTuple):
    ref: str
    body: str
    flags: list[Flag]


def draft_of(proposal: Proposal, stash: Stash) -> Draft | None:
    """The new body, for the kinds that write one, and what the guard says of it."""
    finding = proposal.finding
    if proposal.kind not in ("merge", "revise", "rewrite") or proposal.undecided or finding.external:
        return None
    bodies = [stash.document(memory).body for memory in proposal.memories]
    written = None if finding.plain else finding.draft
    gone: list[str] = []
    if proposal.kind == "merge":
        target, own = proposal.refs[1], finding.own.get(proposal.refs[0], [])
        body = drafts.union(bodies[1], bodies[0], own) if written is None else written
    elif proposal.winner:
        clashes = _clashes(proposal)
        target, gone = proposal.refs[0], [text for c in clashes for text in [old for old, _ in c.values] or [c.a]]
        body = drafts.revision(bodies[0], clashes) if written is None else written
        stays = guard.flags([bodies[0]], body, gone)
        invented = [flag for flag in guard.flags(bodies, body) if flag.change == "invents"]
        return Draft(target, body, [flag for flag in stays if flag.change == "drops"] + invented)
    else:
        target, body = proposal.refs[0], written or ""
        gone = finding.own.get(target, [])
    return Draft(target, body, guard.flags(bodies, body, gone))


def _clashes(proposal: Proposal) -> list[Clash]:
    """Turned so that side A is the loser's."""
    if proposal.refs[0] == proposal.finding.refs[0]:
        return list(proposal.finding.clashes)
    return [clash.reversed() for clash in proposal.finding.clashes]


def add_acceptance(plan: Plan, proposal: Proposal, lock: bool = False) -> None:
    """Every check that can fail comes before the first edit, so a batch can go on without this one."""
    if proposal.undecided:
        raise Refused(f"No winner is suggested for {proposal.headline}. {proposal.policy} Pick one first.")
    for shown in proposal.memories:
        now = plan.expect(shown)
        if (now.text_hash, now.state, now.hot) != (shown.text_hash, shown.state, shown.hot):
            raise Stale(f"{shown.ref} is changed by another decision, so this proposal has to be worked out again.")
    if any(plan.mark(DECISION, key) for key in proposal.decision_keys):
        raise Stale(f"{proposal.headline} has been decided already.")
    draft = draft_of(proposal, plan.stash)
    if draft and not draft.body.strip():
        raise Refused(f"{draft.ref}: the draft is empty. Edit it, or archive the memory.")
    if lock and proposal.kind == "archive":
        raise Refused("Archiving leaves nothing to lock. Accept it without the lock.")
    plan.by_proposal = True
    winner, kind = proposal.winner, proposal.kind
    if draft:
        _write_draft(plan, proposal, draft)
    if winner and kind != "revise":
        state = State.CONTRADICTED if kind == "contradict" else State.SUPERSEDED
        for loser in proposal.losers:
            actions.add_retirement(plan, loser.ref, state, winner.ref, absorbed=kind in ("retire", "merge"))
    elif kind == "archive":
        actions.add_retirement(plan, proposal.refs[0], State.ARCHIVED, None)
    elif kind == "revive":
        actions.add_restoration(plan, proposal.memories[0])
    elif kind == "promote":
        _promote(plan, proposal.memories[0])
    if lock:
        actions.add_lock(plan, (winner or proposal.memories[0]).ref)
    if proposal.finding.relation == "none":  # the others end by their own effect, and return if it is reversed
        add_decision(plan, proposal, "accepted")
    else:
        _count(plan, proposal, "accepted")


def add_decision(plan: Plan, proposal: Proposal, decision: str) -> None:
    for key in proposal.decision_keys:
        plan.set_mark(DECISION, key, decision)
    _count(plan, proposal, decision)


def _count(plan: Plan, proposal: Proposal, decision: str) -> None:
    finding = proposal.finding
    plan.set_mark(TALLY, finding.id, to_json([finding.judge, decision]))
    quoted = {quote.ref for quote in finding.evidence}
    plan.evidence += [*finding.evidence, *(Quote(ref, "") for ref in proposal.refs if ref not in quoted)]


def _write_draft(plan: Plan, proposal: Proposal, draft: Draft) -> None:
    path = plan.host.path_of(draft.ref)
    replaced = tuple(pair for clash in _clashes(proposal) for pair in clash.values)
    old = plan.document(path).body
    lead, tail = old[: len(old) - len(old.lstrip("\n"))], old[len(old.rstrip("\n")) :]
    plan.set_body(draft.ref, lead + with_newline(draft.body, "\n").strip("\n") + tail, replaced)
    if plan.stash.settings.states == "ledger":
        return
    description = plan.document(path).header.values.get("description")
    if isinstance(description, str) and proposal.kind == "revise":
        whole = [(clash.a.rstrip("."), clash.b.rstrip(".")) for clash in _clashes(proposal) if not clash.values]
        plan.set_fields(draft.ref, {"description": substitute(description, [*replaced, *whole])})
    if proposal.kind == "merge" and proposal.winner:
        loser, survivor = proposal.losers[0], proposal.winner
        if set(loser.tags) - set(survivor.tags):
            plan.set_fields(draft.ref, {"tags": list(dict.fromkeys(survivor.tags + loser.tags))})
        if loser.state == State.ASSERTED:  # a proposal never demotes what a person confirmed
            plan.set_belief(draft.ref, {STATE_KEY: State.ASSERTED.value})


def promotion_path(memory: Memory) -> str:
    return f"knowledge/{posixpath.basename(memory.ref)}.md"


def _promote(plan: Plan, memory: Memory) -> None:
    path = promotion_path(memory)
    if plan.read(path) is not None:
        raise Refused(f"{path} is there already, and is not overwritten. Rename it, or edit it by hand.")
    document = plan.document(plan.host.path_of(memory.ref))
    fields: dict[str, str | list[str] | None] = dict.fromkeys(
        (STATE_KEY, CAPTURE_KEY, "inferenceProcessed", *LINK_KEYS.values())
    )
    expected = plan.host.header_for_new(memory.ref, memory.description)
    fields |= {key: value for key, value in expected.items() if not document.get(key)}
    if document.header.values.get("type") == "memory":
        fields["type"] = "knowledge"
    fields[PROMOTED_KEY] = link_to(memory.ref)
    plan.save(path, with_fields(document, fields))
