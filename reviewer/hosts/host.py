"""The base host, for any folder of Markdown. The other hosts extend it."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NamedTuple, Protocol

from reviewer.disk.changeset import Changeset, Touched
from reviewer.disk.folder import Folder, is_searched
from reviewer.errors import Refused, Unreadable
from reviewer.hosts.budget import Budget, Delivery, Limit
from reviewer.hosts.index_entries import INDEX_NAME, lists_notes
from reviewer.hosts.record import SHARED_NAME
from reviewer.markdown.document import Document, read_document
from reviewer.markdown.encoding import as_text
from reviewer.markdown.splice import Fields
from reviewer.memory.model import FileKind, Memory
from reviewer.memory.refs import file_of, is_markdown, ref_of_file
from reviewer.memory.states import RETIRED
from reviewer.memory.summary import summarise, summarise_instructions
from reviewer.settings import Settings

Memories = Mapping[str, Memory]

_INSTRUCTION_FILES = ("CLAUDE", "CLAUDE.local", "AGENTS", "GEMINI")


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
    warning: bool = False


class HostProposal(NamedTuple):
    """A change that waits in the host's own queue."""

    id: str
    path: str  # of the file that accepting it writes
    source: str
    created: str
    content: str | None  # None: the host takes the file out of the stash
    archives: tuple[str, ...] = ()  # other files that accepting it takes out, if they are there
    reason: str = ""


class HostProgram(Protocol):
    """A host's own command, which keeps a queue of proposals. Each call raises `Refused` if the command fails."""

    @property
    def version(self) -> str:
        """The command's version. It is empty if the command does not run."""

    def checks_staleness(self) -> bool:
        """Tell whether the command itself refuses a proposal whose file has changed since."""

    def pending(self) -> list[HostProposal]: ...

    def accept(self, proposal_id: str) -> None:
        """Accept a proposal. The command writes the file itself."""

    def reject(self, proposal_id: str, reason: str) -> None: ...


class Host:
    """The conventions of a memory folder. A subclass sets the attributes that differ, and overrides methods."""

    name = "plain"
    agent = "Any agent"  # as `loads` calls it
    on_demand = "The agent reads it if a search finds it."  # why a note is not there from the start
    topic_folder = ""  # where a new note goes, if the agent would not find one beside its main file
    is_generated = False  # the host writes its files anew, so an edit does not last
    state_folder = ".reviewer"
    refs: re.Pattern[str] | None = None  # what alone is a memory, if not every Markdown file
    main_files: tuple[str, ...] = ()  # loaded at every start, so that no proposal retires one. Without `.md`
    takes_headers = True  # else marks go to the ledger
    needs_description = False  # even where it takes no other key
    hides_retired = False  # even a main file
    commits_each_write = False  # its agent's every edit is a git commit
    limits: tuple[Limit, ...] = ()

    def __init__(self, folder: Folder, settings: Settings, memory_folder: str | None = None) -> None:
        self.folder = folder
        self.settings = settings
        self.memory_folder = self.memory_folder_in(folder) if memory_folder is None else memory_folder
        self._prefix = f"{self.memory_folder}/" if self.memory_folder else ""

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        """Tell whether a folder is this host's, by signs that are there before we have written anything."""
        return True

    @classmethod
    def memory_folder_in(cls, folder: Folder) -> str:
        """Return the subfolder that holds the memories, or "" for the root. Refs start below it."""
        return ""

    @property
    def shared_file(self) -> str:
        """The path of the file of shared decisions. It has no Markdown ending, so no agent loads it."""
        return self._prefix + SHARED_NAME

    @property
    def program(self) -> HostProgram | None:
        return None

    def path_of(self, ref: str) -> str:
        """Return the path of a memory's file, from the stash's root."""
        if ref in self.folder.instruction_paths:
            return self.folder.instruction_paths[ref]
        path = self._prefix + file_of(ref)
        if not path.endswith(".md") and os.path.lexists(self.folder.root / f"{path}.md"):
            return f"{path}.md"  # `a.mdx.md` has the ref `a.mdx` too
        return path

    def ref_of(self, path: str) -> str | None:
        """Return the ref of the memory in a file, or None if the file is not a memory."""
        if path in self.folder.instruction_refs:
            return self.folder.instruction_refs[path]
        if not path.startswith(self._prefix) or not is_markdown(path):
            return None
        ref = ref_of_file(path[len(self._prefix) :])
        if not is_searched(ref.rpartition("/")[0]) or (self.refs and not self.refs.fullmatch(ref)):
            return None
        return ref

    def is_index_file(self, path: str) -> bool:
        """Tell whether a file is an index, whose lines are independent pointers to memories."""
        with suppress(Unreadable):
            return bool((ref := self.ref_of(path)) and self._kind_of(ref, self.folder.read(path) or b"") == "index")
        return False

    def summarise(self, ref: str, data: bytes) -> Memory:
        if ref in self.folder.instruction_paths:
            return summarise_instructions(ref, data)
        memory = summarise(ref, data, self.misreadings)
        return memory if (kind := self._kind_of(ref, data)) == "note" else memory._replace(kind=kind)

    def _kind_of(self, ref: str, data: bytes) -> FileKind:
        name = ref.rpartition("/")[2]
        if name in self.main_files:
            return "main"
        if f"{name}.md" == INDEX_NAME:
            return "index" if lists_notes(body_of(data)) else "main"
        return "main" if name in _INSTRUCTION_FILES else "note"

    def is_loaded_at_start(self, memory: Memory) -> bool:
        """Tell whether the agent is given this file at every start."""
        return memory.current and (memory.kind == "main" or f"{memory.ref}.md".rpartition("/")[2] == INDEX_NAME)

    def agent_of(self, memory: Memory) -> str:
        return self.agent

    def deliveries(self, memories: Memories) -> dict[str, Delivery]:
        """Return when the agent is given each of these files, by ref."""
        return {ref: self._delivery(memory) for ref, memory in memories.items()}

    def _delivery(self, memory: Memory) -> Delivery:
        if self.is_loaded_at_start(memory):
            return Delivery("start", "The host puts it into every session.")
        if memory.state not in RETIRED:
            return Delivery("on demand", self.on_demand)
        if self.hides_retired:
            return Delivery("never", f"It is {memory.state}.")
        return Delivery("on demand", f"It is {memory.state}, but a search can still find it.")

    def misreadings(self, document: Document) -> list[str]:
        """Return a sentence for each way in which the host would misread a document's header."""
        return []

    def takes_header(self, memory: Memory) -> bool:
        """Tell whether a file's marks go into its header. If not, they go into the ledger."""
        is_instruction = memory.ref.rpartition("/")[2] in _INSTRUCTION_FILES
        return self.takes_headers and memory.kind != "index" and not is_instruction

    def place_for(self, ref: str, retired: bool) -> str:
        """Return the ref that a memory must move to when it is retired or restored. Most hosts leave it in place."""
        return ref

    def caution_on_locks(self) -> str:
        """Return a warning if the host itself may change a locked memory, and else ""."""
        return ""

    def header_for_new(self, ref: str, description: str) -> Fields:
        """Return the header fields that the host expects in a new note."""
        return {"description": description}

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        """Add to an operation whatever else must be written for the agent to see it."""

    def follow_move(self, changes: Changeset, old_ref: str, new_ref: str, memories: Memories) -> None:
        """Point whatever lists a memory under its old ref at its new one."""

    def obstacle(self) -> str:
        """Return why the host forbids writing just now, or ""."""
        return ""

    def writing(self) -> AbstractContextManager[object]:
        """Return a context that keeps the host's own writer out while files are replaced."""
        return nullcontext()

    def record(self, paths: Collection[str]) -> None:
        """Have the host record these files, which have just been written. If it raises, the write is rolled back."""

    def publish(self, paths: Collection[str]) -> None:
        """Tell the host, once after a batch of operations, that these files have changed."""

    def faults(self, memories: Memories) -> Iterator[Fault]:
        """Yield each breach of the host's conventions, for `check`."""
        for limit, budget in self._measured():
            if budget.is_over:
                message = f"It has {budget.used}. {limit.effect}. Cut or condense claims."
                yield Fault("over_budget", ref_of_file(limit.files), message, mendable=False, warning=True)

    def mend(self, changes: Changeset, faults: list[Fault], memories: Memories) -> None:
        """Add the fixes for these faults to an operation."""
        raise Refused(f"{faults[0].ref}: this needs an edit by hand.")

    def budgets(self) -> list[Budget]:
        """Return how much of each of the host's limits is used."""
        return [budget for _, budget in self._measured()]

    def index_budget(self, path: str, data: bytes) -> Budget | None:
        """Measure a version of an index against the host's limit. None for a file that has no such limit."""
        return None

    def _measured(self) -> list[tuple[Limit, Budget]]:
        folder = self.folder.root / self.memory_folder
        return [(limit, budget) for limit in self.limits if (budget := limit.measure(folder))]

    def shelved(self) -> list[Shelved]:
        """Return the memories that the host itself has moved out of the stash."""
        return []

    def unshelve(self, changes: Changeset, shelved: Shelved) -> None:
        changes.write(self.path_of(shelved.ref), changes.read(shelved.path))

    def index_lines(self, path: str, data: bytes, memories: list[Memory]) -> list[str]:
        """Return the lines that point at these memories, if `data` is a version of an index."""
        return []

    def forget(self, changes: Changeset, ref: str, memories: Memories) -> None:
        """Remove what the host holds of a purged memory outside its own file."""


def body_of(data: bytes) -> str:
    """Return a file's text below its header, or all of it if the header cannot be read."""
    with suppress(Unreadable):
        return read_document(data).body
    return as_text(data)
