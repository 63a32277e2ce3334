"""In a large stash, the claims that hold a question's words. Only those are read and embedded."""

import heapq
from collections.abc import Iterable, Mapping
from dataclasses import replace

from reviewer.memory.model import Memory
from reviewer.search.index import ELSEWHERE_IN_NOTE, IN_TITLE, claim_keys, facts_of, title_keys
from reviewer.stash.notes import Note, load_notes
from reviewer.stash.stash import Stash

LARGE = 6000  # claims. Up to here, all are searched by meaning too
_CACHE_KIND = "search keys 1"  # raise it whenever a claim would get other keys
_MOST_NOTES, _CLAIMS_PER_NOTE = 30, 5


class Shortlist:
    """A note is kept as one text: a line of keys for its title, and one for each claim."""

    def __init__(self, stash: Stash, memories: Mapping[str, Memory]) -> None:
        self._stash = stash
        self._memories = memories
        names = {f"{memory.digest} {ref}": ref for ref, memory in memories.items()}
        self._keys = {names[name]: data.decode() for name, data in stash.cache.get(_CACHE_KIND, list(names))}
        unknown = [memory for ref, memory in memories.items() if ref not in self._keys]
        fresh = {note.ref: _lines(facts_of(note)) for note in load_notes(stash, unknown)}
        stash.cache.put(_CACHE_KIND, [(name, fresh[ref].encode()) for name, ref in names.items() if ref in fresh])
        self._keys |= fresh

    @property
    def size(self) -> int:
        return len(self._keys)

    @property
    def is_needed(self) -> bool:
        return sum(text.count("\n") for text in self._keys.values()) > LARGE

    def holders(self, key: str) -> int:
        spaced = f" {key} "
        return sum(spaced in text for text in self._keys.values())

    def notes(self, weights: Mapping[str, float]) -> list[tuple[Note, Note]]:
        """The likeliest notes: each whole, and cut down to its likeliest claims."""
        spaced = {f" {key} ": weight for key, weight in weights.items()}
        scores = {ref: found for ref, text in self._keys.items() if (found := _scores(text, spaced))}
        best = heapq.nlargest(_MOST_NOTES, sorted(scores), key=lambda ref: max(scores[ref]))
        notes = map(facts_of, load_notes(self._stash, map(self._memories.__getitem__, sorted(best))))
        return [(note, note if note.short else _narrowed(note, scores[note.ref])) for note in notes]


def _lines(note: Note) -> str:
    rows: list[Iterable[str]] = [title_keys(note), *map(claim_keys, note.claims)]
    return "\n".join(f" {' '.join(' '.join(keys).split())} " for keys in rows)


def _scores(text: str, weights: Mapping[str, float]) -> list[float]:
    """Of each claim; none where the note has no word of the question."""
    held = {key: weight for key, weight in weights.items() if key in text}
    if not held:
        return []
    title, *claims = text.split("\n")
    scores = [0.0] * len(claims)
    for key, weight in held.items():
        otherwise = weight * (IN_TITLE if key in title else ELSEWHERE_IN_NOTE)
        scores = [score + (weight if key in line else otherwise) for score, line in zip(scores, claims, strict=True)]
    return scores


def _narrowed(note: Note, scores: list[float]) -> Note:
    best = heapq.nlargest(_CLAIMS_PER_NOTE, range(min(len(scores), len(note.claims))), key=scores.__getitem__)
    return replace(note, claims=[note.claims[position] for position in sorted(best)])
