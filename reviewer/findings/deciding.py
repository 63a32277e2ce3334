"""Deciding proposals: preview, accept, reject, choose the winner, change the draft."""

from collections.abc import Callable, Sequence

from reviewer.errors import NeedsConfirmation, Refused, Stale
from reviewer.findings import acceptance, host_queue, overrule
from reviewer.findings.case import Case, Draft
from reviewer.findings.categories import REPEATED_CLAIM, WRONG_LOCKED
from reviewer.findings.finding import Anchor
from reviewer.findings.preview import Preview, concealed, preview
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.remedies.lookup import remedy_for, resolve
from reviewer.findings.remedies.remedy import NewBody
from reviewer.findings.state import with_current_line
from reviewer.findings.submit import adjust
from reviewer.ledger.operations import Outcome
from reviewer.markdown.document import read_document
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted
from reviewer.writes.plan import Plan


class Decisions:
    """Carries out what the person decides about proposals."""

    def __init__(self, stash: Stash, queue: Queue, write: Callable[[Plan], Outcome]) -> None:
        self._stash = stash
        self._queue = queue
        self._write = write

    def preview(self, proposal: Proposal) -> Preview:
        shown = preview(proposal, self._stash, self._queue.loaded_at_start())
        leaking = self._queue.refs_with_secrets(set(proposal.refs))
        return concealed(shown, self._stash, leaking) if leaking else shown

    def accept(self, proposals: Sequence[Proposal], lock: bool, force: bool) -> Outcome:
        """Accept proposals as one operation. Of several, those with a warning are left out."""
        if len(proposals) == 1 and proposals[0].finding.hosted:
            if lock:
                raise Refused("akm writes this one. Accept it, then lock the memory.")
            return self._write(host_queue.acceptance(self._stash, proposals[0], force))
        if len(proposals) > 1:
            return self.accept_in_bulk(proposals, lock)
        plan = acceptance.plan_for(self._stash, proposals[0], lock)
        if proposals[0].is_from_reader:
            self._require_standing(proposals[0], force)
        return self._write(plan)

    def _require_standing(self, proposal: Proposal, force: bool) -> None:
        """Refuse a reader's proposal whose verdicts or evidence have changed, or that needs a confirmation."""
        ref = proposal.refs[0]
        self._queue.recheck_evidence()
        now = self._queue.of_finding(proposal.finding.id)
        if now is None or not set(proposal.keys) <= set(now.keys):
            raise Stale(f"The verdicts on {ref}, or their evidence, have changed. Look at the queue again.")
        if proposal.finding.category is WRONG_LOCKED and not force:
            raise NeedsConfirmation(f"You locked this in {ref}. Really take the reader's word for it?")

    def accept_in_bulk(self, proposals: Sequence[Proposal], lock: bool = False) -> Outcome:
        """Accept the proposals that have no warning. The outcome lists those still pending as `skipped`."""
        plan, accepted, left = self._bulk_plan(proposals, lock)
        plan.summary = f"Accepted {counted(accepted, 'proposal')}"
        if files := _bodies_edited(plan):
            others = len(plan.changes()) - files
            plan.summary += f", editing the text of {counted(files, 'file')}"
            plan.summary += f" and changing {counted(others, 'other')}" if others else ""
        outcome = self._write(plan) if accepted else Outcome(None, "Accepted no proposal")
        pending = ((self._queue.of_finding(proposal.finding.id), why) for proposal, why in left)
        skipped = tuple(f"Left {now.id} ({now.headline}): {why}" for now, why in pending if now)
        lapsed = len(left) - len(skipped)
        returned = sum(self._queue.of_finding(proposal.finding.id) is not None for proposal in proposals) - len(skipped)
        notes = [f"These changes made {counted(lapsed, 'other proposal')} needless."] if lapsed else []
        notes += [f"{counted(returned, 'proposal')} came back, for text that no proposal edits."] if returned else []
        return outcome._replace(skipped=skipped, notes=(*outcome.notes, *notes))

    def bulk_question(self, proposals: Sequence[Proposal], lock: bool = False) -> str:
        """Return the question to ask before a bulk accept. It is empty if no text would be edited."""
        plan, accepted, left = self._bulk_plan(proposals, lock)
        if not (files := _bodies_edited(plan)):
            return ""
        rest = f" It leaves out {len(left):,}, to be looked at one by one." if left else ""
        return f"Accept {counted(accepted, 'proposal')}? This edits the text of {counted(files, 'file')}.{rest}"

    def _bulk_plan(self, proposals: Sequence[Proposal], lock: bool) -> tuple[Plan, int, list[tuple[Proposal, str]]]:
        """Return the plan, how many proposals it accepts, and each one that it leaves out with the reason."""
        plan, left = Plan(self._stash, "accept"), []
        for proposal in proposals:
            try:
                if proposal.finding.hosted:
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
        """Settle a conflict against the locked side."""
        return self._write(overrule.plan_for(self._stash, self._queue, proposal, force))

    def reject(self, proposals: Sequence[Proposal], both_true: bool, reason: str, force: bool) -> Outcome:
        if any(proposal.finding.hosted for proposal in proposals):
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
        """Make this ref the winner. Without one, take the next side that is allowed to win."""
        finding = proposal.finding
        if finding.relation == "none":
            raise Refused("This proposal is about one memory, so it has no winner.")
        for candidate in self._candidates(proposal, ref):
            case = proposal.case
            choice, draft = case.choice._replace(winner=candidate.ref, winning_text=candidate.text), case.draft
            if finding.relation == "conflict" and not _holds(candidate, proposal):
                choice, draft = choice._replace(body=None), Draft()  # they were worded for the other side
            result = resolve(Case(finding, draft, choice), self._queue.state())
            if result and _holds(candidate, result):
                return adjust(self._queue, proposal, choice, draft)
        raise Refused(self._why_fixed(proposal, ref))

    def set_draft(self, proposal: Proposal, text: str) -> Proposal:
        """Make accepting write the person's own wording of the body."""
        ref = self._new_body(proposal).ref
        choice = proposal.case.choice._replace(body=text, body_of=ref, base=proposal.base_of(ref), plain=False)
        return adjust(self._queue, proposal, choice)

    def toggle_plain(self, proposal: Proposal) -> Proposal:
        """Switch between the draft and the plain edit."""
        choice = proposal.case.choice
        if not proposal.case.has_draft or not (proposal.winner or proposal.edits):
            raise Refused("There is no draft here to put a plain one in place of.")
        return adjust(self._queue, proposal, choice._replace(plain=not choice.plain))

    def draft(self, proposal: Proposal) -> str:
        """Return the body that accepting would write, for the person to edit."""
        return self._new_body(proposal).body

    def _new_body(self, proposal: Proposal) -> NewBody:
        body = None if proposal.undecided else remedy_for(proposal.finding.category).new_body(proposal, self._stash)
        if body is None:
            cause = "Pick a winner first." if proposal.undecided else "Accept it, then edit the memory."
            raise Refused(f"This proposal has no draft to edit. {cause}")
        return body

    def _candidates(self, proposal: Proposal, name: str | None) -> list[Anchor]:
        """Return the anchors that a ref or `ref:line` names, or without a name all that are losing."""
        anchors = [anchor for anchor in proposal.finding.anchors if not anchor.slot]
        if name:
            quotes = (with_current_line(self._stash, quote) for quote in proposal.finding.quotes)
            texts = {(quote.ref, quote.text) for quote in quotes if name == f"{quote.ref}:{quote.line}"}
            return [anchor for anchor in anchors if anchor.ref == name or (anchor.ref, anchor.text) in texts]
        holders = [n for n, anchor in enumerate(anchors) if _holds(anchor, proposal)]
        at = holders[-1] + 1 if holders else 0
        return [anchor for anchor in anchors[at:] + anchors[:at] if not _holds(anchor, proposal)]

    @staticmethod
    def _why_fixed(proposal: Proposal, ref: str | None) -> str:
        """Return the message that says why the winner cannot be changed."""
        if ref and ref not in proposal.refs:
            return f"{ref} is not part of this proposal, which is about {', '.join(proposal.refs[:3])}."
        if proposal.finding.category.favoured is not None or proposal.finding.category is REPEATED_CLAIM:
            return "The texts themselves say which side holds. If they are wrong, reject the proposal."
        if outside := next((memory for memory in proposal.memories if not memory.in_stash), None):
            return f"{outside.ref} is outside this stash, and gives way to no note. Edit it yourself."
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
    """Count the files whose text a plan edits. One that is only marked, moved, made or deleted does not count."""
    edited = (change for change in plan.changes() if change.before and change.after and plan.host.ref_of(change.path))
    return sum(read_document(before or b"").body != read_document(after or b"").body for _, before, after in edited)


def _holds(anchor: Anchor, proposal: Proposal) -> bool:
    """Tell whether an anchor is on the proposal's winning side."""
    if proposal.winning:
        return anchor.side == proposal.winning[0].side
    return proposal.winner is not None and proposal.winner.ref == anchor.ref
