"""Find a claim that a later one quotes and calls wrong, or strikes out."""

from collections.abc import Iterator
from functools import partial

from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.findings.finding import Finding
from reviewer.stash.notes import Note
from reviewer.text import status
from reviewer.text.roles import plain
from reviewer.text.words import words_of

_REASON = "A later claim quotes this one, and says that it was wrong."


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        for note in context.screening.notes("refutes", scope.notes, _refutes_something):
            yield from context.in_passages(scope.of_note.get(note.ref, ()), partial(_refuted_by, context, scope))


def _refutes_something(note: Note) -> bool:
    return any(map(status.refuted, (note.title, *(claim.text for claim in note.claims))))


def _refuted_by(context: ScanContext, scope: Scope, correction: Passage) -> Iterator[Finding]:
    for quote in status.refuted(correction.text):
        for stale in scope.with_words(words_of(quote)):
            if _bare(quote) in _bare(stale.text) and _still_stands(stale) and _follows(context, correction, stale):
                marked = status.marked(stale.text, see(stale, correction))
                yield context.overtaken("later-correction", _REASON, 0.85, [(stale, marked)], correction)
                return


def see(stale: Passage, by: Passage) -> str:
    """Return the words that send a reader from an outdated claim to its correction."""
    if by.note is not stale.note:
        return f"see {by.note.ref.rpartition('/')[2].removesuffix('.md')}.md"
    return "see below" if by.claim.line > stale.claim.line else "see above"


def _still_stands(passage: Passage) -> bool:
    if passage.claim.role != "standing" or not passage.note.memory.in_stash:
        return False
    return not status.is_marked(passage.text) and not status.announces_change(passage.text)


def _follows(context: ScanContext, later: Passage, earlier: Passage) -> bool:
    """Tell whether `later` is the newer claim. Of two of one age in a file, the one in a lower section is."""
    one_file = later.note is earlier.note
    if one_file and later.claim.block == earlier.claim.block and not earlier.is_description:
        return False
    if context.is_later(later, earlier):
        return True
    return one_file and later.claim.section > earlier.claim.section and not context.is_later(earlier, later)


def _bare(text: str) -> str:
    return plain(text).casefold().strip(".,")
