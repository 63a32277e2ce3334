"""Cut a body into passages that can be rewritten one at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reviewer.markdown.claims import Claim


class Stretch(NamedTuple):
    start: int
    end: int
    claims: tuple[Claim, ...]


def passages(body: str, claims: Sequence[Claim], size: int, is_fixed: Callable[[Claim], bool]) -> Iterator[Stretch]:
    """Runs of paragraphs and items under one heading, of up to `size` bytes.

    Headings, code, tables' heads and each paragraph or item with a fixed claim are part of none.
    """
    run: Stretch | None = None
    for unit in _units(body, claims, size):
        if any(claim.kind in ("heading", "code") or is_fixed(claim) for claim in unit.claims):
            yield from filter(None, [run])
            run = None
        elif run and _continues(body, run, unit) and len(body[run.start : unit.end].encode()) <= size:
            run = Stretch(run.start, unit.end, run.claims + unit.claims)
        else:
            yield from filter(None, [run])
            run = unit
    yield from filter(None, [run])


def _units(body: str, claims: Sequence[Claim], size: int) -> Iterator[Stretch]:
    """Each paragraph or item, from the start of its line. One that is too long comes sentence by sentence."""
    for block, group in groupby(claims, lambda claim: claim.block):
        members = tuple(group)
        if len(body[block : members[-1].end].encode()) <= size:
            yield Stretch(body.rfind("\n", 0, block) + 1, members[-1].end, members)
        else:
            yield from (Stretch(claim.start, claim.end, (claim,)) for claim in members)


def _continues(body: str, run: Stretch, unit: Stretch) -> bool:
    """Nothing stands between them but space, and both are whole blocks or both parts of one."""
    last, first = run.claims[-1], unit.claims[0]
    is_part = any(body[each.start - 1 : each.start] not in ("", "\n") for each in (run, unit))
    same_sort = (last.kind == "row") == (first.kind == "row")
    return same_sort and not body[run.end : unit.start].strip(" \t\n>") and (last.block == first.block or not is_part)


def with_passage(body: str, start: int, end: int, text: str) -> str:
    """An empty text cuts the passage, with the lines that only it needed."""
    before, after = body[:start], body[end:]
    if text:
        return before + text + after
    if before[-1:] not in ("", "\n") or after.lstrip(" ")[:1] not in ("", "\n"):
        return before + after.lstrip(" ")
    after = after.lstrip(" ").removeprefix("\n")
    if not after.strip():
        return before.rstrip("\n") + "\n"
    return before + (after.lstrip("\n") if not before or before.endswith("\n\n") else after)
