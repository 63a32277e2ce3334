"""Which pairs of one scope are worth a judge's time: near in meaning, or sharing a rare identifier."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.consolidate.embeddings import Vectors, unit
from reviewer.consolidate.neighbours import nearest
from reviewer.consolidate.notes import Note

_NOTE_NEIGHBOURS, _CLAIM_NEIGHBOURS = 8, 3
_NEAR_NOTE, _NEAR_CLAIM = 0.5, 0.7
_NEAREST_NOTE = 0.3  # a conflict that is only implied shares few words, so the very nearest gets a lower bar
_RARE = 6  # notes that may hold an identifier for it to count as rare
_IDENTIFIER = re.compile(r"(?<![\w-])--[a-z][\w-]+|\b[A-Za-z]\w*(?:[_./]\w+)+|(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*")


class Candidate(NamedTuple):
    a: int
    b: int
    similarity: float
    nearest: bool  # one is the other's nearest note


def candidates(notes: Sequence[Note], claims: Vectors, asking: Collection[int]) -> list[Candidate]:
    """Pairs with a side in `asking`, most alike first. `claims` holds all the notes' vectors, in order."""
    if len(notes) < 2 or not asking:
        return []
    whole = np.empty((len(notes), claims.shape[1]), np.float16)
    for row, note in enumerate(notes):
        assert note.vectors is not None
        whole[row] = unit(note.vectors.sum(axis=0, dtype=np.float32))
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
        owners = np.repeat(np.arange(len(notes)), [len(note.claims) for note in notes])
        claim_rows = np.flatnonzero(np.isin(owners, queries))
        rows, scores = nearest(claims, owners, claim_rows, _CLAIM_NEIGHBOURS)
        for hit in _hits(owners[claim_rows], owners[rows], scores, scores >= _NEAR_CLAIM):
            offer(*hit)
    for a, b in _sharing_rare_identifiers(notes, asking):
        if (a, b) not in found and (similarity := float(whole[a].astype(np.float32) @ whole[b])) >= _NEAREST_NOTE:
            offer(a, b, similarity)
    pairs = (Candidate(a, b, s, closest.get(a) == b or closest.get(b) == a) for (a, b), s in found.items())
    return sorted(pairs, key=lambda pair: (-round(pair.similarity, 1), pair.a, pair.b))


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
