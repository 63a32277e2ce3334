"""Find the passage of a long note that answers a question, after the index has found the note."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reviewer.embeddings.store import Embeddings
from reviewer.search.index import Hit, text_keys, with_implied_words
from reviewer.text.tokens import CONTENT, tokenise

_NOTES_READ = 16
_PASSAGES_EMBEDDED = 32
_LONGEST_PASSAGE = 280  # characters. A claim takes along the next of its paragraph, as far as they fit
_LONGEST_EMBEDDED = 600
_WITHIN_REACH = 0.4  # a passage this far below the best score by words can still win by its meaning
_STEM = 5  # the letters that are compared, so that "persisted" finds "persistence"
# What a word is worth in each place, against one in the passage's first claim.
_LATER_IN_PASSAGE, _IN_HEADING, _IN_TITLE = 0.85, 0.7, 0.5
_UNKNOWN_WORD = 0.3
_NOTE_WEIGHT, _AMOUNT_WEIGHT = 0.3, 0.15
_WORD = re.compile(r"[A-Za-z]+|\d+|[^\W\d_A-Za-z]+")
_WORD_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+")
_LINK = re.compile(r"\[\[[^\]]*\]\]|\]\([^)]*\)")
_ASKS_AMOUNT = re.compile(
    r"\bhow (?:many|much|long|often|big|large|tall|high|wide|old|fast)\b"
    r"|\bwh(?:at|ich) (?:\w+ )?(?:value|number|version|size|port|limit|date)\b",
    re.I,
)
_AMOUNT = re.compile(r"(?<![\w.:#-])\d")


class _Passage(NamedTuple):
    hit: Hit
    claim: int
    text: str
    heading: str
    opening: frozenset[str]  # the stems of its first claim
    stems: frozenset[str]


def best_passages(hits: list[Hit], question: str, embeddings: Embeddings) -> list[Hit]:
    """Return the hits, each at its best passage, best first. If all are short notes, nothing changes."""
    read = hits[:_NOTES_READ]
    words = [token.text for token in tokenise(question) if token.kind in CONTENT]
    asked = _stems(" ".join(words))
    if not asked or all(hit.note.short for hit in read):
        return hits
    passages = [passage for hit in read for passage in _passages(hit)]
    shares = _word_shares(passages, asked)
    amount_weight = _AMOUNT_WEIGHT if _ASKS_AMOUNT.search(question) else 0
    scores = [
        share + _NOTE_WEIGHT * passage.hit.score + amount_weight * bool(_AMOUNT.search(passage.text))
        for passage, share in zip(passages, shares, strict=True)
    ]
    best = heapq.nlargest(_PASSAGES_EMBEDDED, range(len(passages)), key=scores.__getitem__)
    best = [row for row in best if scores[row] >= scores[best[0]] - _WITHIN_REACH]
    meanings = _meanings(question, [passages[row] for row in best], embeddings)
    quoted = []
    for row, meaning in zip(best, meanings, strict=True):
        hit, claim, text, *_ = passages[row]
        share, cosine = max(hit.words, shares[row]), max(hit.meaning, meaning)
        quoted.append(Hit(hit.note, claim, scores[row] + meaning, share, cosine, text))
    by_ref: dict[str, Hit] = {}
    for hit in (*sorted(quoted, key=lambda hit: -hit.score), *hits):
        by_ref.setdefault(hit.note.ref, hit)
    return list(by_ref.values())


def _meanings(question: str, passages: Sequence[_Passage], embeddings: Embeddings) -> list[float]:
    """Return the cosine of each passage, under its heading, with the question."""
    texts = (f"{passage.heading} {passage.text}".replace("*", "") for passage in passages)
    vectors = embeddings.of_texts([question, *(text[:_LONGEST_EMBEDDED] for text in texts)], keep=False)
    vectors = vectors.astype(np.float32)
    return list((vectors[1:] @ vectors[0]).tolist())


def _passages(hit: Hit) -> Iterator[_Passage]:
    """Yield a passage for each claim of the note: the claim, and what follows it in its paragraph."""
    claims = hit.note.claims
    stems = [_stems(with_implied_words(claim.text)) for claim in claims]
    for first, claim in enumerate(claims):
        if claim.role == "pointer" and len(claims) > 1:
            continue
        last = first
        while last + 1 < len(claims) and claims[last + 1].block == claim.block:
            if claims[last + 1].end - claim.start > _LONGEST_PASSAGE or claims[last + 1].role == "pointer":
                break
            last += 1
        text = hit.note.body[claim.start : claims[last].end] or claim.text
        yield _Passage(hit, first, text, claim.heading, stems[first], frozenset().union(*stems[first : last + 1]))


def _word_shares(passages: Sequence[_Passage], asked: frozenset[str]) -> list[float]:
    """Return the share of the question's words that each passage holds, rare ones counting more."""
    holders = Counter(stem for passage in passages for stem in passage.opening & asked)
    weights = {
        stem: math.log(1 + len(passages) / (holders[stem] + 2)) * (1 if holders[stem] else _UNKNOWN_WORD)
        for stem in sorted(asked)
    }
    total = sum(weights.values())
    return [sum(weight * _worth(stem, passage) for stem, weight in weights.items()) / total for passage in passages]


def _worth(stem: str, passage: _Passage) -> float:
    """Return what a word of the question is worth to a passage, by where the note has it."""
    if stem in passage.stems:
        return 1 if stem in passage.opening else _LATER_IN_PASSAGE
    if stem in _stems(passage.heading):
        return _IN_HEADING
    note = passage.hit.note
    return _IN_TITLE if stem in _stems(f"{note.ref} {note.title}") else 0


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    """Return the beginnings of a text's words.

    A name in camel case counts whole and by its parts, so that "typescript" finds `TypeScript`
    and "retention" finds `changeLogRetention`.
    """
    text = _LINK.sub(" ", text)
    words = {*_WORD.findall(text), *_WORD_PART.findall(text)}
    if not text.isascii():  # only the tokeniser knows where an East Asian word ends
        words.update(key for key in text_keys(text) if key[0] >= "\u3040")
    return frozenset(word.casefold().removesuffix("s")[:_STEM] for word in words)
