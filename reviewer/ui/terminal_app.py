"""The base of both apps: it has our themes, and restores the terminal on SIGTERM."""

import asyncio
import os
import signal
import threading
from typing import TypeVar

from textual.app import App
from textual.theme import Theme

from reviewer.errors import BadSetting

T = TypeVar("T")
_TERMINATED = 128 + signal.SIGTERM  # the exit code, as a shell gives it
_DARK = Theme(
    "reviewer-dark",
    primary="#7aa2f7",
    secondary="#4fc1c9",
    accent="#c49bf5",
    warning="#e5b567",
    error="#f7768e",
    success="#8fcb7a",
    foreground="#d5d9e8",
    background="#15171f",
    surface="#1b1e29",
    panel="#232736",
    variables={"block-cursor-background": "#31406b", "block-cursor-foreground": "#f2f4fc"},
)
_LIGHT = Theme(
    "reviewer-light",
    primary="#3563d4",
    secondary="#0f8d96",
    accent="#8a4bd1",
    warning="#c77d0a",
    error="#d6334f",
    success="#3a9440",
    foreground="#22252f",
    background="#fbfaf7",
    surface="#f2f1ec",
    panel="#e7e6e0",
    dark=False,
    variables={"block-cursor-background": "#cddaf8", "block-cursor-foreground": "#12151f"},
)
_THEME_BY_SETTING = {"": _DARK.name, "dark": _DARK.name, "light": _LIGHT.name}


class TerminalApp(App[T]):
    def __init__(self, theme: str = "") -> None:
        super().__init__()
        self.register_theme(_DARK)
        self.register_theme(_LIGHT)
        if (theme := _THEME_BY_SETTING.get(theme, theme)) not in self.available_themes:
            raise BadSetting(f"`theme` must be light, dark, or one of {', '.join(sorted(self.available_themes))}.")
        self.theme = theme

    def on_load(self) -> None:
        if os.name == "posix" and threading.current_thread() is threading.main_thread() and not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, _TERMINATED)
