"""How one hunk looks. A reader's correction is fitted to its room, so that claim, wording and code are all in sight."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.markdown.diff import FileChange
from reviewer.review import PlacedHunk
from reviewer.text.visible import counted
from reviewer.ui.diff_view import changed_lines
from reviewer.ui.prose import quoted
from reviewer.ui.text import (
    ACCENT,
    BAD,
    BLANK,
    FAINT,
    GOOD,
    HEADING,
    MUTED,
    WARNING,
    Block,
    Hanging,
    line,
    marked,
    wrapped,
)
from reviewer.ui.verdict_view import evidence_blocks

if TYPE_CHECKING:
    from reviewer.review import Flag

_LEAST_EVIDENCE_ROWS = 3  # a place, and two lines from it
_LONGEST_DROP = 40
_LEAST_WIDTH = 8


class HunkLayout:
    """A hunk as rows of the screen. A reader's correction can shrink: first its evidence, and then every part."""

    def __init__(
        self, placed: PlacedHunk, width: int, folded: bool, word_key: str = "e", unfold_key: str = "v"
    ) -> None:
        self._placed, self._width, self._unfold_key = placed, width, unfold_key
        self._heading = _rows([_heading(placed)], width)
        self._evidence: list[Content] = []
        if verdict := placed.verdict:
            flags = placed.flags
            why = [quoted(verdict.why)] if verdict.why else []
            remarks = _remarks(flags if placed.hunk.new else [], not folded)  # a cut drops all, as its diff shows
            parts: list[Iterable[Block]] = [why, *_sides(placed, flags, folded, word_key), remarks]
            self._parts = [_rows(blocks, width) for blocks in parts]
            self._evidence = _rows((block for item in verdict.evidence for block in evidence_blocks(item)), width)
        else:
            self._parts = [_rows(_drafted(placed), width), []]
        self._shrinks = folded and verdict is not None
        self.most = len(self._heading) + sum(map(len, self._parts)) + len(self._evidence)
        spare = max(0, len(self._evidence) - _LEAST_EVIDENCE_ROWS) if self._shrinks else 0
        self.least = self.most - spare  # the rows that still show the claim and its correction whole

    def rows(self, height: int) -> list[Content]:
        """Return at most so many rows, or all of them if the hunk cannot shrink."""
        heading, parts, evidence, width = self._heading, self._parts, self._evidence, self._width
        if self._shrinks and self.most > height:
            room = height - len(heading)
            shares = shared_out(room, [*map(len, parts), min(len(evidence), _LEAST_EVIDENCE_ROWS)])[:-1]
            parts = [_cut(rows, share, width) for rows, share in zip(parts, shares, strict=True)]
            evidence = _best_evidence(self._placed, room - sum(shares), width)
            heading = [*heading[:-1], line(heading[-1], (f"  {self._unfold_key} shows all", FAINT)).truncate(width)]
        return [*heading, *chain.from_iterable(parts[:-1]), *evidence, *parts[-1]]


def hunk_diff(placed: PlacedHunk) -> list[Block]:
    """Return a reader's hunk without its reason and evidence, but with what the guard warns of."""
    old, new = _sides(placed, placed.flags, True, "There, e")
    return [*old, *new, *_remarks([flag for flag in placed.flags if flag.change == "invents"], False)]


def _heading(placed: PlacedHunk) -> Content:
    taken = "your wording" if placed.is_own else "taken"
    state = taken if placed.taken else "left" if placed.has_edit else "no wording"
    title = line((f"Hunk {placed.number}, {f'{placed.ref} '.lstrip()}line {placed.line}: {state}", HEADING))
    if verdict := placed.verdict:
        locked = "Locked, and wrong" if placed.passage and placed.passage.locked else "Wrong"
        unsure = "" if verdict.sure else " (unsure)"
        return line(title, (f"  {locked}", f"bold {BAD}"), (f", says {verdict.by}", MUTED), (unsure, WARNING))
    doubts = sum(not flag.of_record for flag in placed.flags)
    return line(title, (f"  {counted(doubts, 'flag')}, marked and listed below" if doubts else "", WARNING))


def _drafted(placed: PlacedHunk) -> Iterator[Block]:
    """Yield a condensed passage or a rule's mend, with all that the guard says of it."""
    flags = sorted(placed.flags, key=lambda flag: flag.of_record)
    yield from _diff(placed, [flag for flag in flags if not flag.of_record], folded=False)
    for flag in flags:
        sign, style = ("· ", MUTED) if flag.of_record else ("! ", WARNING)
        yield Hanging(line((sign, style)), line((str(flag), style)))
    if not flags and not placed.ref:
        yield line(("The guard finds nothing dropped or invented.", MUTED))
    yield BLANK


def _diff(placed: PlacedHunk, flags: Sequence["Flag"], folded: bool) -> list[Hanging]:
    return list(changed_lines(FileChange("", placed.hunk.old.encode(), placed.hunk.new.encode()), flags, folded))


def _sides(placed: PlacedHunk, flags: Sequence["Flag"], folded: bool, word_key: str) -> tuple[list[Block], list[Block]]:
    """Return the wrong claim, and what takes its place."""
    if not placed.has_edit:
        claim: list[Block] = [Hanging(line(("✗ ", BAD)), marked(text, (), BAD)) for text in placed.hunk.old.split("\n")]
        return claim, [line((f"  The reader gave no wording. {word_key} lets you word it, or cut it.", ACCENT))]
    lines = _diff(placed, [flag for flag in flags if flag.change == "invents"], folded)
    if folded:
        lines = [block for block in lines if block.gutter.plain[0] in "+-"]
    first_new = next((at for at, block in enumerate(lines) if block.gutter.plain[0] == "+"), len(lines))
    return [*lines[:first_new]], [*lines[first_new:]] or [line(("+ ", GOOD), ("Nothing: it is cut.", MUTED))]


def _remarks(flags: Sequence["Flag"], in_full: bool) -> Iterator[Block]:
    """Yield the guard's flags. A correction is meant to drop something, so all that it drops shares one line."""
    if invented := [f"“{flag.text}”" for flag in flags if flag.change == "invents"]:
        warning = f"Neither the claim nor the evidence has {', '.join(invented)}."
        yield Hanging(line(("! ", f"bold {WARNING}")), line((warning, WARNING)))
    if dropped := list(map(quoted, dict.fromkeys(flag.text for flag in flags if flag.change == "drops"))):
        shown = dropped if in_full else [text.truncate(_LONGEST_DROP, ellipsis=True) for text in dropped]
        listed = ", ".join(f"“{text.plain}”" for text in shown)
        yield Hanging(line(("· ", MUTED)), line((f"It drops {listed}.", MUTED)), wraps=in_full)


def _best_evidence(placed: PlacedHunk, room: int, width: int) -> list[Content]:
    """Return as much evidence as fits, quotes first: each with its place, and the lines that bear most on the hunk."""
    assert placed.verdict
    about = f"{placed.verdict.why} {placed.hunk.new or placed.hunk.old}"
    sizes = {item: len(_rows(evidence_blocks(item), width)) for item in placed.verdict.evidence}
    quotes_first = sorted(sizes, key=lambda item: len(evidence_blocks(item)) == 1)
    items = quotes_first[: max(1, (room + 1) // _LEAST_EVIDENCE_ROWS)]
    rows: list[Content] = []
    for item, share in zip(items, shared_out(room, [sizes[item] for item in items]), strict=True):
        place, *quote = evidence_blocks(item, max(0, share - 1), about)
        rows += _cut(_rows([place._replace(wraps=not quote), *quote], width), share, width)
    return rows


def shared_out(room: int, wanted: Sequence[int]) -> list[int]:
    """Deal out rows in turn, until each part has what it wants or none are left."""
    shares = [0] * len(wanted)
    for _ in range(min(room, sum(wanted))):
        shares[min((part for part, want in enumerate(wanted) if shares[part] < want), key=shares.__getitem__)] += 1
    return shares


def _cut(rows: list[Content], count: int, width: int) -> list[Content]:
    """Return the first so many rows. The last one shows that more follow."""
    if len(rows) <= count or not count:
        return rows[:count]
    return [*rows[: count - 1], line(rows[count - 1].rstrip().truncate(width - 2), (" ⋯", FAINT))]


def _rows(blocks: Iterable[Block], width: int) -> list[Content]:
    """Wrap blocks into rows, so that they can be counted."""
    return [row for block in blocks for row in wrapped(block, max(_LEAST_WIDTH, width))]
