"""Claims that cannot all hold: one side wins, and the others are corrected, cut or retired."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from typing import NamedTuple

from reviewer.findings.case import Case
from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.keys import claims_key, pair_key
from reviewer.findings.policy import suggest
from reviewer.findings.problem import Problem
from reviewer.findings.proposal import Edit, Kind, Proposal
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState, ResolvedAnchor, locate
from reviewer.memory.model import Memory, is_later
from reviewer.memory.states import State
from reviewer.stash.stash import Stash
from reviewer.text.substitution import substitute

Side = list[ResolvedAnchor]
BY_POSITION = "Both claims are of one age, and only their order in the file says which is the later."


class Ruling(NamedTuple):
    """The side that wins a conflict, if any does, and why."""

    side: Side | None
    why: str
    cautions: tuple[str, ...] = ()


class Conflict(Remedy):
    """Let one side win, and correct, cut or retire the claims of the others."""

    is_rewordable = True
    may_supersede = True

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        finding = case.finding
        sides = _sides(finding, state)
        if len(sides) < 2:
            return None
        ruling = _choose(case, sides, state)
        first = ruling.side or sides[0]
        rivals = _undecided_rivals(first, sides, state)
        keys = tuple(dict.fromkeys(_key(rival, _counterpart(first, rival)) for rival in rivals))
        if ruling.side:
            return _settlement(case, ruling, rivals, keys, self.may_supersede)
        everyone = [*rivals, *first]
        if not rivals or not any(claim.may_lose or _can_go_whole(claim) for claim in everyone):
            return None
        memories = _distinct([*first, *rivals])
        kind: Kind = "contradict" if len(memories) > 1 and any(map(_can_go_whole, everyone)) else "revise"
        return Proposal(case, kind, memories * (2 if len(memories) == 1 else 1), policy=ruling.why, keys=keys)

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        ref, other = proposal.refs[0], proposal.refs[-1]
        rival = "Two of its claims conflict." if ref == other else f"It conflicts with {other}."
        yield Problem("pending_conflict", ref, f"{rival} {proposal.finding.reason}", "proposal", proposal.id)


class Contradiction(Conflict):
    """A conflict in which the loser was wrong all along, and not merely replaced."""

    may_supersede = False


class IndexLine(Conflict):
    """An index line that disagrees with its note. The host can write that line anew."""

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        finding = proposal.finding
        yield Problem(finding.category.check, proposal.refs[-1], finding.reason, "host")


class Settled(Remedy):
    """An open claim that later commits have settled. It is marked with those commits."""

    is_rewordable = True

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        finding = case.finding
        placed = next(iter(state.placed(finding.anchors)), None)
        if placed is None or not (placed.may_lose and placed.memory.current):
            return None
        anchor, memory = placed
        key = claims_key("conflict", memory, [anchor.text])
        if key in state.decided:
            return None
        return Proposal(case, "revise", (memory,), edits=(Edit(anchor, anchor.becomes or ""),), keys=(key,))


def deadlock(finding: Finding, state: CurrentState) -> tuple[Memory, Memory] | None:
    """Return the memory of a locked claim and one that disputes it, where no proposal may edit either."""
    sides = _sides(finding, state) if finding.relation == "conflict" else []
    for one, other in combinations(sides, 2):
        for rival in _undecided_rivals(one, [other], state):
            pair = (rival, _counterpart(one, rival))
            firm = all(
                claim.locked or not claim.memory.in_stash or claim.anchor.side == finding.category.favoured
                for claim in pair
            )
            if firm and any(claim.locked for claim in pair):
                older, newer = sorted(pair, key=lambda claim: (not claim.locked, _dated(claim).since or 0))
                return older.memory, newer.memory
    return None


def _sides(finding: Finding, state: CurrentState) -> list[Side]:
    """Group the claims that still stand by side. Each side starts with a locked claim, or else its newest."""
    sides: defaultdict[int, Side] = defaultdict(list)
    standing = [claim for claim in state.placed(finding.anchors) if claim.memory.current and not claim.memory.parent]
    if len({claim.memory.shared_scope for claim in standing}) > 1:
        return []
    for claim in standing:
        sides[claim.anchor.side].append(claim)
    return [
        sorted(
            side,
            key=lambda claim: (claim.locked, claim.memory.kind == "instructions", _dated(claim).since or 0),
            reverse=True,
        )
        for side in sides.values()
    ]


def _dated(placed: ResolvedAnchor) -> Memory:
    """Return the memory as the policy should see it: with the lock and the date of this claim."""
    anchor, memory = placed
    if placed.locked and not memory.hot:
        memory = memory._replace(hot=True, seal="intact")
    return memory if anchor.since is None else memory._replace(since=anchor.since, dated_by=anchor.dated_by)


def _choose(case: Case, sides: list[Side], state: CurrentState) -> Ruling:
    """Return the side that the person chose, where it may win; or else the one that the policy suggests."""
    finding, winning_text = case.finding, case.choice.winning_text
    suggested = _suggest(finding, sides, state)
    for side in sides:
        named = [claim for claim in side if claim.memory.ref == case.winner]
        if named and side is not suggested.side and winning_text in ("", *(claim.anchor.text for claim in named)):
            rivals = (claim for other in sides if other is not side for claim in other)
            if finding.category.favoured is None and any(claim.may_lose or _can_go_whole(claim) for claim in rivals):
                return Ruling(side, f"{case.winner} was chosen, over the policy.")
    return suggested


def _suggest(finding: Finding, sides: list[Side], state: CurrentState) -> Ruling:
    if finding.category.favoured is not None:
        favoured = next((side for side in sides if side[0].anchor.side == finding.category.favoured), None)
        return Ruling(favoured, "The texts themselves say which holds.")
    for side in sides:
        if side[0].memory.kind == "instructions":
            return Ruling(side, f"{side[0].memory.ref} is your own word.")
    best = reduce(lambda a, b: _duel(a, b, state).side or a, sides)
    duels = [_duel(best, other, state) for other in sides if other is not best]
    ruling = next((duel for duel in duels if duel.side is not best), duels[0])
    if ruling.side is not best:
        return ruling._replace(side=None)
    if not any(claim.memory.in_stash for side in sides if side is not best for claim in side):
        return Ruling(None, f"{ruling.why} The other is in another agent's store: open that to change it.")
    return ruling


def _duel(a: Side, b: Side, state: CurrentState) -> Ruling:
    """Return the ruling between two sides, by the policy or, within one file, by lock, age and position."""
    first, second = _dated(a[0]), _dated(b[0])
    support = [side[0].anchor.copies + len({claim.memory.ref for claim in side}) for side in (a, b)]
    operator, winner, why = suggest(state.stash.settings.policy, first, second, (support[0], support[1]))
    if first.ref != second.ref or operator == "ask":
        return Ruling(a if winner is first else b if winner else None, f"Policy {operator}: {why}")
    if winner:
        return Ruling(a if winner is first else b, f"The {'locked' if winner.hot else 'newer'} claim stays.")
    document = state.stash.document(first)
    lower = max((a, b), key=lambda side: getattr(locate(document, side[0].anchor), "start", 0))
    return Ruling(lower, "The claim lower in the file stays.", (BY_POSITION,))


def _undecided_rivals(winning: Side, sides: list[Side], state: CurrentState) -> list[ResolvedAnchor]:
    slots = {claim.anchor.slot for claim in winning}
    rivals = (claim for side in sides if side is not winning for claim in side if claim.anchor.slot in slots)
    return [rival for rival in rivals if not _is_decided(rival, _counterpart(winning, rival), state)]


def _is_decided(a: ResolvedAnchor, b: ResolvedAnchor, state: CurrentState) -> bool:
    return bool(state.decided) and (_key(a, b) in state.decided or pair_key(a.memory, b.memory) in state.decided)


def _key(a: ResolvedAnchor, b: ResolvedAnchor) -> str:
    return claims_key("conflict", a.memory, (a.anchor.text, b.anchor.text))


def _counterpart(side: Side, rival: ResolvedAnchor) -> ResolvedAnchor:
    return next(claim for claim in side if claim.anchor.slot == rival.anchor.slot)


def _settlement(
    case: Case, ruling: Ruling, rivals: list[ResolvedAnchor], keys: tuple[str, ...], may_supersede: bool
) -> Proposal | None:
    """Return the proposal that edits or retires the rivals of the winning side, or None if none may lose."""
    assert ruling.side
    winner, edits, retirements, losing = ruling.side[0], [], {}, []
    for rival in rivals:
        if _is_replaced_whole(rival, winner, rivals, case.finding):
            in_time = is_later(_dated(winner), _dated(rival)) and may_supersede
            retirements[rival.memory.ref] = State.SUPERSEDED if in_time else State.CONTRADICTED
        elif rival.may_lose:
            edits.append(_correction(rival.anchor, _counterpart(ruling.side, rival).anchor))
        else:
            continue
        losing.append(rival)
    if not losing:
        return None
    losers = _distinct(losing)
    kind: Kind = "revise" if edits else "contradict" if State.CONTRADICTED in retirements.values() else "supersede"
    winning = tuple(claim.anchor for claim in ruling.side if claim.memory.ref == winner.memory.ref)
    return Proposal(
        case,
        kind,
        (*losers, winner.memory),
        winner.memory,
        losers,
        ruling.why,
        tuple(edits),
        tuple(retirements.items()),
        winning,
        keys,
        ruling.cautions,
    )


def _can_go_whole(placed: ResolvedAnchor) -> bool:
    return placed.anchor.alone and placed.unchanged and placed.memory.retirable


def _is_replaced_whole(
    rival: ResolvedAnchor, winner: ResolvedAnchor, rivals: list[ResolvedAnchor], finding: Finding
) -> bool:
    """Tell whether the rival's whole note can be retired: all of it is disputed, and the winner is in its store."""
    memory, heir = rival.memory, winner.memory
    disputed = sum(claim.memory.ref == memory.ref for claim in rivals)
    all_disputed = disputed == sum(anchor.ref == memory.ref for anchor in finding.anchors)
    one_store = memory.store == heir.store and heir.kind in ("note", "main") and memory.ref != heir.ref
    return _can_go_whole(rival) and all_disputed and one_store


def _correction(loser: Anchor, winner: Anchor) -> Edit:
    """Return the smallest edit: the value alone if the wording then holds, or else the whole claim."""
    if loser.becomes is not None:
        return Edit(loser, loser.becomes)
    link = loser.text[: loser.link]
    if loser.ref == winner.ref and not (loser.in_header or winner.in_header):
        return Edit(loser, link)
    values = tuple(zip(loser.values, winner.values, strict=False))
    if values and all(substitute(loser.said, [pair]) != loser.said for pair in values):
        return Edit(loser, loser.text.removesuffix(loser.said) + substitute(loser.said, values), values)
    return Edit(loser, f"{link} — {winner.said}" if link else winner.said)


def _distinct(placed: list[ResolvedAnchor]) -> tuple[Memory, ...]:
    return tuple({claim.memory.ref: claim.memory for claim in placed}.values())
