"""Make text safe for a terminal: whatever could steer it is shown as an escape instead."""

import re
from collections.abc import Sequence

# Controls but newline and tab; invisible and direction-changing marks; tag characters; stray surrogates.
_STEERING = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)


def visible(text: str) -> str:
    """Return a text with its control and invisible characters written as escapes."""
    return _STEERING.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """Return a text as `visible` does, and with its line breaks escaped too."""
    return visible(text).replace("\n", "\\n").replace("\t", " ")


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 note" or "2 notes"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def named(refs: Sequence[str]) -> str:
    """Return one or two refs by name, and more as a count."""
    return " and ".join(refs) if len(refs) <= 2 else counted(len(refs), "memory", "memories")
