"""Which lines of two texts are the same, in time that grows no faster than the texts."""

from collections.abc import Sequence
from difflib import Match, SequenceMatcher

_WINDOW = 8000  # lines; the best match within one takes 8 MB and a few milliseconds


class LineMatcher(SequenceMatcher[str]):
    """difflib's own search is cubic on lines that repeat."""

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
