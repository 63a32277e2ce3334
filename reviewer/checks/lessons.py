"""Find one lesson that a file states three times or more, in other words each time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import pairwise

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage
from reviewer.checks.repeats import cut_finding, emptied_headings, is_whole_entry, stands_by_itself
from reviewer.findings.finding import Finding, Origin
from reviewer.markdown.claims import flat
from reviewer.text.literals import literals

_FEWEST_WORDINGS = 3  # two claims that look alike often differ on purpose
_FEWEST_WORDS = 3
_SHARED_WORDS = 0.5  # of those that either claim has
_SHARED_WORDS_ALONE = 0.6  # without an embedding model
_SIMILARITY = 0.8
_SAME_FORM = 0.6  # of the longer claim's words
_COMMON_FROM = 200  # claims that have a word. Such a word pairs none, so the work grows with the file


def detect(context: ScanContext) -> Iterator[Finding]:
    return context.within_notes(f"lessons by {context.embeddings.name}", partial(_in_note, context))


def _in_note(context: ScanContext, passages: list[Passage]) -> list[Finding]:
    wordings = {flat(passage.text): passage for passage in reversed(passages) if _may_be_lesson(passage)}
    by_values: defaultdict[frozenset[str], list[Passage]] = defaultdict(list)
    for passage in reversed(wordings.values()):
        by_values[_values(passage.text)].append(passage)
    groups = (group for alike in by_values.values() for group in _groups(context, alike))
    return [finding for group in groups if (finding := _finding(context, group))]


def _may_be_lesson(passage: Passage) -> bool:
    return len(passage.words) >= _FEWEST_WORDS and stands_by_itself(passage) and not passage.lists


def _values(text: str) -> frozenset[str]:
    """Return a claim's code, numbers and names. Claims that differ in one of them say different things."""
    words = [word.strip(".,;:!?()*_\"'") for word in text.split()]
    numbers = (word for word in words if any(map(str.isdigit, word)))
    return frozenset((*literals(text), *numbers, *(word for word in words[1:] if word.istitle())))


def _groups(context: ScanContext, passages: list[Passage]) -> Iterator[list[Passage]]:
    """Yield each claim with those that are like it, if they are enough. No claim is in two groups."""
    if len(passages) < _FEWEST_WORDINGS:
        return
    holders: defaultdict[str, list[Passage]] = defaultdict(list)
    for passage in passages:
        for word in passage.words:
            holders[word].append(passage)
    least = _SHARED_WORDS if context.embeddings.semantic else _SHARED_WORDS_ALONE
    taken: set[Passage] = set()
    for passage in (passage for passage in passages if passage not in taken):
        shared = Counter(
            other for word in passage.words if len(holders[word]) < _COMMON_FROM for other in holders[word]
        )
        near = [other for other, words in shared.items() if words >= least * len(passage.words | other.words)]
        group = [other for other in near if other not in taken]
        if len(group) >= _FEWEST_WORDINGS and any(_fill_one_form(a.text, b.text) for a, b in pairwise(group)):
            taken.update(group)
            continue
        if (
            len(group) >= _FEWEST_WORDINGS
            and len(group := _close_in_meaning(context, passage, group)) >= _FEWEST_WORDINGS
        ):
            taken.update(group)
            yield sorted(group, key=lambda member: member.claim.start)


def _fill_one_form(one: str, other: str) -> bool:
    """Tell whether two claims are one sentence with some words swapped. Those are about different things."""
    first, second = one.lower().split(), other.lower().split()
    steps = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    same = sum(end - start for step, start, end, *_ in steps if step == "equal")
    is_swapped = {step for step, *_ in steps} == {"equal", "replace"}
    return is_swapped and same >= _SAME_FORM * max(len(first), len(second))


def _close_in_meaning(context: ScanContext, passage: Passage, others: list[Passage]) -> list[Passage]:
    if not context.embeddings.semantic:
        return others
    vectors = context.embeddings.of_texts([member.text for member in (passage, *others)])
    return [other for other, vector in zip(others, vectors[1:], strict=True) if vector @ vectors[0] >= _SIMILARITY]


def _finding(context: ScanContext, group: list[Passage]) -> Finding | None:
    """Return a finding that cuts all wordings but one: a locked one, one that text depends on, or else the first."""
    note = group[0].note
    kept = max(
        group, key=lambda passage: (flat(passage.text) in note.memory.sealed_claims, not is_whole_entry(passage))
    )
    spare = [passage.claim for passage in group if passage is not kept and is_whole_entry(passage)]
    if not spare:
        return None
    reason = f"This file seems to say one thing {len(group)} times, in different words."
    finding = cut_finding(context, note, [*emptied_headings(note, spare), *spare], [kept.claim], reason)
    return replace(finding, origin=Origin("same-lesson"), unsure=True, confidence=0.9)
