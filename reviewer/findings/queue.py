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
from reviewer.findings.readings import Readings
from reviewer.findings.remedies.lookup import resolve
from reviewer.findings.state import CurrentState
from reviewer.ledger import decisions, operations
from reviewer.ledger import findings as rows
from reviewer.ledger.marks import DECISION
from reviewer.stash.stash import Stash

_SHORTEST_ID = 4


class Queue:
    """Turns the stored findings into pending proposals, and keeps them up to date."""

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
        self._unresolved: set[str] = set()  # findings whose proposal is worked out when it is next wanted
        self._decided: dict[str, str] = {}
        self._readings = Readings(self.stash)
        self._at_start: set[str] | None = None  # worked out when it is first wanted
        self._revision = self._operation = 0

    def pending(self) -> list[Proposal]:
        with self._lock:
            self._catch_up()
            self._resolve(self._unresolved)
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
            return [self._cases[finding_id].finding for finding_id in sorted(ids) if finding_id in self._cases]

    def refs_with_secrets(self, refs: set[str] | None = None) -> set[str]:
        """Return the memories in which a secret was found: by all findings, or by those about `refs`."""
        return {ref for finding in self.findings(refs) if finding.category is SECRET for ref in finding.refs}

    def about(self, ref: str) -> list[Proposal]:
        """Return the pending proposals that involve a memory."""
        with self._lock:
            ids = [finding.id for finding in self.findings({ref})]
            self._resolve(self._unresolved.intersection(ids))
            return [self._proposals[finding_id][1] for finding_id in ids if finding_id in self._proposals]

    def of_finding(self, finding_id: str) -> Proposal | None:
        """Return a finding's proposal, or None if it is not pending."""
        with self._lock:
            self._catch_up()
            self._resolve(self._unresolved.intersection([finding_id]))
            return self._proposals[finding_id][1] if finding_id in self._proposals else None

    def case_of_reader(self, finding_id: str) -> Case | None:
        """Return a reader's case. It follows from the verdicts, and is stored only once the person adjusts it."""
        case = self._cases.get(finding_id)
        return case if case and case.finding.origin.source == "reader" else None

    def recheck_evidence(self) -> None:
        """Notice what has changed in the project since the readers' evidence was last looked at."""
        with self._lock:
            self._changed.update(self._readings.outdated())

    def decided(self) -> dict[str, str]:
        """Return the person's decisions, by the key that each is stored under."""
        with self._lock:
            self._catch_up()
            return self._decided

    def loaded_at_start(self) -> set[str]:
        """Return the refs that some agent is given at every start."""
        with self._lock:
            self._catch_up()
            return self._known_at_start()

    def state(self) -> CurrentState:
        return CurrentState(self.stash, self.decided(), self._readings)

    def findings_with_id(self, proposal_id: str) -> list[Finding]:
        """Return the stored findings, pending or not, that a proposal's id or its start could belong to."""
        stem = proposal_id[:ID_STEM]
        return [finding for finding in self.findings() if len(stem) >= _SHORTEST_ID and finding.id.startswith(stem)]

    def find(self, proposal_id: str) -> Proposal:
        """Return the pending proposal whose id starts with this. Raises `Refused` or `Stale` with the reason."""
        known = self.findings_with_id(proposal_id)
        pending = list(filter(None, (self.of_finding(finding.id) for finding in known)))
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
        raise Stale(f"{proposal_id} is no longer pending: it was decided, or a state or its evidence has changed.")

    def _warnings(self, proposal: Proposal) -> list[str]:
        from reviewer.findings.preview import preview

        return preview(proposal, self.stash).warnings

    def _known_at_start(self) -> set[str]:
        if self._at_start is None:
            from reviewer.loads.survey import loaded_at_start

            self._at_start = loaded_at_start(self.stash)
        return self._at_start

    def _catch_up(self) -> None:
        """Read what is new in the ledger, and note each finding that a change touches."""
        dirty: set[str] = set()
        for finding_id, self._revision, row in rows.since(self.stash.ledger, self._revision):  # noqa: B020
            dirty.add(finding_id)
            if case := decode(row):
                self._add(case)
            elif of_reader := self.case_of_reader(finding_id):
                self._add(Case(of_reader.finding))
            else:
                self._cases.pop(finding_id, None)
        for finding in self._readings.catch_up():
            dirty.add(finding.id)
            if finding.id not in self._cases:
                self._add(Case(finding))
        dirty |= self._touched_by_decisions() | self._touched_by_edits()
        # A rule's finding gives way to a reader's on the same note, so it is worked out again with that one.
        read = {case.finding.ref for case in map(self.case_of_reader, dirty) if case}
        self._unresolved |= dirty.union(*(self._by_ref[ref] for ref in read))

    def _add(self, case: Case) -> None:
        self._cases[case.finding.id] = case
        for ref in case.finding.refs:
            self._by_ref[ref].add(case.finding.id)

    def _resolve(self, finding_ids: set[str]) -> None:
        cases = {finding_id: self._cases.get(finding_id) for finding_id in finding_ids}
        self._readings.load(ref for case in cases.values() if case for ref in case.finding.refs)
        state = CurrentState(self.stash, self._decided, self._readings)
        for finding_id, case in cases.items():
            proposal = resolve(case, state) if case else None
            if self._proposals.pop(finding_id, None) or proposal:
                self._ordered = None
            if proposal:
                rank = proposal.rank(proposal.is_from_reader and proposal.refs[0] in self._known_at_start())
                self._proposals[finding_id] = (rank, replace(proposal, find_warnings=self._warnings))
            self._unresolved.discard(finding_id)

    def _touched_by_edits(self) -> set[str]:
        changed = set()
        while self._changed:  # one by one, since another thread may be adding to it
            changed.add(self._changed.pop())
        changed |= self._changed_at_start(changed)
        if not changed or not self._cases:
            return set()
        changed.update(self._readings.citing(changed))
        touched: set[str] = set()
        for ref in changed:
            self._readings.forget(ref)
            for other in (ref, *self.stash.links.predecessors(ref)):  # a revival depends on a successor
                touched.update(self._by_ref.get(other, ()))
        return touched

    def _changed_at_start(self, edited: set[str]) -> set[str]:
        """Return the refs that these edits brought into every start or took out of it, as a new import does."""
        before, stash = self._at_start, self.stash
        if before is None:
            return set()
        not_loaded = filter(None, map(stash.memories.get, edited - before))
        if any(map(stash.is_instructions, edited)) or any(map(stash.host.is_loaded_at_start, not_loaded)):
            self._at_start = None
        return before ^ self._known_at_start()

    def _touched_by_decisions(self) -> set[str]:
        ledger = self.stash.ledger
        self._operation, changed = operations.last_to_mark(ledger, DECISION, self._operation)
        if not changed:
            return set()
        before, self._decided = self._decided, decisions.decided(ledger)
        if before.keys() - self._decided.keys():
            return set(self._cases)
        new = self._decided.keys() - before.keys()
        return {
            finding_id
            for finding_id, (_, proposal) in self._proposals.items()
            if not new.isdisjoint(_keys_of(proposal))
        }


def _keys_of(proposal: Proposal) -> tuple[str, ...]:
    """Return the keys whose decision ends a proposal. A person may also call two whole notes both true."""
    by_notes = (pair_key(proposal.memories[-1], memory) for memory in proposal.memories[:-1])
    return (*proposal.decision_keys, *by_notes)
