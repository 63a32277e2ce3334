"""The first screen when no folder is named."""

from pathlib import Path

from textual import events
from textual.screen import Screen

from reviewer.resources import STYLES
from reviewer.ui.actions import key_name
from reviewer.ui.projects import Projects, StashList
from reviewer.ui.terminal_app import TerminalApp


class _StartScreen(Projects):
    hint = Projects.hint.replace("esc closes", "q quits")

    def close(self) -> None:
        self.app.exit()

    async def on_key(self, event: events.Key) -> None:
        await self.take_key(key_name(event.key))


class Chooser(TerminalApp[Path]):
    TITLE = "reviewer"
    CSS_PATH = STYLES / "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [("ctrl+c", "quit")]

    def __init__(self, stashes: StashList, theme: str = "") -> None:
        super().__init__(theme)
        self._stashes = stashes

    def get_default_screen(self) -> Screen[None]:
        return _StartScreen(self._stashes, self.exit)
