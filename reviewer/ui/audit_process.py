"""An audit in a process of its own. It stops when its input closes, so it cannot outlive the app."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from reviewer.review import Review
from reviewer.settings import Settings
from reviewer.ui.child_process import ChildProcess, Record, serve

_INTERRUPT_AFTER_SECONDS = 3  # longer than an agent is given to end by itself
_KILL_AFTER_SECONDS = 5  # from the interrupt


class AuditRequest(NamedTuple):
    agent: str  # empty: a model of Ollama's reads
    refs: tuple[str, ...] = ()  # none: every note
    agreed_to: str = ""  # the question to which the person has just said yes


class AuditProcess(ChildProcess):
    def __init__(self, root: Path, settings: Settings, request: AuditRequest) -> None:
        super().__init__(__spec__.name, "audit", root, settings, (request, _INTERRUPT_AFTER_SECONDS))

    def ask_to_stop(self) -> None:
        """Have it keep what its reader has said, end that reader, and give back the notes that it holds."""
        self.cancelled = True
        with suppress(OSError):
            self._stdin.close()

    def end(self) -> None:
        """Stop it, and return only once it is gone."""
        self.ask_to_stop()
        try:
            self._process.wait(_INTERRUPT_AFTER_SECONDS + _KILL_AFTER_SECONDS)
        except subprocess.TimeoutExpired:
            self.cancel()
            self._process.wait()


def _audit(review: Review, order: tuple[AuditRequest, float]) -> Record | None:
    request, interrupt_after = order
    stop = threading.Event()
    if os.name == "posix":
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.setsid()  # ctrl+c in the person's editor is not meant for the audit
    threading.Thread(target=_stop_at_end_of_input, args=(stop, interrupt_after), daemon=True).start()
    try:
        reader = review.audit.reader(agent=request.agent, confirm=lambda question: question == request.agreed_to)
        return asdict(review.audit.run(reader, *request.refs, stop=stop))
    except KeyboardInterrupt:
        return None
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _stop_at_end_of_input(stop: threading.Event, interrupt_after: float) -> None:
    """Set `stop` once the app closes our input, and a little later interrupt the main thread.

    A reader that waits for a model to load does not look at `stop`.
    """
    while os.read(sys.stdin.fileno(), 1024):
        pass
    stop.set()
    time.sleep(interrupt_after)
    if os.name == "posix":
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    serve(_audit)
