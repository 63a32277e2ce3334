"""Turn the comparison of two notes into a finding."""

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.compare.comparison import Comparison
from reviewer.findings import categories
from reviewer.findings.finding import BUILTIN, Anchor, Finding, NoteQuote, Origin, identify
from reviewer.markdown.claims import Claim
from reviewer.stash.claim_dates import ClaimDates
from reviewer.stash.notes import Note

_QUOTES_KEPT = 40
_CATEGORIES = {"duplicate": categories.DUPLICATE, "overlap": categories.OVERLAP, "conflict": categories.CONFLICT}


def finding_of(dates: ClaimDates, a: Note, b: Note, verdict: Comparison, judge: str) -> Finding:
    """Return the finding for a judge's comparison of two notes."""
    pairs = [(clash.a, clash.b) for clash in verdict.clashes] or verdict.shared
    quotes = (_quote(note, text) for pair in pairs for note, text in zip((a, b), pair, strict=True))
    if verdict.relation == "conflict":
        anchors = (*_clashing(dates, a, verdict, 0), *_clashing(dates, b, verdict.reversed(), 1))
    else:
        anchors = tuple(
            Anchor(note.ref, note.memory.text_hash, own=own) for note, own in ((a, verdict.only_a), (b, verdict.only_b))
        )
    return Finding(
        identify("", anchors),
        _CATEGORIES[verdict.relation],
        Origin(verdict.rule, "rule" if judge == BUILTIN else "model", judge),
        anchors,
        verdict.reason,
        tuple(dict.fromkeys(quotes))[:_QUOTES_KEPT],
        verdict.unsure,
        verdict.confidence,
    )


def _clashing(dates: ClaimDates, note: Note, verdict: Comparison, side: int) -> list[Anchor]:
    return [
        anchor_of(dates, note, _claim(note, clash.a), side)._replace(
            slot=slot, values=tuple(value for value, _ in clash.values), alone=not verdict.only_a
        )
        for slot, clash in enumerate(verdict.clashes)
    ]


def _claim(note: Note, text: str) -> Claim:
    return next((claim for claim in note.claims if claim.text == text), Claim(text, 0, 0, ""))


def _quote(note: Note, text: str) -> NoteQuote:
    return quote(note, _claim(note, text))
