"""akm keeps memories below `memories/`, derives a `.derived` twin from some, and edits them in a batch job."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cached_property

from reviewer.disk.changeset import Changeset, Touched, naming
from reviewer.disk.folder import Folder
from reviewer.errors import Unreadable
from reviewer.hosts.akm import dialect, lock
from reviewer.hosts.akm.program import AkmProgram
from reviewer.hosts.claude_code.host import ClaudeCodeHost
from reviewer.hosts.host import Fault, Host, Memories, Shelved
from reviewer.hosts.index_entries import INDEX_NAME
from reviewer.markdown.document import Document, read_document
from reviewer.markdown.splice import Fields, with_fields
from reviewer.memory.dates import day
from reviewer.memory.model import FileKind, Memory
from reviewer.memory.states import RETIRED, STATE_KEY, State

AT_RISK = "akm 0.8 may delete a contradicted memory unless it is locked. Lock it to keep the record."
HOT_IS_NOT_ENOUGH = (
    "From akm 0.10, a lock alone protects nothing: its nightly run may retire a locked memory. "
    "To hold your locks, start it as `reviewer run -- akm improve`."
)

_CLEANUP_ARCHIVE = ".akm/memory-cleanup/archive"
_CONSOLIDATION_ARCHIVE = ".akm/archive"
_ARCHIVE_KEYS = ("status", "superseded_at", "superseded_reason", "superseded_by")


class AkmHost(Host):
    name = "akm"
    agent = "akm"
    state_folder = ".akm/reviewer"

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        """Tell whether the folder has `memories/`, unless that is only a subfolder of a Claude Code store."""
        has_index = (folder.root / INDEX_NAME).exists() and ClaudeCodeHost.recognises(folder)
        return (folder.root / "memories").is_dir() and not has_index

    @classmethod
    def memory_folder_in(cls, folder: Folder) -> str:
        return "memories"

    @cached_property
    def program(self) -> AkmProgram | None:
        return AkmProgram(self.settings.akm, self.folder.root) if self.settings.akm else None

    def _kind_of(self, ref: str, data: bytes) -> FileKind:
        return "note"

    def takes_header(self, memory: Memory) -> bool:
        return True

    def misreadings(self, document: Document) -> list[str]:
        return dialect.misreadings(document)

    def header_for_new(self, ref: str, description: str) -> Fields:
        return {"description": description, "observed" if self._is_0_10() else "updated": day(self.settings.clock())}

    def caution_on_locks(self) -> str:
        return HOT_IS_NOT_ENOUGH if self._is_0_10() else ""

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        """Carry each retirement or restoration over to the note's twin, and mend headers that akm would misread."""
        named = {change.after.ref for change in touched}
        for before, after, *_ in touched:
            was_retired = before is not None and before.state in RETIRED
            if after.parent and after.state in (State.SUPERSEDED, State.CONTRADICTED):
                self._set(changes, after.ref, {STATE_KEY: State.DEPRECATED})
                changes.notes.append(f"{after.ref} is marked deprecated: akm resets other marks on a twin.")
            elif after.state == State.CONTRADICTED and not after.hot and self._may_be_0_8():
                changes.notes.append(AT_RISK)
            twin = memories.get(f"{after.ref}.derived")
            if twin and twin.ref not in named and was_retired != (after.state in RETIRED):
                self._carry_to_twin(changes, twin, retire=not was_retired)
            if after.state != State.UNKNOWN:
                self._mend(changes, after.ref)

    def _carry_to_twin(self, changes: Changeset, twin: Memory, retire: bool) -> None:
        key = f"twin:{twin.ref}"
        if retire and twin.current and not (twin.hot and changes.by_proposal):
            changes.keep(key, changes.document(self.path_of(twin.ref)).scalar(STATE_KEY))
            self._set(changes, twin.ref, {STATE_KEY: State.DEPRECATED})
        elif not retire and twin.state == State.DEPRECATED and (earlier := changes.kept(key)) is not None:
            changes.keep(key, None)
            self._set(changes, twin.ref, {STATE_KEY: earlier or None})

    def _set(self, changes: Changeset, ref: str, fields: Fields) -> None:
        path = self.path_of(ref)
        with naming(path):
            changes.save(path, with_fields(changes.document(path), fields))
        self._mend(changes, ref)

    def _mend(self, changes: Changeset, ref: str) -> None:
        path = self.path_of(ref)
        document = changes.document(path)
        if causes := dialect.misreadings(document):
            with naming(path):
                mended = dialect.mend(document)
            changes.save(path, mended)
            left = dialect.misreadings(mended)
            changes.notes += [
                f"{path}: {'still to edit by hand' if cause in left else 'mended'}: {cause}" for cause in causes
            ]

    def _may_be_0_8(self) -> bool:
        return not (self.program and self.program.checks_staleness())

    def _is_0_10(self) -> bool:
        return bool(self.program and self.program.is_at_least(0, 10))

    def obstacle(self) -> str:
        return lock.obstacle(self.folder, self.settings.akm_locks)

    def writing(self) -> AbstractContextManager[object]:
        return lock.held(self.folder, self.settings.akm_locks)

    def publish(self, paths: Collection[str]) -> None:
        if self.program:
            self.program.run("index")

    def faults(self, memories: Memories) -> Iterator[Fault]:
        for memory in memories.values():
            if memory.misread:
                yield Fault("misread_by_host", memory.ref, " ".join(memory.misread))

    def mend(self, changes: Changeset, faults: list[Fault], memories: Memories) -> None:
        for fault in faults:
            self._mend(changes, fault.ref)

    def shelved(self) -> list[Shelved]:
        found = []
        for record in sorted(self.folder.root.glob(f"{_CLEANUP_ARCHIVE}/*/cleanup.md")):
            place = f"{_CLEANUP_ARCHIVE}/{record.parent.name}"
            if (note := self._read(f"{place}/cleanup.md")) and (ref := self.ref_of(note.scalar("originalPath"))):
                path = f"{place}/{self.path_of(ref)}"
                found.append(Shelved(ref, path, note.scalar("archivedAt"), note.scalar("reason")))
        for file in sorted(self.folder.root.glob(f"{_CONSOLIDATION_ARCHIVE}/*Z-*-*.md")):
            path = f"{_CONSOLIDATION_ARCHIVE}/{file.name}"
            if note := self._read(path):
                ref = file.stem.partition("Z-")[2].partition("-")[2]
                found.append(Shelved(ref, path, note.scalar("superseded_at"), note.scalar("superseded_reason")))
        return sorted(found, key=lambda shelved: shelved.when, reverse=True)

    def unshelve(self, changes: Changeset, shelved: Shelved) -> None:
        super().unshelve(changes, shelved)
        if shelved.path.startswith(_CONSOLIDATION_ARCHIVE):
            self._set(changes, shelved.ref, dict.fromkeys(_ARCHIVE_KEYS))

    def forget(self, changes: Changeset, ref: str, memories: Memories) -> None:
        for shelved in self.shelved():
            if shelved.ref in (ref, f"{ref}.derived"):
                changes.write(shelved.path, None)

    def _read(self, path: str) -> Document | None:
        with suppress(Unreadable):
            return read_document(self.folder.read(path) or b"")
        return None
