"""The pending proposals, in order. Only findings that a change touches are worked out again."""

import threading
from collections import defaultdict

from reviewer.errors import Refused, Stale
from reviewer.ledger.marks import DECISION
from reviewer.proposals import findings
from reviewer.proposals.findings import Finding
from reviewer.proposals.resolve import ID_STEM, Proposal, resolve
from reviewer.stash.stash import Stash

_SHORTEST_ID = 4


class Queue:
    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._lock = threading.RLock()
        self._changed: set[str] = set()
        self.reset()
        stash.listeners.append(self._changed.update)

    def reset(self) -> None:
        self._findings: dict[str, Finding] = {}
        self._by_ref: defaultdict[str, set[str]] = defaultdict(set)
        self._proposals: dict[str, tuple[tuple[object, ...], Proposal]] = {}
        self._ordered: list[Proposal] | None = None
        self._decided: dict[str, str] = {}
        self._revision = self._operation = 0

    def pending(self) -> list[Proposal]:
        with self._lock:
            self._catch_up()
            if self._ordered is None:
                # Kept in order, so that sorting again after one decision is a single pass.
                self._proposals = dict(sorted(self._proposals.items(), key=lambda item: item[1][0]))
                self._ordered = [proposal for _, proposal in self._proposals.values()]
            return self._ordered

    def findings(self, refs: set[str] | None = None) -> list[Finding]:
        """All that are stored, pending or not; or those about these memories."""
        with self._lock:
            self._catch_up()
            ids = self._findings if refs is None else set().union(*(self._by_ref.get(ref, ()) for ref in refs))
            return [self._findings[each] for each in sorted(ids) if each in self._findings]

    def about(self, ref: str) -> list[Proposal]:
        with self._lock:
            return [self._proposals[f.id][1] for f in self.findings({ref}) if f.id in self._proposals]

    def of_finding(self, finding_id: str) -> Proposal | None:
        with self._lock:
            self._catch_up()
            return self._proposals[finding_id][1] if finding_id in self._proposals else None

    def decided(self) -> dict[str, str]:
        with self._lock:
            self._catch_up()
            return self._decided

    def find(self, proposal_id: str) -> Proposal:
        stem = proposal_id[:ID_STEM]
        known = [each for each in self.findings() if len(stem) >= _SHORTEST_ID and each.id.startswith(stem)]
        pending = list(filter(None, (self.of_finding(each.id) for each in known)))
        exact = [proposal for proposal in pending if proposal.id.startswith(proposal_id)]
        if len(exact) == 1:
            return exact[0]
        if len(known) != 1:
            raise Refused(f"{proposal_id}: no one proposal has this id. `reviewer proposals` lists them.")
        if pending:
            raise Stale(f"{proposal_id} is stale: it has been reworked as {pending[0].id}. Look at that first.")
        for ref, wording in zip(known[0].refs, known[0].wordings, strict=True):
            memory = self._stash.memories.get(ref)
            if memory is None or memory.text_hash != wording:
                path = self._stash.host.path_of(ref)
                raise Stale(f"{proposal_id} is stale: {path} has changed since the scan. Scan again.")
        raise Stale(f"{proposal_id} is no longer pending: it was decided, or a memory's state has changed.")

    def _catch_up(self) -> None:
        ledger = self._stash.ledger
        dirty: set[str] = set()
        for finding_id, self._revision, finding in findings.since(ledger, self._revision):  # noqa: B020
            dirty.add(finding_id)
            self._findings.pop(finding_id, None)
            if finding:
                self._findings[finding_id] = finding
                for ref in finding.refs:
                    self._by_ref[ref].add(finding_id)
        dirty |= self._touched_by_decisions()
        while self._changed:
            ref = self._changed.pop()
            if self._findings:
                for each in (ref, *self._stash.links.predecessors(ref)):  # a revival depends on a successor
                    dirty.update(self._by_ref.get(each, ()))
        for finding_id in dirty:
            finding = self._findings.get(finding_id)
            proposal = finding and resolve(finding, self._stash, self._decided)
            if self._proposals.pop(finding_id, None) or proposal:
                self._ordered = None
            if proposal:
                self._proposals[finding_id] = (proposal.rank(), proposal)

    def _touched_by_decisions(self) -> set[str]:
        ledger = self._stash.ledger
        latest = ledger.value("SELECT coalesce(max(operation), 0) FROM mark_changes")
        query = "SELECT 1 FROM mark_changes WHERE operation > ? AND kind = ? LIMIT 1"
        changed = latest != self._operation and ledger.value(query, self._operation, DECISION)
        self._operation = latest
        if not changed:
            return set()
        before, self._decided = self._decided, ledger.marks(DECISION)
        if before.keys() - self._decided.keys():
            return set(self._findings)
        new = self._decided.keys() - before.keys()
        return {each for each, (_, proposal) in self._proposals.items() if not new.isdisjoint(proposal.decision_keys)}
