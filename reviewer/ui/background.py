"""Work that must not hold up a key. Results come back on the screen's own thread, as messages."""

import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from textual.message import Message
from textual.message_pump import MessagePump

T = TypeVar("T")

_JOIN_SECONDS = 1.5


class Stopping(Exception):
    """Raised inside a job's progress report, to end it when the app quits."""


class Deliver(Message):
    """A message that has the screen's thread make a call."""

    def __init__(self, call: Callable[[], object]) -> None:
        super().__init__()
        self.call = call


class Background:
    """Runs jobs off the screen's thread.

    It uses daemon threads, not Textual's workers: quitting must not wait for a model that takes minutes.
    """

    def __init__(self, screen: MessagePump, failed: Callable[[Exception], None]) -> None:
        self.stopping = threading.Event()
        self.unfinished = 0
        self._screen = screen
        self._failed = failed
        self._threads: list[threading.Thread] = []
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()

    def start(self) -> None:
        self.forever(self._work_off)

    def deliver(self, call: Callable[[], object]) -> None:
        """Have the screen's thread make this call."""
        if not self.stopping.is_set():
            self._screen.post_message(Deliver(call))

    def in_turn(self, job: Callable[[], T], then: Callable[[T], object] | None = None) -> None:
        """Queue a job on the one thread for jobs that share the search index. `then` gets its result."""
        self._jobs.put(self._counted(job, then))

    def apart(self, job: Callable[[], T], then: Callable[[T], object] | None = None) -> None:
        """Run a job that waits on another program on a thread of its own. `then` gets its result."""
        self.forever(self._counted(job, then))

    def forever(self, job: Callable[[], None]) -> None:
        """Run a job on a thread of its own, without counting it as unfinished."""
        thread = threading.Thread(target=self._guarded, args=(job,), daemon=True)
        self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        thread.start()

    def stop(self) -> None:
        self.stopping.set()
        self._jobs.put(None)
        for thread in self._threads:
            thread.join(_JOIN_SECONDS / len(self._threads))

    def _counted(self, job: Callable[[], T], then: Callable[[T], object] | None) -> Callable[[], None]:
        def run() -> None:
            result = job()
            if then:
                self.deliver(partial(then, result))

        def run_and_count() -> None:
            self._guarded(run)
            self.deliver(self._count_finished)

        self.unfinished += 1
        return run_and_count

    def _count_finished(self) -> None:
        self.unfinished -= 1

    def _work_off(self) -> None:
        while (job := self._jobs.get()) and not self.stopping.is_set():
            job()

    def _guarded(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Stopping:
            pass
        except Exception as error:
            self.deliver(partial(self._failed, error))
