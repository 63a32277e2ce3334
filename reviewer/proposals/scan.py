"""One scan: gate, judge and draft over each scope, storing findings as they come."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace

from reviewer.embeddings.backends import Vectors
from reviewer.embeddings.store import Embeddings
from reviewer.errors import Refused
from reviewer.judges import candidates
from reviewer.judges.rules.judge import BuiltinJudge
from reviewer.judges.selection import Judges
from reviewer.judges.verdict import BUILTIN
from reviewer.ledger.versions import BASELINE
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.progress import Report
from reviewer.proposals import clusters, findings, host_queue
from reviewer.proposals.findings import Finding
from reviewer.proposals.queue import Queue
from reviewer.proposals.resolve import is_compared, pair_key, resolve
from reviewer.proposals.scan_report import LAST_SCAN, ScanReport
from reviewer.proposals.upkeep import upkeep
from reviewer.stash.notes import Note, attach_vectors, load_notes
from reviewer.stash.stash import Stash

RULES_VERSION = "1"  # raise it when the gate or the built-in judge changes, so that old pairs are judged again
_INCREMENTAL_FROM = 1000  # memories; below that, judging everything again takes seconds
_SAVE_EVERY_SECONDS = 0.5
_FAILURES_SHOWN = 5


def scan(stash: Stash, queue: Queue, report: Report) -> ScanReport:
    return _Scan(stash, queue, report).run()


def conflicts_among(stash: Stash, memories: list[Memory], embeddings: Embeddings) -> list[tuple[str, str, str]]:
    """Two refs and a reason for each, by the built-in judge. Nothing is stored."""
    judge, found = BuiltinJudge(embeddings), []
    for notes in _by_scope(load_notes(stash, memories)):
        for pair in candidates.candidates(notes, attach_vectors(embeddings, notes), range(len(notes))):
            a, b = notes[pair.a], notes[pair.b]
            if (verdict := judge.judge(a, b)).relation == "conflict":
                found.append((a.ref, b.ref, verdict.reason))
    return sorted(found)


def _by_scope(notes: list[Note]) -> list[list[Note]]:
    scopes: defaultdict[str, list[Note]] = defaultdict(list)
    for note in notes:
        scopes[note.memory.scope].append(note)
    return [scope for scope in scopes.values() if len(scope) > 1]


class _Scan:
    def __init__(self, stash: Stash, queue: Queue, report: Report) -> None:
        self._stash = stash
        self._queue = queue
        self._report = report
        self._embeddings = Embeddings(stash.settings, stash.cache, report)
        self._panel = Judges(stash, self._embeddings, report)
        self._decided = queue.decided()
        self._unsaved: list[Finding] = []
        self._saved_at = 0.0
        self._found: set[str] = set()
        self._cleared: dict[frozenset[str], str] = {}  # pairs found to be no proposal, and by whom
        self._stored_pairs = {frozenset(each.refs) for each in queue.findings() if len(each.refs) == 2}
        self._pairs_judged = self._all_hot = self._done = self._total = 0

    def run(self) -> ScanReport:
        stash, panel = self._stash, self._panel
        memories = sorted(stash.memories.values())
        try:
            self._judge_all([memory for memory in memories if is_compared(memory)])
            self._add(upkeep(stash, memories))
        finally:
            self._save()
        self._withdraw_outdated()
        try:
            host_queue.fetch(stash, self._queue)
        except Refused as error:
            akm_notice = str(error)
        else:
            akm_notice = ""
        failures = [text if count == 1 else f"{text} ({count} times)" for text, count in panel.failures.items()]
        result = ScanReport(
            len(memories),
            self._pairs_judged,
            panel.model.calls if panel.model else 0,
            self._all_hot,
            panel.failures.total(),
            len(self._queue.pending()),
            panel.label,
            self._embeddings.name,
            failures[: _FAILURES_SHOWN - 1] + failures[_FAILURES_SHOWN - 1 :][-1:],
            list(filter(None, (panel.why, self._embeddings.notice, akm_notice))),
            stash.settings.clock(),
        )
        stash.ledger.set_fact(LAST_SCAN, asdict(result))
        return result

    def _judge_all(self, memories: list[Memory]) -> None:
        scanned = self._scanned_before() if len(memories) >= _INCREMENTAL_FROM else set()
        keys = {m.ref: fingerprint(m.ref, m.text_hash, m.state, m.scope, str(m.hot)) for m in memories}
        fresh = {memory.ref for memory in memories if keys[memory.ref] not in scanned}
        open_scopes = {memory.scope for memory in memories if memory.ref in fresh}
        self._report("Reading memories", 0, 0)
        loaded = load_notes(self._stash, (memory for memory in memories if memory.scope in open_scopes))
        groups = [clusters.exact_copies(notes) for notes in _by_scope(loaded)]
        vectors = attach_vectors(self._embeddings, [group[0] for copies in groups for group in copies.values()])
        self._report("Finding neighbours", 0, 0)
        work, row = [], 0
        for copies in groups:
            notes = [group[0] for group in copies.values()]
            claims: Vectors = vectors[row : (row := row + sum(len(note.claims) for note in notes))]
            asking = {n for n, note in enumerate(notes) if any(each.ref in fresh for each in copies[note.ref])}
            work.append((notes, copies, candidates.candidates(notes, claims, asking)))
        self._saved_at = time.monotonic()  # a quick scan then arrives whole, with its most harmful proposal on top
        self._total = sum(len(pairs) for _, _, pairs in work)
        overlaps = [each for notes, copies, pairs in work for each in self._judge_scope(notes, copies, pairs)]
        self._draft(overlaps)
        if not self._panel.failures and not self._panel.model_judges:
            self._save()
            self._stash.cache.put("scanned", [(self._signature(), " ".join(keys.values()).encode())])

    def _judge_scope(
        self, notes: list[Note], copies: dict[str, list[Note]], pairs: list[candidates.Candidate]
    ) -> list[tuple[Note, Note, Finding]]:
        duplicates: list[clusters.Duplicate] = []
        overlaps = []
        self._all_hot += sum(len(g) > 1 and all(note.memory.hot for note in g) for g in copies.values())
        for pair in pairs:
            self._done += 1
            if self._panel.model_judges or self._done % 200 == 1:
                self._add([])
                self._report(f"Judging pairs ({self._panel.label})", self._done - 1, self._total)
            a, b = notes[pair.a], notes[pair.b]
            if a.memory.hot and b.memory.hot:
                self._all_hot += 1
                continue
            if not (a.memory.current or b.memory.current):
                continue
            if self._decided and pair_key(a.memory, b.memory) in self._decided:
                continue
            if (ruling := self._panel.judge(a, b, pair.similarity, pair.nearest)) is None:
                continue
            verdict, judge = ruling
            self._pairs_judged += 1
            if verdict.relation == "duplicate":
                duplicates.append((a, b, verdict, judge))
            elif verdict.relation != "none":
                repeats = {note.ref: len(copies[note.ref]) - 1 for note in (a, b)}
                finding = replace(findings.of_pair(a, b, verdict, judge), copies=repeats)
                overlaps += [(a, b, finding)] if verdict.relation == "overlap" else []
                self._add([finding])
            elif (refs := frozenset((a.ref, b.ref))) in self._stored_pairs:
                self._cleared[refs] = judge
        self._add(clusters.cluster(duplicates, copies, self._panel.builtin))
        return overlaps

    def _draft(self, overlaps: list[tuple[Note, Note, Finding]]) -> None:
        """Last, since it is slow, and each of these is already in the queue as a plain union."""
        model = self._panel.model
        wanted = [each for each in overlaps if model and resolve(each[2], self._stash, self._decided)]
        for number, (a, b, finding) in enumerate(wanted):
            assert model
            self._save()
            self._report(f"Drafting merges ({model.name})", number, len(wanted))
            if (draft := self._panel.draft_merge(a, b)) is not None:
                self._add([replace(finding, draft=draft, drafted_by=f"ollama:{model.name}")])

    def _add(self, found: Iterable[Finding]) -> None:
        for finding in found:
            self._unsaved.append(finding)
            self._found.add(finding.id)
        if self._panel.model_judges or time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS:
            self._save()

    def _save(self) -> None:
        if self._unsaved:
            findings.save(self._stash.ledger, self._unsaved)
            self._unsaved, self._saved_at = [], time.monotonic()

    def _withdraw_outdated(self) -> None:
        """What its own judge, or a trusted model, no longer finds; and a cluster that a new one has taken in."""
        stored = self._queue.findings()
        clustered = {ref: f for f in stored if f.id in self._found and f.relation == "duplicate" for ref in f.refs}
        overrules = self._stash.settings.judge == "auto"

        def is_outdated(finding: Finding) -> bool:
            if finding.relation == "duplicate" and (newer := clustered.get(finding.refs[0])):
                return set(finding.refs) <= set(newer.refs)
            judge = self._cleared.get(frozenset(finding.refs))
            return judge == finding.judge or (overrules and judge not in (None, BUILTIN) and finding.judge == BUILTIN)

        outdated = [each.id for each in stored if each.id not in self._found and is_outdated(each)]
        findings.withdraw(self._stash.ledger, outdated)

    def _signature(self) -> str:
        """Findings live in the ledger, so a new ledger starts from nothing too."""
        return fingerprint(RULES_VERSION, self._embeddings.name, str(self._stash.ledger.fact(BASELINE)))

    def _scanned_before(self) -> set[str]:
        stored = dict(self._stash.cache.get("scanned", [self._signature()]))
        return set() if self._panel.model_judges else {key for keys in stored.values() for key in keys.decode().split()}
