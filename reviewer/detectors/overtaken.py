"""A standing claim that a later one reports settled, or corrects."""

from collections.abc import Iterator

from reviewer.detectors.finding import Finding
from reviewer.detectors.scope import Passage, Scope, words_of
from reviewer.detectors.survey import Survey
from reviewer.text import status

_LEADS = 8  # a claim's rarest words, by which others on its matter are looked up
_FEWEST_SHARED = 2.4  # words, weighted by rarity
_SETTLED_FROM, _CORRECTED_FROM = 0.4, 0.55  # the share of the earlier claim that the later one repeats
_OWN_NOTE_BONUS = 0.2  # an index line or description is known to be about its note
_CUT_UP_TO = 160  # characters. A longer claim holds more than its status, so it is marked instead
_STATUS_WORDS = words_of("open closed pending done fixed resolved status now still yet known issue bug todo note")


def detect(survey: Survey) -> Iterator[Finding]:
    for scope in survey.scopes:
        yield from _Overtaken(survey, scope).findings()


class _Overtaken:
    def __init__(self, survey: Survey, scope: Scope) -> None:
        self._survey = survey
        self._scope = scope

    def findings(self) -> Iterator[Finding]:
        passages = self._scope.passages
        yield from self._survey.each(filter(_is_open, passages), self._settled)
        yield from self._survey.each((each for each in passages if status.corrects(each.text)), self._corrected)

    def _settled(self, stale: Passage) -> Iterator[Finding]:
        own_note = self._scope.of_note.get(stale.note.ref if stale.is_description else stale.lists, [])
        near = dict.fromkeys((*self._scope.near(stale, _LEADS, shared=2), *own_note))
        scored = [(self._share(stale, by) + _OWN_NOTE_BONUS * (by in own_note), by) for by in near if _is_settled(by)]
        for score, by in sorted(scored, key=lambda each: -each[0]):
            if score >= _SETTLED_FROM and self._follows(by, stale):
                reason = "One calls the matter open, and a later claim reports it settled."
                yield self._finding("settled-status", reason, score, stale, by)
                return

    def _corrected(self, by: Passage) -> Iterator[Finding]:
        near = (each for each in self._scope.near(by, _LEADS, shared=2) if _is_standing(each))
        scored = [(self._share(stale, by), stale) for stale in near if not status.corrects(stale.text)]
        for score, stale in sorted(scored, key=lambda each: -each[0]):
            if score >= _CORRECTED_FROM and self._follows(by, stale, strictly=True) and not _agree(stale, by):
                reason = "A later claim on the same matter says that something has changed, or was wrong."
                yield self._finding("later-correction", reason, score * 0.85, stale, by)
                return

    def _share(self, stale: Passage, by: Passage) -> float:
        words, weight = stale.words - _STATUS_WORDS, self._scope.weight
        shared = weight(words & (by.words | words_of(by.claim.heading)))
        smaller = min(weight(words), weight(by.words - _STATUS_WORDS) * 1.5)
        return min(1.0, shared / smaller) if shared >= _FEWEST_SHARED and smaller else 0

    def _follows(self, by: Passage, stale: Passage, strictly: bool = False) -> bool:
        """Of two claims of one age, the lower in a file is the later."""
        one_file = by.note is stale.note
        if by.text == stale.text or (one_file and by.claim.block == stale.claim.block and not stale.is_description):
            return False
        if self._survey.is_later(by, stale):
            return True
        if self._survey.is_later(stale, by):
            return False
        below = one_file and by.claim.section > stale.claim.section
        return below if strictly else not one_file or below or stale.is_description or by.claim.line > stale.claim.line

    def _finding(self, rule: str, reason: str, score: float, stale: Passage, by: Passage) -> Finding:
        removable = len(stale.text) <= _CUT_UP_TO and not stale.lists and not stale.is_description
        becomes = "" if removable and rule == "settled-status" else status.marked(stale.text, see(stale, by))
        return self._survey.overtaken(rule, reason, round(min(0.9, 0.3 + score * 0.6), 2), [(stale, becomes)], by)


def see(stale: Passage, by: Passage) -> str:
    if by.note is not stale.note:
        return f"see {by.note.ref.rpartition('/')[2].removesuffix('.md')}.md"
    return "see below" if by.claim.line > stale.claim.line else "see above"


def _is_standing(passage: Passage) -> bool:
    claim = passage.claim
    return claim.role == "standing" and not passage.note.memory.outside and not status.is_marked(claim.text)


def _is_open(passage: Passage) -> bool:
    return _is_standing(passage) and status.is_open(passage.text, passage.claim.heading)


def _is_settled(passage: Passage) -> bool:
    claim = passage.claim
    return claim.role != "pointer" and (claim.box == "done" or status.is_settled(claim.text, claim.heading))


def _agree(stale: Passage, by: Passage) -> bool:
    """The earlier one tells of the same change."""
    return status.looks_back(stale.text) or status.is_settled(stale.text)
