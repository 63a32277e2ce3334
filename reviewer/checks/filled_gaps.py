"""Something that claims report as missing, and that a later one reports there."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.checks.overtaken import see
from reviewer.findings.finding import Finding
from reviewer.text import absence, status
from reviewer.text.words import words_of

_SPECIFIC = 0.6  # the thing's words, weighted by rarity
_MOST_RIVALS = 60
_ENOUGH_SHARED = 2  # words, weighted by rarity. More add nothing
_WORTH_OF_A_WORD = 0.15  # beside the cosine
_LIKELY = 0.85


class Filled(NamedTuple):
    score: float
    thing: str
    stale: Passage
    by: Passage


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        by_thing: defaultdict[frozenset[str], list[Filled]] = defaultdict(list)
        for each in filled(context, scope):
            if each.score >= _LIKELY:
                by_thing[words_of(each.thing)].append(each)
        yield from (_finding(context, group) for group in by_thing.values())


def filled(context: ScanContext, scope: Scope) -> Iterator[Filled]:
    """For each missing thing, the later claim that is likeliest to mean it."""

    def of_claim(stale: Passage) -> Iterator[Filled]:
        for thing in absence.lacked(stale.text, stale.claim.context):
            reports = (
                Filled(_score(context, scope, thing, stale, by), thing, stale, by) for by in _having(scope, thing)
            )
            if (best := max(reports, key=lambda each: each.score, default=None)) and best.score:
                yield best

    lacking = (each for each in scope.passages if each.traits.may_lack and each.claim.role == "standing")
    return context.each((each for each in lacking if not each.note.memory.outside), of_claim)


def _having(scope: Scope, thing: str) -> Iterator[Passage]:
    words = words_of(thing)
    if scope.weight(words) < _SPECIFIC:
        return
    for each in min((scope.holders.get(word, []) for word in sorted(words)), key=len)[:_MOST_RIVALS]:
        if not words <= each.words or each.claim.role == "pointer" or status.is_marked(each.text):
            continue
        if any(words <= words_of(said) for said in absence.reports_of_presence(each.text, each.claim.context)):
            yield each


def _score(context: ScanContext, scope: Scope, thing: str, stale: Passage, by: Passage) -> float:
    """What is missing in one place may well be there in another, so the two must agree in more than the thing."""
    if (by.note is stale.note and by.claim.section <= stale.claim.section) or not context.is_later(by, stale):
        return 0
    own, theirs = (each.words | words_of(each.claim.heading) for each in (stale, by))
    shared = (scope.weight(words) for words in (words_of(thing), own & theirs - words_of(thing)))
    first, second = context.embeddings.of_texts([stale.text, by.text]).astype("float32")
    return float(first @ second) + _WORTH_OF_A_WORD * sum(min(each, _ENOUGH_SHARED) for each in shared)


def _finding(context: ScanContext, group: list[Filled]) -> Finding:
    best = max(group, key=lambda each: each.score)
    thing = best.thing.strip()
    stale = dict.fromkeys(each.stale for each in group if context.is_later(best.by, each.stale))
    marked = [(each, status.marked(each.text, f"{thing} is there, {see(each, best.by)}")) for each in stale]
    reason = f"“{thing}” is called missing, and a later claim reports it there."
    finding = context.overtaken("filled-gap", reason, round(min(0.85, best.score * 0.65), 2), marked, best.by)
    return replace(finding, details={"fact": f"No longer missing: {thing}"})
