"""What the rare words of a scope say about its notes: which belong together, and which only look alike."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from reviewer.stash.notes import Note

_RARE = 6  # notes that may hold an identifier for it to count as rare
_COMMON_FROM, _COMMON_SHARE = 60, 0.01  # a common word is in that many notes, and in that share of them
_WORD = re.compile(r"[^\W\d_]{3,}")
_IDENTIFIER = re.compile(r"(?<![\w-])--[a-z][\w-]+|\b[A-Za-z]\w*(?:[_./]\w+)+|(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*")


def sharing_rare_identifiers(notes: Sequence[Note], asking: Collection[int]) -> Iterator[tuple[int, int]]:
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for row, note in enumerate(notes):
        for identifier in set(_IDENTIFIER.findall(note.body)):
            holders[identifier].append(row)
    for rows in holders.values():
        if len(rows) <= _RARE:
            yield from ((a, b) for a in rows for b in rows if a < b and (a in asking or b in asking))


class Vocabulary:
    """In a large scope, most neighbours are the same stock sentence about something else."""

    def __init__(self, notes: Sequence[Note]) -> None:
        words = [tuple(set(map(sys.intern, _WORD.findall(f"{note.title} {note.body}".lower())))) for note in notes]
        holders = Counter(chain.from_iterable(words))
        common_from = max(_COMMON_FROM, len(notes) * _COMMON_SHARE)
        uncommon = {word for word, count in holders.items() if count < common_from}
        self._uncommon = [tuple(uncommon.intersection(each)) for each in words]

    def only_look_alike(self, a: int, b: int) -> bool:
        """Each has uncommon words, and all that they share is common."""
        first, second = self._uncommon[a], self._uncommon[b]
        return bool(first and second) and set(first).isdisjoint(second)
