"""Pairs of claims that are worth a model's time: on one matter, and different in a way that may be a change."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.embeddings.neighbours import nearest
from reviewer.markdown.claims import flat
from reviewer.scan.paragraphs import Paragraph, Paragraphs, with_parts
from reviewer.scan.signs import signs_of_conflict, stance_of
from reviewer.stash.notes import Note

_LOOKED_AT, _KEPT = 12, 5  # other paragraphs, for each one
_JUST_BELOW = 4  # paragraphs. A correction there may share only common words
_WORTH_ASKING = 0.15
_ONE_FACT = 8  # claims. A note this short is about one thing
_NEIGHBOURS, _NEAR = 2, 0.3  # by meaning, and their least cosine
_NAMESAKES = 0.5  # how alike two paragraphs with one label count, at least
_FORM_COSTS = 0.25  # an exponent. It is small, since a stale fact is also repeated in several notes
_REPORT_EVERY = 500  # paragraphs


class Lead(NamedTuple):
    promise: float
    a: Passage
    b: Passage


def leads(context: ScanContext, scope: Scope) -> list[Lead]:
    """Best first."""
    best: dict[frozenset[Passage], Lead] = {}
    for lead in (*_ByWords(context, scope).leads(), *_by_meaning(context, scope)):
        pair = frozenset(lead[1:])
        if pair not in best or lead.promise > best[pair].promise:
            best[pair] = lead
    return sorted(best.values(), key=lambda lead: (-round(lead.promise, 3), _place(lead.a), _place(lead.b)))


def is_short(note: Note) -> bool:
    return len(note.claims) <= _ONE_FACT and note.memory.kind == "note"


class _ByWords:
    def __init__(self, context: ScanContext, scope: Scope) -> None:
        self._context = context
        self._index = Paragraphs(scope)
        self._stance = cache(stance_of)

    def leads(self) -> Iterator[Lead]:
        """A line that many others resemble is a form that each note fills in, so its leads count for less."""
        index, found, alike = self._index, [], Counter[Paragraph]()
        for number, a in enumerate(index.all):
            if not number % _REPORT_EVERY:
                self._context.report("Listing questions", number, len(index.all))
            rivals = dict.fromkeys((*index.near(a, _LOOKED_AT), *index.below(number, _JUST_BELOW)))
            others = [(index.likeness(a.words, b.words), b) for b in rivals]
            others = sorted((each for each in others if each[0] >= _WORTH_ASKING), key=lambda each: -each[0])
            alike[a] = len({b.words for likeness, b in others if likeness >= max(0.4, others[0][0] * 0.85)})
            found += [(lead, a, b) for likeness, b in others[:_KEPT] for lead in self._best(a, b, likeness)]
        for a, b in index.namesakes():
            around = max(index.likeness(a.words, b.words), _NAMESAKES)
            found += [(lead, a, b) for lead in self._best(a, b, around)]
        for lead, a, b in found:
            if (promise := lead.promise / max(1, alike[a], alike[b]) ** _FORM_COSTS) >= _WORTH_ASKING:
                yield lead._replace(promise=promise)

    def _best(self, first: Paragraph, second: Paragraph, around: float) -> list[Lead]:
        """Of the claims that only one of them has, the pairs that are likeliest to be at odds."""
        common = {flat(each.text) for each in first.passages} & {flat(each.text) for each in second.passages}
        own = ([each for each in side.passages if flat(each.text) not in common] for side in (first, second))
        scored = []
        for a, b in (pair for pair in product(*own) if _may_differ(*pair)):
            likeness = self._index.likeness(with_parts(a.words), with_parts(b.words))
            alike = (max(likeness, around) * 2 + min(likeness, around)) / 3
            scored.append(Lead(alike * signs_of_conflict(a, b, self._stance(a), self._stance(b), bool(common)), a, b))
        best = sorted(scored, key=lambda lead: -lead.promise)[:2]
        return [lead._replace(promise=lead.promise * share) for lead, share in zip(best, (1, 0.9), strict=False)]


def _by_meaning(context: ScanContext, scope: Scope) -> Iterator[Lead]:
    """Between short notes, whose vectors are known. A change that is only implied shares few words."""
    short = [each for each in scope.passages if is_short(each.note) and not each.is_description]
    if len(short) < 2:
        return
    vectors = context.embeddings.of_texts([each.text for each in short])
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
