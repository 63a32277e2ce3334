"""Pairs of claims that are worth a model's time: on one matter, and different in a way that may be a change."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from reviewer.detectors.paragraphs import Paragraph, Paragraphs, with_parts
from reviewer.detectors.scope import Passage, Scope
from reviewer.detectors.survey import Survey
from reviewer.detectors.traits import words_of
from reviewer.embeddings.neighbours import nearest
from reviewer.markdown.claims import flat
from reviewer.stash.notes import Note
from reviewer.text import lexicon, status

_LOOKED_AT, _KEPT = 12, 5  # other paragraphs, for each one
_WORTH_ASKING = 0.15
_ONE_FACT = 8  # claims. A note this short is about one thing
_NEIGHBOURS, _NEAR = 2, 0.3  # by meaning, and their least cosine
_NAMESAKES = 0.5  # how alike two paragraphs with one label count, at least
_EDITED = 0.5  # the share of their words that stand in the same order
_REPORT_EVERY = 500  # paragraphs
_WORD = re.compile(r"[^\W_]+")
_CODE = re.compile(r"`[^`]+`")


class Lead(NamedTuple):
    promise: float
    a: Passage
    b: Passage


def leads(survey: Survey, scope: Scope) -> list[Lead]:
    """Best first."""
    best: dict[frozenset[Passage], Lead] = {}
    for lead in (*_ByWords(survey, scope).leads(), *_by_meaning(survey, scope)):
        pair = frozenset(lead[1:])
        if pair not in best or lead.promise > best[pair].promise:
            best[pair] = lead
    return sorted(best.values(), key=lambda lead: (-round(lead.promise, 3), _place(lead.a), _place(lead.b)))


def is_short(note: Note) -> bool:
    return len(note.claims) <= _ONE_FACT and note.memory.kind == "note"


def tells_of_change(passage: Passage) -> bool:
    return passage.traits.announces_change or passage.traits.is_settled


def is_open(passage: Passage) -> bool:
    return (passage.claim.box == "open" or passage.traits.is_open) and not status.is_marked(passage.text)


class _ByWords:
    def __init__(self, survey: Survey, scope: Scope) -> None:
        self._survey = survey
        self._index = Paragraphs(scope)
        self._read = cache(_read)

    def leads(self) -> Iterator[Lead]:
        """A line that many others resemble is a form that each note fills in, so its leads count for less."""
        index, found, alike = self._index, [], Counter[Paragraph]()
        for number, a in enumerate(index.all):
            if not number % _REPORT_EVERY:
                self._survey.report("Listing questions", number, len(index.all))
            others = [(index.likeness(a.words, b.words), b) for b in index.near(a, _LOOKED_AT)]
            others = sorted((each for each in others if each[0] >= _WORTH_ASKING), key=lambda each: -each[0])
            alike[a] = len({b.words for likeness, b in others if likeness >= max(0.4, others[0][0] * 0.85)})
            found += [(lead, a, b) for likeness, b in others[:_KEPT] for lead in self._best(a, b, likeness)]
        for a, b in index.namesakes():
            around = max(index.likeness(a.words, b.words), _NAMESAKES)
            found += [(lead, a, b) for lead in self._best(a, b, around)]
        for lead, a, b in found:
            if (promise := lead.promise / math.sqrt(max(1, alike[a], alike[b]))) >= _WORTH_ASKING:
                yield lead._replace(promise=promise)

    def _best(self, first: Paragraph, second: Paragraph, around: float) -> list[Lead]:
        """Of the claims that only one of them has, the pairs that are likeliest to be at odds."""
        common = {flat(each.text) for each in first.passages} & {flat(each.text) for each in second.passages}
        own = ([each for each in side.passages if flat(each.text) not in common] for side in (first, second))
        scored = []
        for a, b in (pair for pair in product(*own) if _may_differ(*pair)):
            likeness = self._index.likeness(with_parts(a.words), with_parts(b.words))
            alike = (max(likeness, around) * 2 + min(likeness, around)) / 3
            scored.append(Lead(alike * _signs(a, b, self._read(a), self._read(b), bool(common)), a, b))
        best = sorted(scored, key=lambda lead: -lead.promise)[:2]
        return [lead._replace(promise=lead.promise * share) for lead, share in zip(best, (1, 0.7), strict=False)]


class _Read(NamedTuple):
    wording: list[str]
    values: frozenset[str]  # numbers, and names from the code
    heading: frozenset[str]
    tells_of_change: bool
    looks_back: bool
    negates: bool


def _read(passage: Passage) -> _Read:
    wording = _WORD.findall(passage.text.lower())
    values = {word for word in passage.words if not word.isalpha()} | set(_CODE.findall(passage.text))
    values |= {word for word in wording if word in lexicon.NUMBER_WORDS}
    return _Read(
        wording,
        frozenset(values),
        words_of(passage.claim.heading),
        tells_of_change(passage),
        status.looks_back(passage.text),
        not lexicon.NEGATIONS.isdisjoint(wording),
    )


def _signs(a: Passage, b: Passage, first: _Read, second: _Read, beside_same: bool) -> float:
    """Most claims on one matter agree. Over 1 where something says that these may not."""
    opens_alike = first.wording[:2] == second.wording[:2]
    is_edited = beside_same or opens_alike or Indel.normalized_similarity(first.wording, second.wording) >= _EDITED
    one_section = a.note is b.note and a.claim.section == b.claim.section
    sums_up = (
        a.lists == b.note.ref or b.lists == a.note.ref or (a.note is b.note and a.is_description != b.is_description)
    )
    signs = (
        (first.tells_of_change != second.tells_of_change, 1.5),
        (is_open(a) != is_open(b), 1.25),
        (first.looks_back != second.looks_back, 1.2),
        (first.negates != second.negates, 1.1),
        (bool(first.values - second.values and second.values - first.values), 1.25),
        (is_edited, 1.5),
        (bool(first.heading) and first.heading == second.heading and not one_section, 1.2),
        (a.note is b.note, 1.25),  # a note is mostly corrected in itself
        (one_section and not opens_alike and not beside_same, 0.7),  # items of one list are alike by design
        (a.words <= b.words or b.words <= a.words, 0.8),  # one only says more
        (sums_up, 0.8),
    )
    return math.prod(factor for holds, factor in signs if holds)


def _by_meaning(survey: Survey, scope: Scope) -> Iterator[Lead]:
    """Between short notes, whose vectors are known. A change that is only implied shares few words."""
    short = [each for each in scope.passages if is_short(each.note) and not each.is_description]
    if len(short) < 2:
        return
    vectors = survey.embeddings.of_texts([each.text for each in short])
    owners = np.unique([each.note.ref for each in short], return_inverse=True)[1]
    rows, cosines = nearest(vectors, owners, np.arange(len(short)), _NEIGHBOURS)
    for a, others, scores in zip(short, rows.tolist(), cosines.tolist(), strict=True):
        for rank, (row, cosine) in enumerate(zip(others, scores, strict=True)):
            if cosine >= _NEAR * (1 + rank / 2) and _may_differ(a, short[row]):
                yield Lead(cosine, a, short[row])


def _may_differ(a: Passage, b: Passage) -> bool:
    if "standing" not in (a.claim.role, b.claim.role) or "pointer" in (a.claim.role, b.claim.role):
        return False
    if a.note is b.note and a.claim.block == b.claim.block and a.is_description == b.is_description:
        return False  # one paragraph sets them side by side on purpose
    return a.words != b.words or flat(a.text) != flat(b.text)


def _place(passage: Passage) -> tuple[str, int]:
    return passage.note.ref, passage.claim.start
