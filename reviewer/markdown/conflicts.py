"""The markers that an unfinished merge leaves in a file."""

import re
from typing import NamedTuple

_MARKER = re.compile(r"^(?:(<{7}|>{7}|\|{7})(?: .*)?|={7})$\n?", re.M)


class Conflict(NamedTuple):
    start: int
    end: int
    sides: tuple[str, ...]  # ours and theirs; none for a marker left by itself


def conflicts_in(text: str, code: list[tuple[int, int]]) -> list[Conflict]:
    """Return the conflicts in a text.

    One that lies wholly inside a span of `code` is an example, and left out.
    """
    found: list[Conflict] = []
    opened: list[re.Match[str]] = []
    for marker in _MARKER.finditer(text):
        sign = marker[0][0]
        if sign == "<":
            found += _alone(opened[:1])
            opened = [marker]
        elif sign == ">":
            found += _whole(text, opened, marker) or _alone([*opened[:1], marker])
            opened = []
        elif opened:
            opened.append(marker)
    found += _alone(opened[:1])
    return [
        conflict
        for conflict in found
        if not any(start <= conflict.start and conflict.end <= end + 1 for start, end in code)
    ]


def _whole(text: str, opened: list[re.Match[str]], closer: re.Match[str]) -> list[Conflict]:
    middles = [marker for marker in opened if marker[0][0] == "="]
    if len(middles) != 1:
        return []
    sides = text[opened[0].end() : opened[1].start()], text[middles[0].end() : closer.start()]
    return [Conflict(opened[0].start(), closer.end(), sides)]


def _alone(markers: list[re.Match[str]]) -> list[Conflict]:
    """Return a conflict for each of these unpaired markers that has a label."""
    # git always labels them, and seven bare arrows may be a rule or a deep quote.
    return [Conflict(*marker.span(), ()) for marker in markers if marker[0][7:].strip()]
