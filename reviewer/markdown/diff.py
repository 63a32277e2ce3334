"""Line diffs with the changed words marked."""

import re
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from typing import Literal, NamedTuple

from reviewer.markdown.encoding import as_text

Span = tuple[int, int]

_WORD = re.compile(r"\w+|\s+|.")
_CONTEXT_LINES = 1
_MAX_WORDS = 20_000
_WINDOW = 8000  # lines; the best match within one takes 8 MB and a few milliseconds


class FileChange(NamedTuple):
    path: str
    before: bytes | None  # None: there is no file
    after: bytes | None


class DiffLine(NamedTuple):
    sign: Literal[" ", "-", "+", "…"]
    text: str
    changed: tuple[Span, ...] = ()


def unified(change: FileChange) -> str:
    """Return a change as a unified diff, which is empty if no line differs."""
    old, new = _lines(change.before), _lines(change.after)
    lines = []
    for group in LineMatcher(old, new).get_grouped_opcodes():
        lines.append(f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@")
        for tag, old_start, old_end, new_start, new_end in group:
            lines += [f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_start:old_end]]
            lines += [f"+{line}" for line in new[new_start:new_end] if tag != "equal"]
    if not lines:
        return ""
    source = "/dev/null" if change.before is None else f"a/{change.path.lstrip('/')}"
    target = "/dev/null" if change.after is None else f"b/{change.path.lstrip('/')}"
    return "".join(f"{line}\n" for line in (f"--- {source}", f"+++ {target}", *lines))


def _range(start: int, end: int) -> str:
    length = end - start
    return f"{start + 1}" if length == 1 else f"{start + bool(length)},{length}"


def word_diff(change: FileChange) -> Iterator[DiffLine]:
    old, new = _lines(change.before), _lines(change.after)
    for number, group in enumerate(LineMatcher(old, new).get_grouped_opcodes(_CONTEXT_LINES)):
        if number:
            yield DiffLine("…", "")
        for tag, old_start, old_end, new_start, new_end in group:
            if tag == "equal":
                yield from (DiffLine(" ", line) for line in old[old_start:old_end])
            else:
                yield from _replaced(old[old_start:old_end], new[new_start:new_end])


def _lines(data: bytes | None) -> list[str]:
    text = as_text(data)
    return text.removesuffix("\n").split("\n") if text else []


def _replaced(old: list[str], new: list[str]) -> Iterator[DiffLine]:
    from rapidfuzz.distance import Indel

    old_words = [(row, word) for row, line in enumerate(old) for word in _WORD.finditer(line)]
    new_words = [(row, word) for row, line in enumerate(new) for word in _WORD.finditer(line)]
    old_spans: list[list[Span]] = [[] for _ in old]
    new_spans: list[list[Span]] = [[] for _ in new]
    if old and new and len(old_words) + len(new_words) < _MAX_WORDS:
        steps = Indel.opcodes([word[0] for _, word in old_words], [word[0] for _, word in new_words])
        edits = [step for step in steps if step.tag != "equal"]
        _mark(old_spans, old_words, [(step.src_start, step.src_end) for step in edits])
        _mark(new_spans, new_words, [(step.dest_start, step.dest_end) for step in edits])
    yield from (DiffLine("-", line, tuple(spans)) for line, spans in zip(old, old_spans, strict=True))
    yield from (DiffLine("+", line, tuple(spans)) for line, spans in zip(new, new_spans, strict=True))


def _mark(spans: list[list[Span]], words: list[tuple[int, re.Match[str]]], stretches: list[Span]) -> None:
    """Mark these stretches of words. A line that only lacks words gets an empty span beside their place."""
    for start, end in stretches:
        for row, word in words[start:end]:
            _extend(spans[row], word.span())
    for start, end in stretches:
        if start == end and words:
            row, word = words[max(0, start - 1)]
            spans[row] = spans[row] or [(word.start(), word.start())]


def _extend(spans: list[Span], span: Span) -> None:
    """Add a span, joined to the last if only a space parts them, since they read better as one stretch."""
    if spans and span[0] - spans[-1][1] <= 1:
        spans[-1] = (spans[-1][0], span[1])
    else:
        spans.append(span)


class LineMatcher(SequenceMatcher[str]):
    """Matches the lines of two texts with rapidfuzz, since difflib's own search is cubic on lines that repeat."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        numbers: dict[str, int] = {}
        self._old, self._new = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in (old, new))

    def get_matching_blocks(self) -> list[Match]:
        from rapidfuzz.distance import Indel

        old, new = self._old, self._new
        blocks: list[Match] = []
        i = j = 0
        while i < len(old) and j < len(new):
            steps = Indel.opcodes(old[i : i + _WINDOW], new[j : j + _WINDOW])
            same = [step for step in steps if step.tag == "equal"]
            is_last = i + _WINDOW >= len(old) and j + _WINDOW >= len(new)
            if not is_last:  # matches near a window's end may be there only for want of what follows
                same = [step for step in same if step.src_start + step.dest_start < _WINDOW] or same[:1]
            for step in same:
                _append(blocks, Match(i + step.src_start, j + step.dest_start, step.src_end - step.src_start))
            if is_last:
                break
            down, across = (same[-1].src_end, same[-1].dest_end) if same else (0, 0)
            if down + across < _WINDOW // 4:
                down = across = _WINDOW // 4
            i, j = i + down, j + across
        return [*blocks, Match(len(old), len(new), 0)]


def _append(blocks: list[Match], block: Match) -> None:
    last = blocks[-1] if blocks else None
    if last and (last.a + last.size, last.b + last.size) == (block.a, block.b):
        blocks[-1] = last._replace(size=last.size + block.size)
    else:
        blocks.append(block)
