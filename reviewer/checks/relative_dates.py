"""Find a claim that says "tomorrow" or "last week", and whose own date shows which day that was."""

from collections.abc import Iterator
from datetime import date

from reviewer.analysis.anchors import quote
from reviewer.analysis.context import ScanContext
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, Origin, identify
from reviewer.markdown.claims import Claim
from reviewer.memory.dates import day
from reviewer.stash.notes import Note
from reviewer.text.relative_dates import has_relative_date, relative_dates


def detect(context: ScanContext) -> Iterator[Finding]:
    for note in context.screening.notes("relative dates", context.notes, lambda note: has_relative_date(note.body)):
        if note.memory.current and note.memory.in_stash:
            for claim in note.claims:
                if finding := context.guarded([note.ref], _of_claim, context, note, claim):
                    yield finding


def _of_claim(context: ScanContext, note: Note, claim: Claim) -> Finding | None:
    if claim.kind == "code" or not has_relative_date(claim.text):
        return None
    dated = context.dates.of(note, claim)
    if dated.since is None or dated.dated_by == "baseline":
        return None
    written = day(dated.since)
    found, mended = relative_dates(claim.text, date.fromisoformat(written)), claim.text
    if not found:
        return None
    for phrase in reversed(found):
        mended = mended[: phrase.start] + phrase.absolute + mended[phrase.end :]
    words = tuple(claim.text[phrase.start : phrase.end] for phrase in found)
    anchors = (Anchor(note.ref, note.memory.text_hash, claim.text, values=words, becomes=mended),)
    return Finding(
        identify(f"date {written}", anchors),
        categories.RELATIVE_DATE,
        Origin("relative-date"),
        anchors,
        f"“{words[0]}” was written on {written}, and means another day each time that it is read.",
        evidence=(quote(note, claim),),
        unsure=True,  # the writer's time zone is not known, and "tomorrow" may be a figure of speech
        confidence=0.7,
        subject=words[0],
        now=found[0].absolute,
    )
