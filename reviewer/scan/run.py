"""One scan: run every check, and make the stored findings match what is worth showing."""

import math
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING

from reviewer.analysis.context import ScanContext
from reviewer.analysis.judges import Judges
from reviewer.embeddings.store import Embeddings, local_embeddings
from reviewer.errors import Refused
from reviewer.findings.finding import Finding
from reviewer.findings.queue import Queue
from reviewer.findings.submit import submit
from reviewer.progress import Report
from reviewer.project.citations import citations_in
from reviewer.scan.akm import fetch_queue
from reviewer.scan.opinions import Opinions
from reviewer.scan.registry import AGAINST_THE_CODE, CHECKS, OF_ONE_NOTE, Check
from reviewer.scan.report import LAST_SCAN, ScanReport, last_scan, mark_scanned, notes_signature, was_scanned
from reviewer.scan.triage import grouped, is_rationed, triage
from reviewer.scan.wordy import worth_condensing
from reviewer.stash.notes import Note
from reviewer.stash.stash import Stash
from reviewer.stash.verifier import Verifier
from reviewer.text.visible import counted

if TYPE_CHECKING:
    from reviewer.scan.questions import Question

_QUICK_SECONDS, _SAVE_EVERY_SECONDS = 2, 0.5
_LARGE = 200  # memories
_FAILURES_SHOWN = 5
_FIRST_BATCH = 25  # memories


def scan(stash: Stash, queue: Queue, report: Report, budget: float | None = None) -> ScanReport:
    """Run every check, and then the model for what is left of the `budget`, in seconds."""
    deadline = time.monotonic() + (math.inf if budget is None else budget)
    verifier = Verifier(stash, report)
    scanning = _Scan(stash, queue, report, verifier, use_model=True)
    result = scanning.run(deadline)
    # That there is no project is said once, and only where it matters.
    if verifier.repository or (last_scan(stash.ledger) is None and scanning.meets_a_path()):
        result.notices.extend(verifier.notices)
    try:
        fetch_queue(stash, queue)
    except Refused as error:
        result.notices.append(str(error))
    result = replace(result, proposals=len(queue.pending()))
    stash.ledger.set_fact(LAST_SCAN, asdict(result))
    return result


def catch_up(stash: Stash, queue: Queue, report: Report, verifier: Verifier) -> ScanReport:
    """Scan with the rules alone: no model is asked, and nothing is downloaded."""
    return _Scan(stash, queue, report, verifier, use_model=False).run()


def dry_run(stash: Stash, queue: Queue, report: Report) -> list["Question"]:
    """Return the questions that a scan would ask the model, without sending it any text."""
    return _Scan(stash, queue, report, Verifier(stash, report), use_model=True, sends_text=False).questions()


class _Arrivals:
    """Collects findings, and saves them at intervals once a scan has proved slow.

    A quick scan's findings arrive together, with the most harmful on top.
    """

    def __init__(self, save: Callable[[list[Finding]], None]) -> None:
        self.found: list[Finding] = []
        self._save = save
        self._saved, self._saved_at = 0, time.monotonic() + _QUICK_SECONDS

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS:
            self._save(self.found[self._saved :])
            self._saved, self._saved_at = len(self.found), time.monotonic()


class _Scan:
    def __init__(
        self, stash: Stash, queue: Queue, report: Report, verifier: Verifier, use_model: bool, sends_text: bool = True
    ) -> None:
        self._use_model = use_model
        self._opinions = Opinions(stash.ledger)
        self._stash = stash
        self._queue = queue
        self._verifier = verifier
        settings, cache = stash.settings, stash.cache
        as_set = use_model and (sends_text or not settings.embeddings.startswith("ollama:"))
        embeddings = Embeddings(settings, cache, report) if as_set else local_embeddings(settings, cache)
        self._judges = Judges(stash, embeddings, report, use_model)
        memories = [*sorted(stash.memories.values()), *stash.outside.memories.values()]
        self._context = ScanContext(stash, memories, embeddings, self._judges, queue.decided(), report, verifier)

    @cached_property
    def _notes(self) -> dict[str, Note]:
        return {note.ref: note for note in self._context.notes}

    def run(self, deadline: float = math.inf) -> ScanReport:
        judges, context = self._judges, self._context
        is_large_and_new = len(context.memories) >= _LARGE and not was_scanned(self._stash)
        if is_large_and_new:
            submit(self._queue, first_findings(context))
        signature = notes_signature(self._stash, self._verifier)  # first, so that no edit slips between
        found = grouped(self._detect(side_by_side=is_large_and_new), self._notes)
        signature += self._verifier.signature()
        self._forget_opinions(found)
        held_back, waiting = self._store(found), 0
        if not judges.failures:
            mark_scanned(self._stash, signature)
        if judges.model:
            from reviewer.scan.consulting import consult

            judges.model.server.deadline = deadline
            waiting = consult(context, self._queue, judges.model, self._opinions, found)
            held_back = self._store(found)  # a dismissal makes room for another guess
        faults = judges.failures + judges.model_failures
        failures = [text if count == 1 else f"{text} ({count} times)" for text, count in faults.items()]
        wordy = worth_condensing(context) if self._use_model else []
        return ScanReport(
            sum(memory.in_stash and memory.kind != "index" for memory in self._stash.memories.values()),
            context.pairs_judged,
            judges.model.calls if judges.model else 0,
            context.all_hot,
            faults.total(),
            len(self._queue.pending()),
            judges.label,
            context.embeddings.name,
            failures[: _FAILURES_SHOWN - 1] + failures[_FAILURES_SHOWN - 1 :][-1:],
            list(filter(None, (judges.notice, context.embeddings.notice, _advice(wordy) if judges.model else ""))),
            self._stash.settings.clock(),
            held_back,
            waiting,
            wordy,
            judges.to_pull,
        )

    def meets_a_path(self) -> bool:
        """Tell whether any claim cites a file's path."""
        claims = (claim for note in self._notes.values() for claim in note.claims if "/" in claim.text)
        return any(
            citation.kind == "path" and "." in citation.name for claim in claims for citation in citations_in(claim)
        )

    def questions(self) -> list["Question"]:
        from reviewer.scan.consulting import open_questions

        found = (finding for detect in CHECKS for finding in detect(self._context))
        return open_questions(self._context, grouped(found, self._notes))

    def _forget_opinions(self, found: list[Finding]) -> None:
        """Drop the model's opinions when the person scans with the rules alone. `check` keeps them."""
        judge = self._stash.settings.judge
        if self._use_model and judge != "ollama":
            self._opinions.forget(finding for finding in found if judge == "builtin" or not finding.unsure)

    def _store(self, found: list[Finding]) -> int:
        kept, held_back = triage(list(self._opinions.applied(found)), self._notes, self._queue.state())
        self._replace_stored(kept)
        return held_back

    def _detect(self, side_by_side: bool) -> list[Finding]:
        """Return every check's findings, in the registry's order.

        With `side_by_side`, the citations are checked in a second process, where that can help.
        """
        if side_by_side and self._verifier.repository and not self._stash.read_only and os.cpu_count() != 1:
            from reviewer.scan.verifier_process import verifying_meanwhile

            with verifying_meanwhile(self._stash, self._context.report) as wait:
                found = self._run_checks(detect for detect in CHECKS if detect is not AGAINST_THE_CODE)
                wait()
            found |= self._run_checks([AGAINST_THE_CODE])
        else:
            found = self._run_checks(CHECKS)
        return [finding for detect in CHECKS for finding in found[detect]]

    def _run_checks(self, checks: Iterable[Check]) -> dict[Check, list[Finding]]:
        arrivals, found = _Arrivals(self._save_early), {}
        for detect in checks:
            start = len(arrivals.found)
            for finding in detect(self._context):
                arrivals.found.append(finding)
                arrivals.save_if_due()
            arrivals.save_if_due()
            found[detect] = arrivals.found[start:]
        return found

    def _save_early(self, found: list[Finding]) -> None:
        early = self._opinions.applied(finding for finding in found if finding.relation != "overlap")
        submit(self._queue, (finding for finding in early if not is_rationed(finding, self._notes)))

    def _replace_stored(self, findings: list[Finding]) -> None:
        """Submit the findings, and withdraw the rules' pending ones that were not found again.

        One that has lapsed stays stored, so that an undo brings its proposal back.
        """
        ids = {finding.id for finding in findings}
        pending = (proposal.finding for proposal in self._queue.pending() if not self._judges.failures)
        outdated = [finding for finding in pending if finding.id not in ids and finding.origin.source == "rule"]
        submit(self._queue, findings, replacing=outdated)


def _advice(wordy: list[str]) -> str:
    more = f" and {counted(len(wordy) - 1, 'other')}" if len(wordy) > 1 else ""
    return f"Worth condensing: {wordy[0]}{more}. Try `reviewer condense {wordy[0]}`." if wordy else ""


def first_findings(context: ScanContext) -> list[Finding]:
    """Return a few findings to show early, while the project's history loads in the background."""
    with ThreadPoolExecutor(1) as meanwhile:
        if context.verifier.repository:  # opened here, so that the two threads share one
            meanwhile.submit(context.verifier.read_history)
        return _of_newest(context)


def _of_newest(context: ScanContext) -> list[Finding]:
    """Return the findings of the first batch of the newest memories that has any.

    Each batch is twice the last, and the scan reuses what was read.
    """
    newest = sorted((memory for memory in context.memories if memory.in_stash), key=lambda memory: -(memory.since or 0))
    start, size = 0, _FIRST_BATCH
    while start < len(newest) // 2:
        part = context.of(newest[start : start + size])
        if found := [finding for detect in OF_ONE_NOTE for finding in detect(part)]:
            return found
        start, size = start + size, size * 2
    return []
