"""Turn claims into the anchors and quotes that a finding stores."""

from reviewer.findings.finding import Anchor, NoteQuote
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.stash.claim_dates import ClaimDates
from reviewer.stash.notes import Note


def anchor_of(dates: ClaimDates, note: Note, claim: Claim, side: int = 0) -> Anchor:
    """Return the anchor by which a claim is found again after other edits to its file."""
    memory, dated, text = note.memory, dates.of(note, claim), flat(claim.text)
    claims = split_claims(note.body) if claim.kind == "heading" else note.claims
    anchor = Anchor(
        note.ref,
        memory.text_hash,
        claim.text,
        nth=sum(other.start < claim.start and flat(other.text) == text for other in claims),
        in_header=not claim.end,
        link=link_length(note, claim),
        side=side,
        fixed=claim.role == "record",
        alone=note.claims == [claim],
    )
    return anchor if dated.since == memory.since else anchor._replace(since=dated.since, dated_by=dated.dated_by)


def link_length(note: Note, claim: Claim) -> int:
    """Return how many characters of a claim are an index line's link."""
    entry = note.entry_of(claim) if claim.end else None
    return max(0, entry[1] - claim.start) if entry else 0


def quote(note: Note, claim: Claim) -> NoteQuote:
    return NoteQuote(note.ref, claim.text, claim.line)
