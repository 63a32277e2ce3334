"""The signs that two claims on one matter disagree. They rank pairs for a model, and decide nothing."""

import math
import re
from typing import NamedTuple

from rapidfuzz.distance import Indel

from reviewer.analysis.scope import Passage
from reviewer.text import absence, lexicon, status
from reviewer.text.words import words_of

_EDITED = 0.5  # the share of their words that stand in the same order
_RESTATED = 0.6  # what a pair counts that shows no sign of a difference
_LEAST_DENIED = 2  # words. One is shared by chance
_WORD = re.compile(r"[^\W_]+")
_CODE = re.compile(r"`[^`]+`")
_SUBJECT = re.compile(r"`[^`]+`|\w[\w./-]*(?:\W+\w[\w./-]*)?")  # a name from the code, or else two words


def tells_of_change(passage: Passage) -> bool:
    return passage.traits.announces_change or passage.traits.is_settled


def is_open(passage: Passage) -> bool:
    return (passage.claim.box == "open" or passage.traits.is_open) and not status.is_marked(passage.text)


class Stance(NamedTuple):
    wording: list[str]
    subject: str
    words: frozenset[str]
    values: frozenset[str]  # numbers, and names from the code
    heading: frozenset[str]
    tells_of_change: bool
    looks_back: bool
    negates: bool
    lacks: list[frozenset[str]]  # the words of each thing that it calls missing
    denied: frozenset[str]  # the words of all that it says there is none of
    wants: bool  # its matter is open, missing or only planned


def stance_of(passage: Passage) -> Stance:
    wording = _WORD.findall(passage.text.lower())
    values = {word for word in passage.words if not word.isalpha()} | set(_CODE.findall(passage.text))
    values |= {word for word in wording if word in lexicon.NUMBER_WORDS}
    lacked = absence.lacked(passage.text, passage.claim.context) if passage.traits.may_lack else []
    denied = absence.denied(passage.text) if passage.traits.may_lack else []
    subject = _SUBJECT.search(passage.text.lower())
    return Stance(
        wording,
        subject[0] if subject else "",
        passage.words,
        frozenset(values),
        words_of(passage.claim.heading),
        tells_of_change(passage),
        status.looks_back(passage.text),
        not lexicon.NEGATIONS.isdisjoint(wording),
        list(map(words_of, lacked)),
        words_of(" ".join(denied)),
        bool(lacked) or is_open(passage) or absence.is_wished_for(passage.text, passage.claim.heading),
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
    unrevised = not (beside_same or one_corrects)
    one_entry = one_section and first.subject == second.subject
    differences = (
        (_denies(first, second) or _denies(second, first), 1.4),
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
        (one_section and unrevised and not opens_alike, 0.7),  # a list is alike by design
        (one_section and unrevised and not one_entry, 0.7),  # and its entries are about different things
        (first.wants and second.wants and unrevised and not one_entry, 0.6),  # a gap agrees with the plan to fill it
        (a.words <= b.words or b.words <= a.words, 0.8),  # one only says more
        (sums_up, 0.8),
    )
    return math.prod(factor for holds, factor in signs if holds)


def _fills_a_gap(one: Stance, other: Stance) -> bool:
    """It names most of something that the other calls missing."""
    is_there = not (one.negates or one.wants)
    return is_there and any(len(thing & one.words) * 2 >= len(thing) > 0 for thing in other.lacks)


def _denies(one: Stance, other: Stance) -> bool:
    """It says that there is no such thing as the other describes."""
    return not other.wants and len((one.denied - other.denied) & other.words) >= _LEAST_DENIED
