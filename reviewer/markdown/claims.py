"""Split a body into claims: sentences, list items, table rows and whole code blocks."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

ClaimKind = Literal["sentence", "row", "code", "heading"]


class Claim(NamedTuple):
    text: str  # exactly body[start:end]
    start: int
    end: int
    context: str  # the heading, and the list's lead-in or the table's head, that it stands under
    kind: ClaimKind = "sentence"


_LINE = re.compile(r"[^\n]*\n?")
_FENCE = re.compile(r"\s*(```+|~~~+)[^`]*$")
_HEADING = re.compile(r" {0,3}#{1,6}\s+")
_ITEM = re.compile(r"\s*(?:>\s*)*(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_RULE = re.compile(r"[\s|:=*_-]*$")
_LABELLED = re.compile(r"\s*(?:\*\*)?[^\W\d][\w .-]{0,30}(?:\*\*)?(?::(?:\*\*)?\s|\s?=\s?)\S")
_CODE_OR_END = re.compile(r"`[^`]{1,400}`|[.!?]+[\"'”’)*_]*(?=\s)|[。！？]+[」』）]*")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|approx|incl|Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Inc|Ltd|Co|No|Fig|Mt)|\b[A-Z])$"
)


def split_claims(body: str) -> list[Claim]:
    claims: list[Claim] = []
    heading = lead_in = ""
    for kind, start, end in _blocks(body):
        text = body[start:end]
        context = f"{heading} {lead_in}".strip()
        if kind == "heading":
            heading, lead_in = text, ""
            claims.append(Claim(text, start, end, "", "heading"))
        elif kind == "head":
            lead_in = text
        elif kind == "code":
            claims.append(Claim(text, start, end, context, "code"))
        elif kind == "row":
            claims.append(Claim(text, start, end, context, "row"))
        else:
            if kind == "paragraph":
                context = heading
            claims += [Claim(body[a:b], a, b, context) for a, b in _sentences(body, start, end)]
            if kind == "paragraph":
                lead_in = claims[-1].text if claims and text.rstrip("* ").endswith(":") else ""
    return claims


def _blocks(body: str) -> Iterator[tuple[str, int, int]]:
    lines = [(found.start(), found[0].rstrip()) for found in _LINE.finditer(body) if found[0]]
    index = 0
    while index < len(lines):
        start, line = lines[index]
        last, indent = index, len(line) - len(line.lstrip())
        if fence := _FENCE.match(line):
            closers = (n for n in range(index + 1, len(lines)) if lines[n][1].strip().startswith(fence[1]))
            kind, last = "code", next(closers, len(lines) - 1)
        elif _RULE.match(line):
            kind = ""
        elif marker := _HEADING.match(line):
            kind, indent = "heading", marker.end()
        elif line.lstrip().startswith("|"):
            below = lines[index + 1][1] if index + 1 < len(lines) else ""
            kind = "head" if "-" in below and _RULE.match(below) else "row"
        else:
            marker = _ITEM.match(line)
            kind, indent = ("item", marker.end()) if marker else ("paragraph", indent)
            while last + 1 < len(lines) and _continues(lines[last][1], lines[last + 1][1]):
                last += 1
        if kind:
            yield kind, start + indent, lines[last][0] + len(lines[last][1])
        index = last + 1


def _continues(previous: str, line: str) -> bool:
    if any(pattern.match(line) for pattern in (_RULE, _FENCE, _HEADING, _ITEM)) or line.lstrip()[0] == "|":
        return False
    return not (_LABELLED.match(line) and _LABELLED.match(previous) and len(previous) < 60)


def _sentences(body: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for found in _CODE_OR_END.finditer(body, start, end):
        if found[0][0] == "`":
            continue
        if found[0] == "." and _ABBREVIATION.search(body[max(start, found.start() - 8) : found.start()]):
            continue
        following = body[found.end() : min(end, found.end() + 200)]
        if following.strip() and found[0][0] in "!?" and following.lstrip()[0].islower():
            continue
        yield start, found.end()
        start = found.end() + len(following) - len(following.lstrip())
    if start < end:
        yield start, end
