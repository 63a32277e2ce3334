"""The Check tab: what to settle before a long run, each finding one key from its fix."""

from collections.abc import Iterator

from textual.content import Content

from reviewer.review import Problem
from reviewer.ui import pickers
from reviewer.ui.controller import Controller
from reviewer.ui.memory_rows import short_name
from reviewer.ui.memory_view import memory_detail
from reviewer.ui.panes.memory_pane import edit_in_editor
from reviewer.ui.panes.pane import Pane
from reviewer.ui.prose import quoted
from reviewer.ui.text import ACCENT, BLANK, MUTED, WARNING, Block, line

_NAMES = {"broken_seal": "broken lock", "hot_conflict": "locked conflict"}
_FIXES = {
    "edit": "opens it in your editor",
    "changes": "shows the change, to restore or to lock anew",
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
        return f"{item.kind} {item.ref} {item.target}"

    def row(self, item: Problem, width: int) -> Content:
        return line(
            (f" {_NAMES.get(item.kind) or item.kind.replace('_', ' '):<18}", MUTED if item.warning else WARNING),
            short_name(item.ref, max(20, width // 3)),
            "  ",
            quoted(item.message[:width], MUTED),
        )

    def describe(self, item: Problem) -> Iterator[Block]:
        keys = self.controller.keys
        both = f"; {keys.key('both_true')} says that both are true" if item.kind.endswith("_conflict") else ""
        yield quoted(item.message)
        yield line((f"{keys.key('fix')} {_FIXES[item.fix]}{both}.", ACCENT))
        yield BLANK
        if item.kind != "secret" and (memory := self.review.by_ref.get(item.ref)):
            yield from memory_detail(self.controller, memory, width=self.detail.size.width)

    def when_empty(self) -> str:
        return "All clear. `reviewer check` exits 0, so a long run can start." if self.checked else "Checking…"

    def reload(self) -> None:
        self._request = request = self._request + 1

        def arrived(problems: list[Problem] | None) -> None:
            if problems is not None and request == self._request:
                self.checked = True
                self.show_items(problems)
                self.controller.display.recount()  # checking catches up, and so may add proposals
                if not self.controller.scanning:
                    self.controller.display.show_progress("", 0, 0)

        self.controller.background.in_turn(
            lambda: self.review.check(strict=True) if request == self._request else None, arrived
        )
        self.show_detail()

    async def do_fix(self) -> None:
        problem, controller, review = self.require_item(), self.controller, self.review
        if problem.fix == "proposal":
            controller.display.go_to("proposals", review.findings.proposal(problem.target).finding.id)
        elif problem.fix in ("changes", "ask", "none"):
            controller.display.go_to(problem.fix.replace("none", "memories"), problem.target or problem.ref)
        elif problem.fix == "edit":
            await edit_in_editor(controller, review.memory(problem.ref))
        elif problem.fix == "successor":
            state, memory = review.reports.state_for_successor(problem), review.memory(problem.ref)
            await pickers.pick_successor(controller, state, [memory], first=problem.target)
        else:
            await controller.perform(lambda force: review.reports.fix(problem, force))

    def do_read(self) -> None:
        self.controller.display.read(self.review.memory(self.require_item().ref))

    async def do_both_true(self) -> None:
        problem = self.require_item()
        await self.controller.perform(lambda _: self.review.reports.dismiss_conflict(problem))
