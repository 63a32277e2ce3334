"""Cut a body into passages that can be rewritten one at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reviewer.markdown.claims import Claim

_INDENT = re.compile(r"[ \t]+")


class Hunk(NamedTuple):
    """A passage, and what a model would put in its place."""

    old: str
    new: str
    nth: int = 0  # among the places of its body that have this text
    later: tuple[str, ...] = ()  # claims further down, which the model was shown


class Stretch(NamedTuple):
    start: int
    end: int
    claims: tuple[Claim, ...]


def passages(body: str, claims: Sequence[Claim], size: int, is_fixed: Callable[[Claim], bool]) -> Iterator[Stretch]:
    """Yield runs of paragraphs and items under one heading, of up to `size` bytes.

    Headings, code, tables' heads and each paragraph or item with a fixed claim are part of none.
    An item comes with those nested in it, where they fit.
    """
    run: Stretch | None = None
    units = list(_units(body, claims, size))
    for unit, nested_end in zip(units, _nested_ends(body, units), strict=True):
        end = nested_end if _fits(body, unit.start, nested_end, size) else unit.end
        if any(claim.kind in ("heading", "code") or is_fixed(claim) for claim in unit.claims):
            yield from filter(None, [run])
            run = None
        elif run and _continues(body, run, unit) and _fits(body, run.start, end, size):
            run = Stretch(run.start, unit.end, run.claims + unit.claims)
        else:
            yield from filter(None, [run])
            run = unit
    yield from filter(None, [run])


def _units(body: str, claims: Sequence[Claim], size: int) -> Iterator[Stretch]:
    """Yield each paragraph or item, from the start of its line. One that is too long comes by sentences."""
    for block, group in groupby(claims, lambda claim: claim.block):
        members = tuple(group)
        if _fits(body, block, members[-1].end, size):
            yield Stretch(body.rfind("\n", 0, block) + 1, members[-1].end, members)
        else:
            yield from (Stretch(claim.start, claim.end, (claim,)) for claim in members)


def _nested_ends(body: str, units: list[Stretch]) -> list[int]:
    """Return, for each unit, where the last of the units that are nested in it ends."""
    ends = [unit.end for unit in units]
    parents: list[tuple[int, int]] = []  # indent and number
    for number, unit in enumerate(units):
        indent = _indent(body, unit)
        while parents and parents[-1][0] >= indent:
            parents.pop()
        for _, parent in parents:
            ends[parent] = unit.end
        parents.append((indent, number))
    return ends


def _indent(body: str, stretch: Stretch) -> int:
    found = _INDENT.match(body, stretch.start)
    return len(found[0].expandtabs(4)) if found else 0


def _fits(body: str, start: int, end: int, size: int) -> bool:
    return end - start <= size and len(body[start:end].encode()) <= size


def _continues(body: str, run: Stretch, unit: Stretch) -> bool:
    """Tell whether a unit may join a run.

    Nothing but space may stand between them, and both must be whole blocks or both parts of one.
    """
    if _indent(body, unit) < _indent(body, run):
        return False  # a draft takes the indent of its first line, which would nest this one
    last, first = run.claims[-1], unit.claims[0]
    is_part = any(body[stretch.start - 1 : stretch.start] not in ("", "\n") for stretch in (run, unit))
    same_sort = (last.kind == "row") == (first.kind == "row")
    return same_sort and not body[run.end : unit.start].strip(" \t\n>") and (last.block == first.block or not is_part)


def with_passage(body: str, start: int, end: int, text: str) -> str:
    """Return the body with `text` in place of a passage.

    An empty text cuts the passage, with the lines that only it needed.
    """
    before, after = body[:start], body[end:]
    if text:
        return before + text + after
    if before[-1:] not in ("", "\n") or after.lstrip(" ")[:1] not in ("", "\n"):
        return before + after.lstrip(" ")
    after = after.lstrip(" ").removeprefix("\n")
    if not after.strip():
        return before.rstrip("\n") + "\n"
    return before + (after.lstrip("\n") if not before or before.endswith("\n\n") else after)
