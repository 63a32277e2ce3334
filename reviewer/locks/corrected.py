"""After a memory was written: what the agent is told of the claims in it that the person had taken back."""

from collections.abc import Container, Iterator

from reviewer.ledger.decisions import Correction
from reviewer.ledger.shared_seals import SharedSeals
from reviewer.locks.quotes import day, quoted
from reviewer.markdown.claims import Claim


def returned_claims(
    reader: SharedSeals, corrections: list[Correction], ref: str, written: list[Claim], locked: Container[str]
) -> Iterator[tuple[str, str]]:
    """Yield each written claim that undoes one of these corrections, with a sentence that tells the agent so."""
    text = " ".join(claim.text for claim in written).casefold()
    possible = [correction for correction in corrections if _shares_a_word(correction.old, text)]
    if not possible:
        return
    from reviewer.text.taken_back import TakenBackClaims

    known = TakenBackClaims(possible, locked)
    for claim in written:
        found = known.returned_in(claim.text, ref)
        if found and claim.text not in locked and not reader.is_allowed_back(claim.text):
            _, old, new, at = correction = found.correction
            decision = f"replaced {quoted(old)} with {quoted(new)}" if new else f"cut {quoted(old)}"
            again = "It is back" if found.likeness == "same" else f"{quoted(claim.text)} says it again"
            yield claim.text, f"On {day(at)}, in {correction.ref}, the user {decision}. {again}."


def _shares_a_word(claim: str, text: str) -> bool:
    """Tell whether the text has the start of one of the claim's words."""
    # Most edits have none, and need no closer look.
    starts = [word.strip("`*_\"'([")[:3] for word in claim.casefold().split() if len(word) > 3]
    return len(starts) < 3 or not claim.isascii() or any(start in text for start in starts)
