"""Claude Code keeps notes that a `MEMORY.md` lists. The agent is not told of a note that leaves this index."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from reviewer.disk.changeset import Changeset, Touched
from reviewer.disk.folder import Folder, is_searched
from reviewer.errors import Refused, Unreadable
from reviewer.hosts.budget import Budget, Delivery
from reviewer.hosts.claude_code.index import Index
from reviewer.hosts.claude_code.notices import set_notice
from reviewer.hosts.claude_code.store import Store
from reviewer.hosts.host import Fault, Host, Memories, body_of
from reviewer.hosts.index_entries import INDEX_NAME, lists_notes
from reviewer.markdown.document import read_document
from reviewer.markdown.splice import Fields, with_body
from reviewer.memory.model import FileKind, Memory
from reviewer.memory.refs import file_of
from reviewer.memory.states import RETIRED
from reviewer.memory.summary import NOTICE_KEY
from reviewer.text.substitution import substitute

_CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|\[\[([^\[\]|#\n]+)([|#][^\[\]\n]*)?\]\]", re.S)
_PUT_AWAY = re.compile(r"(?:^|/)_?(?:archived?|retired)(?:-\d+)?/", re.I)
_SUB_INDEX_SHARE = 0.75  # of its lines


class ClaudeCodeHost(Host):
    name = "claude-code"
    agent = "Claude Code"
    on_demand = "The index leads to it."
    has_load_limit = True

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        stores = _prefixes(folder)
        holds_agents = bool(stores) and folder.root.name.startswith("agent-memory")
        return holds_agents or any(_is_store(folder, store) for store in stores)

    def _kind_of(self, ref: str, data: bytes) -> FileKind:
        if f"/{ref}.md".endswith(f"/{INDEX_NAME}"):
            return "main" if lists_notes(body_of(data)) is False else "index"
        is_named_so = "index" in ref.lower()
        may_be_index = (b"](" in data or b"[[" in data) and (is_named_so or b"\ndescription:" not in data)
        if may_be_index and lists_notes(body_of(data), 0.5 if is_named_so else _SUB_INDEX_SHARE, in_list=True):
            return "index"
        return super()._kind_of(ref, data)

    def summarise(self, ref: str, data: bytes) -> Memory:
        memory = super().summarise(ref, data)
        store = "" if memory.is_instructions else self._prefix_of(ref)[:-1]
        return memory._replace(scope=f"store={store} {memory.scope}".strip(), store=store) if store else memory

    def is_loaded_at_start(self, memory: Memory) -> bool:
        if memory.ref.rpartition("/")[2] not in ("MEMORY", "GEMINI"):
            return False
        return "/" not in memory.ref.removeprefix(self._prefix_of(memory.ref))

    def agent_of(self, memory: Memory) -> str:
        """Return the subagent whose store holds the file, or else the program."""
        root = self.folder.root
        subagent = memory.store or (root.name if root.parent.name.startswith("agent-memory") else "")
        return f"{self.agent}: {subagent}" if subagent else self.agent

    def deliveries(self, memories: Memories) -> dict[str, Delivery]:
        found = super().deliveries(memories)
        for prefix, group in self._grouped(memories).items():
            waiting = [memory for memory in group if found[memory.ref].when == "on demand"]
            with suppress(Refused):
                if waiting:
                    found |= self._out_of_reach(Store(Changeset(self.folder), prefix, group), waiting)
        return found

    def _out_of_reach(self, store: Store, memories: list[Memory]) -> Iterator[tuple[str, Delivery]]:
        """Yield each of these notes that the loaded part of the index does not lead to, with the reason."""
        cut_at_line = store.main.budget().cut_at_line if self.has_load_limit else None
        reached = store.reached(cut_at_line)
        listed = store.reached() if cut_at_line else reached
        for memory in (memory for memory in memories if memory.ref not in reached):
            if memory.state in RETIRED:
                why = f"It is {memory.state}, and no index lists it."
            elif memory.ref in listed:
                why = f"{INDEX_NAME} is cut off before the line that leads to it."
            else:
                why = f"Nothing leads to it from {INDEX_NAME}."
            yield memory.ref, Delivery("never", why)

    def takes_header(self, memory: Memory) -> bool:
        return memory.kind == "note"

    def header_for_new(self, ref: str, description: str) -> Fields:
        return {"name": ref.rpartition("/")[2], "description": description}

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        notes = [note for note in touched if note.after.kind == "note" and _concerns_index(note)]
        for prefix, store in self._stores(changes, memories, (note.after.ref for note in notes)).items():
            cut_off = len(store.main.budget().cut_off)
            for note in notes:
                if note.after.ref in store.memories:
                    self._follow(changes, prefix, store, note)
            if self.has_load_limit and len(store.main.budget().cut_off) > cut_off:
                changes.notes.append(f"{store.main.path} is full: the agent does not load its last line.")
            store.save()

    def follow_move(self, changes: Changeset, old_ref: str, new_ref: str, memories: Memories) -> None:
        for store in self._stores(changes, memories, [old_ref, new_ref]).values():
            is_listed = any(store.entries(new_ref))
            for index in store.indexes:
                if is_listed:
                    index.remove(old_ref)
                else:
                    index.repoint(old_ref, new_ref)
            store.save()

    def _follow(self, changes: Changeset, prefix: str, store: Store, touched: Touched) -> None:
        """Update a note's index entry and its notice, after it was retired, restored, added or edited."""
        before, after, absorbed, replaced = touched
        if after.state in RETIRED:
            if before is None or (before.state, before.successors) != (after.state, after.successors):
                self._retire(changes, prefix, store, after)
            if absorbed:
                self._repoint_links(changes, prefix, store, after)
            for index in store.indexes:
                if (row := index.named().get(after.ref)) is not None:
                    changes.notes.append(f"{index.path} line {row + 1} still mentions {after.ref} in its own text.")
        elif after.current and (before is None or before.state in RETIRED):
            set_notice(changes, self.path_of(after.ref), after.state, [])
            if changes.kept(f"index:{after.ref}") or after.ref not in store.named():
                store.relist(after)
        elif before:
            for index, listed in reversed(list(store.entries(after.ref))):
                hook = index.hook_of(listed)
                was_description = hook == before.description
                index.replace_hook(listed, after.description if was_description else substitute(hook, replaced))

    def _retire(self, changes: Changeset, prefix: str, store: Store, memory: Memory) -> None:
        files = [file_of(ref.removeprefix(prefix)) for ref in memory.successors]
        set_notice(changes, self.path_of(memory.ref), memory.state, files)
        if store.unlist(memory.ref):
            for successor in filter(None, map(store.memories.get, memory.successors)):
                if successor.current and successor.kind == "note":
                    store.relist(successor)

    def _repoint_links(self, changes: Changeset, prefix: str, store: Store, absorbed: Memory) -> None:
        """Point the wiki links to a merged note at the note that now holds its claims."""
        if (survivor := store.memories.get(absorbed.successors[0])) is None:
            return
        old_names = {absorbed.name, absorbed.ref.removeprefix(prefix), file_of(absorbed.ref.removeprefix(prefix))}
        new_name = survivor.name or survivor.ref.removeprefix(prefix)
        old_names.discard(new_name)

        def repoint(text: str) -> str:
            return _CODE_OR_LINK.sub(
                lambda link: f"[[{new_name}{link[2] or ''}]]" if link[1] in old_names else link[0], text
            )

        for memory in store.memories.values():
            if memory.current and memory.retirable and memory.ref not in (absorbed.ref, survivor.ref):
                path = self.path_of(memory.ref)
                if self._mentions(path, old_names):
                    document = changes.document(path)
                    changes.save(path, with_body(document, repoint(document.body)))
        for index in store.indexes:
            index.lines = [repoint(line) for line in index.lines]

    def _mentions(self, path: str, names: set[str]) -> bool:
        with suppress(Unreadable):
            body = read_document(self.folder.read(path) or b"").body
            return any(f"[[{name}" in body for name in names if name)
        return False

    def faults(self, memories: Memories) -> Iterator[Fault]:
        yield from super().faults(memories)
        groups = self._grouped(memories)
        for prefix in _prefixes(self.folder):
            with suppress(Refused):  # an index that cannot be read is a finding of its own
                yield from self._faults_of(prefix, Store(Changeset(self.folder), prefix, groups[prefix]), memories)

    def _faults_of(self, prefix: str, store: Store, memories: Memories) -> Iterator[Fault]:
        for index, (row, ref, _) in store.entries():
            where = f"{index.path} line {row + 1}"
            if ref in store.memories and memories[ref].state in RETIRED:
                yield Fault("index_disagrees", ref, f"{where} lists it, but it is {memories[ref].state}.")
            elif ref not in memories and not os.path.exists(self.folder.root / file_of(ref)):
                yield Fault("dead_index_line", ref, f"{where} points at a file that is not there.")
        if self.has_load_limit and (cut_off := store.main.budget().cut_off):
            message = f"The agent never loads its last {len(cut_off)} lines of text, from: {cut_off[0][:80]}"
            yield Fault("index_cut_off", f"{prefix}MEMORY", message, mendable=False)
        notes = (ref for ref, memory in store.memories.items() if memory.current and memory.kind != "main")
        for ref in store.unlisted(notes):
            file = file_of(ref.removeprefix(prefix))
            if file != INDEX_NAME and not _PUT_AWAY.search(file):
                yield Fault("orphan", ref, f"{INDEX_NAME} has no line for it, so the agent is not told of it.")

    def mend(self, changes: Changeset, faults: list[Fault], memories: Memories) -> None:
        """Mend the index. Dead lines are removed first, so that there is room for new ones."""
        stores = self._stores(changes, memories, (fault.ref for fault in faults))
        for store in stores.values():
            for fault in faults:
                if fault.ref not in memories or memories[fault.ref].state in RETIRED:
                    store.unlist(fault.ref)
            for memory in (store.memories.get(fault.ref) for fault in faults):
                if memory and memory.current and not self._mend_line(store, memory):
                    changes.notes.append(f"{memory.ref} is not mended: {store.main.path} is full.")
            store.save()

    def _mend_line(self, store: Store, memory: Memory) -> bool:
        """Give a note an entry with its description. Return False if the index has no room for that."""

        def mend() -> None:
            for index, listed in reversed(list(store.entries(memory.ref))):
                index.replace_hook(listed, memory.description)
            store.relist(memory)

        if self.has_load_limit:
            return store.if_room(mend)
        mend()
        return True

    def budgets(self) -> list[Budget]:
        found = []
        for path in (prefix + INDEX_NAME for prefix in _prefixes(self.folder) if self.has_load_limit):
            with suppress(Unreadable):
                found.append(Index(path, self.folder.read(path), lambda _: "").budget())
        return found

    def index_budget(self, path: str, data: bytes) -> Budget | None:
        is_limited = self.has_load_limit and path == self._prefix_of(path) + INDEX_NAME
        return Index(path, data, lambda _: "").budget() if is_limited else None

    def index_lines(self, path: str, data: bytes, memories: list[Memory]) -> list[str]:
        if (ref := self.ref_of(path)) is None or self._kind_of(ref, data) == "note":
            return []
        with suppress(Refused):
            index = Store(Changeset(self.folder), self._prefix_of(ref), memories).read(path, data)
            return [line.own or line.text for memory in memories for line in index.remove(memory.ref)]
        return []

    def forget(self, changes: Changeset, ref: str, memories: Memories) -> None:
        for store in self._stores(changes, memories, [ref]).values():
            for index in store.indexes:
                index.remove(ref)
            store.save()

    def _stores(self, changes: Changeset, memories: Memories, refs: Iterable[str]) -> dict[str, Store]:
        """Return the stores that hold these refs, by prefix.

        If a ref has no note, every store is returned, since a dead line in any of them may point at it.
        """
        refs = list(refs)
        prefixes = {self._prefix_of(ref) for ref in refs if not ref.startswith("../")}
        if any(ref not in memories for ref in refs):
            prefixes.update(_prefixes(self.folder))
        groups = self._grouped(memories) if prefixes else {}
        return {prefix: Store(changes, prefix, groups[prefix]) for prefix in sorted(prefixes) if prefix != "/"}

    def _grouped(self, memories: Memories) -> dict[str, list[Memory]]:
        """Return the notes by the prefix of their store."""
        groups, prefixes = defaultdict(list), {}
        for memory in list(memories.values()):
            if memory.is_instructions:
                continue
            if (top := memory.ref[: memory.ref.find("/") + 1]) not in prefixes:
                prefixes[top] = self._prefix_of(memory.ref)
            groups[prefixes[top]].append(memory)
        return groups

    def _prefix_of(self, ref: str) -> str:
        """Return the folder of the ref's store, with its slash. It is empty where the stash is itself one store."""
        first, slash, _ = ref.partition("/")
        root = self.folder.root
        own_index = slash and ((root / first / INDEX_NAME).exists() or not (root / INDEX_NAME).exists())
        return f"{first}/" if own_index else ""


def _concerns_index(touched: Touched) -> bool:
    before, after, _, replaced = touched
    if before is None or replaced or after.state in RETIRED or before.state in RETIRED:
        return True
    return before.description != after.description


def _prefixes(folder: Folder) -> list[str]:
    """Return the prefix of each store in the folder that has an index."""
    below = sorted(path.parent.name for path in folder.root.glob(f"*/{INDEX_NAME}"))
    stores = [f"{name}/" for name in below if is_searched(name) and not (folder.root / name).is_symlink()]
    return ["", *stores] if (folder.root / INDEX_NAME).exists() else stores


def _is_store(folder: Folder, prefix: str) -> bool:
    """Tell whether a folder is a Claude Code store: by its place, by its index, or by the headers of its notes."""
    if ".claude" in folder.root.parts[-4:] and "worktrees" not in folder.root.parts[-4:]:
        return True
    with suppress(Unreadable):
        if lists_notes(body_of(folder.read(prefix + INDEX_NAME) or b"")):
            return True
    for note in islice((folder.root / prefix).glob("*.md"), 5):
        with suppress(Unreadable):
            document = read_document(folder.read(prefix + note.name) or b"")
            if document.scalar(NOTICE_KEY) or all(map(document.scalar, ("name", "description", "type"))):
                return True
    return False
