"""An app in our themes, that gives the terminal back when it is told to end."""

import asyncio
import os
import signal
import threading
from typing import TypeVar

from textual.app import App

from reviewer.errors import BadSetting
from reviewer.ui import themes

T = TypeVar("T")
TERMINATED = 128 + signal.SIGTERM  # the exit code, as a shell gives it


class TerminalApp(App[T]):
    def __init__(self, theme: str = "") -> None:
        super().__init__()
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        if (theme := themes.BY_WORD.get(theme, theme)) not in self.available_themes:
            raise BadSetting(f"`theme` must be light, dark, or one of {', '.join(sorted(self.available_themes))}.")
        self.theme = theme

    def on_load(self) -> None:
        if os.name == "posix" and threading.current_thread() is threading.main_thread() and not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, TERMINATED)
