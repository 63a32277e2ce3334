"""What a scan did. It is kept in the ledger, and light enough to read at start-up."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from reviewer.disk.cache import code_version
from reviewer.ledger.database import Ledger
from reviewer.ledger.decisions import CORRECTION
from reviewer.memory.digests import fingerprint
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted

if TYPE_CHECKING:
    from reviewer.stash.verifier import Verifier

LAST_SCAN = "last scan"
_SCANNED = "scanned"


@dataclass(frozen=True)
class ScanReport:
    memories: int
    pairs_judged: int
    model_calls: int
    judged_no_action: int  # pairs and clusters that were all hot, and so cost nothing
    failed: int
    proposals: int
    judge: str
    embeddings: str
    failures: list[str]
    notices: list[str]
    at: float
    held_back: int = 0  # weaker guesses, which a later scan offers once there is room
    waiting: int = 0  # questions that the model did not get to
    to_condense: list[str] = field(default_factory=list)  # long logs, and indexes over their budget
    to_pull: str = ""  # the model that the server lacks

    def __str__(self) -> str:
        waits = f"{counted(self.proposals, 'proposal')} to decide: `reviewer proposals` lists them."
        parts = [waits if self.proposals else "Nothing waits for a decision."]
        if self.held_back:
            parts.append(f"Scan again afterwards for {counted(self.held_back, 'weaker guess', 'weaker guesses')}.")
        if self.waiting:
            parts.append(f"The next scan goes on with {counted(self.waiting, 'question')} for the model.")
        if self.failed:
            parts.append(f"{self.failed:,} FAILED, so there may be more to find.")
        return " ".join(parts)


def last_scan(ledger: Ledger) -> ScanReport | None:
    stored = ledger.fact(LAST_SCAN)
    known = {attribute.name for attribute in fields(ScanReport)}
    return ScanReport(**{key: value for key, value in stored.items() if key in known}) if stored else None


def scan_signature(stash: Stash, verifier: "Verifier") -> str:
    """Return a digest of all that the stored findings were worked out from."""
    return notes_signature(stash, verifier) + verifier.signature()


def notes_signature(stash: Stash, verifier: "Verifier") -> str:
    """Return the part of `scan_signature` that needs no check against the code."""
    from reviewer.loads.signature import loads_signature

    every = (*stash.memories.values(), *stash.outside.memories.values())
    notes = sorted(
        f"{memory.ref} {memory.digest} {memory.state} {memory.scope} {memory.hot} {memory.seal} {memory.sealed_claims}"
        for memory in every
    )
    notes.append(f"index_lines {stash.settings.index_lines}")
    loads = loads_signature(stash, verifier.repository)
    return fingerprint(code_version(), loads, *notes, *sorted(stash.ledger.mark_keys(CORRECTION)))


def mark_scanned(stash: Stash, signature: str) -> None:
    stash.ledger.set_fact(_SCANNED, signature)


def is_caught_up(stash: Stash, verifier: "Verifier") -> bool:
    """Tell whether nothing that the findings depend on has changed since the last scan."""
    return was_scanned(stash) and bool(stash.ledger.fact(_SCANNED) == scan_signature(stash, verifier))


def was_scanned(stash: Stash) -> bool:
    return stash.ledger.fact(_SCANNED) is not None
