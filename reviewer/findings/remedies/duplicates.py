"""What is said twice: retire a needless note, merge two that overlap, or cut a repeated claim."""

from reviewer.findings.case import Case
from reviewer.findings.finding import Finding
from reviewer.findings.keys import claims_key, pair_key
from reviewer.findings.proposal import Edit, Kind, Proposal
from reviewer.findings.remedies.remedy import NewBody, Remedy, write_body
from reviewer.findings.state import CurrentState
from reviewer.markdown.edits import union
from reviewer.memory.model import Memory
from reviewer.memory.states import STATE_KEY, State
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan


class Retire(Remedy):
    """Keep one of several duplicate notes, and supersede the rest."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        finding = case.finding
        members = _members(finding, state)
        with_own = {anchor.ref for anchor in finding.anchors if anchor.own}
        able = [memory for memory in members if memory.current and (memory.ref in with_own or not with_own)]
        if not able:
            return None
        survivor = max(able, key=lambda memory: (memory.ref == case.winner, memory.keep_priority))
        needless = (
            memory for memory in members if memory is not survivor and memory.retirable and memory.ref not in with_own
        )
        losers = tuple(memory for memory in needless if pair_key(survivor, memory) not in state.decided)
        why = "holds every claim" if with_own else _why_kept(case, survivor)
        return _absorption(case, "retire", survivor, losers, why) if losers else None


class Merge(Remedy):
    """Merge two overlapping notes into one, and supersede the other."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        finding = case.finding
        members = _members(finding, state)
        able = [memory for memory in members if memory.current]
        if not able or any(memory.hot for memory in members) or pair_key(*members) in state.decided:
            return None
        own = {anchor.ref: len(anchor.own) for anchor in finding.anchors}

        def fitness(memory: Memory) -> tuple[object, ...]:
            """Rank a note as the one to keep. The fuller note stays, since it takes the smaller edit."""
            chosen, asserted = memory.ref == case.winner, memory.state == State.ASSERTED
            return not memory.retirable, chosen, asserted, own[memory.ref], memory.keep_priority

        survivor = max(able, key=fitness)
        losers = tuple(memory for memory in members if memory is not survivor and memory.retirable)
        return _absorption(case, "merge", survivor, losers, _why_kept(case, survivor)) if losers else None

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody:
        from reviewer.text import guard

        body = _merged(proposal, stash)
        return NewBody(
            proposal.refs[1], body, guard.flags([stash.document(memory).body for memory in proposal.memories], body)
        )

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        loser, survivor = proposal.memories
        write_body(plan, survivor.ref, _merged(proposal, plan.stash))
        if plan.takes_header(survivor):
            if set(loser.tags) - set(survivor.tags):
                plan.set_fields(survivor.ref, {"tags": list(dict.fromkeys(survivor.tags + loser.tags))})
            if loser.state == State.ASSERTED:  # a proposal never demotes what a person confirmed
                plan.set_belief(survivor.ref, {STATE_KEY: State.ASSERTED.value})
        super().add_to(plan, proposal)


class Repeat(Remedy):
    """Cut the spare copies of a claim that one file repeats."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        finding = case.finding
        standing = [placed for placed in state.placed(finding.anchors) if placed.memory.current]
        kept = tuple(placed.anchor for placed in standing if placed.anchor.side)
        edits = tuple(Edit(placed.anchor, "") for placed in standing if not placed.anchor.side and placed.may_lose)
        if not kept or not edits:
            return None
        memory = standing[0].memory
        key = claims_key("repeat", memory, (anchor.text for anchor in finding.anchors))
        if key in state.decided:
            return None
        return Proposal(
            case, "revise", (memory, memory), memory, (memory,), "One copy stays.", edits, winning=kept, keys=(key,)
        )


def _merged(proposal: Proposal, stash: Stash) -> str:
    if (written := proposal.case.body) is not None:
        return written
    other, survivor = (stash.document(memory).body for memory in proposal.memories)
    return union(
        survivor, other, next(anchor.own for anchor in proposal.finding.anchors if anchor.ref == proposal.refs[0])
    )


def _members(finding: Finding, state: CurrentState) -> list[Memory]:
    members = [placed.memory for placed in state.placed(finding.anchors) if placed.memory.compared]
    if len(members) < 2 or len({memory.scope for memory in members}) > 1:
        return []
    return [] if any(key in state.decided for key in _shared_keys(finding, members[0])) else members


def _shared_keys(finding: Finding, memory: Memory) -> list[str]:
    """Return a key for the claims that two notes share, so that a rejection survives edits to their other claims."""
    texts = [quote.text for quote in finding.quotes]
    return [claims_key(f"shared {memory.store}", memory, texts)] if texts and len(finding.anchors) == 2 else []


def _absorption(case: Case, kind: Kind, survivor: Memory, losers: tuple[Memory, ...], why: str) -> Proposal:
    """Return a proposal in which `survivor` supersedes the `losers`."""
    return Proposal(
        case,
        kind,
        (*losers, survivor),
        survivor,
        losers,
        f"{survivor.ref} {why}.",
        retirements=tuple((loser.ref, State.SUPERSEDED) for loser in losers),
        keys=(*sorted({pair_key(survivor, loser) for loser in losers}), *_shared_keys(case.finding, survivor)),
    )


def _why_kept(case: Case, survivor: Memory) -> str:
    if survivor.ref == case.winner:
        return "was chosen to stay"
    return "is locked" if survivor.hot else "was confirmed" if survivor.state == State.ASSERTED else "stays"
