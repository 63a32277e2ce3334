"""Asking the stash a question."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewer.findings.proposal import Proposal
from reviewer.ledger.marks import PIN
from reviewer.ledger.operations import Outcome
from reviewer.review.open_stash import OpenStash, Part, Target
from reviewer.writes.plan import Plan

if TYPE_CHECKING:
    from reviewer.search.ask import Diagnosis, Searcher
    from reviewer.search.rows import Reply


class Search(Part):
    """Answers questions from the memories, and explains why an expected one was missed."""

    def __init__(self, opened: OpenStash) -> None:
        super().__init__(opened)
        self._searcher: Searcher | None = None
        opened.on_purge.append(self._drop_searcher)

    def _drop_searcher(self) -> None:
        self._searcher = None

    def answer(self, reply: "Reply") -> tuple["Reply", Iterator[str]]:
        """Return the rows as the model reorders them, and an iterator over the pieces of its answer."""
        from reviewer.search.answer import answer

        return answer(self._stash, reply)

    def answer_warnings(self, answer: str, reply: "Reply") -> list[str]:
        from reviewer.search.answer import warnings

        return warnings(answer, reply)

    def diagnose(self, reply: "Reply", expected: Target, answer: str | None = None) -> "Diagnosis":
        return self.searcher().diagnose(reply, self._opened.memory(expected), answer)

    def searcher(self) -> "Searcher":
        if self._searcher is None:
            from reviewer.embeddings.store import Embeddings
            from reviewer.search.ask import Searcher

            embeddings = Embeddings(self._stash.settings, self._stash.cache, self._opened.report)
            self._stash.ledger.notices += filter(None, [embeddings.notice])
            self._searcher = Searcher(self._stash, self._queue, embeddings)
        return self._searcher

    def pins(self) -> dict[str, str]:
        """Return each pinned question with the ref that it should lead to."""
        return self._stash.ledger.marks(PIN)

    def pin(self, question: str, expected: Target | None) -> Outcome:
        """Pin a question, so that `check` asks it and wants `expected` first. None takes the pin away."""
        plan = Plan(self._stash, "pin", f"{'Unpinned' if expected is None else 'Pinned'}: {question}")
        plan.set_mark(PIN, question, None if expected is None else self._opened.memory(expected).ref)
        return self._opened.write(plan)

    def forget(self, intent: str) -> tuple[list[Proposal], list[str]]:
        from reviewer.search.forget import forget

        return forget(self._stash, self._queue, self.searcher(), intent)
