"""Find a claim that the person cut or corrected, and that has been written again since."""

from collections.abc import Iterator
from contextlib import suppress

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.context import ScanContext
from reviewer.errors import ReviewerError
from reviewer.findings import categories
from reviewer.findings.finding import Finding, Origin, identify
from reviewer.hosts.host import body_of
from reviewer.ledger import versions
from reviewer.ledger.decisions import CORRECTION, Correction, correction_key, corrections, return_key
from reviewer.markdown.claims import Claim, flat
from reviewer.memory.dates import day
from reviewer.stash.notes import Note
from reviewer.text.taken_back import Return, TakenBackClaims

_LONGEST_QUOTE = 200


def detect(context: ScanContext) -> Iterator[Finding]:
    taken_back = corrections(context.stash.ledger)
    if not taken_back:
        return
    notes = [note for note in context.notes if note.memory.current and not note.memory.outside]
    locked = {flat(claim.text) for note in notes for claim in note.claims if _is_locked(note, claim)}
    known = TakenBackClaims(taken_back, locked)
    for note in notes:
        for claim in note.claims:
            found = known.returned_in(claim.text, note.ref)
            if found and _counts(context, note, claim, found):
                yield _finding(context, note, claim, found, flat(found.correction.new) in locked)


def _is_locked(note: Note, claim: Claim) -> bool:
    return note.memory.seal == "intact" or flat(claim.text) in note.memory.sealed_claims


def _counts(context: ScanContext, note: Note, claim: Claim, found: Return[Correction]) -> bool:
    """Tell whether the claim was written after the decision, and the person has not stood by it since."""
    source = context.stash.memories.get(found.correction.ref)
    if note.memory.parent or (source and source.shared_scope != note.memory.shared_scope):
        return False
    if _is_locked(note, claim) or return_key(claim.text) in context.decided:
        return False
    return (claim.role != "record" or found.likeness == "same") and not _was_there(
        context, note, claim, found.correction
    )


def _was_there(context: ScanContext, note: Note, claim: Claim, correction: Correction) -> bool:
    """Tell whether the note had the claim already. Cutting one of two copies says nothing against the other."""
    ledger = context.stash.ledger
    digest = versions.digest_when_marked(ledger, note.ref, CORRECTION, correction_key(correction.old), correction.at)
    if digest is None:  # the decision was made in another clone, or the note is newer
        dated = context.dates.of(note, claim)
        return dated.dated_by == "git" and dated.since is not None and dated.since < correction.at
    with suppress(ReviewerError):
        return flat(claim.text) in flat(body_of(ledger.blob(digest) or b""))
    return False


def _finding(context: ScanContext, note: Note, claim: Claim, found: Return[Correction], is_locked: bool) -> Finding:
    correction = found.correction
    is_said_already = found.mended and flat(found.mended) in flat(note.body)
    anchor = anchor_of(context.dates, note, claim)._replace(
        becomes="" if is_said_already else found.mended, fixed=False
    )
    old, new = (f"“{flat(text)[:_LONGEST_QUOTE]}”" for text in (correction.old, correction.new))
    decision = f"replaced {old} with {new}{', which is locked' * is_locked}" if correction.new else f"cut {old}"
    decision += "" if decision.endswith(".”") else "."
    outcome = {"same": "It is back.", "near": "It is back in other words.", "old value": "This gives the old value."}
    return Finding(
        identify(f"returned {correction_key(correction.old)}", [anchor]),
        categories.OLD_VALUE if is_locked else categories.RETURNED,
        Origin("returned-claim"),
        (anchor,),
        f"On {day(correction.at)}, in {correction.ref}, you {decision} {outcome[found.likeness]}",
        evidence=(quote(note, claim),),
        unsure=found.likeness != "same",
        confidence={"same": 1.0, "near": 0.95, "old value": 0.9}[found.likeness],
        successor=correction.ref if correction.new else "",
    )
