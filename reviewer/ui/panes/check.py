"""The Check tab: what to settle before a long run, each finding one key from its fix."""

from collections.abc import Iterator

from textual.content import Content

from reviewer.errors import Refused
from reviewer.memory.model import Problem
from reviewer.memory.states import State
from reviewer.ui import pickers
from reviewer.ui.controller import Controller
from reviewer.ui.memory_view import memory_detail
from reviewer.ui.panes.memory_pane import edit_in_editor
from reviewer.ui.panes.pane import Pane
from reviewer.ui.text import ACCENT, BLANK, WARNING, Block, line

_FIXES = {
    "edit": "opens it in your editor",
    "changes": "shows the change, to restore or reseal",
    "proposal": "shows the proposal",
    "successor": "picks its successor",
    "restore": "makes it current again, which ends the cycle",
    "archive": "archives it",
    "host": "mends it",
    "ask": "asks the question",
    "none": "goes to the memories",
}


class CheckPane(Pane[Problem]):
    tab = "check"
    noun = "finding"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.checked = False
        self._request = 0

    def key_of(self, item: Problem) -> str:
        return f"{item.kind} {item.ref} {item.detail}"

    def row(self, item: Problem, width: int) -> Content:
        return line((f" {item.kind.replace('_', ' '):<18}", WARNING), item.ref)

    def describe(self, item: Problem) -> Iterator[Block]:
        keys = self.controller.keys
        both = f"; {keys.key('both_true')} says that both are true" if item.kind.endswith("_conflict") else ""
        yield line(item.message)
        yield line((f"{keys.key('fix')} {_FIXES[item.fix]}{both}.", ACCENT))
        yield BLANK
        if memory := self.review.by_ref.get(item.ref):
            yield from memory_detail(self.review, memory, [], "")

    def when_empty(self) -> str:
        return "All clear. `reviewer check` exits 0, so a long run can start." if self.checked else "Checking…"

    def reload(self) -> None:
        self._request = request = self._request + 1

        def arrived(problems: list[Problem] | None) -> None:
            if problems is not None and request == self._request:
                self.checked = True
                self.show_items(problems)

        self.controller.background.in_turn(lambda: self.review.check() if request == self._request else None, arrived)
        self.show_detail()

    async def do_fix(self) -> None:
        problem, controller, review = self.require_item(), self.controller, self.review
        if problem.fix == "host":
            await controller.perform(lambda _: review.mend(problem))
        elif problem.fix == "proposal":
            controller.display.go_to("proposals", review.proposal(problem.detail).finding.id)
        elif problem.fix in ("changes", "ask", "none"):
            controller.display.go_to(problem.fix.replace("none", "memories"), problem.detail or problem.ref)
        elif problem.fix == "edit":
            await edit_in_editor(controller, review.memory(problem.ref))
        elif problem.fix == "successor":
            memory = review.memory(problem.ref)
            state = State.SUPERSEDED if memory.state == State.SUPERSEDED else State.CONTRADICTED
            await pickers.pick_successor(controller, state, [memory], first=problem.detail)
        else:
            act, memory = review.archive if problem.fix == "archive" else review.restore, review.memory(problem.ref)
            await controller.perform(lambda force: act(memory, force=force))

    async def do_both_true(self) -> None:
        problem = self.require_item()
        if not problem.kind.endswith("_conflict"):
            raise Refused("This finding is not a conflict between two memories.")
        if problem.fix == "proposal":
            await self.controller.perform(lambda _: self.review.reject(problem.detail, both_true=True))
        else:
            await self.controller.perform(lambda _: self.review.both_true(problem.ref, problem.detail))
