"""The app: themes, the command palette, and keys taken strictly in the order in which they were typed."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from textual import events
from textual.app import SystemCommand
from textual.screen import Screen

from reviewer.errors import BadSetting
from reviewer.resources import STYLES
from reviewer.review import Review
from reviewer.ui.actions import Keymap, key_name
from reviewer.ui.dialogs import Dialog
from reviewer.ui.main_screen import SIDE_BY_SIDE_FROM, MainScreen
from reviewer.ui.terminal_app import TerminalApp


class ReviewerApp(TerminalApp[None]):
    TITLE = "reviewer"
    CSS_PATH = STYLES / "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (SIDE_BY_SIDE_FROM, "-wide")]

    def __init__(
        self, review: Review, theme: str = "", keys: Mapping[str, str] | None = None, scan_at_start: bool = False
    ) -> None:
        super().__init__()
        self.failure: Exception | None = None
        if theme := {"light": "textual-light", "dark": "textual-dark"}.get(theme, theme):
            if theme not in self.available_themes:
                raise BadSetting(f"`theme` must be light, dark, or one of {', '.join(sorted(self.available_themes))}.")
            self.theme = theme
        self._keys = Keymap(keys or {})
        self._review, self._scan_at_start = review, scan_at_start
        review.preload()

    def get_default_screen(self) -> Screen[None]:
        self.main = MainScreen(self._review, self._keys, self._scan_at_start)
        return self.main

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for action in self._keys.in_tab(self.main.tab):
            run = partial(self.main.attempt, partial(self.main.run, action))
            yield SystemCommand(f"{action.label.capitalize()} ({action.key})", action.help, run)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    async def on_event(self, event: events.Event) -> None:
        """Textual hands a key to the focused widget and goes on, so text typed ahead after `/` could run as actions."""
        screen = self.screen if isinstance(event, events.Key) and not event.is_forwarded else None
        if not isinstance(screen, MainScreen | Dialog):
            await super().on_event(event)
            return
        assert isinstance(event, events.Key)
        key = event.character if event.is_printable and event.character != " " else key_name(event.key)
        if event.key != "ctrl+q" and await self.main.attempt(partial(screen.take_key, key or "")):
            return
        field = screen.focused
        editing = screen.active_bindings.get(event.key) if field else None
        if editing and editing.node is field:  # such as backspace, which would otherwise bubble up first
            await self.run_action(editing.binding.action, field)
            return
        await super().on_event(event)
        taken = asyncio.Event()
        if field and field.call_later(taken.set):
            await taken.wait()

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback; the command line prints one line instead."""
        if os.environ.get("REVIEWER_DEBUG"):
            super()._handle_exception(error)
        else:
            self.failure = error
            self.exit()
