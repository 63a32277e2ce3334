"""Reports on the whole stash."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewer.ledger.operations import Outcome
from reviewer.memory.model import Problem
from reviewer.writes import actions

if TYPE_CHECKING:
    from reviewer.checkup.doctor import Examination
    from reviewer.checkup.health import Health


from reviewer.api.questions import Questions


class Reports(Questions):
    def check(self) -> list[Problem]:
        from reviewer.checkup.check import problems

        return [*problems(self.stash, self.queue), *self._failing_pins()]

    def health(self) -> "Health":
        from reviewer.checkup.health import health

        return health(self.stash)

    def doctor(self, again: bool = False) -> "Examination":
        from reviewer.checkup.doctor import examine

        return examine(self.stash, self.report, again)

    def mend(self, *problems: Problem) -> Outcome:
        return self.write(actions.mend(self.stash, problems))

    def _failing_pins(self) -> Iterator[Problem]:
        for question, ref in self.pins().items():
            if (expected := self.stash.memories.get(ref)) is None:
                yield Problem(
                    "pinned_question", ref, f"“{question}” should lead to it, but it is gone.", "ask", question
                )
                continue
            layer, message = self.diagnose(self.ask(question), expected)
            if layer != "none":
                yield Problem("pinned_question", ref, f"“{question}” fails in the {layer}. {message}", "ask", question)
