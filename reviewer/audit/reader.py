"""The interface of a reader, and the loop that has one read batch after batch."""

import os
import threading
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Protocol

from reviewer.audit.desk import Desk
from reviewer.audit.prompt import prompt
from reviewer.audit.status import ClaimStatus, audited
from reviewer.audit.submission import Receipt
from reviewer.audit.verdict import NoteAudit, Record, load
from reviewer.audit.work import Batch, NoteWork
from reviewer.errors import ModelError, ModelUnavailable, OutOfTime, ReviewerError
from reviewer.ledger import audits
from reviewer.markdown.claims import flat
from reviewer.memory.model import Memory
from reviewer.progress import Report, silent
from reviewer.text.visible import counted

_MOST_FRUITLESS_BATCHES, _MOST_FAILED_BATCHES = 3, 10  # in a row
_DOUBTS_SHOWN = 10


class Reader(Protocol):
    """A model or an agent that judges claims. It only reads and submits."""

    name: str  # stored with each verdict
    batch_notes: int
    batch_chars: int

    def read(self, task: "Task") -> None:
        """Judge the task's batch, and submit verdicts as they come.

        A `ModelError` fails only this batch. `ModelUnavailable`, or any other `ReviewerError`, ends the audit.
        """


class Task:
    """One batch, with all that its reader may do."""

    def __init__(self, batch: Batch, run: "_Run") -> None:
        self.batch = batch
        self.prompt = prompt()
        self.project = Path(batch.project) if batch.project else None
        self.stash = run.desk.stash.folder.root
        self.refused = 0  # a reader that submits through another process adds to it
        self._run = run

    def submit(self, verdicts: Iterable[object]) -> Receipt:
        """Store verdicts at once, so that a stop loses nothing."""
        desk = self._run.desk
        desk.refresh_notes(work.ref for work in self.batch.notes)
        receipt = desk.submit(verdicts, self._run.reader.name, release=False)
        desk.keep_holding([work.ref for work in self.batch.notes])
        self.refused += len(receipt.refused)
        return receipt

    def rank(self, doubts: Mapping[str, float]) -> None:
        """Store the odds that claims are wrong, by id, from 0 to 1. This is for a model that cannot cite evidence."""
        for work in self.batch.notes:
            ranked = [claim._replace(doubt=round(doubts[claim.id], 3)) for claim in work.claims if claim.id in doubts]
            if ranked:
                self._run.desk.rank(work.ref, {claim.key: claim.doubt or 0.0 for claim in ranked})
                self._run.ranked |= {claim.id: claim for claim in ranked}
        self.skip(doubts)

    def skip(self, ids: Iterable[str]) -> None:
        """Leave claims unread, and have them handed out no more in this audit."""
        self._run.passed.update(ids)

    def search(self, query: str, limit: int = 10) -> list[ClaimStatus]:
        """Return the claims of the whole memory that best match some words."""
        return self._run.desk.search(query, limit)

    def report(self, stage: str) -> None:
        """Tell the person what is going on."""
        self._run.tell(stage)

    def should_stop(self) -> bool:
        """Tell whether the person has stopped the audit, or its budget is spent."""
        return bool(self._run.reason_to_stop())

    @property
    def seconds_left(self) -> float | None:
        deadline = self._run.deadline
        return None if deadline is None else max(0.0, deadline - time.monotonic())


@dataclass
class AuditReport:
    """What one audit did."""

    reader: str
    read: int = 0  # claims
    holds: int = 0
    wrong: int = 0
    spent: int = 0  # notes
    refused: int = 0  # verdicts
    left: int = 0  # notes that still have unread or due claims
    stopped: str = ""  # why it ended early
    failed: bool = False
    failures: list[str] = field(default_factory=list)  # each names the notes on which the reader failed
    ranked: int = 0  # claims that got odds in place of a verdict
    look_first: list[str] = field(default_factory=list)  # the most doubted of those, as "ref:line text"

    def record(self) -> Record:
        return asdict(self) | {"stopped": self.stopped or None}

    def __str__(self) -> str:
        parts = [f"{self.reader} read {counted(self.read, 'claim')}: {self.holds:,} holding, {self.wrong:,} wrong."]
        parts += [f"It found {counted(self.spent, 'note')} spent."] * bool(self.spent)
        parts += [f"It ranked {counted(self.ranked, 'claim')}, which stay unread."] * bool(self.ranked)
        parts += [f"We refused {counted(self.refused, 'verdict')}."] * bool(self.refused)
        parts += [f"{counted(self.left, 'note')} left to read." if self.left else "Nothing is left to read."]
        return " ".join(parts)


def run_audit(
    desk: Desk,
    reader: Reader,
    refs: Sequence[str] = (),
    report: Report = silent,
    budget: float | None = None,
    stop: threading.Event | None = None,
) -> AuditReport:
    """Have a reader go through what is unread or due in these notes, or in all, until it is done or stopped."""
    return _Run(desk, reader, refs, report, budget, stop or threading.Event()).run()


class _Run:
    def __init__(
        self,
        desk: Desk,
        reader: Reader,
        refs: Sequence[str],
        report: Report,
        budget: float | None,
        stop: threading.Event,
    ) -> None:
        self.desk = desk
        self.reader = reader
        self.deadline = None if budget is None else time.monotonic() + budget
        self.passed: set[str] = set()  # ids of claims that the reader has skipped or ranked
        self.ranked: dict[str, ClaimStatus] = {}
        self._refs = refs
        self._report = report
        self._stop = stop
        self._result = AuditReport(reader.name)
        self._done_with: set[str] = set()  # notes that are not handed out again
        self._answered: set[str] = set()  # ids of claims, and refs of spent notes
        self._given: dict[tuple[str, str], str] = {}  # the latest verdict, by ref and claim
        self._fruitless = self._failed = 0  # batches in a row
        self._done = self._total = 0

    def run(self) -> AuditReport:
        result = self._result
        try:
            while self._read_next():
                pass
        except KeyboardInterrupt:
            result.stopped, result.failed = "It was interrupted.", True
        except ReviewerError as error:
            result.stopped, result.failed = str(error), True
        finally:
            self._report("", 0, 0)
        result.left, result.ranked = len(self._waiting()), len(self.ranked)
        doubted = sorted(self.ranked.values(), key=lambda claim: -(claim.doubt or 0))[:_DOUBTS_SHOWN]
        result.look_first = [f"{claim.ref}:{claim.line} {flat(claim.text)}" for claim in doubted]
        if self._done_with and not (result.read or result.spent or result.ranked or result.stopped or result.failures):
            result.stopped, result.failed = f"{self.reader.name} gave no usable verdict.", True
        result.failed = result.failed or bool(result.failures)
        return result

    def reason_to_stop(self) -> str:
        if self._stop.is_set():
            return "It was stopped."
        return "Its budget is spent." if self.deadline is not None and time.monotonic() >= self.deadline else ""

    def tell(self, stage: str) -> None:
        self._report(stage, self._done, self._total)

    def _waiting(self) -> list[Memory]:
        memories = dict(self.desk.stash.memories)
        named_notes = [memories[ref] for ref in self._refs if ref in memories]
        return self.desk.waiting(named_notes if self._refs else audited(memories.values()))

    def _read_next(self) -> bool:
        """Have one batch read. Return False when the audit is over."""
        self.desk.stash.refresh()
        queue = [memory for memory in self._waiting() if memory.ref not in self._done_with]
        self._total = max(self._total, len(queue))
        self._done = self._total - len(queue)
        if not queue:
            return False
        if reason := self.reason_to_stop():
            self._result.stopped = reason
            return False
        if self._fruitless == _MOST_FRUITLESS_BATCHES or self._failed == _MOST_FAILED_BATCHES:
            batches = max(self._fruitless, self._failed)
            raise ReviewerError(f"{self.reader.name} gave no usable verdict in {batches} batches in a row.")
        batch = self.desk.hand_out(queue, self.reader.batch_notes, self.reader.batch_chars, self.passed)
        if not batch.notes:
            self._result.stopped = f"Other readers hold {counted(batch.held, 'note')}."
            return False
        audits.tie_to_process(self.desk.stash.ledger, os.getpid(), batch.notes[0].ref)
        all_passed = [work.ref for work in batch.notes if not work.claims]
        self._done_with.update(all_passed)
        self.desk.release(all_passed)
        if notes := [work for work in batch.notes if work.claims]:
            self._read(Task(replace(batch, notes=notes), self))
        return True

    def _read(self, task: Task) -> None:
        refs = [work.ref for work in task.batch.notes]
        before = {ref: load(self.desk.stash.ledger, ref) for ref in refs}
        failure = ""
        try:
            self.tell(f"{self.reader.name} is reading notes")
            self.reader.read(task)
        except OutOfTime:
            self.deadline = time.monotonic()
        except ModelUnavailable:
            raise
        except ModelError as error:
            failure = f"{', '.join(refs)}: {error}"
            self._result.failures.append(failure)
        finally:
            self.desk.release(refs)
            self._result.refused += task.refused
            advanced = [work.ref for work in task.batch.notes if self._count(work, before[work.ref])]
        if advanced:
            self._fruitless = self._failed = 0
        elif failure:
            self._failed += 1
        else:
            self._fruitless += 1
        if not self.reason_to_stop():
            self._done_with.update(ref for ref in refs if failure or ref not in advanced)

    def _count(self, work: NoteWork, before: NoteAudit) -> bool:
        """Add a note's new verdicts to the result, whichever process stored them. Tell whether it has advanced."""
        after, result = load(self.desk.stash.ledger, work.ref), self._result
        earlier = {key: verdict for verdict in before.verdicts for key in verdict.claims}
        fresh = {
            key: verdict.verdict
            for verdict in after.verdicts
            for key in verdict.claims
            if key not in earlier or (earlier[key].at, earlier[key].evidence) != (verdict.at, verdict.evidence)
        }
        is_spent = after.spent is not None and after.spent != before.spent
        self._given |= {(work.ref, key): word for key, word in fresh.items()}
        if is_spent:
            self._given[work.ref, ""] = "spent"
        words = Counter(self._given.values())
        result.read = len(self._given) - words["spent"]
        result.holds, result.wrong, result.spent = words["holds"], words["wrong"], words["spent"]
        # A claim whose verdict is due again at once must not keep the audit going for ever.
        answered = {claim.id for claim in work.claims if claim.key in fresh or claim.id in self.passed} - self._answered
        answered |= {work.ref} - self._answered if is_spent else set()
        self._answered |= answered
        return bool(answered)
