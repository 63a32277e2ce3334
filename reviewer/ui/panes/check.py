"""The Check tab: what to settle before a long run. One key leads from a finding to its fix."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.review import Problem
from reviewer.text.visible import counted
from reviewer.ui import pickers
from reviewer.ui.background import RepeatedJob
from reviewer.ui.controller import Controller
from reviewer.ui.memory_view import memory_detail
from reviewer.ui.panes.memory_pane import edit_in_editor
from reviewer.ui.panes.pane import Pane
from reviewer.ui.prose import quoted
from reviewer.ui.text import ACCENT, BLANK, MUTED, WARNING, Block, line
from reviewer.ui.widgets.wrapped_rows import WrappedRows

if TYPE_CHECKING:
    from reviewer.review.audit import Tally

_NAMES = {"broken_seal": "broken lock", "hot_conflict": "locked conflict"}
_LONGEST_REASON = 600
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
    list_type = WrappedRows

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.checked = False
        self._total: Tally | None = None
        self._acknowledged: set[Problem] = set()
        # Catching up is slow, so it keeps off the queue, on which Ask would wait behind it.
        self._catching_up = RepeatedJob(controller.background, self._catch_up, self._caught_up)

    def key_of(self, item: Problem) -> str:
        return f"{item.kind} {item.ref} {item.target} {item.message}"

    def row(self, item: Problem, width: int) -> Content:
        name = _NAMES.get(item.kind) or item.kind.replace("_", " ")
        remark = "acknowledged" if item in self._acknowledged else "warning" if item.warning else ""
        kind = (f" {name} ({remark})", MUTED) if remark else (f" {name}", f"bold {WARNING}")
        return line(kind, f"  {item.ref}  ", quoted(item.message[:_LONGEST_REASON], MUTED))

    def describe(self, item: Problem) -> Iterator[Block]:
        both = f"; {self.key('both_true')} says that both are true" if item.kind.endswith("_conflict") else ""
        yield quoted(item.message)
        yield line((f"{self.key('fix')} {_FIXES[item.fix]}{both}.", ACCENT))
        yield BLANK
        if item.kind != "secret" and (memory := self.review.by_ref.get(item.ref)):
            yield from memory_detail(self.controller, memory, width=self.detail.size.width)

    def when_empty(self) -> str:
        if not self.checked:
            return "Checking…"
        unread = " That says nothing of the claims that nobody has read." if self.banner() else ""
        return f"All clear. `reviewer check` exits 0, so a long run can start.{unread}"

    def banner(self) -> str:
        if not self._total or not self._total.to_read:
            return ""
        counts = ((self._total.unread, "unread"), (self._total.due, "due"))
        waiting = " and ".join(f"{count:,} {word}" for count, word in counts if count)
        return f"Of {counted(self._total.claims, 'claim')}, {waiting}. {self.key('audit')} has them checked."

    def reload(self) -> None:
        self._catching_up.request()
        self.show_detail()

    def _catch_up(self) -> "Tally":
        self.review.findings.catch_up()
        return self.review.audit.total()

    def _caught_up(self, total: "Tally") -> None:
        self._total = total
        self.controller.background.enqueue(self._check, self._arrived)

    def _check(self) -> tuple[list[Problem], list[Problem]]:
        """Return all findings, and those of them that are acknowledged."""
        problems = self.review.check(strict=True)
        return problems, self.review.locks.sort_for_run(_failing(problems)).acknowledged

    def _arrived(self, found: tuple[list[Problem], list[Problem]]) -> None:
        problems, acknowledged = found
        self.checked, self._acknowledged = True, set(acknowledged)
        self.show_items(problems)
        self.controller.display.recount()  # catching up may have added proposals
        if not self.controller.scanning:
            self.controller.display.clear_progress()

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

    async def do_acknowledge(self) -> None:
        self.require_item()
        await self.controller.perform(lambda _: self.review.locks.acknowledge(_failing(self.items)))

    def do_read(self) -> None:
        self.controller.display.read(self.review.memory(self.require_item().ref))

    async def do_both_true(self) -> None:
        problem = self.require_item()
        await self.controller.perform(lambda _: self.review.reports.dismiss_conflict(problem))


def _failing(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if not problem.warning]
