"""Opening and closing a stash, and the one way to write to it."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from reviewer.disk.watching import watch
from reviewer.errors import Refused, ReviewerError
from reviewer.findings.queue import Queue
from reviewer.ledger import audits, erasing
from reviewer.ledger.operations import Outcome
from reviewer.memory.model import Memory
from reviewer.progress import Report, silent
from reviewer.settings import Settings
from reviewer.stash.stash import Stash
from reviewer.writes.commit import commit
from reviewer.writes.plan import Plan

if TYPE_CHECKING:
    from reviewer.sharing.sync import Sync

Target = str | Memory  # a Memory is also a promise: the action is refused if its file has changed since
_MOST_NOTES_SEARCHED_AT_ONCE = 3000  # in a larger stash, a correction's repeats wait for the next scan or audit


class OpenStash:
    """An open stash: its memories, its queue of findings, and the one way to write to it."""

    def __init__(
        self,
        stash: str | PathLike[str],
        settings: Settings | None = None,
        *,
        report: Report = silent,
        background: bool = False,
    ) -> None:
        """With `background`, the caller runs `refresh`, `follow_up` and `publish` itself, off its own thread."""
        self.stash = Stash(Path(stash), settings or Settings())
        self.queue = Queue(self.stash)
        self.report = report
        self.done: list[tuple[str, Outcome]] = []  # this sitting's operations, by kind
        self._background = background
        self._has_read_all = False
        self._to_follow_up: set[str] = set()
        self._to_publish: set[str] = set()
        self.on_purge: list[Callable[[], None]] = []  # each drops what a part has read
        self.before_write: list[Callable[[], None]] = []
        if not background:
            self.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.exchange_shared()  # verdicts are stored without a plan
        self.publish()
        self.stash.close()

    def refresh(self, paths: Iterable[str] | None = None) -> None:
        """Catch up with the disk: all of it, or the paths that `watch` named."""
        progress = partial(self.report, "Reading files") if paths is None else None
        self.stash.refresh(paths, progress)
        self._has_read_all |= paths is None
        self.exchange_shared()
        if paths is None:
            self.queue.recheck_evidence()
        if paths is None and erasing.unfinished(self.stash.ledger) and not self.read_only:
            from reviewer.writes.purge.erase import finish_interrupted

            finish_interrupted(self.stash)
            self.drop_what_was_read()

    @property
    def is_shared(self) -> bool:
        """Whether the stash has a file of shared decisions."""
        return os.path.lexists(self.root / self.stash.host.shared_file)

    @cached_property
    def shared(self) -> "Sync":
        from reviewer.sharing.sync import Sync

        return Sync(self.stash, self.queue.findings)

    def exchange_shared(self) -> None:
        """Bring the ledger and the file of shared decisions into step, if there is one."""
        if self._has_read_all and self.is_shared:
            self.shared.catch_up()

    def notices(self) -> list[str]:
        """Return what the person should be told, such as a rolled-back operation. Each is returned once."""
        waiting = self.stash.ledger.notices
        return [waiting.pop(0) for _ in range(len(waiting))]

    def memory(self, target: Target) -> Memory:
        return self.stash.find(target) if isinstance(target, str) else target

    def write(self, plan: Plan) -> Outcome:
        """Commit a plan as one operation that can be undone."""
        for listener in self.before_write:
            listener()
        refs = plan.refs()
        outcome = commit(plan)
        if outcome.operation:
            self.done.append((plan.kind, outcome))
            self._to_publish |= set(outcome.changed)
            self._to_follow_up |= refs
            self.exchange_shared()
        if not self._background:
            self.follow_up()
        return outcome

    def follow_up(self) -> None:
        """Rework the proposals that the latest operations overtook."""
        from reviewer.scan.rework import rework

        refs, self._to_follow_up = self._to_follow_up, set()
        try:
            if refs:
                rework(self.stash, self.queue, refs)
            if refs and len(self.stash.memories) <= _MOST_NOTES_SEARCHED_AT_ONCE:
                self.offer_repeats()
        except ReviewerError as error:
            self.stash.ledger.notices.append(f"Related proposals were not reworked; scan again. {error}")

    def offer_repeats(self) -> None:
        """Offer the claims that say what has been corrected since the last look."""
        if audits.has_new_edits(self.stash.ledger):
            from reviewer.findings.same_fact import offer_repeats

            offer_repeats(self.queue)

    def publish(self) -> None:
        """Have the host reindex, once for all that was written since the last time."""
        waiting, self._to_publish = self._to_publish, set()
        try:
            if waiting:
                self.stash.host.publish(waiting)
        except ReviewerError as error:
            self.stash.ledger.notices.append(f"Your changes are written, but not indexed. {error}")

    def drop_what_was_read(self) -> None:
        """Forget all that was read into memory, after a purge."""
        self.queue.reset()
        self._to_publish = {"."}
        for drop in self.on_purge:
            drop()

    def named(self, targets: Sequence[Target]) -> list[Memory]:
        """Return the distinct memories that the targets name. There must be at least one."""
        if not targets:
            raise Refused("Name at least one memory.")
        return list({memory.ref: memory for memory in map(self.memory, targets)}.values())

    @property
    def root(self) -> Path:
        return self.stash.folder.root

    @property
    def settings(self) -> Settings:
        return self.stash.settings

    @property
    def project(self) -> Path | None:
        """The folder of the code that the stash describes."""
        return self.stash.project

    @property
    def host_name(self) -> str:
        return self.stash.host.name

    @property
    def read_only(self) -> str:
        """The reason why nothing can be written, or "" if the stash is writable."""
        return self.stash.read_only

    @property
    def state_folder(self) -> Path:
        return self.stash.state_folder

    @property
    def by_ref(self) -> Mapping[str, Memory]:
        """Every memory, by ref. It is a live view, which another thread may change."""
        return self.stash.memories

    def path_of(self, ref: str) -> str:
        return self.stash.host.path_of(ref)

    def ref_of(self, path: str) -> str | None:
        return self.stash.host.ref_of(path)

    def obstacle(self) -> str:
        """Return why the host forbids writing just now, or "" if it does not."""
        return self.stash.host.obstacle()

    def preload(self) -> None:
        """Load the memories from the cache unchecked, to have something to show before the first `refresh`."""
        self.stash.preload()

    def on_change(self, listener: Callable[[set[str]], None]) -> None:
        """Call `listener` with the refs of the memories that change, on whichever thread notices."""
        self.stash.listeners.append(listener)

    def watch(self, stop: threading.Event) -> Iterator[set[str] | None]:
        """Yield what to pass to `refresh`, each time that the disk changes and about once a second."""
        return watch(self.root, self.root if self.read_only else self.state_folder, stop)


class Part:
    """One subject of a `Review`, such as its history. All parts share one open stash."""

    def __init__(self, opened: OpenStash) -> None:
        self._opened = opened
        self._stash = opened.stash
        self._queue = opened.queue
