"""Asking the stash a question."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from reviewer.findings.proposal import Proposal
from reviewer.ledger.marks import PIN
from reviewer.ledger.operations import Outcome
from reviewer.review.base import Base, Target
from reviewer.writes.plan import Plan

if TYPE_CHECKING:
    from reviewer.search.ask import Recall, Reply
    from reviewer.search.diagnosis import Diagnosis
    from reviewer.search.views import View


class Questions(Base):
    def ask(
        self,
        question: str,
        view: "View | None" = None,
        scope: Sequence[str] = (),
        as_of: float | None = None,
        known_at: float | None = None,
    ) -> "Reply":
        return self.recall().ask(question, view, scope, as_of, known_at)

    def answer(self, reply: "Reply") -> tuple["Reply", Iterator[str]]:
        """The rows as the model reorders them, and its answer, piece by piece."""
        from reviewer.search.answer import answer

        return answer(self.stash, reply)

    def answer_warnings(self, answer: str, reply: "Reply") -> list[str]:
        from reviewer.search.answer import warnings

        return warnings(answer, reply)

    def diagnose(self, reply: "Reply", expected: Target, answer: str | None = None) -> "Diagnosis":
        from reviewer.search.diagnosis import diagnose

        return diagnose(self.recall(), reply, self.memory(expected), self.stash.settings.clock(), answer)

    def recall(self) -> "Recall":
        if self._recall is None:
            from reviewer.embeddings.store import Embeddings
            from reviewer.search.ask import Recall

            embeddings = Embeddings(self.stash.settings, self.stash.cache, self.report)
            self.stash.ledger.notices += filter(None, [embeddings.notice])
            self._recall = Recall(self.stash, self.queue, embeddings)
        return self._recall

    def pins(self) -> dict[str, str]:
        return self.stash.ledger.marks(PIN)

    def pin(self, question: str, expected: Target | None) -> Outcome:
        """`check` then asks this question, and wants that memory first. None takes the pin away."""
        plan = Plan(self.stash, "pin", f"{'Unpinned' if expected is None else 'Pinned'}: {question}")
        plan.set_mark(PIN, question, None if expected is None else self.memory(expected).ref)
        return self.write(plan)

    def forget(self, intent: str) -> tuple[list[Proposal], list[str]]:
        from reviewer.search.forget import forget

        return forget(self.stash, self.queue, self.recall(), intent)
