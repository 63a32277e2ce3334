"""Where a text stands in a body: under which headings, lead-in, parent items or table head, and whether it is hidden.

The body is read line by line, because the hook has no time to load markdown-it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

from reviewer.markdown.claims import flat
from reviewer.markdown.sentences import sentences_in

BlockKind = Literal["heading", "item", "text", "code", "head", "row", "rule"]
Span = tuple[int, int]

_OPENING = re.compile(r"([ \t>]*)(?:(#{1,6})(?:[ \t]+|$)|([-*+•]|\d{1,9}[.)])([ \t]+|$)(?:\[[ xX]\][ \t]+)?)?")
_BOLD_LABEL = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\*[:：])")
_HIDDEN_OR_CODE = r"""(?msx)
    ^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
    | `[^`\n]*`
    | (?P<hidden>
        <!--.*?(?:-->|\Z)
        | ~~(?=[^\s~])(?:[^\n]|\n(?![ \t]*\n)){1,4000}?(?<=\S)~~
        | ^~~[ \t]*\n.{1,4000}?\n~~[ \t]*$
        | <(?P<tag>del|s|strike)>.*?(?:</(?P=tag)>|\Z))"""
_HIDING_MARKS = ("<!--", "~~", "<del>", "<s>", "<strike>")
_CODE_INDENT = 4


class Block:
    """A heading, a list item's own text, a paragraph, a block of code, a table's head, or a row."""

    __slots__ = ("end", "indent", "kind", "level", "parent", "start", "text_start")

    def __init__(self, kind: BlockKind, span: Span, text_start: int, indent: int, parent: "Block | None") -> None:
        self.kind = kind
        self.start, self.end = span  # of whole lines, without the last line end
        self.text_start = text_start  # past its indent and marker
        self.indent = indent
        self.parent = parent
        self.level = 0  # of a heading; of an item, the column at which its children start

    def ancestors(self) -> list["Block"]:
        """Return the blocks that it stands under, outermost first."""
        found, block = [], self.parent
        while block:
            found.append(block)
            block = block.parent
        return found[::-1]


class Structure:
    """The blocks of a body that has `\\n` line ends.

    A *place* lists what a block stands under, outermost first. Each *step* of it is a line of Markdown.
    """

    def __init__(self, body: str) -> None:
        self.body = body
        self.hidden = list(_hidden_spans(body))  # comments, and text that is struck through
        self._shown = _without_comments(body, self.hidden)
        self.blocks = _BlockReader(self._shown).blocks
        self._starts = [block.start for block in self.blocks]
        self._steps: dict[Block, str] = {}

    def block_at(self, offset: int) -> Block | None:
        """Return the last block that starts at or before this offset."""
        index = bisect_right(self._starts, offset)
        return self.blocks[index - 1] if index else None

    def place_at(self, offset: int) -> tuple[str, ...]:
        block = self.block_at(offset)
        return tuple(map(self.step_of, block.ancestors())) if block else ()

    def hidden_around(self, offset: int) -> Span | None:
        """Return the comment or struck text that opens before this offset and closes after it."""
        index = bisect_left(self.hidden, (offset, 0))
        return self.hidden[index - 1] if index and offset < self.hidden[index - 1][1] else None

    def step_of(self, block: Block) -> str:
        """Return the line that stands for this block in the place of those under it."""
        if block not in self._steps:
            start, end = self.step_span(block)
            text = flat(self._shown[start:end])
            if block.kind == "heading":
                text = f"{'#' * block.level} {text}"
            elif block.kind == "item":
                text = self.body[block.start : block.text_start] + text
            elif block.kind == "head":
                text = self.body[block.start : block.end]
            self._steps[block] = text
        return self._steps[block]

    def step_span(self, block: Block) -> Span:
        """Return where the words of its step are: a title, an item's first sentence, or a lead-in's last."""
        text = self._shown[block.text_start : block.end].rstrip()
        if block.kind == "heading":
            is_underlined = "\n" in text
            text = text.rpartition("\n")[0] if is_underlined else text
            bare = text.rstrip("#")
            text = (bare if bare.endswith(" ") else text).rstrip()
        span = block.text_start, block.text_start + len(text)
        if block.kind not in ("item", "text"):
            return span
        sentences = list(sentences_in(self._shown, *span)) or [span]
        return sentences[0 if block.kind == "item" else -1]

    def section_end(self, heading: Block) -> int:
        """Return where the next heading of its level or a higher one starts."""
        later = self.blocks[bisect_right(self._starts, heading.start) :]
        ends = (block.start for block in later if block.kind == "heading" and block.level <= heading.level)
        return next(ends, len(self.body))


@lru_cache(maxsize=8)
def structure_of(body: str) -> Structure:
    return Structure(body)


def place_key(place: Iterable[str]) -> tuple[str, ...]:
    """Return what a place says, whatever its heading levels, bullets, indents and table padding are."""
    return tuple(map(_step_key, place))


def heading_level(step: str) -> int:
    """Return the level of a heading's step, or 0 for a step that is no heading."""
    opening = _OPENING.match(step)
    return len(opening[2] or "") if opening else 0


def is_item(step: str) -> bool:
    opening = _OPENING.match(step)
    return bool(opening and opening[3])


@lru_cache(maxsize=4096)
def _step_key(step: str) -> str:
    head, is_table, _ = step.partition("\n")
    if is_table:
        return "|" + "|".join(map(flat, head.strip(" \t>|").split("|")))
    opening = _OPENING.match(step)
    assert opening
    return ("# " if opening[2] else "- " if opening[3] else "") + step[opening.end() :]


def _hidden_spans(body: str) -> Iterator[Span]:
    if not any(mark in body for mark in _HIDING_MARKS):
        return
    for found in re.finditer(_HIDDEN_OR_CODE, body):
        if not found["hidden"]:
            continue
        is_closed = found[0].rstrip(" \t").endswith(("-->", "~~", f"</{found['tag']}>"))
        line_before = body[body.rfind("\n", 0, found.start()) + 1 : found.start()]
        if is_closed or not line_before.strip(" \t>"):  # within a line, a mark that never closes is plain text
            yield found.span()


def _without_comments(body: str, hidden: list[Span]) -> str:
    """Return the body with spaces in place of its comments, so that every offset stays."""
    parts, done = [], 0
    for start, end in hidden:
        if body.startswith("<!--", start):
            parts += [body[done:start], "\n".join(" " * len(line) for line in body[start:end].split("\n"))]
            done = end
    return "".join(parts) + body[done:]


class _BlockReader:
    def __init__(self, text: str) -> None:
        self.blocks: list[Block] = []
        self._text = text
        self._headings: list[Block] = []
        self._items: list[Block] = []  # those that are still open
        self._paragraph: Block | None = None  # the last one outside a list, which may lead into what follows
        self._open: Block | None = None  # the block of the line above, unless that was blank
        self._fence = ""
        lines, start = text.split("\n"), 0
        for line, below in zip(lines, [*lines[1:], ""], strict=True):
            if not self.blocks or start > self.blocks[-1].end or not start:  # a table's head has taken two lines
                self._read(line, start, below)
            start += len(line) + 1

    def _read(self, line: str, start: int, below: str) -> None:
        opening = _OPENING.match(line)
        assert opening
        bare, span = line[opening.end(1) :].rstrip(), (start, start + len(line))
        indent = len(opening[1].expandtabs(4))
        if self._fence and self._goes_on_in_fence(bare, span, indent):
            return
        above, self._open = self._open, None
        if not bare:
            return
        in_prose = above is not None and above.kind in ("item", "text")
        outer = len(opening[1].partition(">")[0].expandtabs(4))
        is_deep = outer >= _CODE_INDENT + max((item.level for item in self._items if item.level <= outer), default=0)
        if above and above is self._paragraph and not is_deep and not bare.strip(bare[0]) and bare[0] in "=-":
            self._underline(above, span[1], 1 if bare[0] == "=" else 2)
            return
        kind = self._kind_of(opening, bare, below, above) if not is_deep else "text" if in_prose else "code"
        if above and in_prose and kind == "text" and not (above is self._paragraph and self._stands_apart(above, bare)):
            above.end, self._open = span[1], above
            return
        text_start = start + (opening.end() if kind in ("heading", "item") else opening.end(1))
        is_unindented = above and self._items and indent < self._items[-1].level
        if kind in ("head", "row") and above and is_unindented and above.kind != "code" and not _table_of(above):
            kind = "row"  # with no blank line above it, it goes on the item
        else:
            self._close_items(opening[1])
        block = Block(kind, span, text_start, indent, None)
        self._add(block, opening, above)
        if kind == "head":
            block.end += len(below) + 1
        if not is_deep and kind in ("code", "item"):
            self._fence = _fence_of(line[text_start - start :])

    def _kind_of(self, opening: re.Match[str], bare: str, below: str, above: Block | None) -> BlockKind:
        if _fence_of(bare):
            return "code"
        if opening[2]:
            return "heading"
        if bare[0] in "-*_" and bare.count(bare[0]) > 2 and not bare.strip(f"{bare[0]} "):
            return "rule"
        if opening[3] and not self._is_wrapped_number(opening, above):
            return "item"
        if above and _table_of(above):
            return "row"
        if "|" in bare and "-" in below and not below.strip(" \t>|:-") and _cells(below) == _cells(bare):
            return "head"
        return "row" if bare[0] == "|" else "text"

    def _is_wrapped_number(self, opening: re.Match[str], above: Block | None) -> bool:
        """Tell whether a number only happens to start its line. Within prose, a list can only start from 1."""
        is_within = not self._items or len(opening[1].expandtabs(4)) >= self._items[-1].level
        return bool(above and above.kind in ("item", "text") and is_within and opening[3][:-1] not in ("", "1"))

    def _add(self, block: Block, opening: re.Match[str], above: Block | None) -> None:
        if block.kind == "heading":
            self._add_heading(block, len(opening[2]))
        elif block.kind == "row" and above and (table := _table_of(above)):
            block.parent = table
        elif self._items:
            block.parent = self._items[-1]
        elif block.kind not in ("text", "row") and self._paragraph and self._leads_in(self._paragraph):
            block.parent = self._paragraph
        else:
            block.parent = self._headings[-1] if self._headings else None
            self._paragraph = block if block.kind == "text" else None
        if block.kind == "item":
            gap = len(opening[4])
            block.level = block.indent + len(opening[3]) + (gap if 0 < gap <= _CODE_INDENT else 1)
            self._items.append(block)
        self.blocks.append(block)
        self._open = block

    def _add_heading(self, block: Block, level: int) -> None:
        block.kind, block.level = "heading", level
        self._headings = [heading for heading in self._headings if heading.level < level]
        block.parent = self._headings[-1] if self._headings else None
        self._headings.append(block)
        self._items, self._paragraph = [], None

    def _underline(self, paragraph: Block, end: int, level: int) -> None:
        paragraph.end = end
        self._add_heading(paragraph, level)

    def _close_items(self, lead: str) -> None:
        """End the items that a line with this lead is not indented under. Only quote marks of the item's count."""
        while self._items:
            item = self._items[-1]
            quotes = self._text.count(">", item.start, item.text_start)
            if len(">".join(lead.split(">")[: quotes + 1]).expandtabs(4)) >= item.level:
                return
            self._items.pop()

    def _goes_on_in_fence(self, bare: str, span: Span, indent: int) -> bool:
        if bare and self._items and indent < self._items[-1].level:  # the end of an item ends its code
            self._fence, self._open = "", None
            return False
        if bare:
            self.blocks[-1].end = span[1]
        if bare.startswith(self._fence) and not bare.strip(self._fence[0]):
            self._fence, self._open = "", None
        return True

    def _leads_in(self, paragraph: Block) -> bool:
        return self._text[max(paragraph.start, paragraph.end - 200) : paragraph.end].rstrip("* ").endswith((":", "："))

    def _stands_apart(self, paragraph: Block, bare: str) -> bool:
        """Tell whether a line starts a new entry. People stack labelled lines, or entries around a lone `§`."""
        return bare == "§" or self._text[paragraph.end - 1] == "§" or bool(_BOLD_LABEL.match(bare))


def _table_of(block: Block) -> Block | None:
    head = block.parent if block.kind == "row" else block
    return head if head and head.kind == "head" else None


def _cells(row: str) -> int:
    return row.replace("\\|", "").strip(" \t>").strip("|").count("|") + 1


def _fence_of(text: str) -> str:
    """Return the backticks or tildes with which this text opens a block of code."""
    if not text.startswith(("```", "~~~")):
        return ""
    info = text.lstrip(text[0])
    return "" if text[0] == "`" and "`" in info else text[: len(text) - len(info)]
