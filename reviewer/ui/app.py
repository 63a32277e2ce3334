"""The app: themes, the command palette, and keys taken strictly in the order in which they were typed."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import SystemCommand
from textual.screen import Screen
from textual.widget import Widget

from reviewer.resources import STYLES
from reviewer.review import Review
from reviewer.text.visible import visible
from reviewer.ui.actions import Keymap, key_name
from reviewer.ui.dialogs import SIDE_BY_SIDE_FROM, Dialog
from reviewer.ui.main_screen import AtStart, MainScreen
from reviewer.ui.terminal_app import TerminalApp

if TYPE_CHECKING:
    from reviewer.ui.projects import StashList


class ReviewerApp(TerminalApp[Path]):
    """The app on one stash. It returns the stash to open next, if the person has switched to one."""

    TITLE = "reviewer"
    CSS_PATH = STYLES / "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (SIDE_BY_SIDE_FROM, "-wide")]

    def __init__(
        self,
        review: Review,
        theme: str = "",
        keys: Mapping[str, str] | None = None,
        at_start: AtStart = "nothing",
        stashes: "StashList | None" = None,
        is_demo: bool = False,
    ) -> None:
        super().__init__(theme)
        self.failure: Exception | None = None
        self._keys = Keymap(keys or {})
        self._review, self._at_start, self._stashes = review, at_start, stashes
        self._is_demo = is_demo
        review.preload()

    def get_default_screen(self) -> Screen[None]:
        self.main = MainScreen(self._review, self._keys, self._at_start, self._stashes, self._is_demo)
        return self.main

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for action in self._keys.in_tab(self.main.tab):
            run = partial(self.main.attempt, partial(self.main.run, action))
            yield SystemCommand(f"{action.label.capitalize()} ({action.key})", action.help, run)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    async def on_event(self, event: events.Event) -> None:
        """Handle each key to its end before the next one is taken.

        Textual hands a key to the focused widget and goes on, so text typed ahead after `/` could run as
        actions.
        """
        if isinstance(event, events.Paste):  # a field would draw an escape code as it is
            event.text = visible(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        screen = self.screen if isinstance(event, events.Key) and not event.is_forwarded else None
        if not isinstance(screen, MainScreen | Dialog):
            await super().on_event(event)
            return
        assert isinstance(event, events.Key)
        self.main.controller.hold_scan()
        key = event.character if event.is_printable and event.character != " " else key_name(event.key)
        if event.key != "ctrl+q" and await self.main.attempt(partial(screen.take_key, key or "")):
            return
        field = screen.focused
        editing = screen.active_bindings.get(event.key) if field else None
        if editing and editing.node is field:  # such as backspace, which would otherwise bubble up first
            await self.run_action(editing.binding.action, field)
            return
        with self.batch_update():  # or the field is painted first, and what depends on it a whole frame later
            await super().on_event(event)
            if field and await _until_caught_up(field) and screen is self.main:
                await self.main.attempt(self.main.pane.on_input_changed)
                for widget in self.main.pane.walk_children(Widget):  # each asks for its repaint once it is idle
                    await _until_caught_up(widget)
        screen.check_idle()

    def _handle_exception(self, error: Exception) -> None:
        """Keep the error and exit, so that the command line prints one line in place of Textual's traceback."""
        if os.environ.get("REVIEWER_DEBUG"):
            super()._handle_exception(error)
        else:
            self.failure = error
            self.exit()


async def _until_caught_up(widget: Widget) -> bool:
    """Wait until a widget has handled the messages that it has now. Return False at once if it is closing."""
    handled = asyncio.Event()
    return widget.call_later(handled.set) and await handled.wait()
