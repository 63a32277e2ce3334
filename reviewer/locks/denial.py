"""Whether a Write or Edit would alter sealed text. The parsers are loaded only where the plain text cannot tell."""

import sqlite3
import time
from contextlib import closing, suppress

from reviewer.ledger.attempts import Attempt
from reviewer.ledger.marks import SealedClaim
from reviewer.ledger.shared_seals import SharedSeals, Sources
from reviewer.locks.quotes import day, quoted
from reviewer.locks.tool_call import ToolInput, text_after, text_below_header, text_of
from reviewer.markdown.encoding import as_text

_MOST_QUOTES = 5
_KEPT = "This call changed nothing. The attempt is kept for them to review; if the fact is wrong, they can be told so."


def reason_to_deny(sources: Sources, ref: str, file: str, call: ToolInput) -> str:
    """Return why a call must be denied, or "" to abstain. A denied attempt is recorded."""
    with closing(SharedSeals(sources)) as reader:
        seal, claims = reader.seals(ref).get(ref), reader.claim_seals(ref).get(ref, [])
        if not seal and not claims:
            return ""
        old = text_of(file)
        new = text_after(call, old)
        if new is None or new == old:
            return ""
        sealed = seal and reader.content(seal.digest)
        if sealed is not None and _says_otherwise(ref, as_text(sealed), new):
            claims = []
            reason = (
                f"The user confirmed and locked the whole of {file} on {day(reader.sealed_at(ref))}. It says: "
                f"{quoted(text_below_header(as_text(sealed)))} New facts belong in another note."
            )
        elif claims := _broken_by(old, new, claims):
            quotes = " ".join(map(_cited, claims[:_MOST_QUOTES]))
            reason = f"The user confirmed and locked text of {file} that this would change. {quotes} "
            reason += "The rest of the file is open to edits that leave that text as it is, and where it is."
        else:
            return ""
        with suppress(sqlite3.OperationalError):  # a busy or read-only ledger still knows what is sealed
            if reader.add_attempt(ref, Attempt("denied", time.time(), old, new, [claim.text for claim in claims])):
                return f"{reason} {_KEPT}"
        return reason


def _broken_by(old: str, new: str, locks: list[SealedClaim]) -> list[SealedClaim]:
    if not locks:
        return []
    from reviewer.ledger.claim_locks import is_lost

    old_body, new_body = text_below_header(old), text_below_header(new)
    return [lock for lock in locks if is_lost(lock, old_body, new_body)]


def _cited(lock: SealedClaim) -> str:
    under = f", under {quoted(lock.place[-1].splitlines()[0])}" if lock.place else ""
    return f"On {day(lock.at)}{under}: {quoted(lock.text)}"


def _says_otherwise(ref: str, sealed: str, new: str) -> bool:
    """Tell whether a new text differs in content from the sealed one.

    It does not count that the header is laid out anew, or that a host has stamped it.
    """
    if text_below_header(sealed) != text_below_header(new) or ("captureMode" in sealed and "captureMode" not in new):
        return True
    from reviewer.memory.summary import summarise

    return summarise(ref, sealed.encode()).content_hash != summarise(ref, new.encode()).content_hash
