"""Where the sentences of a paragraph end."""

import re
from collections.abc import Iterator

_CODE_OR_END = re.compile(r"`[^`]{1,400}`|(?<![.!?])[.!?]++[\"'”’)*_~]*+(?=\s)|[。！？]++[」』）]*+")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|approx|incl|est|Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Inc|Ltd|Co|No|Fig|Mt)|\b[A-Z])$"
)
_GAP = re.compile(r"\s*+(?:(?<=\n)>\s*+)*+")


def sentences_in(body: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for found in _CODE_OR_END.finditer(body, start, end):
        if found[0][0] == "`":
            continue
        if found[0] == "." and _ABBREVIATION.search(body[max(start, found.start() - 8) : found.start()]):
            continue
        gap = _GAP.match(body, found.end(), end)
        assert gap
        if found[0][0] in "!?" and body[gap.end() : min(end, gap.end() + 1)].islower():
            continue
        yield start, found.end()
        start = gap.end()
    if start < end:
        yield start, end
