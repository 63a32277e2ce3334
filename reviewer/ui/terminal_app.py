"""An app that gives the terminal back when it is told to end."""

import asyncio
import os
import signal
import threading
from typing import TypeVar

from textual.app import App

T = TypeVar("T")
TERMINATED = 128 + signal.SIGTERM  # the exit code, as a shell gives it


class TerminalApp(App[T]):
    def on_load(self) -> None:
        if os.name == "posix" and threading.current_thread() is threading.main_thread() and not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, None, TERMINATED)
