"""What is locked, whether the project has since outdated it, and what is worth locking."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from reviewer.audit.status import ClaimStatus, Verdicts
from reviewer.errors import Refused
from reviewer.findings.keys import history_key
from reviewer.findings.problem import Problem
from reviewer.ledger import audits
from reviewer.ledger.claim_locks import claims_holding
from reviewer.ledger.decisions import corrections
from reviewer.ledger.marks import CLAIM_SEAL, DECISION, SEAL, sealed_claims
from reviewer.loads.survey import loaded_at_start
from reviewer.markdown.claims import flat
from reviewer.memory.dates import day
from reviewer.memory.model import Memory
from reviewer.stash.notes import claims_of
from reviewer.stash.stash import Stash
from reviewer.stash.verifier import Verifier
from reviewer.text.secrets import MASK, masked

_LONGEST_QUOTE = 100


class LockRow(NamedTuple):
    """A lock, or a claim that could have one."""

    ref: str
    line: int | None  # None for a whole memory, and for a claim that is gone
    text: str  # on one line, with secrets masked; empty for a whole memory
    state: Literal["intact", "broken", "stale", "suggested"]
    why: str = ""

    def __str__(self) -> str:
        quote = f"“{self.text[:_LONGEST_QUOTE]}”" if self.text else "the whole memory."
        return f"{self.ref}{f':{self.line}' if self.line else ''}  {quote} {self.why}".rstrip()


def locks_in(stash: Stash) -> list[LockRow]:
    """Return every lock by ref, with those on claims in the order in which they were made."""
    whole, partly = stash.ledger.mark_keys(SEAL), stash.ledger.marks(CLAIM_SEAL)
    memories = [stash.memories[ref] for ref in sorted({*whole, *partly} & stash.memories.keys())]
    stale = _why_stale(stash, [memory for memory in memories if memory.current])
    rows = []
    for ref in sorted({*whole, *partly}):
        memory, reasons = stash.memories.get(ref), stale.get(ref, {})
        if ref in whole:
            why = next(iter(reasons.values()), "")
            is_intact = memory and memory.seal == "intact"
            rows.append(LockRow(ref, None, "", "broken" if not is_intact else "stale" if why else "intact", why))
        body, first_line = _body_of(stash, memory)
        for lock in sealed_claims(partly.get(ref)):
            line = next((claim.line + first_line - 1 for claim in claims_holding(lock, body)), None)
            why = reasons.get(lock.text, "") if line else ""
            rows.append(LockRow(ref, line, masked(lock.text), "stale" if why else "intact" if line else "broken", why))
    return rows


def locks_to_reread(stash: Stash) -> Iterator[Problem]:
    """Yield a warning for each locked claim that a reader verified, and whose evidence has changed since."""
    locked = [memory for _, memory in sorted(stash.memories.items()) if memory.seal or memory.sealed_claims]
    for claim in _outdated_readings(stash, [memory for memory in locked if memory.current]):
        message = f"Line {claim.line}: you locked “{flat(claim.text)[:_LONGEST_QUOTE]}”. {_why_due(claim)}"
        yield Problem("stale_lock", claim.ref, message, "edit", warning=True)


def worth_locking(stash: Stash) -> list[LockRow]:
    """Return the open claims that the person corrected, then the verified ones that the agent loads at every start."""
    rows: dict[tuple[str, int | None, str], LockRow] = {}
    for row in (*_corrected(stash), *_verified(stash)):
        if MASK not in masked(row.text):  # a secret is to be purged, not held
            rows.setdefault(row[:3], row)
    return list(rows.values())


def _corrected(stash: Stash) -> Iterator[LockRow]:
    by_ref: dict[str, dict[str, float]] = {}
    for correction in sorted(corrections(stash.ledger), key=lambda correction: -correction.at):
        ref = stash.links.renamed.get(correction.ref, correction.ref)
        for end in (ref, *stash.links.ends(ref)) if correction.new and ref in stash.memories else ():
            by_ref.setdefault(end, {}).setdefault(flat(correction.new), correction.at)
    for ref, written in by_ref.items():
        memory = stash.memories.get(ref)
        with suppress(Refused):
            for claim in claims_of(stash.document(memory)) if memory and memory.current and not memory.seal else ():
                text = flat(claim.text)
                if memory and text in written and text not in memory.sealed_claims:
                    yield LockRow(ref, claim.line, text, "suggested", f"You corrected it on {day(written[text])}.")


def _verified(stash: Stash) -> Iterator[LockRow]:
    loaded = filter(None, map(stash.memories.get, sorted(loaded_at_start(stash))))
    for note in Verdicts(stash).of_all(memory for memory in loaded if memory.digest and not memory.seal):
        first_line = _body_of(stash, note.memory)[1]
        for claim in note.claims:
            if claim.verdict == "holds" and claim.reading and not claim.locked and claim.line >= first_line:
                why = f"It is loaded at every start, and {claim.reading.by} found that it holds."
                yield LockRow(claim.ref, claim.line, flat(claim.text), "suggested", why)


def _why_stale(stash: Stash, memories: list[Memory]) -> dict[str, dict[str, str]]:
    """Return why the project no longer bears a claim out, by ref and by the claim's text."""
    reasons: dict[str, dict[str, str]] = {}
    for ref, freshness in Verifier(stash).of(memories).items():
        for stale in freshness.stale:
            if stash.ledger.mark(DECISION, history_key(stash.memories[ref], stale.claim, stale.name)):
                continue  # the person has chosen to keep it
            reasons.setdefault(ref, {}).setdefault(flat(stale.claim), f"{stale.name} {stale.fate} ({stale.proof}).")
    for claim in _outdated_readings(stash, memories):
        reasons.setdefault(claim.ref, {}).setdefault(flat(claim.text), _why_due(claim))
    return reasons


def _outdated_readings(stash: Stash, memories: list[Memory]) -> Iterator[ClaimStatus]:
    read = audits.revisions(stash.ledger)
    for note in Verdicts(stash).of_all(memory for memory in memories if memory.ref in read):
        for claim in note.claims:
            if claim.locked and claim.verdict == "due" and claim.reading and claim.reading.verdict == "holds":
                yield claim


def _why_due(claim: ClaimStatus) -> str:
    commit = f" at {claim.reading.commit[:7]}" if claim.reading and claim.reading.commit else ""
    return f"It held{commit}, but {claim.due_because}."


def _body_of(stash: Stash, memory: Memory | None) -> tuple[str, int]:
    """Return a memory's body and the line on which it starts. It is empty where the file is gone or unreadable."""
    with suppress(Refused):
        if memory:
            document = stash.document(memory)
            return document.body, document.first_body_line
    return "", 1
