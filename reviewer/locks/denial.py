"""Whether a Write or Edit would alter sealed text. The parsers are loaded only where the plain text cannot tell."""

import re
import sqlite3
import time
from contextlib import closing, suppress

from reviewer.ledger.attempts import Attempt
from reviewer.ledger.seal_reader import SealReader
from reviewer.locks.quotes import day, quoted
from reviewer.locks.tool_call import ToolInput, text_after, text_below_header, text_of
from reviewer.markdown.encoding import as_text

_MOST_QUOTES = 5
_ENDS_SENTENCE = re.compile(r"(?:[a-z]{4}(?<!incl)(?<!prox)|\d|[`)])\.$")  # and is no abbreviation
_BULLET = re.compile(r"[-*+] [^\s|-]")
_KEPT = "This call changed nothing. The attempt is kept for them to review; if the fact is wrong, they can be told so."


def reason_to_deny(ledger: str, ref: str, file: str, call: ToolInput) -> str:
    """Empty to abstain. A denied attempt is recorded."""
    with closing(SealReader(ledger)) as reader:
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
        elif claims := [claim for claim in claims if is_lost(claim.text, old, new)]:
            quotes = " ".join(f"On {day(claim.at)}: {quoted(claim.text)}" for claim in claims[:_MOST_QUOTES])
            reason = f"The user confirmed and locked text of {file} that this would change. {quotes} "
            reason += "The rest of the file is open to edits that leave that text as it is."
        else:
            return ""
        with suppress(sqlite3.OperationalError):  # a busy or read-only ledger still knows what is sealed
            reader.add_attempt(ref, Attempt("denied", time.time(), old, new, [claim.text for claim in claims]))
            return f"{reason} {_KEPT}"
        return reason


def is_lost(claim: str, old: str, new: str) -> bool:
    """Whether `old` has this claim, and `new` has not."""
    if claim not in _flat(old):
        return False
    if claim not in _flat(new):
        return True
    if _is_undisturbed(claim, old, new) or _is_still_a_sentence(claim, old, new):
        return False
    return _has_claim(old, claim) and not _has_claim(new, claim)


def _is_undisturbed(claim: str, old: str, new: str) -> bool:
    """Its paragraph or item is the same, and no header or code block has opened or closed around it."""
    before, after = (f"\n\n{text}\n\n".split("\n") for text in (old, new))
    rows = [row for row, line in enumerate(before) if claim in line]
    if len(rows) != 1 or before[rows[0]] not in after:
        return False
    row, row_now = rows[0], after.index(before[rows[0]])
    same_fences = _fences(before) == _fences(after) and _fences(before[:row]) == _fences(after[:row_now])
    block = _block(before, row)
    return same_fences and block == _block(after, row_now) and not block[0].startswith((" ", "\t"))


def _is_still_a_sentence(claim: str, old: str, new: str) -> bool:
    """Other sentences of its line have changed, but it still starts and ends as one."""
    before, after = old.split("\n"), new.split("\n")
    changed = [row for row, lines in enumerate(zip(before, after, strict=False)) if lines[0] != lines[1]]
    if len(before) != len(after) or len(changed) != 1 or _fences(before) != _fences(after):
        return False
    was, line = before[changed[0]], after[changed[0]]
    lead, found, rest = line.partition(claim)
    starts = (lead in ("- ", "* ") or _ENDS_SENTENCE.search(lead.removesuffix(" "))) and lead.endswith(" ")
    ends = _ENDS_SENTENCE.search(claim) and rest[:1] in ("", " ")
    is_outside_code = "`" not in "".join(_block(["", *after, ""], changed[0] + 1)).replace(line, "")
    is_outside_code &= not (lead.count("`") % 2 or claim.count("`") % 2 or "``" in line or "|" in line)
    is_prose = was[:2] == line[:2] and not line.startswith((" ", "\t", "#"))
    return bool(found and claim in was and is_prose and starts and ends and is_outside_code)


def _block(lines: list[str], row: int) -> list[str]:
    start, end = row, row + 1
    while lines[start - 1] and not _BULLET.match(lines[start]):
        start -= 1
    while lines[end] and not _BULLET.match(lines[end]):
        end += 1
    return lines[start:end]


def _fences(lines: list[str]) -> list[tuple[str, bool]]:
    """With whether each starts the file."""
    marked = ((row, line) for row, line in enumerate(lines) if "```" in line or "~~~" in line or "---" in line)
    return [(line, row == 2) for row, line in marked]


def _has_claim(text: str, claim: str) -> bool:
    from reviewer.errors import Unreadable
    from reviewer.markdown.claims import split_claims
    from reviewer.markdown.document import parse_document

    with suppress(Unreadable):
        return any(_flat(each.text) == claim for each in split_claims(parse_document(text).body))
    return False


def _says_otherwise(ref: str, sealed: str, new: str) -> bool:
    """A header may be laid out anew, and a host may stamp it."""
    if text_below_header(sealed) != text_below_header(new) or ("captureMode" in sealed and "captureMode" not in new):
        return True
    from reviewer.memory.summary import summarise

    return summarise(ref, sealed.encode()).content_hash != summarise(ref, new.encode()).content_hash


def _flat(text: str) -> str:
    return " ".join(text.split())
