"""Run a command with our terminal, pass our signals on to it, and return its exit code."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from reviewer.errors import cause_of

_PASSED_ON = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGALRM")
_TYPED = ("SIGINT", "SIGQUIT")


class Child:
    """The command that `reviewer run` starts."""

    def __init__(self, words: Sequence[str], environment: Mapping[str, str]) -> None:
        self._words, self._environment = words, environment
        self._process: subprocess.Popen[bytes] | None = None
        self._early_signals: list[int] = []
        self.failure = ""  # why it could not start
        self.was_stopped = False  # by a signal that we passed on

    @contextmanager
    def taking_signals(self) -> Iterator[None]:
        """Pass our signals on to the command. One that is ignored, as under `nohup`, stays ignored for both."""
        numbers = [getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)]
        heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
        earlier_handlers = {number: signal.signal(number, self._pass_on) for number in heeded}
        try:
            yield
        finally:
            for number, handler in earlier_handlers.items():
                signal.signal(number, handler)

    def run(self, tick: Callable[[], None], seconds: float) -> int:
        """Run the command, calling `tick` every so many seconds, and return its exit code as a shell gives it."""
        try:
            self._process = process = subprocess.Popen(self._resolved_words(), env=self._environment, close_fds=False)
        except OSError as error:
            self.failure = f"{self._words[0]}: {cause_of(error)}. Check the command's name and permissions."
            return 127 if isinstance(error, FileNotFoundError) else 126
        for number in self._early_signals:
            process.send_signal(number)
        while True:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(seconds)
                return status if status >= 0 else 128 - status
            tick()

    def _resolved_words(self) -> list[str]:
        """Return the command's words. Windows finds a `.cmd` shim, such as npm's `claude`, only by its full name."""
        program, *arguments = self._words
        found = shutil.which(program, path=self._environment.get("PATH")) if os.name == "nt" else None
        return [found or program, *arguments]

    def _pass_on(self, number: int, _: object) -> None:
        if self._process is None:
            self._early_signals.append(number)
        elif signal.Signals(number).name not in _TYPED or not _is_in_foreground():
            self.was_stopped |= number not in (getattr(signal, "SIGUSR1", 0), getattr(signal, "SIGUSR2", 0))
            self._process.send_signal(number)


def _is_in_foreground() -> bool:
    """Tell whether we are the terminal's foreground job.

    If so, the terminal has sent the command its own ctrl+c, and a second one would mean more.
    """
    if os.name != "posix":
        return True
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
