"""A standing claim that a later one reports settled, or corrects."""

from collections.abc import Iterator

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.findings.finding import Finding
from reviewer.text import status
from reviewer.text.roles import plain
from reviewer.text.statement import statement_of
from reviewer.text.words import words_of

_LEADS = 8  # a claim's rarest words, by which others on its matter are looked up
_FEWEST_SHARED = 1.8  # words, weighted by rarity
_SETTLED_FROM, _ENDED_FROM, _REVISED_FROM = 0.6, 0.65, 0.3  # the share of the earlier claim that the later repeats
_ONE_MATTER = 0.45  # cosine
_OWN_NOTE_BONUS = 0.2  # an index line or description is known to be about its note
_ONE_PARAGRAPH = 5  # claims. A note this short is about one matter, so less needs to be repeated
_CUT_UP_TO = 160  # characters. A longer claim holds more than its status, so it is marked instead
_STATUS_WORDS = words_of("open closed pending done fixed resolved status now still yet known issue bug todo note")


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        yield from _Overtaken(context, scope).findings()


class _Overtaken:
    def __init__(self, context: ScanContext, scope: Scope) -> None:
        self._context = context
        self._scope = scope

    def findings(self) -> Iterator[Finding]:
        passages = self._scope.passages
        yield from self._context.each(filter(_is_open, passages), self._settled)
        yield from self._context.each((each for each in passages if _reports_change(each)), self._corrected)

    def _settled(self, stale: Passage) -> Iterator[Finding]:
        own_note = self._scope.of_note.get(stale.note.ref if stale.is_description else stale.lists, [])
        near = filter(_is_settled, dict.fromkeys((*self._scope.near(stale, _LEADS, shared=2), *own_note)))
        scored = [(self._share(stale, by.words) + _OWN_NOTE_BONUS * (by in own_note), by) for by in near]
        for score, by in sorted(scored, key=lambda each: -each[0]):
            if score < _SETTLED_FROM:
                return
            if self._follows(by, stale) and self._are_on_one_matter(stale, by):
                reason = "One calls the matter open, and a later claim reports it settled."
                yield self._finding("settled-status", reason, 0.35 + score / 2, stale, by)
                return

    def _corrected(self, by: Passage) -> Iterator[Finding]:
        quotes = list(map(_bare, status.refuted(by.text)))
        endings = list(map(words_of, status.ended(by.text)))
        if not (quotes or endings or _is_one_paragraph(by)):
            return
        near = filter(_is_standing, self._near_paragraph(by))
        scored = [(score, stale) for stale in near if (score := self._correction(stale, by, quotes, endings))]
        for score, stale in sorted(scored, key=lambda each: -each[0]):
            if not _tells_of_change(stale) and self._follows(by, stale, strictly=True):
                reason = "A later claim on the same matter says that it has changed, or was wrong."
                yield self._finding("later-correction", reason, score, stale, by)
                return

    def _near_paragraph(self, by: Passage) -> list[Passage]:
        paragraph = self._scope.of_note[by.note.ref] if _is_one_paragraph(by) else [by]
        said = {each.text for each in paragraph}
        near = (other for each in paragraph for other in self._scope.near(each, _LEADS, shared=2))
        return [other for other in dict.fromkeys(near) if other.text not in said]

    def _correction(self, stale: Passage, by: Passage, quotes: list[str], endings: list[frozenset[str]]) -> float:
        """How surely `by` takes `stale` back. A word such as "wrong" somewhere in a like sentence does not."""
        if any(quote in _bare(stale.text) for quote in quotes):
            return 0.85
        ended = max((self._share(stale, words) for words in endings), default=0)
        if ended >= _ENDED_FROM and not statement_of(stale.text).negated and self._are_on_one_matter(stale, by):
            return 0.35 + ended / 2
        if stale.note is by.note or not (_is_one_paragraph(stale) and _is_one_paragraph(by)):
            return 0
        revised = self._share(stale, words_of(by.note.body))
        return 0.4 + revised / 4 if revised >= _REVISED_FROM and _share_a_topic(stale, by) else 0

    def _share(self, stale: Passage, later: frozenset[str]) -> float:
        words, weight = stale.words - _STATUS_WORDS, self._scope.weight
        if (shared := weight(words & later)) < _FEWEST_SHARED:
            return 0
        return min(1.0, shared / min(weight(words), weight(later - _STATUS_WORDS) * 1.5))

    def _are_on_one_matter(self, a: Passage, b: Passage) -> bool:
        if not self._context.embeddings.semantic:
            return True
        first, second = self._context.embeddings.of_texts([a.text, b.text]).astype("float32")
        return float(first @ second) >= _ONE_MATTER

    def _follows(self, by: Passage, stale: Passage, strictly: bool = False) -> bool:
        """Of two claims of one age, the lower in a file is the later."""
        one_file = by.note is stale.note
        if by.text == stale.text or (one_file and by.claim.block == stale.claim.block and not stale.is_description):
            return False
        if self._context.is_later(by, stale):
            return True
        if self._context.is_later(stale, by):
            return False
        below = one_file and by.claim.section > stale.claim.section
        return below if strictly else not one_file or below or stale.is_description or by.claim.line > stale.claim.line

    def _finding(self, rule: str, reason: str, score: float, stale: Passage, by: Passage) -> Finding:
        removable = len(stale.text) <= _CUT_UP_TO and not stale.lists and not stale.is_description
        becomes = "" if removable and rule == "settled-status" else status.marked(stale.text, see(stale, by))
        return self._context.overtaken(rule, reason, round(min(0.9, score), 2), [(stale, becomes)], by)


def see(stale: Passage, by: Passage) -> str:
    if by.note is not stale.note:
        return f"see {by.note.ref.rpartition('/')[2].removesuffix('.md')}.md"
    return "see below" if by.claim.line > stale.claim.line else "see above"


def _is_standing(passage: Passage) -> bool:
    claim = passage.claim
    return claim.role == "standing" and not passage.note.memory.outside and not status.is_marked(claim.text)


def _is_open(passage: Passage) -> bool:
    return passage.traits.is_open and _is_standing(passage)


def _is_settled(passage: Passage) -> bool:
    return passage.traits.is_settled and passage.claim.role != "pointer"


def _reports_change(passage: Passage) -> bool:
    return passage.traits.announces_change or (_is_one_paragraph(passage) and _settles_in_words(passage))


def _tells_of_change(passage: Passage) -> bool:
    return passage.traits.announces_change or _settles_in_words(passage)


def _settles_in_words(passage: Passage) -> bool:
    """And not only by its heading or its box."""
    return passage.traits.is_settled and status.is_settled(passage.text)


def _is_one_paragraph(passage: Passage) -> bool:
    return len(passage.note.claims) <= _ONE_PARAGRAPH and passage.note.memory.kind == "note"


def _share_a_topic(a: Passage, b: Passage) -> bool:
    """One heading, or one name from the code."""
    same_heading = bool(a.claim.heading) and a.claim.heading == b.claim.heading
    return same_heading or any(not word.isalnum() and word[0].isalpha() for word in a.words & words_of(b.note.body))


def _bare(text: str) -> str:
    return plain(text).casefold().strip(".,")
