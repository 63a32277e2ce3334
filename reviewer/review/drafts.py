"""What a model writes on request: a condensed note, a rewrite, or a new draft for a proposal."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.findings.hunks import PlacedHunk
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.condense import placed_hunks
from reviewer.findings.submit import adjust
from reviewer.review.open_stash import Part, Target

if TYPE_CHECKING:
    from reviewer.llm.writer import Writer

Watch = Callable[[str], object]  # is given a draft's text so far. It may raise, to stop the model
_WHO_HAS_HUNKS = "A condensed note, a reader's corrections and a mend in many places have them."


class Drafts(Part):
    """Asks a model for drafts, and lets the person take, leave or reword their hunks."""

    def condense(self, target: Target, guidance: str = "", watch: Watch | None = None) -> Proposal:
        """Propose a shorter note, in hunks. Cuts that follow from its verdicts need no model."""
        from reviewer.findings.model_requests import condense, require_open

        require_open(memory := self._opened.memory(target))
        self._require_writable()
        return condense(self._stash, self._queue, memory, lambda: self._writer(guidance, watch), self._opened.report)

    def rewrite(self, target: Target, guidance: str = "", watch: Watch | None = None) -> Proposal:
        from reviewer.findings.model_requests import require_open, rewrite

        require_open(memory := self._opened.memory(target))
        return rewrite(self._stash, self._queue, memory, self._writer(guidance, watch), self._opened.report)

    def redraft(
        self, target: str | Proposal, guidance: str = "", watch: Watch | None = None, hunk: int | None = None
    ) -> Proposal:
        """Have a model word a proposal again. Of a condensed note, `hunk` names the one to ask for."""
        from reviewer.findings.model_requests import redraft

        proposal = self._queue.find(target) if isinstance(target, str) else target
        self._require_hunks(proposal, [] if hunk is None else [hunk])
        return redraft(self._stash, self._queue, proposal, self._writer(guidance, watch), self._opened.report, hunk)

    def hunks(self, proposal: Proposal) -> list[PlacedHunk]:
        """Return the parts of a proposal that can be taken or left."""
        if proposal.case.draft.hunks:
            return placed_hunks(self._stash, proposal.memories[0], proposal.case)
        return list(proposal.hunks)

    def leave_hunks(self, proposal: Proposal, numbers: Collection[int]) -> Proposal:
        """Leave out the hunks with these numbers, and take all the others."""
        if not self.hunks(proposal):
            raise Refused(f"This proposal has no hunks. {_WHO_HAS_HUNKS}")
        self._require_hunks(proposal, numbers)
        choice = proposal.case.choice._replace(body=None)
        if proposal.is_from_reader:
            passages = (placed.passage for placed in proposal.hunks if placed.number in numbers)
            choice = choice._replace(left_claims=tuple(passage.claims[0].key for passage in passages if passage))
        else:
            choice = choice._replace(left=tuple(sorted(numbers)))
        return adjust(self._queue, proposal, choice)

    def word_hunk(self, proposal: Proposal, number: int, text: str) -> Proposal:
        """Put the person's own wording in one of a reader's hunks, and take it. An empty text cuts its passage."""
        from reviewer.findings.remedies.corrections import with_wording

        self._require_hunks(proposal, [number])
        passages = {placed.number: placed.passage for placed in proposal.hunks if placed.passage}
        note = self._queue.state().readings.of(proposal.refs[0])
        if number not in passages or note is None:
            raise Refused("Only a reader's hunk can be worded by itself. Edit the whole draft instead.")
        key = with_wording(note, passages[number], text, list(passages.values())).claims[0].key
        choice = proposal.case.choice
        left = tuple(other for other in choice.left_claims if other != key)
        choice = choice._replace(wordings={**choice.wordings, key: text}, left_claims=left, body=None)
        return adjust(self._queue, proposal, choice)

    def pull(self, model: str) -> None:
        """Have the server download a model. Progress goes to `report`."""
        from reviewer.llm.models import pull
        from reviewer.llm.server import OllamaServer

        pull(OllamaServer(self._opened.settings), model, self._opened.report)

    def _require_hunks(self, proposal: Proposal, numbers: Collection[int]) -> None:
        known = [placed.number for placed in self.hunks(proposal)]
        if unknown := sorted(set(numbers) - set(known)):
            listed = f"Its hunks are {', '.join(map(str, known))}." if known else _WHO_HAS_HUNKS
            raise Refused(f"{proposal.id} has no hunk {unknown[0]}. {listed}")

    def _writer(self, guidance: str, watch: Watch | None) -> "Writer":
        from reviewer.llm.selection import connect
        from reviewer.llm.writer import Writer

        self._require_writable()
        return Writer(connect(self._stash, self._opened.report), guidance, watch)

    def _require_writable(self) -> None:
        if self._stash.read_only:
            raise Refused(f"A draft could not be kept: {self._stash.read_only}. Review a copy.")
