"""What the panes share: the open stash, the status line, and the one way to run an action."""

import gc
import re
import threading
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from textual.content import Content
from textual.screen import Screen

from reviewer.errors import NeedsConfirmation, ReviewerError
from reviewer.memory.model import Memory
from reviewer.review import Freshness, Outcome, Review
from reviewer.ui.actions import Keymap
from reviewer.ui.background import Background, RepeatedJob, Stopping
from reviewer.ui.dialogs import Confirm, Dialog
from reviewer.ui.text import BAD, GOOD, WARNING

if TYPE_CHECKING:
    from reviewer.review.audit import Tally

T = TypeVar("T")

_PUBLISH_AFTER_SECONDS = 3
_LARGE_STASH = 3000  # memories. From here on, their text is read only once a search needs it
_PAGES_KEPT = 8
_COLLECT_EVERY_OBJECTS = 5000
_COUNTING = "Counting claims"  # this stage is not shown, since nobody waits for it


class Display(Protocol):
    """What the panes may ask of the main screen."""

    def say(self, text: str, style: str = "") -> None: ...
    def suggest(self, text: str) -> None: ...
    def show_progress(self, stage: str, done: int, total: int) -> None: ...
    def clear_progress(self) -> None: ...
    def show_audit(self, progress: str) -> None: ...
    def show_tallies(self) -> None: ...
    async def attempt(self, call: Callable[[], object]) -> object: ...
    def show_obstacle(self, obstacle: str) -> None: ...
    def catch_up(self, refs: set[str]) -> None: ...
    def recount(self) -> None: ...
    def fail(self, error: Exception) -> None: ...
    def go_to(self, tab: str, key: str = "") -> None: ...
    def reveal_undone(self, outcome: Outcome) -> None: ...
    def read(self, memory: Memory, line: int = 0, pattern: re.Pattern[str] | None = None, quote: str = "") -> None: ...
    def close_reader(self) -> None: ...
    def show_hint(self, hint: Content, position: Content) -> None: ...


class Controller:
    """Runs the panes' actions on the open stash, and keeps the screen in step with it."""

    def __init__(self, review: Review, keys: Keymap, screen: Screen[None], display: Display) -> None:
        self.review = review
        self.keys = keys
        self.display = display
        self.background = Background(screen, display.fail)
        self.loaded = self.scanning = False
        self.freshness: dict[str, Freshness] = {}  # by ref, as of the last `check_freshness`
        self.tallies: dict[str, Tally] | None = None  # by ref. In a large stash, only of notes that a reader has seen
        self.stage = ""  # the latest progress report that had a count, in words
        self.hold_scan: Callable[[], object] = lambda: None  # has a running scan leave the model alone for a moment
        self._counting = RepeatedJob(self.background, self._count_verdicts, self._verdicts_counted)
        self._freshness_check = RepeatedJob(self.background, self._read_freshness, self._freshness_read)
        self._awaiting_freshness: list[Callable[[], object]] = []
        self.page_of = lru_cache(maxsize=_PAGES_KEPT)(review.reading.page)  # the detail pane and the reader share it
        self._screen = screen
        self._changed: set[str] | None = None  # the refs that the screen has yet to show anew
        self._changed_lock = threading.Lock()
        self._writes = 0
        self._outcome_text = ""  # the last outcome, until its follow-up has ended
        review.on_purge.append(self.page_of.cache_clear)
        review.on_change(self._record_change)

    @property
    def now(self) -> float:
        return self.review.settings.clock()

    @property
    def has_unread(self) -> bool:
        """Whether an audit would have anything to read, as far as is known."""
        tallies = (self.tallies or {}).values()
        return self._is_large or any(tally.to_read and not tally.spent for tally in tallies)

    @property
    def _is_large(self) -> bool:
        return len(self.review.by_ref) >= _LARGE_STASH

    def start(self, on_loaded: Callable[[], object]) -> None:
        """Read the stash off the screen's thread, call `on_loaded`, and from then on follow the disk."""
        self.review.report = self._report
        self.background.start()
        self.background.enqueue(self._load, lambda _: self._on_loaded(on_loaded))

    async def open(self, dialog: Dialog) -> None:
        await self._screen.app.push_screen(dialog)

    def open_later(self, dialog: Dialog) -> None:
        """Open a dialog without waiting for it. A job's callback must use this, or the two screens deadlock."""
        self._screen.app.call_later(self.open, dialog)

    async def perform(
        self, action: Callable[[bool], Outcome], then: Callable[[Outcome], Awaitable[object] | None] | None = None
    ) -> None:
        """Run an action that writes, show its outcome, and pass that to `then`.

        `action` takes `force`. If it needs a confirmation, the person is asked, and it runs again with that set.
        """

        async def run(force: bool) -> None:
            outcome = action(force)
            self.sync()
            self._say_outcome(outcome)
            self.background.enqueue(self.review.follow_up, self._followed_up)
            self._writes += 1
            self._screen.set_timer(_PUBLISH_AFTER_SECONDS, partial(self._publish, self._writes))
            if then and (waiting := then(outcome)):
                await waiting

        try:
            await run(False)
        except NeedsConfirmation as question:
            await self.open(Confirm(str(question), lambda: run(True)))

    def read_bodies(self, then: Callable[[], object] | None = None) -> None:
        """Read the text of every memory off the screen's thread, and then call `then`."""
        self.with_bodies(lambda: None, lambda _: then and then())

    def with_bodies(self, job: Callable[[], T], then: Callable[[T], object]) -> None:
        """Run a job off the screen's thread, once the text of every memory has been read."""

        def read_first() -> T:
            self.review.reading.bodies.catch_up(lambda: not self.background.stopping.is_set())
            return job()

        self.background.run_in_thread(read_first, then)

    def check_freshness(self, then: Callable[[], object] | None = None) -> None:
        """Check the notes against the project, and then call `then`."""
        if then:
            self._awaiting_freshness.append(then)
        self._freshness_check.request()

    def _read_freshness(self) -> tuple[dict[str, Freshness], list[Callable[[], object]]]:
        """Return each note's freshness, and the callbacks that were waiting when the check began."""
        callbacks = [self._awaiting_freshness.pop(0) for _ in range(len(self._awaiting_freshness))]
        return self.review.freshness(), callbacks

    def _freshness_read(self, result: tuple[dict[str, Freshness], list[Callable[[], object]]]) -> None:
        self.freshness, callbacks = result
        if not self.scanning:
            self.display.clear_progress()
        self.sync()
        for callback in callbacks:
            callback()

    def run_suspended(self, work: Callable[[], T]) -> T:
        """Give the terminal to another program, such as an editor, while `work` runs."""
        # Textual does not take the terminal back after an error, so the error is raised afterwards.
        app, failure = self._screen.app, None
        with nullcontext() if app.is_headless else app.suspend():
            try:
                result = work()
            except Exception as error:
                failure = error
        if failure:
            raise failure
        return result

    def sync(self) -> None:
        """Show what has changed since the last time."""
        with self._changed_lock:
            refs, self._changed = self._changed or set(), None
        self.display.catch_up(refs)
        if self.loaded:
            self._counting.request()
        if notices := self.review.notices():
            self.display.say(" ".join(filter(None, (self._outcome_text, *notices))), WARNING)

    def _count_verdicts(self) -> "dict[str, Tally]":
        tallies = self.review.audit.tallies(only_read=self._is_large)
        if _due(tallies) != _due(self.tallies or {}):  # the code has changed under a verdict
            self.review.queue.recheck_evidence()
        return tallies

    def _verdicts_counted(self, tallies: "dict[str, Tally]") -> None:
        if tallies != self.tallies:
            self.tallies = tallies
            self.display.show_tallies()

    def _followed_up(self, _: object) -> None:
        self.sync()
        self._outcome_text = ""

    def _say_outcome(self, outcome: Outcome) -> None:
        skipped = outcome.skipped
        if len(skipped) > 1:
            skipped = (f"{len(skipped):,} are left: decide each alone.",)
        remarks = [*outcome.notes, *skipped]
        style = BAD if outcome.skipped and not outcome.operation else WARNING if remarks else GOOD
        self._outcome_text = " ".join([outcome.summary.rstrip(".") + ".", *remarks])
        self.display.say(self._outcome_text, style)

    def _publish(self, write: int) -> None:
        if write == self._writes:  # else a later write has set its own timer
            self.background.run_in_thread(self.review.publish, lambda _: self.sync())
            if self.freshness:
                self.check_freshness()

    def _record_change(self, refs: set[str]) -> None:
        """Record that memories have changed, on any thread. One redraw serves all that pile up."""
        with self._changed_lock:
            is_first, self._changed = self._changed is None, refs | (self._changed or set())
        if is_first:
            self.background.deliver(self._sync_if_behind)

    def _sync_if_behind(self) -> None:
        if self._changed is not None:
            self.sync()

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.background.stopping.is_set():
            raise Stopping
        if stage == _COUNTING:
            return
        self.stage = f"{stage}: {done + 1:,} of {total:,}" if total else self.stage
        self.background.deliver(lambda: self.display.show_progress(stage, done, total))

    def _load(self) -> None:
        self.review.refresh()
        self.review.proposals()

    def _on_loaded(self, on_loaded: Callable[[], object]) -> None:
        self.loaded = True
        # What is loaded is never garbage. From here on, many short collections hold up a key less than a long one.
        gc.freeze()
        gc.set_threshold(_COLLECT_EVERY_OBJECTS)
        self.display.clear_progress()
        self.display.show_obstacle(self.review.obstacle())
        self.sync()
        self.background.start_thread(self._follow_disk)
        self.background.run_in_thread(self.review.findings.fetch_host_proposals, lambda _: self.sync())
        if not self._is_large:
            self.read_bodies()
        on_loaded()

    def _follow_disk(self) -> None:
        shown = None
        for paths in self.review.watch(self.background.stopping):
            try:
                self.review.refresh(paths)
                if paths is None and not self.scanning:
                    self.background.deliver(self.display.clear_progress)
            except ReviewerError as error:
                self.background.deliver(partial(self.display.fail, error))
            if (obstacle := self.review.obstacle()) != shown:
                shown = obstacle
                self.background.deliver(partial(self.display.show_obstacle, obstacle))


def _due(tallies: "dict[str, Tally]") -> dict[str, int]:
    return {ref: tally.due for ref, tally in tallies.items() if tally.due}
