"""The ways in which a locked claim could be written into a body, with as much of its place as the body lacks."""

from collections.abc import Iterator
from os.path import commonprefix

from reviewer.ledger.marks import SealedClaim
from reviewer.markdown.structure import Block, Structure, heading_level, is_item, place_key

_TRIES_PER_DEPTH = 3


def insertions(lock: SealedClaim, text: str, structure: Structure, near: int) -> Iterator[str]:
    """Yield bodies that have the claim, written as `text`, for the caller to check.

    Those that need the fewest of its headings and parents written again come first, then those nearest to `near`.
    """
    place = lock.place or ()
    lines = [*place, lock.lead + text]
    borders = list(zip([None, *structure.blocks], [*structure.blocks, None], strict=True))
    borders.sort(key=lambda border: _distance(border[0], border[1], near))
    for depth in range(len(place), -1, -1):
        tries = 0
        for above, below in borders:
            if _is_under(above, place[:depth], structure) and _has_room(above, below, depth, lines[depth]):
                indented = _indented(lines[depth:], place[:depth], above)
                yield _inserted(structure.body, indented, above, below, lock.kind == "row" and depth == len(place))
                if (tries := tries + 1) == _TRIES_PER_DEPTH:
                    break


def _distance(above: Block | None, below: Block | None, offset: int) -> int:
    return max((above.end if above else 0) - offset, offset - below.start if below else 0, 0)


def _chain(block: Block | None) -> list[Block]:
    return [*block.ancestors(), block] if block else []


def _is_under(block: Block | None, place: tuple[str, ...], structure: Structure) -> bool:
    return place_key(map(structure.step_of, _chain(block)[: len(place)])) == place_key(place)


def _has_room(above: Block | None, below: Block | None, depth: int, first_line: str) -> bool:
    """Tell whether a line could stand here directly under the first `depth` steps, and take nothing under itself."""
    deeper = _chain(above)[depth:]
    if level := heading_level(first_line):
        ends_here = below is None or (below.kind == "heading" and below.level <= level)
        return ends_here and all(block.level >= level for block in deeper if block.kind == "heading")
    if any(block.kind == "heading" for block in deeper):
        return False
    return not (deeper and below and deeper[0] in below.ancestors())


def _indented(lines: list[str], existing_place: tuple[str, ...], above: Block | None) -> list[str]:
    """Shift the lines as far as the parent item has moved since the claim was locked."""
    if not existing_place or not is_item(existing_place[-1]):
        return lines
    parent = _chain(above)[len(existing_place) - 1]
    old_indent = commonprefix([lines[0], " " * len(lines[0])])
    children = [block for block in _chain(above) if block.parent is parent and block.kind == "item"]
    wanted = children[0].indent if children else max(parent.level, min(len(old_indent), parent.level + 2))
    if not old_indent or wanted == len(old_indent):
        return lines
    return ["\n".join(" " * wanted + row.removeprefix(old_indent) for row in line.split("\n")) for line in lines]


def _inserted(body: str, lines: list[str], above: Block | None, below: Block | None, is_row: bool) -> str:
    text = lines[0]
    for previous, line in zip(lines, lines[1:], strict=False):
        is_tight = "\n" in previous or (is_item(previous) and is_item(line))
        text += ("\n" if is_tight else "\n\n") + line

    def joins(block: Block | None, line: str) -> bool:
        return block is not None and (
            block.kind in ("head", "row") if is_row else block.kind == "item" and is_item(line)
        )

    start, end = above.end if above else 0, below.start if below else len(body)
    gap = body[start:end]
    if joins(above, lines[0]):
        is_loose = gap == "\n\n" and joins(below, lines[-1])
        before, after = gap if is_loose else "\n", "\n" if gap == "\n" and not joins(below, lines[-1]) else ""
        return body[:start] + before + text + after + body[start:]
    if joins(below, lines[-1]) and len(lines) == 1:
        return f"{body[:end]}{text}\n{body[end:]}"
    if above is None:
        return f"{body[:end]}{text}\n\n{body[end:]}" if below else f"{text}\n" + (body.strip() and f"\n{body}")
    return body[:start] + "\n\n" + text + ("\n" if below and gap == "\n" else "") + body[start:]
