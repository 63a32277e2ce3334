"""Verdicts on claims: handing notes to a reader, and taking what it submits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.ledger import audits
from reviewer.memory.model import Memory
from reviewer.review.open_stash import Part, Target

if TYPE_CHECKING:
    import threading

    from reviewer.audit.desk import Desk
    from reviewer.audit.fields import VERDICT_SCHEMA, parse_verdicts
    from reviewer.audit.prompt import prompt
    from reviewer.audit.reader import AuditReport, Reader, Task
    from reviewer.audit.status import ClaimStatus, NoteStatus, Verdicts
    from reviewer.audit.submission import Receipt
    from reviewer.audit.tally import Tally
    from reviewer.audit.verdict import CommitCited, Evidence, FileLines, NameAbsent, NoteLine, Verdict
    from reviewer.audit.work import BATCH_CHARS, Batch, NoteWork

__all__ = [
    "BATCH_CHARS", "VERDICT_SCHEMA", "Audit", "AuditReport", "Batch", "ClaimStatus", "CommitCited", "Evidence",
    "FileLines", "NameAbsent", "NoteLine", "NoteStatus", "NoteWork", "Reader", "Receipt", "Tally", "Task", "Verdict",
    "parse_verdicts", "prompt",
]  # fmt: skip
_MODULES = ("prompt", "verdict", "fields", "status", "tally", "submission", "work", "reader")

Confirm = Callable[[str], bool]  # asks the person a question


def __getattr__(name: str) -> object:
    """Import the audit's names on first use, so that other commands start without them."""
    for module_name in _MODULES if name in __all__ else ():
        if hasattr(module := import_module(f"reviewer.audit.{module_name}"), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


class Audit(Part):
    """Hands notes to readers, stores their verdicts, and reports on those.

    Where no note is named, a method takes every note that is in use.
    """

    def prompt(self) -> str:
        """Return the instructions that every reader gets."""
        from reviewer.audit.prompt import prompt

        return prompt()

    def claims(self, *targets: Target) -> list[ClaimStatus]:
        """Return each claim with its verdict, in file order."""
        verdicts, memories = self._verdicts(), self._notes(targets)
        notes = map(verdicts.of, memories) if targets else verdicts.of_all(memories)
        return [claim for note in notes for claim in note.claims]

    def status(self, target: Target) -> NoteStatus:
        """Return one note's claims, its wrong passages, and whether a reader found it spent."""
        return self._verdicts().of(self._opened.memory(target))

    def tallies(self, *targets: Target, only_read: bool = False) -> dict[str, Tally]:
        """Count each note's verdicts, by ref. `only_read` leaves out notes that no reader has seen, and is quicker."""
        seen = audits.revisions(self._stash.ledger) if only_read else None
        if seen == {}:
            return {}
        from reviewer.audit.tally import tallies_of

        memories = [memory for memory in self._notes(targets) if seen is None or memory.ref in seen]
        return tallies_of(self._verdicts(), memories, self._opened.report)

    def total(self) -> Tally:
        """Count the verdicts of the whole stash."""
        from reviewer.audit.tally import total

        return total(self.tallies().values())

    def search(self, query: str, limit: int = 10) -> list[ClaimStatus]:
        """Return the claims that best match some words."""
        return self._desk.search(query, limit)

    def next(self, notes: int = 5, *targets: Target, max_chars: int | None = None) -> Batch:
        """Hand out the next notes that have unread or due claims. `max_chars` bounds the batch's JSON."""
        self._opened.offer_repeats()
        return self._desk.hand_out_next(self._notes(targets), max(0, notes), max_chars)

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
        if agent:
            from reviewer import agents

            return agents.make_reader(self._stash, agent, confirm)
        from reviewer import local_reader

        return local_reader.make_reader(self._stash, self._opened.report, model)

    def run(
        self, reader: Reader, *targets: Target, budget: float | None = None, stop: threading.Event | None = None
    ) -> AuditReport:
        """Have a reader go through all that is unread or due, batch by batch, for at most `budget` seconds."""
        from reviewer.audit.reader import run_audit

        refs = [memory.ref for memory in self._notes(targets)] if targets else []
        self._opened.offer_repeats()
        return run_audit(self._desk, reader, refs, self._opened.report, budget, stop)

    @cached_property
    def _desk(self) -> Desk:
        from reviewer.audit.desk import Desk

        return Desk(self._stash, self._hints, self._queue.loaded_at_start, self._opened.report)

    def _verdicts(self) -> Verdicts:
        from reviewer.audit.status import Verdicts

        return Verdicts(self._stash)

    def _notes(self, targets: Sequence[Target]) -> list[Memory]:
        from reviewer.audit.status import audited

        return self._opened.named(targets) if targets else sorted(audited(list(self._stash.memories.values())))

    def _hints(self, memory: Memory) -> tuple[list[str], list[str]]:
        from reviewer.findings.hints import hints_on

        return hints_on(self._queue, memory.ref)
