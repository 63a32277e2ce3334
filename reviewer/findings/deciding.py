"""The person's word on proposals: preview, accept, reject, choose the winner, change the draft."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from reviewer.errors import Refused
from reviewer.findings import acceptance, host_queue, overrule, store
from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.preview import Preview, concealed, preview
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.remedies.registry import REMEDIES, resolve
from reviewer.findings.remedies.remedy import Draft
from reviewer.findings.state import with_current_line
from reviewer.ledger.operations import Outcome
from reviewer.markdown.document import read_document
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted
from reviewer.writes.plan import Plan


class Decisions:
    def __init__(self, stash: Stash, queue: Queue, write: Callable[[Plan], Outcome]) -> None:
        self._stash = stash
        self._queue = queue
        self._write = write

    def preview(self, proposal: Proposal) -> Preview:
        shown = preview(proposal, self._stash)
        secrets = (each for each in self._queue.findings(set(proposal.refs)) if each.kind == "secret")
        leaking = {ref for each in secrets for ref in each.refs}
        return concealed(shown, self._stash, leaking) if leaking else shown

    def accept(self, proposals: Sequence[Proposal], lock: bool, force: bool) -> Outcome:
        """Several go in as one operation. One with a warning is left out: it needs a look of its own."""
        if len(proposals) == 1 and proposals[0].finding.external:
            if lock:
                raise Refused("akm writes this one. Accept it, then lock the memory.")
            return self._write(host_queue.acceptance(self._stash, proposals[0], force))
        if len(proposals) == 1:
            return self._write(acceptance.plan_for(self._stash, proposals[0], lock))
        return self.accept_in_bulk(proposals, lock)

    def accept_in_bulk(self, proposals: Sequence[Proposal], lock: bool = False) -> Outcome:
        """What is `skipped` is still pending. A proposal that the others' edits have ended is only counted."""
        plan, accepted, left = self._bulk_plan(proposals, lock)
        edits = f", editing the text of {counted(files, 'file')}" if (files := _bodies_edited(plan)) else ""
        plan.summary = f"Accepted {counted(accepted, 'proposal')}{edits}"
        outcome = self._write(plan) if accepted else Outcome(None, "Accepted no proposal")
        pending = ((self._queue.of_finding(proposal.finding.id), why) for proposal, why in left)
        skipped = tuple(f"Left {now.id} ({now.headline}): {why}" for now, why in pending if now)
        lapsed = len(left) - len(skipped)
        returned = sum(self._queue.of_finding(each.finding.id) is not None for each in proposals) - len(skipped)
        notes = [f"{counted(lapsed, 'other')} lapsed with these changes."] if lapsed else []
        notes += [f"{counted(returned, 'proposal')} came back, for text that no proposal edits."] if returned else []
        return outcome._replace(skipped=skipped, notes=(*outcome.notes, *notes))

    def bulk_question(self, proposals: Sequence[Proposal], lock: bool = False) -> str:
        """What to ask before these are accepted together. Empty where no text would be edited."""
        plan, accepted, left = self._bulk_plan(proposals, lock)
        if not (files := _bodies_edited(plan)):
            return ""
        rest = f" It leaves out {len(left):,}, to be looked at one by one." if left else ""
        return f"Accept {counted(accepted, 'proposal')}? This edits the text of {counted(files, 'file')}.{rest}"

    def _bulk_plan(self, proposals: Sequence[Proposal], lock: bool) -> tuple[Plan, int, list[tuple[Proposal, str]]]:
        plan, left = Plan(self._stash, "accept"), []
        for proposal in proposals:
            try:
                if proposal.finding.external:
                    raise Refused("It is akm's, and is decided on its own.")
                if warnings := self.preview(proposal).warnings:
                    raise Refused(warnings[0])
                acceptance.add_acceptance(plan, proposal, lock)
            except Refused as error:
                left.append((proposal, str(error)))
        return plan.settle(), len(proposals) - len(left), left

    def wins_by_lock(self, proposal: Proposal) -> bool:
        return overrule.wins_by_lock(proposal)

    def overrule(self, proposal: Proposal, force: bool) -> Outcome:
        """For a proposal that `wins_by_lock`: the other side is right."""
        return self._write(overrule.plan_for(self._stash, self._queue, proposal, force))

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
            acceptance.add_decision(plan, proposal, "both true" if both_true else "rejected")
        return self._write(plan)

    def choose_winner(self, proposal: Proposal, ref: str | None) -> Proposal:
        """None swaps: it takes the next side that is allowed to win."""
        finding = proposal.finding
        if finding.relation == "none":
            raise Refused("This proposal is about one memory, so it has no winner.")
        for candidate in self._candidates(proposal, ref):
            changed = replace(finding, winner=candidate.ref, winning_text=candidate.text)
            if finding.relation == "conflict" and not _holds(candidate, proposal):
                changed = replace(changed, draft=None, corrections={}, drafted_by="")  # it was for the other side
            result = resolve(changed, self._queue.present())
            if result and _holds(candidate, result):
                return self._store(changed)
        raise Refused(self._why_fixed(proposal, ref))

    def set_draft(self, proposal: Proposal, text: str) -> Proposal:
        ref = self._draft(proposal).ref
        now = {memory.ref: memory.text_hash for memory in proposal.memories}
        anchors = tuple(
            each
            if now.get(each.ref, each.text_hash) == each.text_hash
            else each._replace(text_hash=now[each.ref], alone=False)
            for each in proposal.finding.anchors
        )
        drafted = replace(proposal.finding, anchors=anchors, draft=text, drafted_by="you", draft_of=ref, plain=False)
        return self._store(drafted)

    def toggle_plain(self, proposal: Proposal) -> Proposal:
        if not proposal.finding.has_draft or not (proposal.winner or proposal.edits):
            raise Refused("There is no draft here to put a plain one in place of.")
        return self._store(replace(proposal.finding, plain=not proposal.finding.plain))

    def draft(self, proposal: Proposal) -> str:
        return self._draft(proposal).body

    def _draft(self, proposal: Proposal) -> Draft:
        draft = None if proposal.undecided else REMEDIES[proposal.finding.remedy].draft(proposal, self._stash)
        if draft is None:
            cause = "Pick a winner first." if proposal.undecided else "Accept it, then edit the memory."
            raise Refused(f"This proposal has no draft to edit. {cause}")
        return draft

    def _store(self, finding: Finding) -> Proposal:
        store.save(self._stash.ledger, [finding], keep_choices=False)
        proposal = self._queue.of_finding(finding.id)
        if proposal is None:
            raise Refused("This proposal is no longer pending.")
        return proposal

    def _candidates(self, proposal: Proposal, name: str | None) -> list[Anchor]:
        """Those that a ref, or `ref:line`, names; or else all that do not hold now, in turn."""
        anchors = [anchor for anchor in proposal.finding.anchors if not anchor.slot]
        if name:
            quotes = (with_current_line(self._stash, each) for each in proposal.finding.evidence)
            texts = {(each.ref, each.text) for each in quotes if name == f"{each.ref}:{each.line}"}
            return [anchor for anchor in anchors if anchor.ref == name or (anchor.ref, anchor.text) in texts]
        holders = [n for n, anchor in enumerate(anchors) if _holds(anchor, proposal)]
        at = holders[-1] + 1 if holders else 0
        return [anchor for anchor in anchors[at:] + anchors[:at] if not _holds(anchor, proposal)]

    @staticmethod
    def _why_fixed(proposal: Proposal, ref: str | None) -> str:
        if ref and ref not in proposal.refs:
            return f"{ref} is not part of this proposal, which is about {', '.join(proposal.refs[:3])}."
        if proposal.finding.favoured is not None or proposal.finding.remedy == "repeat":
            return "The texts themselves say which side holds. If they are wrong, reject the proposal."
        if outside := next((memory for memory in proposal.memories if memory.outside), None):
            return f"{outside.ref} is outside this stash, so no proposal edits it. Edit it yourself."
        if hot := next((memory for memory in proposal.memories if memory.hot), None):
            return (
                f"{hot.ref} is locked, and no proposal retires a locked memory. Unlock it, or contradict it yourself."
            )
        if proposal.kind == "retire" and any(anchor.own for anchor in proposal.finding.anchors):
            return f"{proposal.refs[-1]} has claims of its own, which would be lost."
        if proposal.finding.relation == "conflict":
            return "The other claim is locked, or is a record of what happened, and no proposal changes it."
        return "A deprecated memory cannot be the one that stays."


def _bodies_edited(plan: Plan) -> int:
    edited = (change for change in plan.changes() if change.before and change.after and plan.host.ref_of(change.path))
    return sum(read_document(before or b"").body != read_document(after or b"").body for _, before, after in edited)


def _holds(anchor: Anchor, proposal: Proposal) -> bool:
    if proposal.winning:
        return anchor.side == proposal.winning[0].side
    return proposal.winner is not None and proposal.winner.ref == anchor.ref
