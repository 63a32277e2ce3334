"""Choose the pairs of notes to judge: those near in meaning, and those that share a rare identifier."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from reviewer.embeddings.backends import Vectors
from reviewer.embeddings.neighbours import nearest
from reviewer.embeddings.store import unit
from reviewer.stash.notes import Note

_NOTE_NEIGHBOURS, _CLAIM_NEIGHBOURS = 8, 3
_NEAR_NOTE, _NEAR_CLAIM = 0.5, 0.7
_NEAREST_NOTE = 0.3  # a conflict that is only implied shares few words, so the very nearest gets a lower bar
_NOTES_PER_BLOCK = 1000
_LARGE_SCOPE = 1000  # notes; below that, every neighbour is judged
_RARE = 6  # notes that may hold an identifier for it to count as rare
_COMMON_FROM, _COMMON_SHARE = 60, 0.01  # a common word is in that many notes, and in that share of them
_WORD = re.compile(r"[^\W\d_]{3,}")
_IDENTIFIER = re.compile(r"(?<![\w-])--[a-z][\w-]+|\b[A-Za-z]\w*(?:[_./]\w+)+|(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*")


class Candidate(NamedTuple):
    """Two notes, by their positions in the list that was searched."""

    a: int
    b: int
    similarity: float
    nearest: bool  # one is the other's nearest note


def candidates(notes: Sequence[Note], claims: Vectors, asking: Collection[int]) -> list[Candidate]:
    """Return the pairs with a side in `asking`, most alike first. `claims` has every claim's vector, in order."""
    if len(notes) < 2 or not asking:
        return []
    sizes = np.array([len(note.claims) for note in notes])
    whole = _whole_notes(claims, sizes)
    queries = np.array(sorted(asking))
    found: dict[tuple[int, int], float] = {}

    def offer(a: int, b: int, similarity: float) -> None:
        pair = (min(a, b), max(a, b))
        found[pair] = max(similarity, found.get(pair, 0))

    rows, scores = nearest(whole, np.arange(len(notes)), queries, _NOTE_NEIGHBOURS)
    bars = np.array([_NEAREST_NOTE] + [_NEAR_NOTE] * (_NOTE_NEIGHBOURS - 1))
    for hit in _hits(queries, rows, scores, scores >= bars):
        offer(*hit)
    closest = dict(zip(queries.tolist(), rows[:, 0].tolist(), strict=True))
    if len(claims) > len(notes):
        owners = np.repeat(np.arange(len(notes)), sizes)
        claim_rows = np.flatnonzero(np.isin(owners, queries))
        rows, scores = nearest(claims, owners, claim_rows, _CLAIM_NEIGHBOURS)
        for hit in _hits(owners[claim_rows], owners[rows], scores, scores >= _NEAR_CLAIM):
            offer(*hit)
    for a, b in _sharing_rare_identifiers(notes, asking):
        if (a, b) not in found and (similarity := float(whole[a].astype(np.float32) @ whole[b])) >= _NEAREST_NOTE:
            offer(a, b, similarity)
    pairs = (Candidate(a, b, s, closest.get(a) == b or closest.get(b) == a) for (a, b), s in found.items())
    if len(notes) >= _LARGE_SCOPE:
        vocabulary = _Vocabulary(notes)
        pairs = (pair for pair in pairs if pair.nearest or not vocabulary.only_look_alike(pair.a, pair.b))
    return sorted(pairs, key=lambda pair: (-round(pair.similarity, 1), pair.a, pair.b))


def _whole_notes(claims: Vectors, sizes: Vectors) -> Vectors:
    """Return each note's vector, which is the mean direction of its claims."""
    whole, ends = np.empty((len(sizes), claims.shape[1]), np.float16), np.cumsum(sizes)
    for first in range(0, len(sizes), _NOTES_PER_BLOCK):
        block = slice(first, first + _NOTES_PER_BLOCK)
        starts = ends[block] - sizes[block]
        rows = claims[starts[0] : ends[block][-1]].astype(np.float32)
        whole[block] = unit(np.add.reduceat(rows, starts - starts[0]))
    return whole


def _hits(askers: Vectors, rows: Vectors, scores: Vectors, passed: Vectors) -> Iterator[tuple[int, int, float]]:
    return zip(askers[passed.nonzero()[0]].tolist(), rows[passed].tolist(), scores[passed].tolist(), strict=True)


def _sharing_rare_identifiers(notes: Sequence[Note], asking: Collection[int]) -> Iterator[tuple[int, int]]:
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for row, note in enumerate(notes):
        for identifier in set(_IDENTIFIER.findall(note.body)):
            holders[identifier].append(row)
    for rows in holders.values():
        if len(rows) <= _RARE:
            yield from ((a, b) for a in rows for b in rows if a < b and (a in asking or b in asking))


class _Vocabulary:
    """The uncommon words of each note. In a large scope, most neighbours share only a stock sentence."""

    def __init__(self, notes: Sequence[Note]) -> None:
        words = [tuple(set(map(sys.intern, _WORD.findall(f"{note.title} {note.body}".lower())))) for note in notes]
        holders = Counter(chain.from_iterable(words))
        common_from = max(_COMMON_FROM, len(notes) * _COMMON_SHARE)
        uncommon = {word for word, count in holders.items() if count < common_from}
        self._uncommon = [tuple(uncommon.intersection(own)) for own in words]

    def only_look_alike(self, a: int, b: int) -> bool:
        """Tell whether both notes have uncommon words, and share none of them."""
        first, second = self._uncommon[a], self._uncommon[b]
        return bool(first and second) and set(first).isdisjoint(second)
