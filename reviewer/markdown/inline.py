"""Where code, comments, links and emphasis stand in a paragraph. markdown-it gives no places for these."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from reviewer.markdown.diff import Span

InlineKind = Literal["code", "comment", "wikilink", "link", "strong", "emphasis", "struck"]


class Inline(NamedTuple):
    kind: InlineKind
    span: Span
    inner: Span  # without its delimiters
    target: str = ""


# In the order in which they bind. What one has taken, the next does not see.
_PATTERNS: dict[InlineKind, re.Pattern[str]] = {
    "code": re.compile(r"(?<![`\\])(`{1,3})(?!`)(?P<inner>.{1,600}?)(?<!`)\1(?!`)", re.S),
    "comment": re.compile(r"(?P<inner><!--.{0,600}?(?:-->|\Z))", re.S),
    "wikilink": re.compile(r"\[\[(?P<inner>(?P<target>[^\s\[\]|#][^\[\]|#\n]{0,200})[^\[\]\n]{0,200})\]\]"),
    "link": re.compile(r"\[(?P<inner>[^\[\]]{1,300})\]\(<?(?P<target>[^()<>#\n]{0,400})[^()\n]{0,200}\)"),
    "strong": re.compile(r"(?<!\\)\*\*(?P<inner>[^\s*](?:[^*]|\*(?!\*)){0,800}+\*?)(?<![\s/])\*\*"),
    "emphasis": re.compile(r"(?<![\w*\\/.])([*_])(?P<inner>[^\s*_./][^*_]{0,400}+)(?<![\s/])\1(?![\w*])"),
    "struck": re.compile(r"~~(?P<inner>[^\s~][^~]{0,800}+)~~"),
}
_OPAQUE = ("code", "comment", "wikilink")
_TAKEN = "\0"


def inlines_in(text: str) -> Iterator[Inline]:
    for kind, pattern in _PATTERNS.items():
        pieces, place = [], 0
        for found in pattern.finditer(text):
            (start, end), (first, last) = found.span(), found.span("inner")
            yield Inline(kind, (start, end), (first, last), found.groupdict().get("target", "").strip())
            inner = _TAKEN * (last - first) if kind in _OPAQUE else found["inner"]
            pieces += [text[place:start], _TAKEN * (first - start), inner, _TAKEN * (end - last)]
            place = end
        text = "".join(pieces) + text[place:]
