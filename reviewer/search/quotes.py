"""Where in a long note the answer stands. The search finds the notes, and this reads their passages closely."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reviewer.embeddings.store import Embeddings
from reviewer.search.index import Hit
from reviewer.stash.notes import Note
from reviewer.text.tokens import CONTENT, tokenise

_NOTES_READ = 16
_PASSAGES_EMBEDDED = 32
_LONGEST_PASSAGE = 280  # characters. A claim takes along the next of its paragraph, as far as they fit
_LONGEST_EMBEDDED = 600
_WITHIN_REACH = 0.4  # of the best score by words, which meaning can still make up for
_STEM = 5  # letters by which "persisted" finds "persistence"
_IN_HEADING, _IN_TITLE = 0.7, 0.5  # what a word is worth there, against one in the passage
_MEANING_WEIGHT, _NOTE_WEIGHT, _AMOUNT_WEIGHT, _OPENING_WEIGHT = 1.0, 0.3, 0.15, 0.15
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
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


def read_closely(hits: list[Hit], whole: Mapping[str, Note], question: str, embeddings: Embeddings) -> list[Hit]:
    """The hits with the passages that answer best, best first. Among short notes, the search has the last word."""
    notes = [hit._replace(note=whole.get(hit.note.ref, hit.note)) for hit in hits[:_NOTES_READ]]
    asked = _stems(" ".join(token.text for token in tokenise(question) if token.kind in CONTENT))
    if not asked or all(hit.note.short for hit in notes):
        return hits
    passages = [passage for hit in notes for passage in _passages(hit)]
    words = _word_scores(passages, asked)
    wants_amount = bool(_ASKS_AMOUNT.search(question))
    scores = [
        score + _NOTE_WEIGHT * each.hit.score + _AMOUNT_WEIGHT * (wants_amount and bool(_AMOUNT.search(each.text)))
        for each, score in zip(passages, words, strict=True)
    ]
    best = heapq.nlargest(_PASSAGES_EMBEDDED, range(len(passages)), key=scores.__getitem__)
    best = [n for n in best if scores[n] >= scores[best[0]] - _WITHIN_REACH]
    texts = (f"{passages[n].heading} {passages[n].text}".replace("*", "")[:_LONGEST_EMBEDDED] for n in best)
    vectors = embeddings.of_texts([question, *texts], keep=False).astype(np.float32)
    found: dict[str, Hit] = {}
    for score, n, meaning in sorted(
        (
            (scores[n] + _MEANING_WEIGHT * m, n, m)
            for n, m in zip(best, (vectors[1:] @ vectors[0]).tolist(), strict=True)
        ),
        key=lambda each: -each[0],
    ):
        hit, claim, text, *_ = passages[n]
        closer = hit._replace(
            claim=claim, score=score, words=max(hit.words, words[n]), meaning=max(hit.meaning, meaning)
        )
        found.setdefault(hit.note.ref, closer._replace(quote=text))
    return [*found.values(), *(hit for hit in hits if hit.note.ref not in found)]


def _passages(hit: Hit) -> Iterator[_Passage]:
    claims = hit.note.claims
    stems = [_stems(claim.text) for claim in claims]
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


def _word_scores(passages: Sequence[_Passage], asked: frozenset[str]) -> list[float]:
    """The share of the question's words that each holds, rare ones counting more."""
    holders = Counter(stem for passage in passages for stem in passage.opening & asked)
    weights = {
        stem: math.log(1 + len(passages) / (holders[stem] + 2)) * (1 if holders[stem] else 0.3) for stem in asked
    }
    total, around = sum(weights.values()), dict[str, frozenset[str]]()

    def score(passage: _Passage) -> float:
        note = passage.hit.note
        places = (passage.heading, f"{note.ref} {note.title}")
        heading, title = (around.get(text) or around.setdefault(text, _stems(text)) for text in places)
        held = (
            weight * (1 if stem in passage.stems else _IN_HEADING if stem in heading else _IN_TITLE * (stem in title))
            + weight * _OPENING_WEIGHT * ((stem in passage.opening) - 1) * (stem in passage.stems)
            for stem, weight in weights.items()
        )
        return sum(held) / total

    return list(map(score, passages))


def _stems(text: str) -> frozenset[str]:
    """Names of code count by their parts, so that "retention" finds `changeLogRetention`."""
    return frozenset(word.casefold().removesuffix("s")[:_STEM] for word in _WORD.findall(_LINK.sub(" ", text)))
