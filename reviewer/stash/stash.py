"""One open stash: its memories as they are on disk now, with what the ledger knows of them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from reviewer.disk.cache import Cache
from reviewer.disk.changeset import naming
from reviewer.disk.folder import UNTRUSTED, Folder
from reviewer.errors import BadSetting, Refused, ReviewerError, Unreadable
from reviewer.hosts.detection import has_ledger, host_for, keep_layout, root_for
from reviewer.hosts.project_stash import PROJECT_STASH
from reviewer.ledger import file_attributes, renames, versions
from reviewer.ledger.database import LedgerDamaged, LedgerError
from reviewer.ledger.marked import with_marks
from reviewer.ledger.marks import CLAIM_SEAL, HELD, SEAL
from reviewer.ledger.state_folder import bring_back, open_ledger
from reviewer.ledger.versions import FileState
from reviewer.markdown.document import Document, read_document
from reviewer.memory.links import Links
from reviewer.memory.model import Memory
from reviewer.memory.summary import unreadable
from reviewer.project.git_dates import GitDates
from reviewer.project.locate import project_of
from reviewer.settings import Settings
from reviewer.stash import recovery
from reviewer.stash.differences import DiskComparison, compare_with_ledger
from reviewer.stash.instructions import Instructions
from reviewer.stash.lookup import find_memory
from reviewer.stash.outside import Outside
from reviewer.stash.run_lock import is_run_on

Progress = Callable[[int, int], None]  # done, total
_FIRST_BATCH, _BATCH = 100, 1000


class Stash:
    def __init__(self, root: Path, settings: Settings) -> None:
        if not _is_there(root):
            raise ReviewerError(f"{root}: there is no such folder. Name the folder that holds the memories.")
        if settings.project and not os.path.isdir(settings.project):
            raise BadSetting(f"{settings.project}: there is no such folder. Correct `project`, or leave it out.")
        root = root_for(root.resolve(), settings)
        self.settings = settings
        self.folder = Folder(root)
        self.host = host_for(self.folder, settings)
        self.state_folder = Path(os.path.normpath(root / self.host.state_folder))
        is_settled = settings.layout == "auto" or not has_ledger(root)  # a later override is for this once
        self.ledger, self.read_only = open_ledger(self.folder, self.host.state_folder)
        if is_settled and not self.read_only:
            keep_layout(self.host)
        self.cache = Cache(None if self.read_only else self.state_folder / "cache.sqlite", self.host.name)
        self.memories: dict[str, Memory] = {}
        self.links = Links(self.memories)
        self.listeners: list[Callable[[set[str]], None]] = []
        self._stamps: dict[str, int] = {}
        self._marks = {kind: self._first_marks(kind) for kind in (SEAL, HELD, CLAIM_SEAL)}
        self._commits_seen = self.ledger.outside_commits()
        self._matches_ledger = False
        self._preloaded = False
        self._told: set[str] = set()
        self._outside: Outside | None = None
        self.instructions = Instructions(self.host, self.ledger, self.project, self._is_locked, bool(self.read_only))

    def close(self) -> None:
        self.ledger.close()
        self.cache.close()

    def preload(self) -> None:
        """Load the memories from the cache, to have something to show before the disk is checked."""
        memories, self._stamps = self.cache.summaries()
        self.memories.update(memories)
        for memory in memories.values():
            if memory.name or memory.contradicted_by or memory.superseded_by:
                self.links.add(memory)
        for ref in memories.keys() & {ref for marks in self._marks.values() for ref in marks}:
            self._put(memories[ref])
        self._preloaded = True
        if self.listeners:
            self._announce(set(memories))

    def refresh(self, paths: Iterable[str] | None = None, progress: Progress | None = None) -> None:
        """Catch up with the disk: all of it, or the paths that a watcher named."""
        if not _is_there(self.folder.root):
            self.warn_once(self._gone)
            self._announce(set())
            return
        try:
            self._refresh(None if self._keep_state_folder() else paths, progress)
        except LedgerDamaged as damage:
            self.ledger.notices.append(str(damage))
            self._matches_ledger = False
            self._refresh(None, progress)

    def reload(self, refs: Iterable[str], git: GitDates | None = None) -> None:
        """Read these files now, and record in the ledger whatever is new about them."""
        refs = list(refs)
        try:
            with self.write_lock():
                self._read_and_record(refs, git or GitDates(self.folder.root, self.cache, self.warn_once))
        except LedgerDamaged:
            raise
        except LedgerError as error:
            self.warn_once(f"Changes are not being recorded. {error}")
            self._read_and_record(refs, None)
        self._announce(set(refs))

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        self._keep_state_folder()
        with self.ledger.write_lock():
            if not self.read_only:
                recovery.recover(self.ledger, self.folder)
            yield

    def find(self, name: str) -> Memory:
        """Return the memory with this ref, link, path, `name:`, or file name that no other has."""
        return find_memory(name, self.memories, self.links, self.host)

    @cached_property
    def project(self) -> Path | None:
        return Path(self.settings.project).resolve() if self.settings.project else project_of(self.folder.root)

    def tell_once(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            self.ledger.notices.append(notice)

    @property
    def outside(self) -> Outside:
        """The notes in the project's other stores. They are read on first use, and after each full refresh."""
        if self._outside is None:
            self._outside = Outside(self.project, self.folder.root / self.host.memory_folder, self.memories)
        return self._outside

    def lookup(self, ref: str) -> Memory | None:
        """Return a memory of the stash, or a file outside it that the stash is compared with."""
        return self.memories.get(ref) or self.outside.memories.get(ref)

    def is_instructions(self, ref: str) -> bool:
        """Tell whether a ref names an instruction file of the project, even one that is gone."""
        return ref in self.folder.instruction_paths

    @property
    def is_instructions_alone(self) -> bool:
        """Whether this stash stands for a project that has no memory folder."""
        return self.folder.root.name == PROJECT_STASH

    def file_of(self, memory: Memory) -> Path:
        if not memory.in_stash and self.project:
            return self.project / memory.ref
        return self.folder.root / self.host.path_of(memory.ref)

    def source(self, memory: Memory) -> bytes:
        """Return the bytes that a memory was read from, even if its file has changed since."""
        if memory.outside:
            return self.outside.sources.get(memory.ref, b"")
        with suppress(Refused, LedgerError):  # not recorded, or damaged
            return self.ledger.blob(memory.digest) or b""
        path = self.host.path_of(memory.ref)
        with naming(path):
            return self.folder.read(path) or b""

    def document(self, memory: Memory) -> Document:
        with naming(memory.ref if memory.outside else self.host.path_of(memory.ref)):
            return read_document(self.source(memory))

    @property
    def _gone(self) -> str:
        return f"{self.folder.root} is gone. Put it back, even empty, before you quit: then its history returns too."

    def _keep_state_folder(self) -> bool:
        """Restore the state folder if it was deleted or replaced. Return True if the ledger was reopened."""
        with self.ledger.threads_wait():
            if self.ledger.is_in_place():
                return False
            if not _is_there(self.folder.root):
                raise Refused(self._gone)
            bring_back(self.folder, self.host.state_folder, self.ledger)
            keep_layout(self.host)
            self.cache.clear()
            self._matches_ledger, self._commits_seen = False, -1
            return True

    def _follow_renames(self) -> None:
        if self._renames_to_follow():
            with suppress(LedgerError), self.write_lock():
                with self.ledger.transaction():
                    pairs = self._renames_to_follow()  # again: another process may have been first
                    for old, new in pairs:
                        renames.notice(self.ledger, old, new)
                self.reload(ref for pair in pairs for ref in pair)

    def _renames_to_follow(self) -> list[tuple[str, str]]:
        """Return the new renames. During a run a sealed file is left out, since it is moved back."""
        pairs = renames.unnoticed(self.ledger)
        unsealed = [(old, new) for old, new in pairs if not any(old in self._marks[k] for k in (SEAL, CLAIM_SEAL))]
        return unsealed if unsealed != pairs and is_run_on(self.state_folder) else pairs

    def _first_marks(self, kind: str) -> dict[str, str]:
        try:
            return self.ledger.marks(kind)
        except LedgerDamaged as damage:
            self.ledger.notices.append(str(damage))
            return {}

    def _refresh(self, paths: Iterable[str] | None, progress: Progress | None) -> None:
        if recovery.is_needed(self.ledger):
            self.reload([])
        stale, git = self._marked_elsewhere(), GitDates(self.folder.root, self.cache, self.warn_once)
        if paths is None:
            self._forget_outside()
            if taken := self.instructions.take_over_locks():
                self._update_marks(taken)
                stale.update(taken)
            stale |= self._differing_from_disk(git)
        else:
            stale.update(filter(None, map(self.host.ref_of, paths)))
            if self.instructions.changed(self.memories) or self.instructions.has_new_file():
                stale |= self._differing_instructions()
        stale -= self.instructions.dropped
        ordered, done = sorted(stale), 0
        while done < len(ordered):
            batch = ordered[done : done + _BATCH]
            self.reload(batch, git)
            done += len(batch)
            if progress:
                progress(done, len(ordered))
        if ordered or paths is None:
            self._follow_renames()
            self._update_renamed()
        if paths is None:
            self._set_baseline(complete=True)

    def _differing_instructions(self) -> set[str]:
        """Look for the project's instruction files again, and return those that have to be read."""
        self.instructions.search()
        if dropped := self.instructions.dropped & self.memories.keys():
            for ref in dropped:
                del self.memories[ref]
            self.cache.store([], list(dropped))
            self._announce(dropped)
        self.instructions.register_locks()
        return self.instructions.changed(self.memories)

    def _is_locked(self, ref: str) -> bool:
        return ref in self._marks[SEAL] or ref in self._marks[CLAIM_SEAL]

    def _forget_outside(self) -> None:
        known, self._outside = self._outside, None
        if known and known.memories:
            self._announce(set(known.memories))

    def _marked_elsewhere(self) -> set[str]:
        commits = self.ledger.outside_commits()
        if commits == self._commits_seen:
            return set()
        self._commits_seen = commits
        differing = (self._marks[kind].items() ^ self.ledger.marks(kind).items() for kind in self._marks)
        refs = {ref for items in differing for ref, _ in items}
        self._announce(set())  # proposals and decisions may have changed too
        return refs

    def _differing_from_disk(self, git: GitDates) -> set[str]:
        if not self._preloaded:
            self.preload()
        self._set_baseline(complete=False)
        instructions = self._differing_instructions()
        on_disk, stale = DiskComparison(self.host, self.memories), set()
        for ref in on_disk.changed(self._stamps):
            stale.add(ref)
            if len(stale) == _FIRST_BATCH and not self.memories:
                self.reload(stale, git)  # something to show while the walk goes on
                stale = set()
        for ref, cause in on_disk.faults.items():
            self.memories[ref] = unreadable(ref, cause)
        if on_disk.faults:
            self._announce(set(on_disk.faults))
        if not self._matches_ledger:
            differing, dated = compare_with_ledger(self.ledger, self.memories)
            self._matches_ledger = True
            self._announce(dated)
            stale |= differing
        return stale | instructions | on_disk.missing

    def _set_baseline(self, complete: bool) -> None:
        with suppress(LedgerError):
            versions.set_baseline(self.ledger, self.settings.clock, complete, self.project is not None)

    def _read_and_record(self, refs: list[str], git: GitDates | None) -> None:
        stamps = {ref: self.folder.stamp(self.host.path_of(ref)) for ref in refs}  # before the read
        files = [self._read_file(ref) for ref in refs]
        readable = [file for file in files if file.memory is None or file.memory.digest]
        now = self.settings.clock()
        latest = versions.record(self.ledger, readable, now, None, git.date_of) if git else {}
        if git:
            paths = [self.host.path_of(file.ref) for file in readable if file.memory]
            file_attributes.remember(self.ledger, {path: self.folder.attributes(path) for path in paths})
        if refs:
            self._update_marks(refs)
        if any(file.memory is None for file in files):
            self._update_renamed()
        for ref, memory, _ in files:
            if memory is None:
                self.memories.pop(ref, None)
                self.links.changed()
                self._stamps.pop(ref, None)
                continue
            self._stamps[ref] = stamps[ref] if memory.digest and git else UNTRUSTED
            if memory.since is None and ref in latest:
                memory = memory._replace(since=latest[ref].since, dated_by=latest[ref].dated_by)
            self._put(memory)
        self.cache.store(
            [(self._stamps[ref], memory) for ref, memory, _ in files if memory],
            [ref for ref, memory, _ in files if memory is None],
        )

    def _update_renamed(self) -> None:
        self.links.renamed = renames.current_refs(self.ledger)
        self.links.changed()

    def _update_marks(self, refs: list[str]) -> None:
        for kind, known in self._marks.items():
            found = self.ledger.marks(kind, refs)
            for ref in refs:
                known.pop(ref, None)
            known.update(found)
        self.instructions.register_locks()

    def _read_file(self, ref: str) -> FileState:
        try:
            data = self.folder.read(self.host.path_of(ref))
        except Unreadable as error:
            memory = unreadable(ref, str(error))
            return FileState(ref, memory._replace(kind="instructions") if self.is_instructions(ref) else memory, None)
        return FileState(ref, None if data is None else self.host.summarise(ref, data), data)

    def _put(self, memory: Memory) -> None:
        ref = memory.ref
        self.memories[ref] = memory = with_marks(memory, *(marks.get(ref) for marks in self._marks.values()))
        self.links.add(memory)

    def _announce(self, refs: set[str]) -> None:
        for listener in self.listeners:
            listener(refs)

    def warn_once(self, notice: str) -> None:
        if notice not in self.ledger.notices:
            self.ledger.notices.append(notice)


def _is_there(root: Path) -> bool:
    """Tell whether a stash exists. A project's own is made on opening, so only the project must exist."""
    return os.path.isdir(root.parent if root.name == PROJECT_STASH else root)
