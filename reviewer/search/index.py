"""Search over claims, by words and by meaning together. It knows nothing of states."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reviewer.compare.stances import ATTITUDES
from reviewer.embeddings.store import Embeddings, attach_vectors
from reviewer.markdown.claims import Claim
from reviewer.stash.notes import Note
from reviewer.text.statement import FRAMING, keys_of, statement_of
from reviewer.text.tokens import CONTENT, content_keys, tokenise

_MEANING_WEIGHT = 0.7
_PHRASE_WEIGHT = 0.2
_FOCUS_WEIGHT = 0.1
ELSEWHERE_IN_NOTE = 0.5  # what a word is worth to a claim when it stands in another claim of the note
IN_TITLE = 0.85
_LIGHT_WORD = 0.25
_RESCORED = 60


class Hit(NamedTuple):
    note: Note
    claim: int
    score: float
    words: float  # the share of the question's words that it holds, rare ones counting more
    meaning: float  # cosine
    quote: str = ""  # the claim with those that follow it, where it has been read closely

    @property
    def text(self) -> str:
        return self.note.claims[self.claim].text


class Index:
    def __init__(self, notes: Sequence[Note], embeddings: Embeddings) -> None:
        self.notes = list(notes)
        self._embeddings = embeddings
        self._vectors = np.zeros((0, 0), np.float16)
        self._space = ""  # the embedder that made them
        self._starts = np.cumsum([0, *(len(note.claims) for note in notes)])
        self._owners = np.repeat(np.arange(len(notes)), np.diff(self._starts))
        self._rows: defaultdict[str, list[int]] = defaultdict(list)
        self._titled: defaultdict[str, list[int]] = defaultdict(list)
        for number, note in enumerate(notes):
            for key in title_keys(note):
                self._titled[key].append(number)
            for row, claim in enumerate(note.claims, self._starts[number]):
                for key in claim_keys(claim):
                    self._rows[key].append(row)

    def weights(self, question: str) -> dict[str, float]:
        return weigh(map(self._known_form, content_keys(question)), self._holders, len(self.notes))

    def _holders(self, key: str) -> int:
        return len({*self._owners[self._rows.get(key, [])].tolist(), *self._titled.get(key, ())})

    def search(self, question: str, weights: dict[str, float] | None = None) -> list[Hit]:
        """The best claim of each likely note, best first. `weights` are those of a larger stash."""
        weights = weights or self.weights(question)
        if not self.notes or not weights:
            return []
        words = np.zeros(len(self._owners), np.float32)
        for key, weight in weights.items():
            rows, of_note = self._rows.get(key, []), np.zeros(len(self.notes), np.float32)
            of_note[self._owners[rows]] = ELSEWHERE_IN_NOTE
            of_note[self._titled.get(key, [])] = IN_TITLE
            present = of_note[self._owners]
            present[rows] = 1
            words += present * (weight / sum(weights.values()))
        meaning = self.meaning(question)
        scores = words + _MEANING_WEIGHT * meaning
        best_of_note = np.maximum.reduceat(scores, self._starts[:-1])
        phrases = set(pairwise(content_keys(question)))
        hits = []
        for number in np.argsort(-best_of_note, kind="stable")[:_RESCORED].tolist():
            start, note = self._starts[number], self.notes[number]
            claim = int(scores[start : self._starts[number + 1]].argmax())
            keys = [token.key for token in statement_of(note.claims[claim].text).said if token.kind in CONTENT]
            score = float(scores[start + claim]) + _FOCUS_WEIGHT * len(weights.keys() & set(keys)) / max(len(keys), 1)
            score += _PHRASE_WEIGHT * len(phrases.intersection(pairwise(keys))) / max(len(phrases), 1)
            hits.append(Hit(note, claim, score, float(words[start + claim]), float(meaning[start + claim])))
        return sorted(hits, key=lambda hit: (-round(hit.score, 3), hit.note.ref))

    def meaning(self, question: str) -> "np.typing.NDArray[np.float32]":
        asked = self._embeddings.of_texts([question], keep=False)[0].astype(np.float32)
        if self._embeddings.name != self._space:  # on first use, or the embedder has just fallen back to words
            self._vectors, self._space = attach_vectors(self._embeddings, self.notes), self._embeddings.name
        blocks = range(0, len(self._vectors), 50_000)
        return np.concatenate([self._vectors[start : start + 50_000].astype(np.float32) @ asked for start in blocks])

    def _known_form(self, key: str) -> str:
        """Korean glues endings to a word, more of them than the tokeniser lists."""
        if key.isascii() or key in self._rows:
            return key
        return next((key[:size] for size in range(len(key) - 1, 1, -1) if key[:size] in self._rows), key)


def weigh(keys: Iterable[str], holders: Callable[[str], int], notes: int) -> dict[str, float]:
    weights = {}
    for key in keys:
        count = holders(key)
        rarity = math.log(1 + (notes + 1) / (max(count, 1) + 0.5))
        # A word that no note uses may be a synonym, which meaning has to catch.
        weights[key] = rarity * (_LIGHT_WORD if key in FRAMING or key in ATTITUDES else 1 if count else 0.6)
    return weights


def facts_of(note: Note) -> Note:
    """An index line only leads to a note, which answers for itself."""
    if note.memory.kind == "note":
        return note
    return replace(
        note, claims=[claim for claim in note.claims if claim.kind != "heading" and not note.entry_of(claim)]
    )


def claim_keys(claim: Claim) -> frozenset[str]:
    return keys_of(tokenise(claim.text)) | _context_keys(claim.context)


@lru_cache(maxsize=256)
def _context_keys(context: str) -> frozenset[str]:
    return frozenset(content_keys(context))


def title_keys(note: Note) -> frozenset[str]:
    name = note.ref.rpartition("/")[2]
    return keys_of(tokenise(note.title)) | keys_of(tokenise(name.replace("_", "-")))
