"""Verdicts on claims: handing notes to a reader, and taking what it submits."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from reviewer.audit.desk import Desk
from reviewer.audit.fields import VERDICT_SCHEMA, parse_verdicts
from reviewer.audit.prompt import prompt
from reviewer.audit.reader import AuditReport, Reader, Task, run_audit
from reviewer.audit.status import ClaimStatus, NoteStatus, Verdicts, audited
from reviewer.audit.submission import Receipt
from reviewer.audit.tally import Tally, tallies_of, total
from reviewer.audit.verdict import CommitCited, Evidence, FileLines, NameAbsent, NoteLine, Verdict
from reviewer.audit.work import BATCH_CHARS, Batch, NoteWork
from reviewer.errors import NeedsConfirmation, Refused
from reviewer.ledger import audits
from reviewer.memory.model import Memory
from reviewer.review.open_stash import Part, Target

__all__ = [
    "BATCH_CHARS", "VERDICT_SCHEMA", "Audit", "AuditReport", "Batch", "ClaimStatus", "CommitCited", "Evidence",
    "FileLines", "NameAbsent", "NoteLine", "NoteStatus", "NoteWork", "Reader", "Receipt", "Tally", "Task", "Verdict",
    "parse_verdicts", "prompt",
]  # fmt: skip

Confirm = Callable[[str], bool]  # asks the person a question


class Audit(Part):
    """Where no note is named, a method takes every note that is in use."""

    def prompt(self) -> str:
        """Return the instructions that every reader gets."""
        return prompt()

    def claims(self, *targets: Target) -> list[ClaimStatus]:
        """Return each claim with its verdict, in file order."""
        verdicts, memories = Verdicts(self._stash), self._notes(targets)
        notes = map(verdicts.of, memories) if targets else verdicts.of_all(memories)
        return [claim for note in notes for claim in note.claims]

    def status(self, target: Target) -> NoteStatus:
        """Return one note's claims, its wrong passages, and whether a reader found it spent."""
        return Verdicts(self._stash).of(self._opened.memory(target))

    def tallies(self, *targets: Target, only_read: bool = False) -> dict[str, Tally]:
        """Count each note's verdicts, by ref. `only_read` leaves out notes that no reader has seen, and is quicker."""
        memories = self._notes(targets)
        if only_read:
            seen = audits.revisions(self._stash.ledger)
            memories = [memory for memory in memories if memory.ref in seen]
        return tallies_of(Verdicts(self._stash), memories, self._opened.report)

    def total(self) -> Tally:
        """Count the verdicts of the whole stash."""
        return total(self.tallies().values())

    def search(self, query: str, limit: int = 10) -> list[ClaimStatus]:
        """Return the claims that best match some words."""
        return self._desk.search(query, limit)

    def next(self, notes: int = 5, *targets: Target, max_chars: int | None = None) -> Batch:
        """Hand out the next notes that have unread or due claims. `max_chars` bounds the batch's JSON."""
        return self._desk.hand_out(self._desk.waiting(self._notes(targets)), max(0, notes), max_chars)

    def release(self, *targets: Target) -> int:
        """Take notes back from their readers, so that another can get them. Return how many were held."""
        return self._desk.release({memory.ref for memory in self._notes(targets)} if targets else None)

    def release_own(self) -> int:
        """Give back the notes that this `Review` handed out and that are still held. Return how many."""
        return self._desk.release(set(self._desk.holding))

    def submit(self, verdicts: Iterable[object], by: str = "a reader") -> Receipt:
        """Check and store verdicts. One that is refused does not keep the others out."""
        return self._desk.submit(verdicts, by)

    def reader(self, model: str = "", agent: str = "", confirm: Confirm | None = None) -> Reader:
        """Return the named coding agent as a reader, or else a model of Ollama's."""
        if model and agent:
            raise Refused("Name a model or an agent, not both.")
        raise Refused("No reader is installed. Have your agent use `reviewer audit --next` and `reviewer submit`.")

    def run(
        self, reader: Reader, *targets: Target, budget: float | None = None, stop: threading.Event | None = None
    ) -> AuditReport:
        """Have a reader go through all that is unread or due, batch by batch, for at most `budget` seconds."""
        refs = [memory.ref for memory in self._notes(targets)] if targets else []
        return run_audit(self._desk, reader, refs, self._opened.report, budget, stop)

    @cached_property
    def _desk(self) -> Desk:
        return Desk(self._stash, self._hints, self._opened.report)

    def _notes(self, targets: Sequence[Target]) -> list[Memory]:
        return self._opened.named(targets) if targets else sorted(audited(list(self._stash.memories.values())))

    def _hints(self, memory: Memory) -> tuple[list[str], list[str]]:
        """Return what the rules suspect of a note, and what of that the person has rejected."""
        return [proposal.finding.reason for proposal in self._queue.about(memory.ref)], []


def _needs_confirmation(question: str) -> bool:
    raise NeedsConfirmation(question)
