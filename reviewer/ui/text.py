"""Turn strings into styled lines, in which nothing is ever read as markup or an escape code."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from textual.content import Content, Span

from reviewer.markdown.diff import Span as Stretch
from reviewer.text.visible import one_line, visible

MUTED, GOOD, BAD, WARNING, ACCENT = "$foreground 65%", "$text-success", "$text-error", "$text-warning", "$text-accent"
HEADING = "bold $text-primary"
MARKED = "bold underline"
FAINT = "$foreground 50%"
CODE = "$text-secondary"
LINK = "underline $text-primary"
MATCH = "bold underline $foreground on $warning 40%"

_WORD = re.compile(r" *[^ ]+ *| +")

Part = str | tuple[str, str] | Content


class Hanging(NamedTuple):
    """A block whose gutter stands before the first line. Wrapped lines are indented past it."""

    gutter: Content
    content: Content
    wraps: bool = True  # else it is cut at the edge


Block = Content | Hanging
BLANK = Content("")


def line(*parts: Part) -> Content:
    """Join parts into one line that is safe to show. Each part is a text, or a text and its style."""
    texts, spans, end = [], list[Span](), 0
    for part in parts:
        if isinstance(part, Content):
            text = part.plain
            spans += (Span(end + span.start, end + span.end, span.style) for span in part.spans)
        else:
            text, style = (one_line(part), "") if isinstance(part, str) else (one_line(part[0]), part[1])
            spans += [Span(end, end + len(text), style)] if style and text else ()
        texts.append(text)
        end += len(text)
    return Content("".join(texts), spans, strip_control_codes=False)


def marked(text: str, stretches: Iterable[tuple[Stretch, str]], style: str = "") -> Content:
    """Return one line of a file, with stretches of it styled. Their offsets are into the raw text."""

    def shown(raw: str) -> str:
        return visible(raw).replace("\t", "    ")

    whole = shown(text)
    spans = [Span(0, len(whole), style)] if style else []
    for (start, end), mark in stretches:
        if len(whole) != len(text):
            start, end = len(shown(text[:start])), len(shown(text[:end]))
        spans.append(Span(start, end, mark))
    return Content(whole, spans)


def paragraphs(text: str, style: str = "") -> list[Content]:
    """Return each line of a text, safe to show."""
    return [marked(row, (), style) for row in text.split("\n")]


def selection_mark(is_selected: bool) -> tuple[str, str]:
    """Return the first column of a row that can be selected."""
    return "✓" if is_selected else " ", f"bold {ACCENT}"


def places(text: str, pieces: Iterable[str]) -> list[Stretch]:
    """Return where each piece stands in one line. A piece that was wrapped over lines is found line by line."""
    found = []
    for piece in filter(None, (part.strip() for whole in pieces for part in whole.split("\n"))):
        if (start := text.find(piece)) >= 0:
            found.append((start, start + len(piece)))
    return found


def wrapped(block: Block, width: int) -> Iterator[Content]:
    """Yield the rows of a block at this width."""
    gutter, content, wraps = block if isinstance(block, Hanging) else Hanging(BLANK, block)
    gutter = gutter.truncate(width // 2)
    room = width - gutter.cell_length
    if not wraps:
        content = content.truncate(room, ellipsis=True)
    if content.cell_length <= room:
        yield line(gutter, content)
        return
    for start, end in pairwise(line_breaks(content.plain, room)):
        yield line(" " * gutter.cell_length if start else gutter, content[start:end].rstrip())


def line_breaks(text: str, width: int) -> Iterator[int]:
    """Yield where each wrapped line starts, and where the last one ends."""
    yield (start := 0)
    used = 0
    for word in _WORD.finditer(text):
        needed = cell_len(word[0].rstrip(" "))
        if used and used + needed > width:
            yield (start := word.start())
            used = 0
        if needed > width:
            for piece in chop_cells(word[0].rstrip(" "), width)[:-1]:
                yield (start := start + len(piece))
        used += cell_len(text[max(word.start(), start) : word.end()])
    yield len(text)
