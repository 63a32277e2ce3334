"""Carry a changed value over to another text that repeats it, such as a description."""

import re
from collections.abc import Iterable


def substitute(text: str, replaced: Iterable[tuple[str, str]]) -> str:
    """Replace each old value that stands in the text exactly once. One that stands twice may mean two things."""
    edits = []
    for old, new in dict(replaced).items():
        found = list(re.finditer(rf"(?<![\w./-]){re.escape(old)}(?![A-Za-z0-9_/-]|\.\w)", text)) if old else []
        if len(found) == 1:
            edits.append((*found[0].span(), new))
    limit = len(text)
    for start, end, new in sorted(edits, reverse=True):
        if end <= limit:
            text, limit = text[:start] + new + text[end:], start
    return text
