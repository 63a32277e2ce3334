"""Finding proposals, and deciding them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.errors import Refused, ReviewerError
from reviewer.findings.keys import pair_key
from reviewer.findings.proposal import Proposal
from reviewer.ledger.marks import DECISION
from reviewer.ledger.operations import Outcome
from reviewer.review.base import Base, Target
from reviewer.scan.report import ScanReport, is_caught_up, last_scan
from reviewer.writes import actions

if TYPE_CHECKING:
    from reviewer.findings.deciding import Decisions
    from reviewer.findings.listing import Listing
    from reviewer.scan.worklist import Question


class Proposals(Base):
    @cached_property
    def decisions(self) -> "Decisions":
        from reviewer.findings.deciding import Decisions

        return Decisions(self.stash, self.queue, self.write)

    def scan(self, budget: float | None = None) -> ScanReport:
        """With a `budget` in seconds, the model is asked only until then."""
        from reviewer.scan.run import scan

        if self.stash.read_only:
            raise Refused(f"A scan could not keep its proposals: {self.stash.read_only}. Review a copy.")
        return scan(self.stash, self.queue, self.report, budget)

    def questions(self) -> list["Question"]:
        """What the next scan would ask a model, best first. No text is sent."""
        from reviewer.scan.run import dry_run

        return dry_run(self.stash, self.queue, self.report)

    def catch_up(self) -> ScanReport | None:
        """Scan with the rules alone, as `check` does. None where nothing has changed since the last scan."""
        from reviewer.stash.verifier import Verifier

        verifier = Verifier(self.stash, self.report)
        if is_caught_up(self.stash, verifier):
            return None
        from reviewer.scan.run import catch_up

        return catch_up(self.stash, self.queue, self.report, verifier)

    def proposals(self) -> list[Proposal]:
        return list(self.queue.pending())

    def listings(self, proposals: Sequence[Proposal]) -> "list[Listing]":
        from reviewer.findings.listing import listings

        leaking = {ref for each in self.queue.findings() if each.kind == "secret" for ref in each.refs}
        return listings(self.stash, proposals, lambda proposal: self.decisions.preview(proposal), leaking)

    def proposal(self, target: str | Proposal) -> Proposal:
        return self.queue.find(target) if isinstance(target, str) else target

    def accept(self, *targets: str | Proposal, lock: bool = False, force: bool = False) -> Outcome:
        return self.decisions.accept(self._proposals(targets), lock, force)

    def accept_all(self, kind: str | None = None, lock: bool = False) -> Outcome:
        """Every pending proposal that has no warning."""
        return self.decisions.accept_in_bulk([each for each in self.proposals() if kind in (None, each.kind)], lock)

    def adjusted(self, proposal: Proposal, winner: str | None, plain: bool, draft: str | None) -> Proposal:
        """With the person's choices. `winner` is a ref, or `ref:line` for one of two claims in a file."""
        if winner:
            ref, colon, line = winner.rpartition(":")
            by_line = colon and line.isdigit() and winner not in self.stash.memories
            name = ref if by_line else winner
            name = name if name in proposal.refs else self.memory(name).ref
            proposal = self.decisions.choose_winner(proposal, f"{name}:{line}" if by_line else name)
        if plain and proposal.finding.has_draft and not proposal.finding.plain:
            proposal = self.decisions.toggle_plain(proposal)
        return proposal if draft is None else self.decisions.set_draft(proposal, draft)

    def reject(
        self, *targets: str | Proposal, both_true: bool = False, force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.decisions.reject(self._proposals(targets), both_true, reason, force)

    def both_true(self, a: Target, b: Target) -> Outcome:
        """For a pair that has no proposal to reject, such as two hot memories."""
        pair = [self.memory(a), self.memory(b)]
        plan = actions.start(self.stash, "reject", "Both true:", [memory for memory in pair if not memory.outside])
        plan.set_mark(DECISION, pair_key(*pair), "both true")
        return self.write(plan)

    def promote(self, target: Target) -> Proposal:
        from reviewer.findings.requests import promote

        return promote(self.stash, self.queue, self.memory(target))

    def fetch_host_proposals(self) -> None:
        from reviewer.findings import host_queue

        try:
            host_queue.fetch(self.stash, self.queue)
        except ReviewerError as error:
            self.stash.ledger.notices.append(str(error))

    def import_plan(self, file: Path) -> tuple[int, list[str]]:
        from reviewer.scan.akm_plan import import_plan

        return import_plan(self.stash, self.queue, file)

    def _proposals(self, targets: Sequence[str | Proposal]) -> list[Proposal]:
        if not targets:
            raise Refused("Name at least one proposal.")
        return list({proposal.id: proposal for proposal in map(self.proposal, targets)}.values())

    def last_scan(self) -> ScanReport | None:
        return last_scan(self.stash.ledger)
