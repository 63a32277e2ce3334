"""Split a body into claims: sentences, list items, table rows and whole code blocks."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewer.markdown.sentences import sentences_in

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

ClaimKind = Literal["sentence", "row", "code", "heading"]
Role = Literal["standing", "record", "pointer"]
CONTEXT_JOINT = " > "
_DEEPEST_NESTING = 100
_LONGEST_CONTEXT_PART = 160
_ITEM_START = re.compile(r"(?:• +)?(?:\[([ xX])\]\s+)?")
_LINE_START = re.compile(r"[\s>]*")
_LABELLED = re.compile(r"(?:\*\*)?[^\W\d][\w .-]{0,30}(?:\*\*)?(?::(?:\*\*)?\s|：|\s?=\s?)\S")
_BOLD_LABEL = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\*[:：])")
_SAYS_SOMETHING = re.compile(r"[^\W_]")


class Claim(NamedTuple):
    text: str  # exactly body[start:end]
    start: int
    end: int
    context: str  # the headings, lead-in, parent items or table head that it stands under
    kind: ClaimKind = "sentence"
    line: int = 0
    heading: str = ""  # the nearest
    section: int = 0  # the line of that heading
    block: int = 0  # where its paragraph or item starts
    box: Literal["", "open", "done"] = ""  # of a task list item
    role: Role = "standing"  # `text.roles` tells

    def with_role(self, role: Role) -> "Claim":
        return tuple.__new__(Claim, (*self[:-1], role))  # a scan does this for every claim, and `_replace` is slow

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def nearest_context(self) -> str:
        return self.context.rpartition(CONTEXT_JOINT)[2]


def split_claims(body: str, first_line: int = 1) -> list[Claim]:
    """Return the claims of a body that has `\\n` line ends, and starts on `first_line` of its file."""
    return list(_split(body, first_line))


@lru_cache(maxsize=64)
def _split(body: str, first_line: int) -> tuple[Claim, ...]:
    """Split a body, and cache the result, since a preview or an edit reads one body several times."""
    return tuple(_Splitter(body, first_line).claims())


@lru_cache(maxsize=8)
def split_once(body: str) -> tuple[Claim, ...]:
    """Return a body's claims from a cache, for steps that each look at the same few versions of a file."""
    return tuple(split_claims(body))


def claims_on(claims: list[Claim], line: int) -> list[Claim]:
    """Return the claims that start on a line, or else the one that runs through it."""
    starting = [claim for claim in claims if claim.line == line]
    return starting or [claim for claim in claims if claim.line <= line <= claim.last_line]


def flat(text: str) -> str:
    """Return the text on one line with single spaces, so that it is the same however it was wrapped."""
    return " ".join(text.split())


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # it is slow to load

    # Blocks alone. An agent reads tags and link definitions as text, so they stay in their paragraphs.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST_NESTING})
    return parser.enable("table").disable(["inline", "text_join", "reference"])


class _Splitter:
    """Turns markdown-it's blocks into claims, each with its place and context."""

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

    def _heading(self, level: int, inline: "Token") -> None:
        assert inline.map
        start, end = self._span(inline.map[0], inline.map[1], inline.content)
        self._headings = [above for above in self._headings if above[0] < level]
        self._lead_in = ""
        if inline.content and self._add(start, end, "heading", self._context()):
            self._headings.append((level, self._claims[-1]))

    def _table(self, table: "Token") -> None:
        assert table.map
        head, end = table.map
        context = self._context(flat(self._lines[head]))
        for row in range(head + 2, end):
            self._add(*self._span(row, row + 1), "row", context)

    def _paragraph(self, inline: "Token") -> None:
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
        """Yield the first and end line of each entry in a paragraph.

        People stack entries with no blank line: labelled lines, rows, or entries around a lone `§`.
        """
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
        """Return the span of these lines, less the marker before `content` and the space around them."""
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
