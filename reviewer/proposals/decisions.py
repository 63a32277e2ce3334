"""The person's word on proposals: preview, accept, reject, choose the winner, change the draft."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from reviewer.errors import Refused
from reviewer.judges.guard import Flag
from reviewer.ledger.operations import Outcome
from reviewer.markdown.diff import FileChange
from reviewer.proposals import apply, findings, host_queue
from reviewer.proposals.findings import Finding
from reviewer.proposals.queue import Queue
from reviewer.proposals.resolve import Proposal, resolve
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted
from reviewer.writes.plan import Plan

UNSURE = "The judge is unsure of this one."


@dataclass(frozen=True)
class Preview:
    changes: list[FileChange] = field(default_factory=list)  # exactly what accepting writes
    flags: list[Flag] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # like flags, each keeps it out of a bulk accept
    notes: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        return [*map(str, self.flags), *self.cautions]


class Decisions:
    def __init__(self, stash: Stash, queue: Queue, write: Callable[[Plan], Outcome]) -> None:
        self._stash = stash
        self._queue = queue
        self._write = write

    def preview(self, proposal: Proposal) -> Preview:
        cautions = [UNSURE] if proposal.finding.unsure else []
        if proposal.undecided:
            return Preview(cautions=[*cautions, "No winner is suggested: pick one."])
        try:
            if proposal.finding.external:
                plan = host_queue.plan_for(self._stash, proposal)
                cautions += filter(None, [host_queue.staleness(self._stash, proposal.finding)])
                return Preview(plan.changes(), host_queue.flags(plan), cautions + host_queue.cautions(plan, proposal))
            plan = self._plan([proposal])
            apply.add_acceptance(plan, proposal)
            draft = apply.draft_of(proposal, self._stash)
            return Preview(
                plan.settle().changes(), draft.flags if draft else [], cautions, list(dict.fromkeys(plan.notes))
            )
        except Refused as error:
            return Preview(cautions=[*cautions, f"It cannot be accepted as it is. {error}"])

    def accept(self, proposals: Sequence[Proposal], lock: bool, force: bool) -> Outcome:
        """Several go in as one operation. One with a warning is left out: it needs a look of its own."""
        if len(proposals) == 1 and proposals[0].finding.external:
            if lock:
                raise Refused("akm writes this one. Accept it, then lock the memory.")
            return self._write(host_queue.acceptance(self._stash, proposals[0], force))
        if len(proposals) == 1:
            plan = self._plan(proposals)
            apply.add_acceptance(plan, proposals[0], lock)
            return self._write(plan.settle())
        return self.accept_in_bulk(proposals, lock)

    def accept_in_bulk(self, proposals: Sequence[Proposal], lock: bool = False) -> Outcome:
        plan = self._plan(proposals)
        accepted, skipped = 0, []
        for proposal in proposals:
            try:
                if proposal.finding.external:
                    raise Refused("It is akm's, and is decided on its own.")
                if warnings := self.preview(proposal).warnings:
                    raise Refused(warnings[0])
                apply.add_acceptance(plan, proposal, lock)
                accepted += 1
            except Refused as error:
                skipped.append(f"Left {proposal.id} ({proposal.headline}): {error}")
        plan.summary = f"Accepted {counted(accepted, 'proposal')}"
        outcome = self._write(plan.settle()) if accepted else Outcome(None, "Accepted no proposal")
        return outcome._replace(skipped=tuple(skipped))

    def reject(self, proposals: Sequence[Proposal], both_true: bool, reason: str, force: bool) -> Outcome:
        if any(proposal.finding.external for proposal in proposals):
            if len(proposals) > 1 or both_true:
                raise Refused("A proposal of akm's is accepted or rejected on its own.")
            return self._write(host_queue.rejection(self._stash, proposals[0], reason, force))
        if both_true and any(len(proposal.memories) < 2 for proposal in proposals):
            raise Refused("This proposal is about one memory, so there are no two to be true. Reject it instead.")
        what = proposals[0].headline if len(proposals) == 1 else counted(len(proposals), "proposal")
        if both_true and len(proposals) == 1:
            what = " and ".join(proposals[0].refs[:2])
        plan = Plan(self._stash, "reject", f"{'Both true' if both_true else 'Rejected'}: {what}", reason)
        for proposal in proposals:
            apply.add_decision(plan, proposal, "both true" if both_true else "rejected")
        return self._write(plan)

    def choose_winner(self, proposal: Proposal, ref: str | None) -> Proposal:
        """None swaps: it takes the next memory that is allowed to win."""
        finding = proposal.finding
        if finding.relation == "none":
            raise Refused("This proposal is about one memory, so it has no winner.")
        holder = proposal.winner.ref if proposal.winner else ""
        at = finding.refs.index(holder) + 1 if holder else 0
        others = [each for each in finding.refs[at:] + finding.refs[:at] if each != holder]
        for candidate in [ref] if ref else others:
            # A revision is a new body for the loser, which is now the other note.
            dropped = (
                {"draft": None, "drafted_by": ""} if finding.relation == "conflict" and candidate != holder else {}
            )
            changed = replace(finding, winner=candidate, **dropped)  # type: ignore[arg-type]
            result = resolve(changed, self._stash, self._queue.decided())
            if result and result.winner and result.winner.ref == candidate:
                return self._store(changed)
        raise Refused(self._why_fixed(proposal, ref))

    def set_draft(self, proposal: Proposal, text: str) -> Proposal:
        self.draft(proposal)
        return self._store(replace(proposal.finding, draft=text, drafted_by="you", plain=False))

    def toggle_plain(self, proposal: Proposal) -> Proposal:
        if proposal.winner is None or proposal.finding.draft is None:
            raise Refused("There is no draft here to put a plain one in place of.")
        return self._store(replace(proposal.finding, plain=not proposal.finding.plain))

    def draft(self, proposal: Proposal) -> str:
        draft = apply.draft_of(proposal, self._stash)
        if draft is None:
            cause = "Pick a winner first." if proposal.undecided else "Accept it, then edit the memory."
            raise Refused(f"This proposal has no draft to edit. {cause}")
        return draft.body

    def _store(self, finding: Finding) -> Proposal:
        findings.save(self._stash.ledger, [finding], keep_choices=False)
        proposal = self._queue.of_finding(finding.id)
        if proposal is None:
            raise Refused("This proposal is no longer pending.")
        return proposal

    def _plan(self, proposals: Sequence[Proposal]) -> Plan:
        if len(proposals) != 1:
            return Plan(self._stash, "accept")
        finding = proposals[0].finding
        reason = f"{finding.reason} ({finding.judge}) {proposals[0].policy}".strip()
        return Plan(self._stash, "accept", f"Accepted: {proposals[0].headline}", reason)

    @staticmethod
    def _why_fixed(proposal: Proposal, ref: str | None) -> str:
        if ref and ref not in proposal.refs:
            return f"{ref} is not part of this proposal, which is about {', '.join(proposal.refs[:3])}."
        if hot := next((memory for memory in proposal.memories if memory.hot), None):
            return f"{hot.ref} is hot, and no proposal retires a hot memory. Unlock it, or contradict it yourself."
        if proposal.kind == "retire" and any(proposal.finding.own.values()):
            return f"{proposal.refs[-1]} has claims of its own, which would be lost."
        return "A deprecated memory cannot be the one that stays."
