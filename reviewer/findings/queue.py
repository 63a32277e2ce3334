"""The pending proposals, in order. Only findings that a change touches are worked out again."""

import threading
from collections import defaultdict
from dataclasses import replace

from reviewer.errors import Refused, Stale
from reviewer.findings.case import Case
from reviewer.findings.categories import SECRET
from reviewer.findings.codec import decode
from reviewer.findings.finding import Finding
from reviewer.findings.keys import pair_key
from reviewer.findings.proposal import ID_STEM, Proposal
from reviewer.findings.remedies.lookup import resolve
from reviewer.findings.state import CurrentState
from reviewer.ledger import decisions, operations
from reviewer.ledger import findings as rows
from reviewer.ledger.marks import DECISION
from reviewer.stash.stash import Stash

_SHORTEST_ID = 4


class Queue:
    def __init__(self, stash: Stash) -> None:
        self.stash = stash
        self._lock = threading.RLock()
        self._changed: set[str] = set()
        self.reset()
        stash.listeners.append(self._changed.update)

    def reset(self) -> None:
        self._cases: dict[str, Case] = {}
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
        """Return all stored findings, pending or not; or those about these memories."""
        with self._lock:
            self._catch_up()
            ids = self._cases if refs is None else set().union(*(self._by_ref.get(ref, ()) for ref in refs))
            return [self._cases[each].finding for each in sorted(ids) if each in self._cases]

    def refs_with_secrets(self) -> set[str]:
        return {ref for finding in self.findings() if finding.category is SECRET for ref in finding.refs}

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

    def state(self) -> CurrentState:
        return CurrentState(self.stash, self.decided())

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
        for anchor in known[0].anchors:
            if not self.state().placed([anchor]):
                path = anchor.ref if anchor.ref in self.stash.outside.memories else self.stash.host.path_of(anchor.ref)
                raise Stale(f"{proposal_id} is stale: {path} has changed since the scan. Scan again.")
        raise Stale(f"{proposal_id} is no longer pending: it was decided, or a memory's state has changed.")

    def _warnings(self, proposal: Proposal) -> list[str]:
        from reviewer.findings.preview import preview

        return preview(proposal, self.stash).warnings

    def _catch_up(self) -> None:
        ledger = self.stash.ledger
        dirty: set[str] = set()
        for finding_id, self._revision, row in rows.since(ledger, self._revision):  # noqa: B020
            dirty.add(finding_id)
            self._cases.pop(finding_id, None)
            if case := decode(row):
                self._cases[finding_id] = case
                for ref in case.finding.refs:
                    self._by_ref[ref].add(finding_id)
        dirty |= self._touched_by_decisions()
        while self._changed:
            ref = self._changed.pop()
            if self._cases:
                for each in (ref, *self.stash.links.predecessors(ref)):  # a revival depends on a successor
                    dirty.update(self._by_ref.get(each, ()))
        if dirty:
            self._resolve(dirty)

    def _resolve(self, dirty: set[str]) -> None:
        for finding_id in dirty:
            case = self._cases.get(finding_id)
            proposal = resolve(case, CurrentState(self.stash, self._decided)) if case else None
            if self._proposals.pop(finding_id, None) or proposal:
                self._ordered = None
            if proposal:
                self._proposals[finding_id] = (proposal.rank(), replace(proposal, find_warnings=self._warnings))

    def _touched_by_decisions(self) -> set[str]:
        ledger = self.stash.ledger
        self._operation, changed = operations.last_to_mark(ledger, DECISION, self._operation)
        if not changed:
            return set()
        before, self._decided = self._decided, decisions.decided(ledger)
        if before.keys() - self._decided.keys():
            return set(self._cases)
        new = self._decided.keys() - before.keys()
        return {each for each, (_, proposal) in self._proposals.items() if not new.isdisjoint(_keys_of(proposal))}


def _keys_of(proposal: Proposal) -> tuple[str, ...]:
    """Return the keys whose decision ends a proposal. A person may also call two whole notes both true."""
    by_notes = (pair_key(proposal.memories[-1], memory) for memory in proposal.memories[:-1])
    return (*proposal.decision_keys, *by_notes)
