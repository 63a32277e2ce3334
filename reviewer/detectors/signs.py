"""The signs that two claims on one matter disagree. They rank pairs for a model, and decide nothing."""

import math
import re
from typing import NamedTuple

from rapidfuzz.distance import Indel

from reviewer.detectors.scope import Passage
from reviewer.detectors.traits import words_of
from reviewer.text import absence, lexicon, status

_EDITED = 0.5  # the share of their words that stand in the same order
_RESTATED = 0.6  # what a pair counts that shows no sign of a difference
_WORD = re.compile(r"[^\W_]+")
_CODE = re.compile(r"`[^`]+`")


def tells_of_change(passage: Passage) -> bool:
    return passage.traits.announces_change or passage.traits.is_settled


def is_open(passage: Passage) -> bool:
    return (passage.claim.box == "open" or passage.traits.is_open) and not status.is_marked(passage.text)


class Stance(NamedTuple):
    wording: list[str]
    words: frozenset[str]
    values: frozenset[str]  # numbers, and names from the code
    heading: frozenset[str]
    tells_of_change: bool
    looks_back: bool
    negates: bool
    lacks: list[frozenset[str]]  # the words of each thing that it calls missing


def stance_of(passage: Passage) -> Stance:
    wording = _WORD.findall(passage.text.lower())
    values = {word for word in passage.words if not word.isalpha()} | set(_CODE.findall(passage.text))
    values |= {word for word in wording if word in lexicon.NUMBER_WORDS}
    lacked = absence.lacked(passage.text, passage.claim.context) if passage.traits.may_lack else []
    return Stance(
        wording,
        passage.words,
        frozenset(values),
        words_of(passage.claim.heading),
        tells_of_change(passage),
        status.looks_back(passage.text),
        not lexicon.NEGATIONS.isdisjoint(wording),
        list(map(words_of, lacked)),
    )


def signs_of_conflict(a: Passage, b: Passage, first: Stance, second: Stance, beside_same: bool) -> float:
    """Most claims on one matter agree. Over 1 where something says that these may not."""
    opens_alike = first.wording[:2] == second.wording[:2]
    is_edited = beside_same or opens_alike or Indel.normalized_similarity(first.wording, second.wording) >= _EDITED
    one_section = a.note is b.note and a.claim.section == b.claim.section
    sums_up = (
        a.lists == b.note.ref or b.lists == a.note.ref or (a.note is b.note and a.is_description != b.is_description)
    )
    one_corrects = first.tells_of_change != second.tells_of_change
    differences = (
        (_fills_a_gap(first, second) or _fills_a_gap(second, first), 2),
        (one_corrects, 1.65),
        (is_open(a) != is_open(b), 1.4),
        (first.looks_back != second.looks_back, 1.3),
        (first.negates != second.negates, 1.2),
        (bool(first.values - second.values and second.values - first.values), 1.4),
    )
    signs = (
        *differences,
        (not beside_same and not any(holds for holds, _ in differences), _RESTATED),
        (is_edited, 1.5),
        (bool(first.heading) and first.heading == second.heading and not one_section, 1.2),
        (a.note is b.note, 1.25),  # a note is mostly corrected in itself
        (
            one_section and not (opens_alike or beside_same or one_corrects),
            0.7,
        ),  # a list is alike by design
        (a.words <= b.words or b.words <= a.words, 0.8),  # one only says more
        (sums_up, 0.8),
    )
    return math.prod(factor for holds, factor in signs if holds)


def _fills_a_gap(one: Stance, other: Stance) -> bool:
    """It names most of something that the other calls missing."""
    return not one.negates and any(len(thing & one.words) * 2 >= len(thing) > 0 for thing in other.lacks)
