"""Keep the sealed text of a stash in place while a command runs."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

from reviewer.disk.folder import UNTRUSTED
from reviewer.disk.watching import watch
from reviewer.errors import Refused, ReviewerError, Unreadable, cause_of
from reviewer.ledger.attempts import attempts_in
from reviewer.ledger.marks import ATTEMPT, CLAIM_SEAL, SEAL, SealedClaim
from reviewer.locks.breaches import Breach, Breaches
from reviewer.locks.git_steps import GitSteps
from reviewer.locks.pacing import Pace
from reviewer.locks.shared_guard import SharedGuard
from reviewer.memory.digests import digest_of
from reviewer.stash.changes import Change, list_changes
from reviewer.stash.run_lock import RunLock
from reviewer.stash.stash import Stash
from reviewer.writes.commit import commit
from reviewer.writes.put_back import put_back, repoint_index

_WHOLE_STASH = ""  # in place of a ref, for a failure that is not about one memory
_LAST_TRIES = 20
_BATCH_FROM = 5  # memories. Fewer get an operation each, so that one busy file does not hold up the others
_QUICKLY_WALKED = 5000  # memories


class RunReport(NamedTuple):
    """What happened to the stash during a run."""

    changes: list[Change]  # by others, during the run
    put_back: dict[str, int]  # how often, by ref
    fought: list[str]  # refs that a writer kept changing, so that they were left alone for a while
    broken: dict[str, str]  # why each is still not as it was sealed
    by_git: list[str]  # refs whose sealed text a step of git's has changed, and that are left so


class Keeper:
    """Watches a stash, and puts sealed text back. Call `tick` every TICK_SECONDS, and `finish` once."""

    TICK_SECONDS = 0.1

    def __init__(self, stash: Stash) -> None:
        if stash.read_only:
            raise Refused(f"Nothing could be put back: {stash.read_only}. Make it writable first.")
        self._stash = stash
        self._started = stash.settings.clock()
        self._lock = RunLock(stash.state_folder)
        self._lock.take()
        self._stamps: dict[str, int] = {}
        self._breaches = Breaches(stash)
        self._git = GitSteps(stash.folder.root)
        self._shared = SharedGuard(stash, self._git)
        self._project_git = GitSteps(stash.project) if stash.project and stash.folder.instruction_paths else self._git
        # By ref, each broken lock with the blob that broke it.
        self._left_to_git: dict[str, dict[SealedClaim | None, str]] = {}
        self._moved_back: dict[str, str] = {}  # the agent's name for each
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)
        self._counts: Counter[str] = Counter()
        self._failures: dict[str, str] = {}
        self._broken_before = self._breaches.find()  # the person chose to run with these as they are
        self._unpublished: set[str] = set()
        self._publisher = ThreadPoolExecutor(1)  # the host may take seconds to reindex
        self._publishing: Future[None] | None = None
        self._events: SimpleQueue[set[str] | None] = SimpleQueue()
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def tick(self) -> None:
        """Catch up with the disk, and put back what is due.

        No fault ends the watch: the next tick tries again, and the report tells what was left.
        """
        self._try([_WHOLE_STASH], self._catch_up)
        self._try([_WHOLE_STASH], lambda: self._put_back_all(is_last=False))
        if self._unpublished and (self._publishing is None or self._publishing.done()):
            paths, self._unpublished = self._unpublished, set()
            self._publishing = self._publisher.submit(self._publish, paths)

    def finish(self) -> RunReport:
        """Put back what is left, stop watching, and return the report."""
        self._stop.set()
        for _ in range(_LAST_TRIES):
            self._events.put(None)
            self._try([_WHOLE_STASH], self._catch_up)
            self._try([_WHOLE_STASH], lambda: self._put_back_all(is_last=True))
            if not self._to_put_back(is_last=True):
                break
            time.sleep(self.TICK_SECONDS)
        if self._moved_back:
            self._try([], self._repoint_index)
        is_shared_whole = self._try([self._shared.path], self._put_back_shared_file)
        self._lock.release()
        self._publisher.shutdown()
        if self._unpublished:
            self._publish(self._unpublished)
        self._watcher.join()
        cause = self._failures.get(_WHOLE_STASH, "It was changed before the run.")
        broken = self._breaches.find()
        by_git = [ref for ref, breach in broken.items() if breach.lost <= self._left_to_git.get(ref, {}).keys()]
        left = [ref for ref in broken if ref not in by_git]
        if not is_shared_whole:
            left.append(self._shared.path)
        return RunReport(
            [change for change in list_changes(self._stash) if change.at >= self._started and not change.seal_broken],
            dict(sorted(self._counts.items())),
            sorted(ref for ref, pace in self._paces.items() if pace.fought),
            {ref: self._failures.get(ref, cause) for ref in left},
            by_git,
        )

    def _repoint_index(self) -> None:
        outcome = commit(repoint_index(self._stash, self._moved_back))
        self._unpublished.update(outcome.changed)

    def _put_back_shared_file(self) -> None:
        if self._shared.put_back():
            self._counts[self._shared.path] += 1

    def _watch(self) -> None:
        for paths in watch(self._stash.folder.root, self._stash.state_folder, self._stop):
            self._events.put(paths)

    def _catch_up(self) -> None:
        """Read the files that have changed."""
        # Sealed files are looked at on each tick, since the system's events come late, or on some disks never.
        stash = self._stash
        self._git.catch_up()
        self._project_git.catch_up()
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

    def _is_git_busy(self) -> bool:
        return self._git.is_busy() or self._project_git.is_busy()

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

    def _to_put_back(self, is_last: bool) -> dict[str, Breach]:
        """Return the breaches that are the agent's doing."""
        breaches = self._breaches.find()
        self._broken_before = dict(self._broken_before.items() & breaches.items())
        self._left_to_git = {ref: self._left_to_git[ref] for ref in self._left_to_git.keys() & breaches.keys()}
        new = {ref: breach for ref, breach in breaches.items() if ref not in self._broken_before}
        return {ref: breach for ref, breach in new.items() if breach.lost - self._excused(ref, breach, is_last).keys()}

    def _excused(self, ref: str, breach: Breach, is_last: bool) -> dict[SealedClaim | None, str]:
        """Return the broken locks that are left alone, for as long as they stay broken, since git knows the change.

        What the agent has only staged or committed waits until the run ends, so that its next step finds a clean tree.
        """
        memory, is_instructions = self._stash.memories.get(ref), self._stash.is_instructions(ref)
        git, path = (self._project_git, ref) if is_instructions else (self._git, self._stash.host.path_of(ref))
        excused = {lock: blob for lock, blob in self._left_to_git.get(ref, {}).items() if lock in breach.lost}
        if breach.lost - excused.keys() and (memory is None or memory.digest):
            blob = git.blob_known_to_git(path, memory and self._stash.source(memory))
            excused = excused if blob is None else dict.fromkeys(breach.lost, blob) | excused
        if is_last or self._stash.host.commits_each_write:
            is_agents = git.is_agents_own if is_last else git.is_committed_by_agent
            excused = {lock: blob for lock, blob in excused.items() if not is_agents(path, blob)}
        self._left_to_git[ref] = excused
        return excused

    def _put_back_all(self, is_last: bool) -> None:
        if not is_last and self._is_git_busy():
            return
        breaches = self._to_put_back(is_last)
        if breaches and (obstacle := self._stash.host.obstacle()):
            self._failures |= dict.fromkeys(breaches, obstacle)
            return
        now = time.monotonic()
        due = {
            ref: breach for ref, breach in breaches.items() if is_last or self._paces[ref].is_due(breach.digest, now)
        }
        self._put_back_in_halves(list(due), is_last)

    def _put_back_in_halves(self, refs: list[str], is_last: bool) -> None:
        """Put many back as one operation. Where one of them makes that fail, the others still come back."""
        if len(refs) < _BATCH_FROM:
            for ref in refs:
                self._try([ref], partial(self._put_back, [ref], is_last))
        elif not self._try(refs, partial(self._put_back, refs, is_last)):
            self._put_back_in_halves(refs[: len(refs) // 2], is_last)
            self._put_back_in_halves(refs[len(refs) // 2 :], is_last)

    def _put_back(self, refs: list[str], is_last: bool) -> None:
        with self._stash.write_lock():
            # It may be a person's own edit, sealed by another reviewer a moment ago, or git may have moved on.
            self._stash.refresh([self._stash.host.path_of(ref) for ref in refs if self._has_changed(ref)])
            breaches = {ref: breach for ref, breach in self._to_put_back(is_last).items() if ref in refs}
            if not breaches or (not is_last and self._is_git_busy()):
                return
            locks = {
                ref: [lock for lock in self._breaches.locks_of(ref) if lock not in self._left_to_git[ref]]
                for ref in breaches
            }
            plan = put_back(self._stash, list(breaches), self._started, locks)
            outcome = commit(plan)
        for ref, breach in breaches.items():
            self._paces[ref].put_back(breach.digest, time.monotonic())
            self._counts[ref] += 1
            if moved_to := attempts_in(plan.unlogged_marks[ATTEMPT, ref])[-1].moved_to:
                self._moved_back[ref] = moved_to
        self._unpublished.update(outcome.changed)

    def _publish(self, paths: set[str]) -> None:
        try:
            self._stash.host.publish(paths)
        except ReviewerError as error:
            self._stash.warn_once(f"What was put back is written, but the host was not told. {error}")

    def _try(self, refs: list[str], step: Callable[[], None]) -> bool:
        """Run a step, and keep the cause of its failure for the report on these refs."""
        try:
            step()
        except Exception as error:
            self._failures |= dict.fromkeys(refs, cause_of(error))
            return False
        for ref in refs:
            self._failures.pop(ref, None)
        return True
