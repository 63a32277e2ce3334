"""A tab whose rows are memories, with every action on them."""

from collections.abc import Callable
from functools import partial

from reviewer.errors import Refused
from reviewer.memory.dates import day, end_of
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.review import Outcome
from reviewer.ui import drafting, pickers
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Option, Picker, Prompt
from reviewer.ui.editor import edit_memory
from reviewer.ui.panes.pane import Item, Pane
from reviewer.ui.purge import start_purge
from reviewer.ui.text import line, paragraphs

_AXES = {
    "as_of": ("What was true on", "By each memory's own date, until a successor or its expiry ended it."),
    "known_at": ("What the stash believed on", "The files as the ledger had recorded them by then."),
}


class MemoryPane(Pane[Item]):
    noun = "memory"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.moment: dict[str, float] = {}  # as_of or known_at, while looking at the past

    def chosen(self) -> list[Memory]:
        """Return the memories that a key acts on."""
        raise NotImplementedError

    def moment_changed(self) -> None:
        """React when the person has gone to a date in the past, or has come back."""
        raise NotImplementedError

    def acted(self, outcome: Outcome) -> None:
        """React to an action that has changed the state of the chosen memories."""
        self.clear_selection()

    def banner(self) -> str:
        shown = (f"{_AXES[axis][0]} {day(moment)}." for axis, moment in self.moment.items())
        return f"{' '.join(shown)} Read-only; {self.key('escape')} returns to now." if self.moment else ""

    def writable(self) -> list[Memory]:
        """Return the chosen memories, or refuse while the past is shown."""
        if self.moment:
            raise Refused(f"The past is read-only. Press {self.key('escape')} to return to now.")
        return self.chosen()

    def only_one(self) -> Memory:
        if len(memories := self.writable()) > 1:
            raise Refused(f"This works on one memory. Press {self.key('escape')} to clear the selection.")
        return memories[0]

    async def do_lock(self) -> None:
        memories = self.writable()
        await self.controller.perform(lambda _: self.review.notes.toggle_lock(*memories), self.clear_selection)

    async def do_contradict(self) -> None:
        await pickers.pick_successor(self.controller, State.CONTRADICTED, self.writable(), self.acted)

    async def do_supersede(self) -> None:
        await pickers.pick_successor(self.controller, State.SUPERSEDED, self.writable(), self.acted)

    async def do_deprecate(self) -> None:
        await self._mark(self.review.deprecate)

    async def do_archive(self) -> None:
        await self._mark(self.review.archive)

    async def do_put_away(self) -> None:
        await self._mark(self.review.slimming.put_away)

    async def do_restore(self) -> None:
        await self._mark(self.review.restore)

    async def do_edit(self) -> None:
        await edit_in_editor(self.controller, self.only_one())

    async def do_history(self) -> None:
        await pickers.show_history(self.controller, self.chosen()[0].ref)

    async def do_purge(self) -> None:
        await start_purge(self.controller, self.only_one().ref)

    def do_promote(self) -> None:
        self.controller.display.go_to("proposals", self.review.findings.promote(self.only_one()).finding.id)

    async def do_rewrite(self) -> None:
        job = partial(self.review.drafts.rewrite, memory := self.only_one(), "")
        await drafting.write(self.controller, f"Rewriting {memory.ref}", job, lambda _: None)

    async def do_condense(self) -> None:
        from reviewer.ui.hunks import open_hunks

        job = partial(self.review.drafts.condense, memory := self.only_one(), "")
        await drafting.write(self.controller, f"Condensing {memory.ref}", job, partial(open_hunks, self.controller))

    async def do_time(self) -> None:
        async def travel(axis: str, text: str) -> None:
            try:
                self.moment[axis] = end_of(text)
            except ValueError as error:
                raise Refused(f"“{text}” {error}. Write YYYY-MM-DD.") from None
            self.moment_changed()
            self.controller.sync()

        def option(axis: str, label: str, explanation: str) -> Option:
            ask = partial(self.controller.open, Prompt(f"{label} which date?", partial(travel, axis), "YYYY-MM-DD"))
            return Option(lambda _: line(f"{label}…"), partial(paragraphs, explanation), ask)

        options = [option(axis, *words) for axis, words in _AXES.items()]
        await self.controller.open(Picker("Look at the past", "j k move   enter picks   esc cancels", options))

    def do_escape(self) -> None:
        if self.moment and not self.selected:
            self.moment.clear()
            self.moment_changed()
            self.controller.sync()
        super().do_escape()

    async def _mark(self, act: Callable[..., Outcome]) -> None:
        memories = self.writable()
        await self.controller.perform(lambda force: act(*memories, force=force), self.acted)


async def edit_in_editor(controller: Controller, memory: Memory) -> None:
    def edit(force: bool) -> Outcome:
        controller.review.notes.require_editable(memory, force)  # before the screen is given up
        return controller.run_suspended(lambda: edit_memory(controller.review, memory, force))

    await controller.perform(edit)
