"""A note's sentences and rows, read line by line. Loading markdown-it would take all the time that the hook has."""

import re
from collections.abc import Iterator
from typing import Literal

from reviewer.locks.tool_call import text_below_header
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.sentences import sentences_in

_LEAD = re.compile(r"^[ \t>]*(#{1,6} +|[-*+•] +|\d{1,9}[.)] +|)(\[[ xX]\] +|)(.*)", re.M)
_BOXES: dict[str, Literal["", "open", "done"]] = {"": "", "[ ]": "open", "[x]": "done", "[X]": "done"}
_FENCES = ("```", "~~~")
_LONGEST_LABEL = 40


def skim(text: str) -> list[Claim]:
    """Return a note's claims, without their positions. Code is left out, and headings only give context."""
    claims, heading = [], ""
    for marker, box, lines in _blocks(text_below_header(text)):
        block = flat(" ".join(lines))
        if marker.startswith("#"):
            heading = block
        elif block.startswith("|"):
            claims.append(Claim(block, 0, 0, "", "row", heading=heading))
        else:
            for start, end in sentences_in(block, 0, len(block)):
                claims.append(Claim(block[start:end], 0, 0, "", heading=heading, box=_BOXES[box.strip()]))
    return claims


def _blocks(body: str) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the marker, the task box and the lines of each heading, item, row or paragraph."""
    block: tuple[str, str, list[str]] = ("", "", [])
    fence, goes_on = "", False
    for found in _LEAD.finditer(body):
        marker, box, line = found.groups()
        if fence or line.startswith(_FENCES):
            fence = _fence_after(line, fence)
            goes_on = False
        elif goes_on and line and not marker and not _opens_entry(line):
            block[2].append(line)
        else:
            if any(block[2]):
                yield block
            block = (marker, box, [line])
            goes_on = bool(line.strip()) and not marker.startswith("#") and not line.startswith("|")
    yield block


def _fence_after(line: str, fence: str) -> str:
    if fence:
        return "" if line.startswith(fence) and not line.strip().strip(fence[0]) else fence
    return line[: len(line) - len(line.lstrip(line[0]))]


def _opens_entry(line: str) -> bool:
    """Tell whether a line starts a new entry. People stack rows and labelled lines with no blank line."""
    label, colon, _ = line[:_LONGEST_LABEL].partition(":")
    is_labelled = bool(colon) and (label.startswith("**") or (label[:1].isupper() and label.count(" ") < 3))
    return is_labelled or line.startswith(("|", "§", "---"))
