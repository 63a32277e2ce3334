"""Claude Code: notes listed in a `MEMORY.md`. A note that leaves the index leaves the agent's sight."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from reviewer.disk.changeset import Changeset, Touched, naming
from reviewer.disk.folder import Folder, is_searched
from reviewer.errors import Unreadable
from reviewer.hosts.claude_code.index import INDEX_NAME, Budget, Index, is_index, lists_notes
from reviewer.hosts.host import Fault, Host, Memories
from reviewer.markdown.document import read_document
from reviewer.markdown.splice import Fields, with_body, with_fields
from reviewer.memory.model import FileKind, Memory
from reviewer.memory.refs import file_of
from reviewer.memory.states import RETIRED, State
from reviewer.text.substitution import substitute

NOTICE_KEY = "retired"

_CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|\[\[([^\[\]|#\n]+)([|#][^\[\]\n]*)?\]\]", re.S)
_WHY = {
    State.DEPRECATED: "is out of date",
    State.SUPERSEDED: "is out of date",
    State.CONTRADICTED: "is wrong",
    State.ARCHIVED: "is out of use",
}


class ClaudeCodeHost(Host):
    name = "claude-code"

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        stores = _stores(folder)
        holds_agents = bool(stores) and folder.root.name.startswith("agent-memory")
        return holds_agents or any(_is_store(folder, store) for store in stores)

    def _kind_of(self, ref: str, data: bytes) -> FileKind:
        return "index" if lists_notes(data, if_empty=True) else "main"

    def summarise(self, ref: str, data: bytes) -> Memory:
        memory = super().summarise(ref, data)
        store = self._store_of(ref)[:-1]
        return memory._replace(scope=f"store={store} {memory.scope}".strip(), store=store) if store else memory

    def takes_header(self, memory: Memory) -> bool:
        return memory.kind == "note"

    def header_for_new(self, ref: str, description: str) -> Fields:
        return {"name": ref.rpartition("/")[2], "description": description}

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        for before, after, absorbed, replaced in (each for each in touched if each.after.kind == "note"):
            if after.state in RETIRED:
                if before is None or (before.state, before.successors) != (after.state, after.successors):
                    self._retire(changes, after, memories)
                if absorbed:
                    self._repoint_links(changes, after, memories)
            elif after.current and (before is None or before.state in RETIRED):
                self._set_notice(changes, after.ref, None)
                self._list(changes, after)
            elif before and (replaced or before.description != after.description):
                with self._index(changes, after.ref) as (index, target):
                    for entry in index.entries_for(target):
                        same = entry.hook == before.description
                        index.replace_hook(entry, after.description if same else substitute(entry.hook, replaced))

    def _retire(self, changes: Changeset, memory: Memory, memories: Memories) -> None:
        store = self._store_of(memory.ref)
        files = " and ".join(file_of(ref.removeprefix(store)) for ref in memory.successors)
        advice = f"Read {files} instead." if files else "Do not rely on it."
        self._set_notice(changes, memory.ref, f"This note {_WHY[memory.state]}. {advice}")
        if self._unlist(changes, memory.ref):
            for successor in filter(None, map(memories.get, memory.successors)):
                if successor.current:
                    self._list(changes, successor)

    def _set_notice(self, changes: Changeset, ref: str, notice: str | None) -> None:
        path = self.path_of(ref)
        document = changes.document(path)
        written = document.scalar(NOTICE_KEY)
        if not written or written.startswith("This note "):  # else the key is someone else's
            with naming(path):
                changes.save(path, with_fields(document, {NOTICE_KEY: notice}))

    def _unlist(self, changes: Changeset, ref: str) -> bool:
        with self._index(changes, ref) as (index, target):
            removed = index.remove(target)
        if removed:
            changes.keep(f"index:{ref}", json.dumps(removed))
        return bool(removed)

    def _list(self, changes: Changeset, memory: Memory) -> None:
        with self._index(changes, memory.ref) as (index, target):
            if not index.entries_for(target):
                kept = json.loads(changes.kept(f"index:{memory.ref}") or "[]")
                for row, line in kept:
                    index.insert(row, line)
                if not kept:
                    index.append(target, memory.description)

    def _repoint_links(self, changes: Changeset, absorbed: Memory, memories: Memories) -> None:
        """A link to a merged note leads on to the one that holds its claims now."""
        survivor = memories[absorbed.successors[0]]
        store = self._store_of(absorbed.ref)
        old_names = {absorbed.name, absorbed.ref.removeprefix(store), file_of(absorbed.ref.removeprefix(store))}
        new_name = survivor.name or survivor.ref.removeprefix(store)
        old_names.discard(new_name)

        def repoint(text: str) -> str:
            return _CODE_OR_LINK.sub(
                lambda link: f"[[{new_name}{link[2] or ''}]]" if link[1] in old_names else link[0], text
            )

        for memory in list(memories.values()):
            if memory.current and memory.retirable and self._store_of(memory.ref) == store:
                path = self.path_of(memory.ref)
                if memory.ref not in (absorbed.ref, survivor.ref) and self._mentions(path, old_names):
                    document = changes.document(path)
                    changes.save(path, with_body(document, repoint(document.body)))
        with self._index(changes, absorbed.ref) as (index, _):
            index.lines = [repoint(line) for line in index.lines]

    def _mentions(self, path: str, names: set[str]) -> bool:
        with suppress(Unreadable):
            body = read_document(self.folder.read(path) or b"").body
            return any(f"[[{name}" in body for name in names if name)
        return False

    def faults(self, memories: Memories) -> Iterator[Fault]:
        listed, indexed_stores = set(), {}
        for store, index in self._indexes():
            indexed_stores[store] = "".join(index.lines)
            for entry in index.entries():
                ref, where = store + entry.target, f"{store}{INDEX_NAME} line {entry.row + 1}"
                listed.add(ref)
                if ref in memories and memories[ref].state in RETIRED:
                    yield Fault("index_disagrees", ref, f"{where} lists it, but it is {memories[ref].state}.")
                elif not (self.folder.root / self.path_of(ref)).exists():
                    yield Fault("dead_index_line", ref, f"{where} points at a file that is not there.")
            if cut_off := index.budget("").cut_off:
                message = f"The agent never loads its last {len(cut_off)} lines, from: {cut_off[0][:80]}"
                yield Fault("index_cut_off", f"{store}MEMORY", f"{message}. Retire or merge notes.", mendable=False)
        for memory in memories.values():
            store = self._store_of(memory.ref)
            named = memory.ref in listed or file_of(memory.ref.removeprefix(store)) in indexed_stores.get(store, "")
            if memory.current and memory.kind == "note" and store in indexed_stores and not named:
                yield Fault("orphan", memory.ref, f"{INDEX_NAME} has no line for it, so the agent is not told of it.")

    def mend(self, changes: Changeset, fault: Fault, memories: Memories) -> None:
        if fault.kind == "orphan":
            self._list(changes, memories[fault.ref])
        elif fault.ref in memories and memories[fault.ref].current:
            with self._index(changes, fault.ref) as (index, target):
                for entry in index.entries_for(target):
                    index.replace_hook(entry, memories[fault.ref].description)
        else:
            self._unlist(changes, fault.ref)

    def budgets(self) -> list[Budget]:
        return [index.budget(store + INDEX_NAME) for store, index in self._indexes()]

    def index_lines(self, path: str, data: bytes, refs: list[str]) -> list[str]:
        if (store := path.removesuffix(INDEX_NAME)) == path:
            return []
        with suppress(Unreadable):
            index = Index(data)
            return [line for ref in refs if ref.startswith(store) for _, line in index.remove(ref.removeprefix(store))]
        return []

    def forget(self, changes: Changeset, ref: str) -> None:
        with self._index(changes, ref) as (index, target):
            index.remove(target)

    def _store_of(self, ref: str) -> str:
        """With its slash; empty where the stash is itself one store."""
        first, slash, _ = ref.partition("/")
        root = self.folder.root
        own_index = slash and ((root / first / INDEX_NAME).exists() or not (root / INDEX_NAME).exists())
        return f"{first}/" if own_index else ""

    def _indexes(self) -> Iterator[tuple[str, Index]]:
        for store in _stores(self.folder):
            with suppress(Unreadable):
                yield store, Index(self.folder.read(store + INDEX_NAME))

    @contextmanager
    def _index(self, changes: Changeset, ref: str) -> Iterator[tuple[Index, str]]:
        store = self._store_of(ref)
        path = store + INDEX_NAME
        with naming(path):
            index = Index(changes.read(path))
        lines = list(index.lines)
        yield index, ref.removeprefix(store)
        if index.lines != lines:
            changes.write(path, index.encode())


def _stores(folder: Folder) -> list[str]:
    below = sorted(path.parent.name for path in folder.root.glob(f"*/{INDEX_NAME}"))
    stores = [f"{name}/" for name in below if is_searched(name) and not (folder.root / name).is_symlink()]
    return ["", *stores] if (folder.root / INDEX_NAME).exists() else stores


def _is_store(folder: Folder, store: str) -> bool:
    """By its index; or, once every line is retired from that, by the headers that Claude Code writes."""
    if is_index(folder, store + INDEX_NAME):
        return True
    for note in islice((folder.root / store).glob("*.md"), 5):
        with suppress(Unreadable):
            document = read_document(folder.read(store + note.name) or b"")
            if document.scalar(NOTICE_KEY) or all(map(document.scalar, ("name", "description", "type"))):
                return True
    return False
