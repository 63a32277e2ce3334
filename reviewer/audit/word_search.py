"""Find claims by their words, for a reader. A note is indexed once for each of its versions."""

import heapq
import math
import re
from collections import defaultdict
from typing import NamedTuple

from reviewer.audit.note_text import NoteText, texts_of
from reviewer.audit.status import audited
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash

_WORD = re.compile(r"\w+")
_MOST_SEARCH_WORDS = 40


class _Indexed(NamedTuple):
    keys: list[str]  # of all its claims, in file order
    holders: dict[str, list[int]]  # by word, the positions of the claims that have it


class WordSearch:
    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._notes: dict[Memory, _Indexed] = {}

    def best(self, query: str, limit: int) -> list[tuple[Memory, str]]:
        """Return the note and key of the claims that hold most of the words. A rare word counts for more."""
        self._catch_up()
        claims_in_all = sum(len(note.keys) for note in self._notes.values())
        memories, notes = list(self._notes), list(self._notes.values())
        scores: defaultdict[tuple[int, int], float] = defaultdict(float)
        for word in sorted(set(_WORD.findall(query.casefold())[:_MOST_SEARCH_WORDS])):
            places = [(row, claim) for row, note in enumerate(notes) for claim in note.holders.get(word, ())]
            weight = math.log1p(claims_in_all / max(len(places), 1))
            for place in places:
                scores[place] += weight
        best = heapq.nsmallest(limit, scores, key=lambda place: (-scores[place], memories[place[0]].ref, place))
        return [(memories[row], notes[row].keys[claim]) for row, claim in best]

    def _catch_up(self) -> None:
        memories = audited(list(self._stash.memories.values()))
        notes = {memory: self._notes[memory] for memory in memories if memory in self._notes}
        unread = [memory for memory in memories if memory not in notes]
        self._notes = notes | {memory: _indexed(text) for memory, text in texts_of(self._stash, unread)}


def _indexed(text: NoteText) -> _Indexed:
    holders = defaultdict(list)
    for position, keyed in enumerate(text.claims):
        for word in set(_WORD.findall(text.masked(keyed.claim.text).casefold())) if keyed.asked else ():
            holders[word].append(position)
    return _Indexed([keyed.key for keyed in text.claims], dict(holders))
