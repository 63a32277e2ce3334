"""The main screen: five tabs between a few lines, and the way from a key to its action."""

import inspect
import os
from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.widget import AwaitMount
from textual.widgets import Static

from reviewer.errors import Refused, ReviewerError
from reviewer.review import Outcome, Review
from reviewer.ui import bars
from reviewer.ui.actions import TABS, Action, Keymap
from reviewer.ui.background import Deliver
from reviewer.ui.commands import Commands, help_blocks
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Viewer
from reviewer.ui.panes.memories import MemoriesPane
from reviewer.ui.panes.pane import Pane
from reviewer.ui.text import BAD, line

SIDE_BY_SIDE_FROM = 110  # columns

_WHILE_TYPING = ("up", "down", "pageup", "pagedown", "ctrl+p")
_LEAVING_THE_FIELD = ("enter", "escape", "tab", "shift+tab", "ctrl+c")
_HELD_IN_LEDGER = "Marks are kept in the ledger only. The agent does not see them."


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, review: Review, keys: Keymap, scan_at_start: bool) -> None:
        super().__init__()
        self.review, self.keys, self.tab = review, keys, TABS[0]
        self.controller = Controller(review, keys, self, self)
        self.commands = Commands(self.controller)
        self._scan_at_start = scan_at_start
        self._memories = MemoriesPane(self.controller)
        self.panes: dict[str, Pane[Any]] = {self.tab: self._memories}
        self._lines = {name: Static(id=name) for name in ("top", "tabs", "banner", "status", "footer")}
        self._shown: dict[str, Content] = {}
        self._counts: dict[str, int] = {}
        self._mounting: AwaitMount | None = None
        self._progress = self._obstacle = self._judge = ""

    @property
    def pane(self) -> Pane[Any]:
        return self.panes[self.tab]

    def compose(self) -> ComposeResult:
        """Only what the first paint needs, and in its final layout: Textual would set that class after a paint."""
        self.add_class("-wide" if self.app.size.width >= SIDE_BY_SIDE_FROM else "-narrow")
        top, tabs, banner, *bottom = self._lines.values()
        yield from (top, tabs, banner, self.pane, *bottom)

    def on_mount(self) -> None:
        self.catch_up(set())
        self.call_after_refresh(self._start)

    async def _start(self) -> None:
        """After the first paint, which a thread that reads files would hold up."""
        await self._mount_other_panes()
        self.controller.start(self.commands.do_scan if self._scan_at_start else tuple)

    async def _mount_other_panes(self) -> None:
        if self._mounting is None:
            from reviewer.ui.panes import ask, changes, check, proposals

            kinds = (proposals.ProposalsPane, changes.ChangesPane, ask.AskPane, check.CheckPane)
            others: list[Pane[Any]] = [kind(self.controller) for kind in kinds]
            for pane in others:
                self.panes[pane.tab], pane.display = pane, False
            self._mounting = self.mount_all(others, after=self._memories)
        if not all(pane.is_mounted for pane in self.panes.values()):  # each wait would lay the screen out anew
            await self._mounting

    def on_unmount(self) -> None:
        self.commands.stop()
        self.controller.background.stop()

    def on_resize(self) -> None:
        self._draw_lines()

    async def on_deliver(self, message: Deliver) -> None:
        await self.attempt(message.call)

    async def attempt(self, call: Callable[[], object]) -> object:
        """A refusal is a line of text, and the app goes on."""
        try:
            result = call()
            return await result if inspect.isawaitable(result) else result
        except Exception as error:
            self.fail(error)
            return True

    async def take_key(self, key: str) -> bool:
        """False leaves the key to the text field."""
        if self.focused and key not in _WHILE_TYPING:
            if key not in _LEAVING_THE_FIELD:
                return False
            self.set_focus(None)
            if key == "enter":
                self.pane.submit()
                return True
            key = "escape" if key == "ctrl+c" else key
        if action := self.keys.find(self.tab, key):
            await self.run(action)
        return True

    async def run(self, action: Action) -> None:
        await self._mount_other_panes()  # a key may come before the first paint
        self.say("")
        if self.tab not in action.tabs:
            where = " and ".join(tab.capitalize() for tab in action.tabs)
            raise Refused(
                f"{action.key} ({action.label}) works in {where}. {self.keys.key('help')} lists the keys here."
            )
        if action.id.startswith("show_"):
            self.go_to(action.id.removeprefix("show_"))
            return
        handler = next(
            filter(None, (getattr(each, f"do_{action.id}", None) for each in (self.pane, self.commands, self)))
        )
        if waiting := handler():
            await waiting

    def do_next_tab(self, step: int = 1) -> None:
        self.go_to(TABS[(TABS.index(self.tab) + step) % len(TABS)])

    def do_previous_tab(self) -> None:
        self.do_next_tab(-1)

    async def do_help(self) -> None:
        await self.controller.open(Viewer("Keys", lambda: help_blocks(self.keys, self.tab)))

    def do_palette(self) -> None:
        self.app.action_command_palette()

    def do_quit(self) -> None:
        self.app.exit()

    def go_to(self, tab: str, key: str = "") -> None:
        self.set_focus(None)
        self.pane.display, self.tab = False, tab
        self.pane.display = True
        self.controller.sync()
        if key:
            self.pane.reveal(key)
        else:
            self.pane.opened()
        self._draw_lines()

    def follow(self, outcome: Outcome) -> None:
        """Put the cursor on what an undo brought back."""
        refs = [ref for path in outcome.changed if (ref := self.review.ref_of(path))]
        if self.tab == "memories" and refs and not self._memories.moment:
            self.pane.reveal(refs[0])
        else:
            self.pane.reveal_returned()

    def catch_up(self, refs: set[str]) -> None:
        self._memories.apply_changes(refs)
        self.pane.reload()
        self._counts = {"memories": len(self.review.by_ref)}
        if self.controller.loaded:
            self._counts |= {"proposals": len(self.review.proposals()), "changes": self.review.count_changes()}
        scan = self.review.last_scan()
        self._judge = f"judge: {scan.judge}" if scan else f"not scanned yet: press {self.keys.key('scan')}"
        self._judge += f", {scan.failed:,} FAILED" if scan and scan.failed else ""
        self._draw_lines()

    def say(self, text: str, style: str = "") -> None:
        self._set("status", line((text, style)), layout=True)

    def fail(self, error: Exception) -> None:
        if not isinstance(error, ReviewerError) and os.environ.get("REVIEWER_DEBUG"):
            raise error
        known = isinstance(error, ReviewerError)
        self.say(
            str(error) if known else f"An unexpected fault ({type(error).__name__}: {error}). Nothing is half written.",
            BAD,
        )

    def show_progress(self, stage: str, done: int, total: int) -> None:
        self._progress = f"{stage} {done:,}/{total:,}" if total else stage and f"{stage}…"
        self._draw_lines()

    def show_obstacle(self, obstacle: str) -> None:
        self._obstacle = obstacle
        self._draw_lines()

    def _draw_lines(self) -> None:
        width = self.app.size.width
        root = self.review.root
        name = (
            f"{root.parent.name[-30:]}/{root.name}"
            if root.name in ("memory", "memories", "agent-memory")
            else root.name
        )
        cancel = f"  {self.keys.key('scan')} cancels" if self.controller.scanning else ""
        activity = self._progress + cancel if self._progress else self._judge
        self._set("top", bars.top_line(name, self.review.host_name, activity, bool(self._progress), width))
        self._set("tabs", bars.tab_line(self.keys, self.tab, self._counts))
        self._set("footer", bars.footer(self.keys, self.tab, width))
        notes = (
            self._obstacle,
            self.review.read_only and f"Read-only: {self.review.read_only}.",
            _HELD_IN_LEDGER if self.review.settings.states == "ledger" else "",
            self.pane.banner(),
        )
        self._set("banner", line(" ".join(filter(None, notes))), layout=True)

    def _set(self, name: str, content: Content, layout: bool = False) -> None:
        before = self._shown.get(name, Content(""))
        if not before.is_same(content):
            self._shown[name] = content
            fits = max(before.cell_length, content.cell_length) < self.app.size.width - 2
            self._lines[name].update(content, layout=layout and not fits)
            if name == "banner":
                self._lines[name].display = bool(content.plain)
