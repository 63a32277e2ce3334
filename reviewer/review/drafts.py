"""What a model writes on request: a condensed note, a rewrite, or a new draft for a proposal."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.findings import store
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.condense import PlacedHunk, placed_hunks
from reviewer.review.base import Target
from reviewer.review.proposals import Proposals

if TYPE_CHECKING:
    from reviewer.llm.writer import Writer

Watch = Callable[[str], object]  # is given a draft's text so far. It may raise, to stop the model


class Drafts(Proposals):
    def condense(self, target: Target, guidance: str = "", watch: Watch | None = None) -> Proposal:
        from reviewer.findings.model_requests import condense, require_open

        require_open(memory := self.memory(target))
        return condense(self.stash, self.queue, memory, self._writer(guidance, watch), self.report)

    def rewrite(self, target: Target, guidance: str = "", watch: Watch | None = None) -> Proposal:
        from reviewer.findings.model_requests import require_open, rewrite

        require_open(memory := self.memory(target))
        return rewrite(self.stash, self.queue, memory, self._writer(guidance, watch), self.report)

    def redraft(
        self, target: str | Proposal, guidance: str = "", watch: Watch | None = None, hunk: int | None = None
    ) -> Proposal:
        """Of a condensed note, `hunk` names the one to ask for again."""
        from reviewer.findings.model_requests import redraft

        proposal = self.proposal(target)
        self._require_hunks(proposal, [] if hunk is None else [hunk])
        return redraft(self.stash, self.queue, proposal, self._writer(guidance, watch), self.report, hunk)

    def hunks(self, proposal: Proposal) -> list[PlacedHunk]:
        return placed_hunks(self.stash, proposal.memories[0], proposal.finding) if proposal.finding.hunks else []

    def leave_hunks(self, proposal: Proposal, numbers: Collection[int]) -> Proposal:
        """All the others are taken."""
        if not proposal.finding.hunks:
            raise Refused("This proposal has no hunks. Only a condensed note has.")
        self._require_hunks(proposal, numbers)
        hunks = tuple(each._replace(taken=n not in numbers) for n, each in enumerate(proposal.finding.hunks, 1))
        finding = replace(proposal.finding, hunks=hunks, draft=None, drafted_by=proposal.finding.judge)
        store.save(self.stash.ledger, [finding], keep_choices=False)
        return self.proposal(proposal.id)

    def pull(self, model: str) -> None:
        """Have the server download a model. Progress goes to `report`."""
        from reviewer.llm.models import pull
        from reviewer.llm.server import OllamaServer

        pull(OllamaServer(self.settings), model, self.report)

    def _require_hunks(self, proposal: Proposal, numbers: Collection[int]) -> None:
        known = [each.number for each in self.hunks(proposal)]
        if unknown := sorted(set(numbers) - set(known)):
            listed = f"Its hunks are {', '.join(map(str, known))}." if known else "Only a condensed note has hunks."
            raise Refused(f"{proposal.id} has no hunk {unknown[0]}. {listed}")

    def _writer(self, guidance: str, watch: Watch | None) -> "Writer":
        from reviewer.llm.selection import connect
        from reviewer.llm.writer import Writer

        if self.stash.read_only:
            raise Refused(f"A draft could not be kept: {self.stash.read_only}. Review a copy.")
        return Writer(connect(self.stash, self.report), guidance, watch)
