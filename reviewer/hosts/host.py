"""Any folder of Markdown. The other hosts extend this one with what they need."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NamedTuple, Protocol

from reviewer.disk.changeset import Changeset, Touched
from reviewer.disk.folder import Folder, is_searched
from reviewer.errors import Refused, Unreadable
from reviewer.hosts.claude_code.index import INDEX_NAME, Budget, lists_notes
from reviewer.markdown.document import Document
from reviewer.markdown.splice import Fields
from reviewer.memory.model import FileKind, Memory
from reviewer.memory.refs import file_of, is_markdown, ref_of_file
from reviewer.memory.summary import summarise
from reviewer.settings import Settings

Memories = Mapping[str, Memory]


class Shelved(NamedTuple):
    """A memory that the host itself moved out of the stash."""

    ref: str
    path: str
    when: str
    reason: str


class Fault(NamedTuple):
    """A breach of the host's own conventions."""

    kind: str
    ref: str
    message: str
    mendable: bool = True


class HostProposal(NamedTuple):
    id: str
    path: str  # of the file that accepting it writes
    source: str
    created: str
    content: str


class HostProgram(Protocol):
    """A host's own command, which keeps a queue of proposals. Each call raises `Refused` if the command fails."""

    @property
    def version(self) -> str:
        """Empty if the command does not run."""

    def checks_staleness(self) -> bool:
        """Whether it refuses, by itself, a proposal whose file has changed since."""

    def pending(self) -> list[HostProposal]: ...

    def accept(self, proposal_id: str) -> None:
        """It writes the file itself."""

    def reject(self, proposal_id: str, reason: str) -> None: ...


class Host:
    name = "plain"
    memory_folder = ""

    def __init__(self, folder: Folder, settings: Settings) -> None:
        self.folder = folder
        self.settings = settings
        self._prefix = f"{self.memory_folder}/" if self.memory_folder else ""

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        return True

    @property
    def state_folder(self) -> str:
        return ".reviewer"

    @property
    def program(self) -> HostProgram | None:
        return None

    def path_of(self, ref: str) -> str:
        path = self._prefix + file_of(ref)
        if not path.endswith(".md") and os.path.lexists(self.folder.root / f"{path}.md"):
            return f"{path}.md"  # `a.mdx.md` has the ref `a.mdx` too
        return path

    def ref_of(self, path: str) -> str | None:
        """None for a file that is not a memory."""
        if not path.startswith(self._prefix) or not is_markdown(path):
            return None
        ref = ref_of_file(path[len(self._prefix) :])
        if not is_searched(ref.rpartition("/")[0]):
            return None
        return ref

    def is_index_file(self, path: str) -> bool:
        """Whether its lines each stand for themselves, as pointers to memories."""
        if path.rpartition("/")[2] == INDEX_NAME:
            with suppress(Unreadable):
                return self._kind_of(ref_of_file(path), self.folder.read(path) or b"") == "index"
        return False

    def summarise(self, ref: str, data: bytes) -> Memory:
        memory = summarise(ref, data, self.misreadings)
        return memory._replace(kind=self._kind_of(ref, data)) if f"/{ref}.md".endswith(f"/{INDEX_NAME}") else memory

    def _kind_of(self, ref: str, data: bytes) -> FileKind:
        """Of a file that is named like an index."""
        return "index" if lists_notes(data) else "main"

    def misreadings(self, document: Document) -> list[str]:
        return []

    def takes_header(self, memory: Memory) -> bool:
        """False where the marks of this file belong in the ledger."""
        return memory.kind != "index"

    def header_for_new(self, ref: str, description: str) -> Fields:
        return {"description": description}

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        """Add to an operation whatever else must be written for the agent to see it."""

    def obstacle(self) -> str:
        """Why the host forbids writing just now, if it does."""
        return ""

    def writing(self) -> AbstractContextManager[object]:
        """Held while files are replaced."""
        return nullcontext()

    def publish(self, paths: Collection[str]) -> None:
        """Tell the host, once after a batch of operations, that these files have changed."""

    def faults(self, memories: Memories) -> Iterator[Fault]:
        yield from ()

    def mend(self, changes: Changeset, fault: Fault, memories: Memories) -> None:
        raise Refused(f"{fault.ref}: this needs an edit by hand.")

    def budgets(self) -> list[Budget]:
        return []

    def shelved(self) -> list[Shelved]:
        return []

    def unshelve(self, changes: Changeset, shelved: Shelved) -> None:
        changes.write(self.path_of(shelved.ref), changes.read(shelved.path))

    def index_lines(self, path: str, data: bytes, refs: list[str]) -> list[str]:
        """The lines that point at these memories, if `data` is a version of an index."""
        return []

    def forget(self, changes: Changeset, ref: str) -> None:
        """Remove what the host holds of a purged memory outside its own file."""
