"""The main screen: it holds the tabs and the reader, draws the bars around them, and runs each key's action."""

import inspect
import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.widget import AwaitMount

from reviewer.errors import Refused, ReviewerError
from reviewer.memory.dates import spoken_day
from reviewer.memory.model import Memory
from reviewer.review import Outcome, Review, ScanReport, title_of
from reviewer.ui import bars
from reviewer.ui.actions import READER, TABS, Action, Keymap
from reviewer.ui.auditing import Auditing
from reviewer.ui.background import Deliver
from reviewer.ui.bars import Bar, MessageLine
from reviewer.ui.commands import Commands, help_blocks
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Viewer, layout_class
from reviewer.ui.panes.memories import MemoriesPane
from reviewer.ui.panes.pane import TabView
from reviewer.ui.text import BAD, line

if TYPE_CHECKING:
    from reviewer.ui.projects import StashList
    from reviewer.ui.reader.reader import Reader

AtStart = Literal["nothing", "catch up", "scan"]

_WHILE_TYPING = ("up", "down", "pageup", "pagedown", "ctrl+p")
_LEAVING_THE_FIELD = ("enter", "escape", "tab", "shift+tab", "ctrl+c")
_HELD_IN_LEDGER = "Marks are kept in the ledger only. The agent does not see them."
_SAMPLE_AUDIT = "The verdicts are a sample audit, written for the demo. No model read these."


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(
        self, review: Review, keys: Keymap, at_start: AtStart, stashes: "StashList | None", is_demo: bool
    ) -> None:
        super().__init__()
        self.review, self.keys, self.tab = review, keys, TABS[0]
        self.controller = Controller(review, keys, self, self)
        self.commands = Commands(self.controller)
        self._auditing = Auditing(self.controller)
        self._at_start, self._stashes, self._is_demo = at_start, stashes, is_demo
        self._memories = MemoriesPane(self.controller)
        self.panes: dict[str, TabView] = {self.tab: self._memories}
        self._banner, self._status = MessageLine(id="banner"), MessageLine(id="status")
        self._top, self._tabs, self._footer = (Bar(name, self._clicked) for name in ("top", "tabs", "footer"))
        self._message = self._hint = self._position = Content("")
        self._under_reader, self._title = self.tab, title_of(review.root)
        self._counts: dict[str, int] = {}
        self._mounting: AwaitMount | None = None
        self._progress = self._audit_progress = self._obstacle = self._last_scan = ""

    @property
    def pane(self) -> TabView:
        return self.panes[self.tab]

    def compose(self) -> ComposeResult:
        """Yield only the widgets that the first paint needs."""
        self.add_class(layout_class(self.app.size.width))
        yield from (self._top, self._tabs, self._banner, self.pane, self._status, self._footer)

    def on_mount(self) -> None:
        self.catch_up(set())
        self.call_after_refresh(self._start)

    async def _start(self) -> None:
        """Mount the other panes and read the stash. Either would hold up the first paint, so this runs after it."""
        await self._mount_other_panes()
        self.controller.start(self._start_first_scan)
        if self._at_start != "nothing":
            self.controller.background.run_in_thread(self.review.findings.prepare_first_scan)

    def _start_first_scan(self) -> None:
        if self._at_start == "scan":
            self.commands.do_scan()
        elif self._at_start == "catch up":
            self.commands.catch_up()

    async def _mount_other_panes(self) -> None:
        if self._mounting is None:
            from reviewer.ui.panes import ask, changes, check, loads, proposals
            from reviewer.ui.reader.claim_actions import ClaimReader

            self._reader: Reader = ClaimReader(self.controller)
            kinds = (proposals.ProposalsPane, changes.ChangesPane, ask.AskPane, check.CheckPane, loads.LoadsPane)
            others: list[TabView] = [*(kind(self.controller) for kind in kinds), self._reader]
            for pane in others:
                self.panes[pane.tab], pane.display = pane, False
            self._mounting = self.mount_all(others, after=self._memories)
        if not all(pane.is_mounted for pane in self.panes.values()):  # each wait would lay the screen out anew
            await self._mounting

    def on_unmount(self) -> None:
        self.commands.cancel_scan()
        self._auditing.end()
        self.controller.background.stop()

    def on_resize(self) -> None:
        self._draw_bars()

    async def on_deliver(self, message: Deliver) -> None:
        await self.attempt(message.call)

    async def attempt(self, call: Callable[[], object]) -> object:
        """Make a call and return its result. If it fails, show why in the status line and return True."""
        try:
            result = call()
            return await result if inspect.isawaitable(result) else result
        except Exception as error:
            self.fail(error)
            return True

    async def take_key(self, key: str) -> bool:
        """Run a key's action, or return False to leave the key to the text field."""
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

    async def _clicked(self, action_id: str) -> None:
        self.set_focus(None)
        await self.attempt(lambda: self.run(self.keys.by_id[action_id]))

    async def run(self, action: Action) -> None:
        """Run an action's `do_` method: that of the open pane, of the commands, or of this screen."""
        await self._mount_other_panes()  # a key may come before the first paint
        self.say("")
        if self.tab not in action.tabs:
            where = " and ".join("an open note" if tab == READER else tab.capitalize() for tab in action.tabs)
            raise Refused(
                f"{action.key} ({action.label}) works in {where}. {self.keys.key('help')} lists the keys here."
            )
        if action.id.startswith("show_"):
            self.go_to(action.id.removeprefix("show_"))
            return
        handlers = (getattr(owner, f"do_{action.id}", None) for owner in (self.pane, self.commands, self))
        handler = next(filter(None, handlers))
        if waiting := handler():
            await waiting

    def do_next_tab(self, step: int = 1) -> None:
        tab = self._under_reader if self.tab == READER else self.tab
        self.go_to(TABS[(TABS.index(tab) + step) % len(TABS)])

    def do_previous_tab(self) -> None:
        self.do_next_tab(-1)

    async def do_help(self) -> None:
        await self.controller.open(Viewer("Keys", lambda: help_blocks(self.keys, self.tab)))

    async def do_projects(self) -> None:
        from reviewer.ui.projects import Projects

        if self._stashes is None:
            raise Refused("No other stash is known here.")
        await self.controller.open(Projects(self._stashes, self.app.exit, self.review.root))

    async def do_audit(self) -> None:
        await self._auditing.start_or_stop(self.pane.to_audit())

    def do_palette(self) -> None:
        self.app.action_command_palette()

    def do_quit(self) -> None:
        self.app.exit()

    def go_to(self, tab: str, key: str = "") -> None:
        """Open a tab. With a `key`, put the cursor on that row."""
        self._switch_to(tab)
        self.controller.sync()
        if key:
            self.pane.reveal(key)
        else:
            self.pane.opened()
        self._draw_bars()

    def read(self, memory: Memory, line: int = 0, pattern: re.Pattern[str] | None = None, quote: str = "") -> None:
        """Open a note in the reader: at the first match, or else at the quote or line."""
        self._reader.start(memory, line, pattern, quote)
        self._under_reader = self.tab
        self._switch_to(READER)
        self._draw_bars()

    def close_reader(self) -> None:
        self._switch_to(self._under_reader)
        if self._reader.has_newer_tally:
            self.controller.sync()
        else:  # counting every note's verdicts again would hold up the next key
            self.catch_up(set())

    def _switch_to(self, tab: str) -> None:
        self.set_focus(None)
        self.pane.display, self.tab = False, tab
        self.pane.display = True
        self._top.display = self._tabs.display = tab != READER

    def reveal_undone(self, outcome: Outcome) -> None:
        """Put the cursor on what an undo brought back."""
        refs = [ref for path in outcome.changed if (ref := self.review.ref_of(path))]
        if self.tab == "memories" and refs and not self._memories.moment:
            self.pane.reveal(refs[0])
        else:
            self.pane.reveal_returned()

    def catch_up(self, refs: set[str]) -> None:
        """Show the stash as it is now, after these memories have changed."""
        self._memories.apply_changes(refs)
        self.pane.reload()
        self.recount()

    def recount(self) -> None:
        """Update the counts on the tabs, and what the top line says of the last scan."""
        self._counts = {"memories": len(self.review.by_ref)}
        if self.controller.loaded:
            self._counts |= {"proposals": len(self.review.proposals()), "changes": self.review.history.count_changes()}
        self._last_scan = _describe_scan(self.review.findings.last_scan(), self.controller.now)
        self._draw_bars()

    def say(self, text: str, style: str = "") -> None:
        self._message = line((text, style))
        self._draw_status()

    def suggest(self, text: str) -> None:
        """Show a next step in the first tab's status line, unless a message stands there."""
        if not self._message and self.tab == TABS[0]:
            self.say(text)

    def show_hint(self, hint: Content, position: Content) -> None:
        self._hint, self._position = hint, position
        self._draw_status()

    def _draw_status(self) -> None:
        """Draw the status line. In the reader it also has the cursor's position, and a hint on its claim."""
        text, room = self._message, self.app.size.width - 3 - self._position.cell_length
        if self.tab == READER and text.cell_length < room:
            text = (text or self._hint).truncate(room - 1, ellipsis=True).truncate(room, pad=True) + self._position
        self._status.show(text)

    def fail(self, error: Exception) -> None:
        """Show an error in the status line."""
        if isinstance(error, ReviewerError):
            self.say(str(error), BAD)
        elif os.environ.get("REVIEWER_DEBUG"):
            raise error
        else:
            self.say(f"An unexpected fault ({type(error).__name__}: {error}). Nothing is half written.", BAD)

    def show_progress(self, stage: str, done: int, total: int) -> None:
        self._progress = f"{stage} {done:,}/{total:,}" if total else stage and f"{stage}…"
        self._draw_bars()

    def clear_progress(self) -> None:
        self.show_progress("", 0, 0)

    def show_audit(self, progress: str) -> None:
        if progress != self._audit_progress:
            self._audit_progress = progress
            self._draw_bars()

    def show_tallies(self) -> None:
        self.pane.tallies_changed()
        self.recount()

    def show_obstacle(self, obstacle: str) -> None:
        self._obstacle = obstacle
        self._draw_bars()

    def _draw_bars(self) -> None:
        width = self.app.size.width
        cancel = f"  {self.keys.key('scan')} cancels" if self.commands.scans_in_depth else ""
        work = self._audit_progress or (self._progress and self._progress + cancel)
        self._top.show(bars.top_line(self._title, self.review.host_name, work or self._last_scan, bool(work), width))
        self._tabs.show(bars.tab_line(self.keys, self.tab, self._counts, width))
        self._footer.show(bars.footer(self.keys, self.tab, width))
        self._draw_status()
        notes = (
            self._obstacle,
            self.review.read_only and f"Read-only: {self.review.read_only}.",
            _HELD_IN_LEDGER if self.review.settings.states == "ledger" else "",
            _SAMPLE_AUDIT if self._is_demo and self.tab == TABS[0] else "",
            self.pane.banner(),
        )
        banner = " ".join(filter(None, notes))
        self._banner.show(line(banner))
        self._banner.display = bool(banner)


def _describe_scan(scan: ScanReport | None, now: float) -> str:
    if scan is None:
        return ""
    judge = "" if scan.judge == "builtin" else f" ({scan.judge})"
    failures = f", {scan.failed:,} FAILED" if scan.failed else ""
    return f"scanned {spoken_day(scan.at, now)}{judge}{failures}"
