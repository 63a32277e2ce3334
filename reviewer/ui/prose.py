"""How a paragraph of Markdown looks. Only marks of emphasis are left out: comments and link targets stay in sight."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content, Span

from reviewer.markdown.inline import inlines_in
from reviewer.markdown.paragraphs import Paragraph, Paragraphs
from reviewer.text.visible import visible
from reviewer.ui.text import ACCENT, CODE, FAINT, HEADING, LINK, MATCH, MUTED, WARNING, Hanging, line

_STYLES = {
    "code": CODE, "comment": f"italic {WARNING}", "wikilink": LINK, "link": LINK,
    "strong": "bold", "emphasis": "italic", "struck": "strike",
}  # fmt: skip
_ESCAPE = f"reverse {WARNING}"
_ODD = re.compile(r"[^\n -~]")
_WRAPPING = re.compile(r"(?<! ) *+\n[ \t>]*")
_CELL_EDGE = re.compile(r"(?:(?<! ) ++)?(?<!\\)\| *")
_RULER = re.compile(r"[\s|:]*-[\s|:-]*")
_RULE = re.compile(r" *([-*_])(?: *\1){2,} *")
_BULLET = re.compile(r"[-*+](?= )")
_TABLE_ROWS_MEASURED = 200


class Replacement(NamedTuple):
    """A stretch of a paragraph that is shown as another text, or left out."""

    start: int
    end: int
    text: str = ""
    style: str = ""


class Styled:
    """A paragraph as it is shown: a lead, such as its bullet, and the text that wraps beside it."""

    def __init__(self, lead: Content, raw: str, origin: int, edits: list[Replacement], styles: list[Span]) -> None:
        """Apply the edits to `raw`, which starts at `origin` in its file. Edits and styles count from `raw`'s start."""
        self.lead, self._origin, self._edits = lead, origin, _without_overlaps([*edits, *_escapes(raw)])
        self._starts = [edit.start for edit in self._edits]
        self._shifts = list(accumulate((len(edit.text) - edit.end + edit.start for edit in self._edits), initial=0))
        pieces, place = [], 0
        for edit in self._edits:
            pieces += [raw[place : edit.start], edit.text]
            place = edit.end
        self.text = "".join(pieces) + raw[place:]
        styles = [*styles, *(Span(edit.start, edit.end, edit.style) for edit in self._edits if edit.style)]
        self.spans = [self.span(origin + start, origin + end, str(style)) for start, end, style in styles]

    def shown_at(self, place: int) -> int:
        """Return where a place of the file is in the shown text."""
        place = max(0, place - self._origin)
        passed = bisect_right(self._starts, place - 1)
        place = max(place, self._edits[passed - 1].end) if passed else place
        return min(place + self._shifts[passed], len(self.text))

    def span(self, start: int, end: int, style: str) -> Span:
        return Span(self.shown_at(start), self.shown_at(end), style)

    def piece(self, start: int, end: int, under: Sequence[Span] = ()) -> Content:
        """Return a stretch of the shown text with its styles, laid over those of `under`."""
        within = (span for span in chain(under, self.spans) if span.start < end and span.end > start)
        spans = [Span(max(span.start, start) - start, min(span.end, end) - start, span.style) for span in within]
        return Content(self.text[start:end], [span for span in spans if span.end > span.start])


def styled(page: Paragraphs, paragraph: Paragraph, width: int) -> Styled:
    """Return a paragraph as it is shown in so many columns."""
    kind, start, end, _, text_start = paragraph
    lead, raw = page.text[start:text_start].replace("\t", "    "), page.text[text_start:end]
    if kind == "code":
        style = FAINT if raw.lstrip().startswith(("```", "~~~")) else CODE
        return Styled(line(("▏", FAINT)), raw, start, [], [Span(0, len(raw), style)])
    if kind in ("header", "other") and _RULE.fullmatch(raw):
        return Styled(line(), raw, start, [Replacement(0, len(raw), "─" * width, FAINT)], [])
    if kind == "header":
        return Styled(line(), raw, start, [], [Span(0, len(raw), MUTED)])
    edits, styles = _inline(raw)
    if kind == "heading":
        level = lead.count("#")
        style = f"bold {ACCENT}" if level == 1 else HEADING if level <= 2 else "bold"
        return Styled(line((lead, FAINT)), raw, text_start, edits, [Span(0, len(raw), style), *styles])
    if kind == "row":
        return Styled(line(), raw, text_start, [*_cells(page, paragraph, width), *edits], styles)
    edits += [Replacement(*match.span(), " ") for match in _WRAPPING.finditer(raw)]
    return Styled(line((_BULLET.sub("•", lead).replace(">", "▎"), ACCENT)), raw, text_start, edits, styles)


def as_source(page: Paragraphs, paragraph: Paragraph, digits: int) -> Styled:
    """Return a paragraph of one line as it is written, with its line number."""
    raw = page.text[paragraph.start : paragraph.end]
    whole = {"code": CODE, "header": MUTED, "heading": HEADING}.get(paragraph.kind)
    styles = [Span(0, len(raw), whole)] if whole else _inline(raw)[1]
    return Styled(line((f"{paragraph.line:>{digits}} ", FAINT)), raw, paragraph.start, [], styles)


def matches_in(page: Paragraphs, paragraph: Paragraph, shown: Styled, pattern: re.Pattern[str] | None) -> list[Span]:
    found = pattern.finditer(page.text, paragraph.start, paragraph.end) if pattern else ()
    return [shown.span(*match.span(), MATCH) for match in found]


def prose_blocks(
    page: Paragraphs,
    start: int,
    width: int,
    pattern: re.Pattern[str] | None = None,
    signs: dict[int, Content] | None = None,
) -> Iterator[Hanging]:
    """Yield a note's paragraphs, from the claim or paragraph at `start` on.

    `signs` stand in the margin, by the start of their paragraphs.
    """
    for paragraph in page.onward(start):
        shown = styled(page, paragraph, width - 2 * bool(signs))
        margin = signs.get(paragraph.start, Content(" ")) + " " if signs else line()
        first = shown.shown_at(start) if paragraph.kind == "prose" else 0
        shown.spans += matches_in(page, paragraph, shown, pattern)
        yield Hanging(margin + shown.lead, shown.piece(first, len(shown.text)))


def quoted(text: str, style: str = "") -> Content:
    """Return a claim styled by itself, on one line."""
    raw = " ".join(text.split())
    edits, styles = _inline(raw)
    shown = Styled(line(), raw, 0, edits, [*([Span(0, len(raw), style)] if style else []), *styles])
    return shown.piece(0, len(shown.text))


def _inline(raw: str) -> tuple[list[Replacement], list[Span]]:
    edits, styles = [], []
    for kind, (start, end), (first, last), _ in inlines_in(raw):
        styles.append(Span(first, last, _STYLES[kind]))
        if kind == "link":
            edits += [Replacement(start, first), Replacement(last, last + 1, " ")]
            styles.append(Span(last, end, FAINT))
        elif kind in ("wikilink", "struck"):  # not every terminal strikes text through
            styles += [Span(start, first, FAINT), Span(last, end, FAINT)]
        elif kind != "comment":
            edits += [Replacement(start, first), Replacement(last, end)]
    return edits, styles


def _escapes(raw: str) -> Iterator[Replacement]:
    """Yield what is shown in place of each tab and each invisible character."""
    for match in _ODD.finditer(raw):
        if match[0] == "\t":
            yield Replacement(*match.span(), "    ")
        elif (escape := visible(match[0])) != match[0]:
            yield Replacement(*match.span(), escape, _ESCAPE)


def _without_overlaps(edits: list[Replacement]) -> list[Replacement]:
    kept: list[Replacement] = []
    for edit in sorted(edits, key=lambda edit: edit.start):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept


def _cells(page: Paragraphs, paragraph: Paragraph, width: int) -> list[Replacement]:
    """Return the edits that lay out a table's row: in columns where the table fits, and else with no padding."""
    raw = page.text[paragraph.start : paragraph.end]
    rows = [_cell_widths(row) for row in _table_around(page, paragraph) if not _RULER.fullmatch(row)]
    columns = [max(column) for column in zip_longest(*rows, fillvalue=0)]
    fits = sum(columns) + 3 * (len(columns) - 1) <= width
    if _RULER.fullmatch(raw):
        return [
            Replacement(0, len(raw), "─┼─".join("─" * column for column in columns) if fits else "─" * width, FAINT)
        ]
    edges = list(_CELL_EDGE.finditer(raw))
    inner = [edge for edge in edges if edge.start() and edge.end() < len(raw)]
    padding = (column - own if fits else 0 for column, own in zip(columns, _cell_widths(raw), strict=False))
    edits = [Replacement(*edge.span(), " " * pad + " │ ", FAINT) for edge, pad in zip(inner, padding, strict=False)]
    return edits + [Replacement(*edge.span()) for edge in edges if not edge.start() or edge.end() == len(raw)]


def _table_around(page: Paragraphs, paragraph: Paragraph) -> Iterator[str]:
    for step in (page.before, page.after):
        row: Paragraph | None = paragraph
        for _ in range(_TABLE_ROWS_MEASURED):
            if row is None or row.kind != "row":
                break
            yield page.text[row.start : row.end]
            row = step(row)


@lru_cache(maxsize=4 * _TABLE_ROWS_MEASURED)
def _cell_widths(row: str) -> list[int]:
    cells = _CELL_EDGE.split(row.strip().removeprefix("|").removesuffix("|").strip())
    return [cell_len(quoted(cell).plain) for cell in cells]
