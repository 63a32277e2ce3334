"""Make a change again on a text that someone else has changed since."""

import re

from reviewer.errors import Unreadable
from reviewer.markdown.diff import LineMatcher
from reviewer.markdown.encoding import decode, newline_of

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")


def reapply(before: bytes, after: bytes, current: bytes) -> bytes | None:
    """Return `current` with the change from `before` to `after` made in it.

    Return None if a line that the change replaces has been changed too.
    """
    try:
        text, encoding = decode(current)
        old, new = (_LINE.findall(decode(data)[0]) for data in (before, after))
    except Unreadable:
        return None
    lines = _LINE.findall(text)
    rows = {a + n: b + n for a, b, size in _match(old, lines).get_matching_blocks() for n in range(size)}
    theirs = set(_bare(lines)) - set(_bare(old))
    removed: set[int] = set()
    inserted: dict[int, list[str]] = {}
    place = 0
    for tag, old_start, old_end, new_start, new_end in _match(old, new).get_opcodes():
        kept = [rows[row] for row in range(old_start, old_end) if row in rows]
        place = kept[-1] + 1 if kept else place
        if tag != "equal":
            if len(kept) < old_end - old_start:
                return None
            removed.update(kept)
            fresh = [line for line in new[new_start:new_end] if line.rstrip("\r\n") not in theirs]
            inserted.setdefault(place, []).extend(fresh)
    merged = inserted.get(0, [])
    for row, line in enumerate(lines):
        merged += [*([] if row in removed else [line]), *inserted.get(row + 1, [])]
    ended = (line if line.endswith(("\n", "\r")) else line + newline_of(text) for line in merged[:-1])
    return encoding.encode("".join([*ended, *merged[-1:]]))


def _match(old: list[str], new: list[str]) -> LineMatcher:
    return LineMatcher(_bare(old), _bare(new))


def _bare(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]
