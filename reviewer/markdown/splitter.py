"""From markdown-it's blocks to claims, each with its place and context."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reviewer.markdown.claims import CONTEXT_JOINT, Claim, ClaimKind, flat
from reviewer.markdown.sentences import sentences_in

_DEEPEST_NESTING = 100
_LONGEST_CONTEXT_PART = 160
_ITEM_START = re.compile(r"(?:• +)?(?:\[([ xX])\]\s+)?")
_LINE_START = re.compile(r"[\s>]*")
_LABELLED = re.compile(r"(?:\*\*)?[^\W\d][\w .-]{0,30}(?:\*\*)?(?::(?:\*\*)?\s|：|\s?=\s?)\S")
_BOLD_LABEL = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\*[:：])")
_SAYS_SOMETHING = re.compile(r"[^\W_]")


@cache
def _parser() -> MarkdownIt:
    # Blocks alone. An agent reads tags and link definitions as text, so they stay in their paragraphs.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST_NESTING})
    return parser.enable("table").disable(["inline", "text_join", "reference"])


class Splitter:
    def __init__(self, body: str, first_line: int) -> None:
        self._body = body
        self._first_line = first_line
        self._lines = body.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))
        self._claims: list[Claim] = []
        self._headings: list[tuple[int, Claim]] = []  # with their levels
        self._parents: list[str] = []  # the first sentence of each open list item
        self._lead_in = ""

    def claims(self) -> list[Claim]:
        # markdown-it would count a lone carriage return as a line end, and we do not.
        tokens = _parser().parse(self._body.replace("\r", " "))
        for position, token in enumerate(tokens):
            if token.type == "heading_open":
                self._heading(int(token.tag[1]), tokens[position + 1])
            elif token.type == "paragraph_open":
                self._paragraph(tokens[position + 1])
            elif token.type == "list_item_open":
                self._parents.append("")
            elif token.type == "list_item_close":
                self._parents.pop()
            elif token.type == "table_open":
                self._table(token)
            elif token.type in ("fence", "code_block") and token.map:
                self._add(*self._span(token.map[0], token.map[1], token.markup), "code", self._context())
        return self._claims

    def _heading(self, level: int, inline: Token) -> None:
        assert inline.map
        start, end = self._span(inline.map[0], inline.map[1], inline.content)
        self._headings = [each for each in self._headings if each[0] < level]
        self._lead_in = ""
        if inline.content and self._add(start, end, "heading", self._context()):
            self._headings.append((level, self._claims[-1]))

    def _table(self, table: Token) -> None:
        assert table.map
        head, end = table.map
        context = self._context(flat(self._lines[head]))
        for row in range(head + 2, end):
            self._add(*self._span(row, row + 1), "row", context)

    def _paragraph(self, inline: Token) -> None:
        assert inline.map
        if not self._parents:
            self._lead_in = ""
        context, known = self._context(), len(self._claims)
        for first, end_row in self._runs(*inline.map):
            start, end = self._span(first, end_row, inline.content if first == inline.map[0] else "")
            opening = _ITEM_START.match(self._body, start, end)
            assert opening
            if self._body.startswith("|", start):
                self._add(start, end, "row", context)
                continue
            for sentence in sentences_in(self._body, opening.end(), end):
                self._add(*sentence, "sentence", context, start, opening[1])
        if added := self._claims[known:]:
            if self._parents:
                self._parents[-1] = self._parents[-1] or added[0].text
            elif added[-1].text.rstrip("* ").endswith((":", "：")):
                self._lead_in = added[-1].text

    def _runs(self, first: int, end: int) -> Iterator[tuple[int, int]]:
        """People stack entries with no blank line: labelled lines, rows, or entries around a lone `§`."""
        previous = ""
        for row in range(first, end):
            line = self._lines[row].lstrip(" \t>")
            stacked = _LABELLED.match(line) and _LABELLED.match(previous) and len(previous) < 60
            divided = not (_SAYS_SOMETHING.search(line) and _SAYS_SOMETHING.search(previous))
            if row > first and (stacked or divided or _BOLD_LABEL.match(line) or line.startswith(("|", "•"))):
                yield first, row
                first = row
            previous = line
        yield first, end

    def _span(self, first: int, end: int, content: str = "") -> tuple[int, int]:
        """Of these lines, less the marker before `content` and the space around them."""
        line, opening = self._lines[first], content.partition("\n")[0].strip()
        column = line.find(opening) if content.startswith(("```", "~~~")) else line.rfind(opening)
        if not opening or column < 0:
            lead = _LINE_START.match(line)
            column = lead.end() if lead else 0
        start = self._starts[first] + column
        return start, start + len(self._body[start : self._starts[min(end, len(self._lines))]].rstrip())

    def _context(self, *more: str) -> str:
        parts = (*(claim.text for _, claim in self._headings), self._lead_in, *self._parents, *more)
        return CONTEXT_JOINT.join(flat(part[:_LONGEST_CONTEXT_PART]) for part in parts if part)

    def _add(
        self, start: int, end: int, kind: ClaimKind, context: str, block: int | None = None, box: str = ""
    ) -> bool:
        text = self._body[start:end]
        if not _SAYS_SOMETHING.search(text):
            return False
        line = self._first_line + bisect_right(self._starts, start) - 1
        above = self._headings[-1][1] if self._headings else Claim("", 0, 0, "")
        claim = Claim(text, start, end, context, kind, line, above.text, above.line, start if block is None else block)
        self._claims.append(claim._replace(box="open" if box == " " else "done") if box else claim)
        return True
