"""Claims that cannot all hold: one side wins, and the others are corrected, cut or retired."""

from collections import defaultdict
from functools import reduce
from itertools import combinations
from typing import NamedTuple

from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.keys import claims_key, pair_key
from reviewer.findings.policy import suggest
from reviewer.findings.proposal import Edit, Kind, Proposal
from reviewer.findings.remedies.remedy import Remedy
from reviewer.findings.state import CurrentState, ResolvedAnchor, locate
from reviewer.memory.model import Memory, is_later
from reviewer.memory.states import State
from reviewer.text.substitution import substitute

Side = list[ResolvedAnchor]
BY_POSITION = "Both claims are of one age, and only their order in the file says which is the later."


class Choice(NamedTuple):
    side: Side | None
    why: str
    cautions: tuple[str, ...] = ()


class Conflict(Remedy):
    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        sides = _sides(finding, present)
        if len(sides) < 2:
            return None
        choice = _choose(finding, sides, present)
        first = choice.side or sides[0]
        rivals = _undecided_rivals(first, sides, present)
        keys = tuple(dict.fromkeys(_key(rival, _counterpart(first, rival)) for rival in rivals))
        if choice.side:
            return _settlement(finding, choice, rivals, keys)
        everyone = [*rivals, *first]
        if not rivals or not any(each.editable or _can_go_whole(each) for each in everyone):
            return None
        memories = _distinct([*first, *rivals])
        kind: Kind = "contradict" if len(memories) > 1 and any(map(_can_go_whole, everyone)) else "revise"
        return Proposal(finding, kind, memories * (2 if len(memories) == 1 else 1), policy=choice.why, keys=keys)


def deadlock(finding: Finding, present: CurrentState) -> tuple[Memory, Memory] | None:
    """A locked claim, and what disputes it and cannot be edited either. No proposal can settle that."""
    sides = _sides(finding, present)
    for one, other in combinations(sides, 2):
        for rival in _undecided_rivals(one, [other], present):
            pair = (rival, _counterpart(one, rival))
            firm = all(each.locked or each.memory.outside or each.anchor.side == finding.favoured for each in pair)
            if firm and any(each.locked for each in pair):
                older, newer = sorted(pair, key=lambda each: (not each.locked, _dated(each).since or 0))
                return older.memory, newer.memory
    return None


def _sides(finding: Finding, present: CurrentState) -> list[Side]:
    """Each starts with the claim that speaks for it: a locked one, or else the newest."""
    sides: defaultdict[int, Side] = defaultdict(list)
    standing = [each for each in present.placed(finding.anchors) if each.memory.current and not each.memory.parent]
    if len({each.memory.shared_scope for each in standing}) > 1:
        return []
    for each in standing:
        sides[each.anchor.side].append(each)
    return [
        sorted(
            side,
            key=lambda each: (each.locked, each.memory.kind == "instructions", _dated(each).since or 0),
            reverse=True,
        )
        for side in sides.values()
    ]


def _dated(placed: ResolvedAnchor) -> Memory:
    """The memory as the policy should see it: with the lock and the date of this claim."""
    anchor, memory = placed
    if placed.locked and not memory.hot:
        memory = memory._replace(hot=True, seal="intact")
    return memory if anchor.since is None else memory._replace(since=anchor.since, dated_by=anchor.dated_by)


def _choose(finding: Finding, sides: list[Side], present: CurrentState) -> Choice:
    suggested = _suggest(finding, sides, present)
    for side in sides:
        named = [each for each in side if each.memory.ref == finding.winner]
        if named and side is not suggested.side and finding.winning_text in ("", *(each.anchor.text for each in named)):
            rivals = (each for other in sides if other is not side for each in other)
            if finding.favoured is None and any(each.editable or _can_go_whole(each) for each in rivals):
                return Choice(side, f"{finding.winner} was chosen, over the policy.")
    return suggested


def _suggest(finding: Finding, sides: list[Side], present: CurrentState) -> Choice:
    if finding.favoured is not None:
        favoured = next((side for side in sides if side[0].anchor.side == finding.favoured), None)
        return Choice(favoured, "The texts themselves say which holds.")
    for side in sides:
        if side[0].memory.kind == "instructions":
            return Choice(side, f"{side[0].memory.ref} is your own word.")
    best = reduce(lambda a, b: _duel(a, b, present).side or a, sides)
    duels = [_duel(best, other, present) for other in sides if other is not best]
    choice = next((each for each in duels if each.side is not best), duels[0])
    if choice.side is not best:
        return choice._replace(side=None)
    if all(each.memory.outside for side in sides if side is not best for each in side):
        return Choice(None, f"{choice.why} The other is in another agent's store: open that to change it.")
    return choice


def _duel(a: Side, b: Side, present: CurrentState) -> Choice:
    first, second = _dated(a[0]), _dated(b[0])
    support = [side[0].anchor.copies + len({each.memory.ref for each in side}) for side in (a, b)]
    operator, winner, why = suggest(present.stash.settings.policy, first, second, (support[0], support[1]))
    if first.ref != second.ref or operator == "ask":
        return Choice(a if winner is first else b if winner else None, f"Policy {operator}: {why}")
    if winner:
        return Choice(a if winner is first else b, f"The {'locked' if winner.hot else 'newer'} claim stays.")
    document = present.stash.document(first)
    lower = max((a, b), key=lambda side: getattr(locate(document, side[0].anchor), "start", 0))
    return Choice(lower, "The claim lower in the file stays.", (BY_POSITION,))


def _undecided_rivals(winning: Side, sides: list[Side], present: CurrentState) -> list[ResolvedAnchor]:
    slots = {each.anchor.slot for each in winning}
    rivals = (each for side in sides if side is not winning for each in side if each.anchor.slot in slots)
    return [rival for rival in rivals if not _is_decided(rival, _counterpart(winning, rival), present)]


def _is_decided(a: ResolvedAnchor, b: ResolvedAnchor, present: CurrentState) -> bool:
    return bool(present.decided) and (_key(a, b) in present.decided or pair_key(a.memory, b.memory) in present.decided)


def _key(a: ResolvedAnchor, b: ResolvedAnchor) -> str:
    return claims_key("conflict", a.memory, (a.anchor.text, b.anchor.text))


def _counterpart(side: Side, rival: ResolvedAnchor) -> ResolvedAnchor:
    return next(each for each in side if each.anchor.slot == rival.anchor.slot)


def _settlement(
    finding: Finding, choice: Choice, rivals: list[ResolvedAnchor], keys: tuple[str, ...]
) -> Proposal | None:
    assert choice.side
    winner, edits, retirements, losing = choice.side[0], [], {}, []
    for rival in rivals:
        if _is_replaced_whole(rival, winner, rivals, finding):
            in_time = is_later(_dated(winner), _dated(rival)) and finding.details.get("kind") != "contradict"
            retirements[rival.memory.ref] = State.SUPERSEDED if in_time else State.CONTRADICTED
        elif rival.editable:
            edits.append(_correction(rival.anchor, _counterpart(choice.side, rival).anchor))
        else:
            continue
        losing.append(rival)
    if not losing:
        return None
    losers = _distinct(losing)
    kind: Kind = "revise" if edits else "contradict" if State.CONTRADICTED in retirements.values() else "supersede"
    winning = tuple(each.anchor for each in choice.side if each.memory.ref == winner.memory.ref)
    return Proposal(
        finding,
        kind,
        (*losers, winner.memory),
        winner.memory,
        losers,
        choice.why,
        tuple(edits),
        tuple(retirements.items()),
        winning,
        keys,
        choice.cautions,
    )


def _can_go_whole(placed: ResolvedAnchor) -> bool:
    return placed.anchor.alone and placed.unchanged and placed.memory.retirable


def _is_replaced_whole(
    rival: ResolvedAnchor, winner: ResolvedAnchor, rivals: list[ResolvedAnchor], finding: Finding
) -> bool:
    """No agent's note is retired for another's, and none while a person holds one of its claims to be true."""
    memory, heir = rival.memory, winner.memory
    disputed = sum(each.memory.ref == memory.ref for each in rivals)
    all_disputed = disputed == sum(anchor.ref == memory.ref for anchor in finding.anchors)
    renamed = finding.detector == "old-name"
    one_store = memory.store == heir.store and heir.kind in ("note", "main") and memory.ref != heir.ref
    return _can_go_whole(rival) and all_disputed and one_store and not renamed


def _correction(loser: Anchor, winner: Anchor) -> Edit:
    """The smallest edit: the value alone if the wording then holds, else the claim."""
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
    return tuple({each.memory.ref: each.memory for each in placed}.values())
