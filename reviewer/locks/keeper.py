"""Keep the sealed text of a stash in place while a command runs."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import NamedTuple

from reviewer.disk.folder import UNTRUSTED
from reviewer.disk.watching import watch
from reviewer.errors import Refused, ReviewerError, Unreadable, cause_of
from reviewer.ledger.marks import CLAIM_SEAL, SEAL, sealed_claims
from reviewer.locks.denial import is_lost
from reviewer.locks.pacing import Pace
from reviewer.memory.digests import digest_of
from reviewer.stash.changes import Change, list_changes
from reviewer.stash.claim_seals import missing_from
from reviewer.stash.run_lock import RunLock
from reviewer.stash.stash import Stash
from reviewer.writes.commit import commit
from reviewer.writes.put_back import put_back

_LAST_TRIES = 20
_QUICKLY_WALKED = 5000  # memories


class RunReport(NamedTuple):
    changes: list[Change]  # by others, during the run
    put_back: dict[str, int]  # how often, by ref
    fought: list[str]  # refs that a writer kept changing, so that they were left alone for a while
    broken: dict[str, str]  # why each is still not as it was sealed


class _Intact(NamedTuple):
    """The last version of a memory that had all its sealed claims."""

    digest: str
    mark: str
    body: str


class Keeper:
    """Call `tick` every TICK_SECONDS, and `finish` once."""

    TICK_SECONDS = 0.1

    def __init__(self, stash: Stash) -> None:
        if stash.read_only:
            raise Refused(f"Nothing could be put back: {stash.read_only}. Make it writable first.")
        self._stash = stash
        self._started = stash.settings.clock()
        self._lock = RunLock(stash.state_folder)
        self._lock.take()
        self._stamps: dict[str, int] = {}
        self._intact: dict[str, _Intact] = {}
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)
        self._counts: Counter[str] = Counter()
        self._failures: dict[str, str] = {}
        self._broken_before = self._broken()  # the person chose to run with these as they are
        self._unpublished: set[str] = set()
        self._publisher = ThreadPoolExecutor(1)  # the host may take seconds to reindex
        self._publishing: Future[None] | None = None
        self._events: SimpleQueue[set[str] | None] = SimpleQueue()
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def tick(self) -> None:
        """No fault ends the watch: the next tick tries again, and the report tells what was left."""
        self._try("", self._catch_up)
        self._try("", lambda: self._put_back_all(paced=True))
        if self._unpublished and (self._publishing is None or self._publishing.done()):
            paths, self._unpublished = self._unpublished, set()
            self._publishing = self._publisher.submit(self._publish, paths)

    def finish(self) -> RunReport:
        self._stop.set()
        for _ in range(_LAST_TRIES):
            self._events.put(None)
            self._try("", self._catch_up)
            self._try("", lambda: self._put_back_all(paced=False))
            if not self._to_put_back():
                break
            time.sleep(self.TICK_SECONDS)
        self._lock.release()
        self._publisher.shutdown()
        if self._unpublished:
            self._publish(self._unpublished)
        self._watcher.join()
        cause = self._failures.get("", "It was changed before the run.")
        return RunReport(
            [each for each in list_changes(self._stash) if each.at >= self._started and not each.seal_broken],
            dict(sorted(self._counts.items())),
            sorted(ref for ref, pace in self._paces.items() if pace.fought),
            {ref: self._failures.get(ref, cause) for ref in self._broken()},
        )

    def _watch(self) -> None:
        for paths in watch(self._stash.folder.root, self._stash.state_folder, self._stop):
            self._events.put(paths)

    def _catch_up(self) -> None:
        """Sealed files are looked at on each tick, since the system's events come late, or on some disks never."""
        stash = self._stash
        stash.folder.root.mkdir(parents=True, exist_ok=True)
        if not stash.ledger.is_in_place():
            stash.refresh(())
        self._lock.take()
        events = [self._events.get() for _ in range(self._events.qsize())]
        sealed = stash.ledger.mark_keys(SEAL) | stash.ledger.mark_keys(CLAIM_SEAL)
        changed = {stash.host.path_of(ref) for ref in sealed if self._has_changed(ref)}
        may_have_moved = any(not (stash.folder.root / path).exists() for path in changed)
        if None in events or (may_have_moved and len(stash.memories) <= _QUICKLY_WALKED):
            stash.refresh()
        else:
            stash.refresh(changed.union(*filter(None, events)))

    def _has_changed(self, ref: str) -> bool:
        folder, path, memory = self._stash.folder, self._stash.host.path_of(ref), self._stash.memories.get(ref)
        stamp = folder.stamp(path)
        if stamp != UNTRUSTED and stamp == self._stamps.get(ref):
            return False
        try:
            data = folder.read(path)
        except Unreadable:
            return memory is None or bool(memory.digest)
        changed = (None if data is None else digest_of(data)) != (memory and memory.digest)
        self._stamps[ref] = UNTRUSTED if changed else stamp
        return changed

    def _broken(self) -> dict[str, str]:
        """The digest of each memory whose seal does not hold; empty where the file is gone."""
        memories, ledger = self._stash.memories, self._stash.ledger
        whole = {ref for ref in ledger.mark_keys(SEAL) if ref not in memories or memories[ref].seal == "broken"}
        partly = {ref for ref, value in ledger.marks(CLAIM_SEAL).items() if not self._holds_claims(ref, value)}
        return {ref: memories[ref].digest if ref in memories else "" for ref in sorted(whole | partly)}

    def _holds_claims(self, ref: str, value: str) -> bool:
        if (memory := self._stash.memories.get(ref)) is None:
            return False
        last = self._intact.get(ref)
        if last and (last.digest, last.mark) == (memory.digest, value):
            return True
        try:
            body, sealed = self._stash.document(memory).body, sealed_claims(value)
        except Refused:
            return False
        if last and last.mark == value:  # a long log is not parsed again for each line that is added
            holds = not any(is_lost(claim.text, last.body, body) for claim in sealed)
        else:
            holds = not missing_from(body, sealed)
        if holds:
            self._intact[ref] = _Intact(memory.digest, value, body)
        return holds

    def _to_put_back(self) -> dict[str, str]:
        broken = self._broken()
        self._broken_before = dict(self._broken_before.items() & broken.items())
        return {ref: digest for ref, digest in broken.items() if ref not in self._broken_before}

    def _put_back_all(self, paced: bool) -> None:
        for ref, version in self._to_put_back().items():
            if obstacle := self._stash.host.obstacle():
                self._failures[ref] = obstacle
            elif not paced or self._paces[ref].is_due(version, time.monotonic()):
                self._try(ref, lambda ref=ref: self._put_back(ref))  # type: ignore[misc]

    def _put_back(self, ref: str) -> None:
        with self._stash.write_lock():
            self._stash.reload([ref])  # it may be a person's own edit, sealed by another reviewer a moment ago
            if (version := self._broken().get(ref)) is None:
                return
            outcome = commit(put_back(self._stash, ref, self._started))
        self._paces[ref].put_back(version, time.monotonic())
        self._counts[ref] += 1
        self._unpublished.update(outcome.changed)

    def _publish(self, paths: set[str]) -> None:
        try:
            self._stash.host.publish(paths)
        except ReviewerError as error:
            self._stash.warn_once(f"What was put back is written, but the host was not told. {error}")

    def _try(self, ref: str, step: Callable[[], None]) -> None:
        try:
            step()
            self._failures.pop(ref, None)
        except Exception as error:
            self._failures[ref] = cause_of(error)
