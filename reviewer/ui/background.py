"""Run slow work on other threads, so that it never holds up a key."""

import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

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
    """Runs jobs off the screen's thread, and hands their results back to it as messages.

    It uses daemon threads, not Textual's workers: quitting must not wait for a model that takes minutes.
    """

    def __init__(self, screen: MessagePump, failed: Callable[[Exception], None]) -> None:
        self.stopping = threading.Event()
        self.unfinished = 0  # jobs whose results the screen has yet to get
        self._screen = screen
        self._failed = failed
        self._threads: list[threading.Thread] = []
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()

    def start(self) -> None:
        self.start_thread(self._run_queue)

    def deliver(self, call: Callable[[], object]) -> None:
        """Have the screen's thread make this call."""
        if not self.stopping.is_set():
            self._screen.post_message(Deliver(call))

    def enqueue(self, job: Callable[[], T], then: Callable[[T], object] | None = None) -> None:
        """Queue a job on the one thread for jobs that share the search index. `then` gets its result."""
        self._jobs.put(self._counted(job, then))

    def run_in_thread(self, job: Callable[[], T], then: Callable[[T], object] | None = None) -> None:
        """Run a job on a thread of its own. `then` gets its result."""
        self.start_thread(self._counted(job, then))

    def start_thread(self, job: Callable[[], None]) -> None:
        """Run a job on a thread of its own, without counting it as unfinished."""
        thread = threading.Thread(target=self._run_guarded, args=(job,), daemon=True)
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
            self._run_guarded(run)
            self.deliver(self._count_finished)

        self.unfinished += 1
        return run_and_count

    def _count_finished(self) -> None:
        self.unfinished -= 1

    def _run_queue(self) -> None:
        while (job := self._jobs.get()) and not self.stopping.is_set():
            job()

    def _run_guarded(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Stopping:
            pass
        except Exception as error:
            self.deliver(partial(self._failed, error))


class RepeatedJob(Generic[T]):
    """A job that runs on a thread of its own, one run at a time. All requests made during a run share the next."""

    def __init__(self, background: Background, job: Callable[[], T], then: Callable[[T], object]) -> None:
        self._background = background
        self._job = job
        self._then = then
        self._is_running = self._is_wanted_again = False

    def request(self) -> None:
        self._is_wanted_again = self._is_running
        if not self._is_running:
            self._is_running = True
            self._background.run_in_thread(self._run)

    def _run(self) -> None:
        try:
            self._background.deliver(partial(self._then, self._job()))
        finally:
            self._background.deliver(self._ended)

    def _ended(self) -> None:
        self._is_running = False
        if self._is_wanted_again:
            self.request()
