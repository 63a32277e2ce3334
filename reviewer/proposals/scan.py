"""One scan: run every detector, and make the stored findings match what is worth showing."""

import time
from dataclasses import asdict, replace

from reviewer.detectors import hazards
from reviewer.detectors.finding import Finding
from reviewer.detectors.registry import DETECTORS
from reviewer.detectors.survey import Survey
from reviewer.embeddings.store import Embeddings, local_embeddings
from reviewer.errors import Refused
from reviewer.judges.selection import Judges
from reviewer.judges.verdict import BUILTIN
from reviewer.progress import Report
from reviewer.project.citations import citations_in
from reviewer.proposals import host_queue, store
from reviewer.proposals.queue import Queue
from reviewer.proposals.scan_report import LAST_SCAN, ScanReport, last_scan, mark_scanned, scan_signature
from reviewer.proposals.triage import is_rationed, triage
from reviewer.stash.stash import Stash
from reviewer.stash.verifier import Verifier

_SAVE_EVERY_SECONDS = 0.5
_FAILURES_SHOWN = 5
_ASKED_FOR = ("requested", "imported", "host-queue")  # detectors that no scan runs


def scan(stash: Stash, queue: Queue, report: Report) -> ScanReport:
    verifier = Verifier(stash, report)
    scanning = _Scan(stash, queue, report, verifier, use_model=True)
    result = scanning.run()
    # That there is no project is said once, and only where it matters.
    if verifier.repository or (last_scan(stash.ledger) is None and scanning.meets_a_path()):
        result.notices.extend(verifier.notices)
    try:
        host_queue.fetch(stash, queue)
    except Refused as error:
        result.notices.append(str(error))
    result = replace(result, proposals=len(queue.pending()))
    stash.ledger.set_fact(LAST_SCAN, asdict(result))
    return result


def catch_up(stash: Stash, queue: Queue, report: Report, verifier: Verifier) -> ScanReport:
    """With the rules alone: no model is asked, and nothing is downloaded."""
    return _Scan(stash, queue, report, verifier, use_model=False).run()


class _Scan:
    def __init__(self, stash: Stash, queue: Queue, report: Report, verifier: Verifier, use_model: bool) -> None:
        self._stash = stash
        self._queue = queue
        self._verifier = verifier
        self._signature = scan_signature(stash, verifier)  # before anything is read, so that no edit slips between
        settings, cache = stash.settings, stash.cache
        embeddings = Embeddings(settings, cache, report) if use_model else local_embeddings(settings, cache)
        self._judges = Judges(stash, embeddings, report, use_model)
        memories = [*sorted(stash.memories.values()), *stash.outside.memories.values()]
        self._survey = Survey(stash, memories, embeddings, self._judges, queue.decided(), report, verifier)
        self._notes = {note.ref: note for note in self._survey.notes}

    def run(self) -> ScanReport:
        kept, held_back = triage(self._detect(), self._notes, self._queue.present())
        self._replace_stored(kept)
        self._draft_merges(kept)
        judges, survey = self._judges, self._survey
        if not judges.failures:
            mark_scanned(self._stash, self._signature)
        failures = [text if count == 1 else f"{text} ({count} times)" for text, count in judges.failures.items()]
        return ScanReport(
            sum(memory.kind != "index" for memory in self._stash.memories.values()),
            survey.pairs_judged,
            judges.model.calls if judges.model else 0,
            survey.all_hot,
            judges.failures.total(),
            len(self._queue.pending()),
            judges.label,
            survey.embeddings.name,
            failures[: _FAILURES_SHOWN - 1] + failures[_FAILURES_SHOWN - 1 :][-1:],
            list(filter(None, (judges.why, survey.embeddings.notice))),
            self._stash.settings.clock(),
            held_back,
        )

    def meets_a_path(self) -> bool:
        claims = (claim for note in self._notes.values() for claim in note.claims if "/" in claim.text)
        return any(each.kind == "path" and "." in each.name for claim in claims for each in citations_in(claim))

    def _detect(self) -> list[Finding]:
        """A slow scan shows its findings as they come. A quick one arrives whole, with the most harmful on top."""
        found: list[Finding] = []
        saved, saved_at = 0, None
        for finding in hazards.concealing(self._stash, (each for run in DETECTORS for each in run(self._survey))):
            found.append(finding)
            saved_at = saved_at or time.monotonic()
            if self._judges.model_judges or time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                early = (each for each in found[saved:] if each.remedy != "merge" or each.judge != BUILTIN)
                store.save(self._stash.ledger, (each for each in early if not is_rationed(each, self._notes)))
                saved, saved_at = len(found), time.monotonic()
        return found

    def _replace_stored(self, findings: list[Finding]) -> None:
        """One that has lapsed stays stored, so that an undo brings its proposal back."""
        ids = {finding.id for finding in findings}
        pending = (proposal.finding for proposal in self._queue.pending())
        outdated = [each for each in pending if each.id not in ids and self._is_outdated(each)]
        earlier = {frozenset(each.refs): each for each in outdated}
        carried = (store.with_choices_of(earlier.get(frozenset(each.refs), each), each) for each in findings)
        with self._stash.ledger.transaction():
            store.withdraw(self._stash.ledger, (each.id for each in outdated))
            store.save(self._stash.ledger, carried)

    def _is_outdated(self, finding: Finding) -> bool:
        """It was not found again. Only a model overrules a model."""
        if finding.judge == BUILTIN:
            return finding.detector not in _ASKED_FOR and finding.remedy != "promote" and not self._judges.failures
        return finding.judge.startswith("ollama") and frozenset(finding.refs) in self._survey.dismissed

    def _draft_merges(self, findings: list[Finding]) -> None:
        """Last, since it is slow, and each of these is already in the queue as a plain union."""
        if (model := self._judges.model) is None:
            return
        wanted = [each for each in findings if each.remedy == "merge" and self._queue.of_finding(each.id)]
        for number, finding in enumerate(wanted):
            self._survey.report(f"Drafting merges ({model.name})", number, len(wanted))
            if (draft := self._judges.draft_merge(*map(self._notes.__getitem__, finding.refs))) is not None:
                store.save(self._stash.ledger, [replace(finding, draft=draft, drafted_by=f"ollama:{model.name}")])
