"""What the panes share: the open stash, the status line, and the one way to run an action."""

import gc
import re
import threading
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from textual.content import Content
from textual.screen import Screen

from reviewer.errors import NeedsConfirmation, ReviewerError
from reviewer.memory.model import Memory
from reviewer.review import Freshness, Outcome, Review
from reviewer.ui.actions import Keymap
from reviewer.ui.background import Background, Stopping
from reviewer.ui.dialogs import Confirm, Dialog
from reviewer.ui.text import BAD, GOOD, WARNING

if TYPE_CHECKING:
    from reviewer.review.audit import Tally

T = TypeVar("T")

_PUBLISH_AFTER_SECONDS = 3
_BODIES_READ_UNASKED = 3000  # memories; a larger stash is read at the first search
_COLLECT_EVERY_OBJECTS = 5000
_COUNTING = "Counting claims"  # a stage that nobody waits for


class Display(Protocol):
    def say(self, text: str, style: str = "") -> None: ...
    def suggest(self, text: str) -> None: ...
    def show_progress(self, stage: str, done: int, total: int) -> None: ...
    def show_audit(self, progress: str) -> None: ...
    def show_tallies(self) -> None: ...
    async def attempt(self, call: Callable[[], object]) -> object: ...
    def show_obstacle(self, obstacle: str) -> None: ...
    def catch_up(self, refs: set[str]) -> None: ...
    def recount(self) -> None: ...
    def fail(self, error: Exception) -> None: ...
    def go_to(self, tab: str, key: str = "") -> None: ...
    def follow(self, outcome: Outcome) -> None: ...
    def read(self, memory: Memory, line: int = 0, pattern: re.Pattern[str] | None = None, quote: str = "") -> None: ...
    def close_reader(self) -> None: ...
    def show_hint(self, hint: Content, position: Content) -> None: ...


class Controller:
    def __init__(self, review: Review, keys: Keymap, screen: Screen[None], display: Display) -> None:
        self.review = review
        self.keys = keys
        self.display = display
        self.background = Background(screen, display.fail)
        self.loaded = self.scanning = False
        self.freshness: dict[str, Freshness] = {}  # by ref, as of the last `check_freshness`
        self.tallies: dict[str, Tally] | None = None  # by ref. In a large stash, only of notes that a reader has seen
        self._counting = self._count_again = self._checking_freshness = False
        self._awaiting_freshness: list[Callable[[], object]] = []
        self.stage = ""  # of the counted work that last reported
        self.hold_scan: Callable[[], object] = tuple  # has a running scan leave the model alone for a moment
        self._screen = screen
        self._changed: set[str] | None = None
        self._changed_lock = threading.Lock()
        self._writes = 0
        self._told = ""  # the last outcome, until its follow-up has ended
        review.on_change(self._note_change)

    @property
    def now(self) -> float:
        return self.review.settings.clock()

    @property
    def has_unread(self) -> bool:
        """Whether an audit would have anything to read, as far as is known."""
        tallies = (self.tallies or {}).values()
        is_large = len(self.review.by_ref) >= _BODIES_READ_UNASKED
        return is_large or any(tally.to_read and not tally.spent for tally in tallies)

    def start(self, on_loaded: Callable[[], object]) -> None:
        self.review.report = self._report
        self.background.start()
        self.background.in_turn(self._load, lambda _: self._begin(on_loaded))

    async def open(self, dialog: Dialog) -> None:
        await self._screen.app.push_screen(dialog)

    def open_later(self, dialog: Dialog) -> None:
        """From a finished job, which runs among the screen's own messages and so cannot wait for another screen."""
        self._screen.app.call_later(self.open, dialog)

    async def perform(
        self, action: Callable[[bool], Outcome], then: Callable[[Outcome], Awaitable[object] | None] | None = None
    ) -> None:
        """`action` takes `force`. It is run again with that set once the person has confirmed."""

        async def run(force: bool) -> None:
            outcome = action(force)
            self.sync()
            self._tell(outcome)
            self.background.in_turn(self.review.follow_up, self._followed_up)
            self._writes += 1
            self._screen.set_timer(_PUBLISH_AFTER_SECONDS, partial(self._publish, self._writes))
            if then and (waiting := then(outcome)):
                await waiting

        try:
            await run(False)
        except NeedsConfirmation as question:
            await self.open(Confirm(str(question), lambda: run(True)))

    def with_bodies(self, job: Callable[[], T], then: Callable[[T], object]) -> None:
        """Off the screen's thread, once the text of every memory has been read."""

        def read_first() -> T:
            self.review.reading.bodies.catch_up(lambda: not self.background.stopping.is_set())
            return job()

        self.background.apart(read_first, then)

    def check_freshness(self, then: Callable[[], object] = tuple) -> None:
        """Check the notes against the project, and then call `then`. One check runs at a time."""
        self._awaiting_freshness.append(then)
        if not self._checking_freshness:
            self._start_freshness_check()

    def _start_freshness_check(self) -> None:
        served, self._awaiting_freshness = self._awaiting_freshness, []

        def check() -> dict[str, Freshness]:
            try:
                return self.review.freshness()
            finally:
                self._checking_freshness = False

        def arrived(freshness: dict[str, Freshness]) -> None:
            self.freshness = freshness
            if not self.scanning:
                self.display.show_progress("", 0, 0)
            self.sync()
            for then in served:
                then()
            if self._awaiting_freshness and not self._checking_freshness:
                self._start_freshness_check()

        self._checking_freshness = True
        self.background.apart(check, arrived)

    def outside_screen(self, work: Callable[[], T]) -> T:
        """Give the terminal to an editor. Textual does not take it back after an error, so that waits."""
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
        self._count_verdicts()
        if notices := self.review.notices():
            self.display.say(" ".join(filter(None, (self._told, *notices))), WARNING)

    def _count_verdicts(self) -> None:
        """Bring `tallies` up to date off the screen's thread, one count at a time."""
        self._count_again = self._counting
        if self._counting or not self.loaded:
            return

        def count() -> None:
            tallies = self.tallies
            try:
                tallies = self.review.audit.tallies(only_read=len(self.review.by_ref) >= _BODIES_READ_UNASKED)
                if _due(tallies) != _due(self.tallies or {}):  # the code has changed under a verdict
                    self.review.queue.recheck_evidence()
            finally:
                self.background.deliver(partial(self._counted, tallies))

        self._counting = True
        self.background.apart(count)

    def _counted(self, tallies: "dict[str, Tally] | None") -> None:
        self._counting = False
        if tallies != self.tallies:
            self.tallies = tallies
            self.display.show_tallies()
        if self._count_again:
            self._count_verdicts()

    def _followed_up(self, _: object) -> None:
        self.sync()
        self._told = ""

    def _tell(self, outcome: Outcome) -> None:
        left = (
            outcome.skipped if len(outcome.skipped) < 2 else [f"{len(outcome.skipped):,} are left: decide each alone."]
        )
        remarks = [*outcome.notes, *left]
        style = BAD if outcome.skipped and not outcome.operation else WARNING if remarks else GOOD
        self._told = " ".join([outcome.summary.rstrip(".") + ".", *remarks])
        self.display.say(self._told, style)

    def _publish(self, write: int) -> None:
        if write == self._writes:  # else a later write has set its own timer
            self.background.apart(self.review.publish, lambda _: self.sync())
            if self.freshness:
                self.check_freshness()

    def _note_change(self, refs: set[str]) -> None:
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

    def _begin(self, on_loaded: Callable[[], object]) -> None:
        self.loaded = True
        # What is loaded stays. From here on, many short collections hold up a key less than a rare long one.
        gc.freeze()
        gc.set_threshold(_COLLECT_EVERY_OBJECTS)
        self.display.show_progress("", 0, 0)
        self.display.show_obstacle(self.review.obstacle())
        self.sync()
        self.background.forever(self._follow_disk)
        self.background.apart(self.review.findings.fetch_host_proposals, lambda _: self.sync())
        if len(self.review.by_ref) < _BODIES_READ_UNASKED:
            self.with_bodies(tuple, bool)
        on_loaded()

    def _follow_disk(self) -> None:
        shown = None
        for paths in self.review.watch(self.background.stopping):
            try:
                self.review.refresh(paths)
                if paths is None and not self.scanning:
                    self.background.deliver(partial(self.display.show_progress, "", 0, 0))
            except ReviewerError as error:
                self.background.deliver(partial(self.display.fail, error))
            if (obstacle := self.review.obstacle()) != shown:
                shown = obstacle
                self.background.deliver(partial(self.display.show_obstacle, obstacle))


def _due(tallies: "dict[str, Tally]") -> dict[str, int]:
    return {ref: tally.due for ref, tally in tallies.items() if tally.due}
