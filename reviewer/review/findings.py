"""Finding proposals, and deciding them."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.errors import Refused, ReviewerError
from reviewer.findings.finding import CodeQuote
from reviewer.findings.keys import pair_key
from reviewer.findings.proposal import Proposal
from reviewer.ledger.marks import DECISION
from reviewer.ledger.operations import Outcome
from reviewer.review.open_stash import Part, Target
from reviewer.scan.report import ScanReport, is_caught_up, last_scan, was_scanned
from reviewer.writes import actions

if TYPE_CHECKING:
    from reviewer.findings.deciding import Decisions
    from reviewer.findings.listing import Listing
    from reviewer.scan.questions import Question

__all__ = ["CodeQuote", "Findings"]
_ID = re.compile(r"[0-9a-f]{4,}")


class Findings(Part):
    """Runs scans, and looks up and adjusts their proposals."""

    @cached_property
    def decisions(self) -> "Decisions":
        from reviewer.findings.deciding import Decisions

        return Decisions(self._stash, self._queue, self._opened.write)

    def scan(self, budget: float | None) -> ScanReport:
        """Run every check. With a `budget` in seconds, a model is asked only until then."""
        from reviewer.scan.run import scan

        if self._stash.read_only:
            raise Refused(f"A scan could not keep its proposals: {self._stash.read_only}. Review a copy.")
        self._opened.offer_repeats()
        return scan(self._stash, self._queue, self._opened.report, budget)

    def questions(self) -> list["Question"]:
        """Return what the next scan would ask a model, best first. No text is sent."""
        from reviewer.scan.run import dry_run

        return dry_run(self._stash, self._queue, self._opened.report)

    def prepare_first_scan(self) -> None:
        """Cache the project's history, which the first scan would wait for. It can run while the notes are read."""
        if not was_scanned(self._stash) and not self._stash.read_only:
            from reviewer.stash.verifier import Verifier

            Verifier(self._stash).read_history()

    def catch_up(self) -> ScanReport | None:
        """Scan with the rules alone, as `check` does. Return None if nothing has changed since the last scan."""
        from reviewer.stash.verifier import Verifier

        verifier = Verifier(self._stash, self._opened.report)
        if is_caught_up(self._stash, verifier):
            return None
        from reviewer.scan.run import catch_up

        return catch_up(self._stash, self._queue, self._opened.report, verifier)

    def listings(self, proposals: Sequence[Proposal]) -> "list[Listing]":
        """Return each proposal's preview as text, with secrets masked."""
        from reviewer.findings.listing import listings

        leaking = self._queue.refs_with_secrets()
        return listings(self._stash, proposals, lambda proposal: self.decisions.preview(proposal), leaking)

    def proposal(self, target: str | Proposal) -> Proposal:
        """Return the pending proposal with an id. One that is not known yet is first looked for by the rules.

        So an id from another clone, or from before the ledger was made anew, needs no scan.
        """
        if not isinstance(target, str):
            return target
        if _ID.fullmatch(target) and not self._queue.findings_with_id(target):
            self.catch_up()
        return self._queue.find(target)

    def accept_all(self, kind: str | None = None, lock: bool = False) -> Outcome:
        """Accept every pending proposal that has no warning, or only those of one kind."""
        return self.decisions.accept_in_bulk(
            [proposal for proposal in self._queue.pending() if kind in (None, proposal.kind)], lock
        )

    def adjusted(self, proposal: Proposal, winner: str | None, plain: bool, draft: str | None) -> Proposal:
        """Store the person's choices on a proposal, and return it as it then is.

        `winner` is a ref, or `ref:line` for one of two claims in a file.
        """
        if winner:
            ref, colon, line = winner.rpartition(":")
            by_line = colon and line.isdigit() and winner not in self._stash.memories
            name = ref if by_line else winner
            name = name if name in proposal.refs else self._opened.memory(name).ref
            proposal = self.decisions.choose_winner(proposal, f"{name}:{line}" if by_line else name)
        if plain and proposal.case.has_draft and not proposal.case.choice.plain:
            proposal = self.decisions.toggle_plain(proposal)
        return proposal if draft is None else self.decisions.set_draft(proposal, draft)

    def both_true(self, a: Target, b: Target) -> Outcome:
        """Record that two memories are both true.

        It is for a pair with no proposal to reject, such as two hot memories.
        """
        pair = [self._opened.memory(a), self._opened.memory(b)]
        plan = actions.start(self._stash, "reject", "Both true:", [memory for memory in pair if memory.in_stash])
        plan.set_mark(DECISION, pair_key(*pair), "both true")
        return self._opened.write(plan)

    def promote(self, target: Target) -> Proposal:
        """Propose copying a stable memory to `knowledge/`."""
        from reviewer.findings.remedies.notes import promotion_of
        from reviewer.findings.submit import submit_request

        memory = self._opened.memory(target)
        return submit_request(self._queue, promotion_of(memory, self._queue.about(memory.ref)))

    def fetch_host_proposals(self) -> None:
        from reviewer.scan.akm import fetch_queue

        try:
            fetch_queue(self._stash, self._queue)
        except ReviewerError as error:
            self._stash.ledger.notices.append(str(error))

    def import_plan(self, file: Path) -> tuple[int, list[str]]:
        from reviewer.scan.akm import import_plan

        return import_plan(self._stash, self._queue, file)

    def named(self, targets: Sequence[str | Proposal]) -> list[Proposal]:
        """Return the distinct proposals that the targets name. There must be at least one."""
        if not targets:
            raise Refused("Name at least one proposal.")
        return list({proposal.id: proposal for proposal in map(self.proposal, targets)}.values())

    def last_scan(self) -> ScanReport | None:
        return last_scan(self._stash.ledger)
