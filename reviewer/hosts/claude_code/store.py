"""One agent's notes, with the index and sub-indexes that list them."""

import json
import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial

from reviewer.disk.changeset import Changeset, naming
from reviewer.errors import Refused, Unreadable
from reviewer.hosts.claude_code.index import Index, Listed, Removed
from reviewer.hosts.index_entries import INDEX_NAME, Link, links_in
from reviewer.memory.model import Memory
from reviewer.memory.refs import file_of, ref_of_file
from reviewer.memory.states import RETIRED
from reviewer.project.locate import project_of

_HUB_LINKS = 3
_FILE_NAME = re.compile(r"(?<![\w(/.-])[\w./-]{1,200}\.md\b")


class Store:
    """One agent's notes and indexes. Edits to the indexes are held in memory until `save`."""

    def __init__(self, changes: Changeset, prefix: str, memories: Iterable[Memory]) -> None:
        self._changes, self._prefix = changes, prefix
        self.memories = {memory.ref: memory for memory in memories}
        self._by_path = {_composed(ref): ref for ref in self.memories}
        names = [(posixpath.basename(ref), ref) for ref in self.memories]
        names += [(memory.name, ref) for ref, memory in self.memories.items() if memory.name]
        names.sort(key=lambda pair: self.memories[pair[1]].current)  # the last of a name wins
        self._by_name = {_composed(name).casefold(): ref for name, ref in names}
        main = prefix + INDEX_NAME
        paths = (file_of(ref) for ref, memory in sorted(self.memories.items()) if memory.kind == "index")
        self.indexes = [self.read(path, changes.read(path)) for path in dict.fromkeys((main, *paths))]
        self.main = self.indexes[0]
        self._as_read = {index.path: list(index.lines) for index in self.indexes}

    def read(self, path: str, data: bytes | None) -> Index:
        with naming(path):
            index = Index(path, data, cache(partial(self._resolve, posixpath.dirname(path))))
        index.missing_names = dict(self._missing_names(index))
        return index

    def _missing_names(self, index: Index) -> Iterator[tuple[str, str]]:
        """Yield each bare file name that stands for a missing note, with its ref.

        Such a name may mean a file of the project. It means a note where most names in its list or table do.
        """
        folder, root = posixpath.dirname(index.path), self._changes.folder.root
        for links in index.bare_names():
            missing = [link.target for link in links if not self._resolve(folder, link)]
            if missing and len(links) > 2 * len(missing):
                project = project_of(root) or root
                for name in missing:
                    if "/" not in name and not name.isupper() and not os.path.lexists(project / file_of(name)):
                        yield name, posixpath.join(folder, name)

    def save(self) -> None:
        for index in self.indexes:
            if index.lines != self._as_read[index.path]:
                self._changes.write(index.path, index.encode())

    def entries(self, ref: str = "") -> Iterator[tuple[Index, Listed]]:
        return ((index, listed) for index in self.indexes for listed in index.entries(ref))

    def named(self) -> set[str]:
        """Return the refs that any index lists or mentions."""
        return {ref for index in self.indexes for ref in index.named()}

    def unlisted(self, refs: Iterable[str]) -> list[str]:
        """Return those of these notes that no index and no hub names."""
        named = self._mentioned(self.indexes) | {ref_of_file(self.main.path)}
        unnamed = [ref for ref in refs if ref not in named]
        reached = self._through_hubs(named) if unnamed else named
        return [ref for ref in unnamed if ref not in reached]

    def reached(self, cut_at_line: int | None = None) -> set[str]:
        """Return the notes that the main index leads to from above that line, even through sub-indexes and hubs."""
        given = self.main.lines if cut_at_line is None else self.main.lines[: cut_at_line - 1]
        index = self.read(self.main.path, "".join(given).encode(errors="replace"))
        return self._through_hubs(self._mentioned([index]) - {ref_of_file(index.path)})

    def _mentioned(self, indexes: list[Index]) -> set[str]:
        """Return the notes that these indexes link to, or whose file they name in passing."""
        names = {name for index in indexes for name in _FILE_NAME.findall("".join(index.lines))}
        linked = {ref for index in indexes for ref in index.named()}
        return linked | {self._prefix + ref_of_file(name) for name in names}

    def _through_hubs(self, refs: set[str]) -> set[str]:
        """Return these notes with all that hubs among them lead to. A hub lists notes, or links to several."""
        reached, waiting = set(refs), list(refs)
        unreached = {ref for ref, memory in self.memories.items() if memory.current and file_of(ref) != self.main.path}
        unreached -= reached
        while waiting and unreached:
            memory = self.memories.get(waiting.pop())
            if memory is None or not memory.current or file_of(memory.ref) == self.main.path:
                continue
            with suppress(Refused, Unreadable):
                path = file_of(memory.ref)
                data = self._changes.folder.read(path) or b""
                if b".md" not in data and b"[[" not in data:
                    continue
                note = self.read(path, data)
                linked = note.named().keys() & self.memories.keys()
                if linked - reached and (len(linked) >= _HUB_LINKS or note.entries()):
                    waiting += linked - reached
                    reached |= linked
                    unreached -= linked
        return reached

    def unlist(self, ref: str) -> bool:
        """Cut a note's entries. A note that only their hooks had named gets an entry in the same index."""
        named = self.named()
        removed = {index: lines for index in self.indexes if (lines := index.remove(ref))}
        if removed:
            kept = [[*line, index.path] for index, lines in removed.items() for line in lines]
            self._changes.keep(f"index:{ref}", json.dumps(kept))
        for index, lines in removed.items():
            self._list_mentioned(index, lines, (named - self.named() - {ref}) & self.memories.keys())
        return bool(removed)

    def _list_mentioned(self, index: Index, removed: list[Removed], unnamed: set[str]) -> None:
        """List the notes that these lines mentioned. Where entries would take more room, their links share one line."""
        folder = posixpath.dirname(index.path)
        rows = (row for line in removed for row in line.text.splitlines())
        links = {self._resolve(folder, link): row[link.start : link.end] for row in rows for link in links_in(row)}
        refs = sorted(ref for ref in unnamed & links.keys() if self.memories[ref].current)
        before = list(index.lines)
        for ref in refs:
            index.append(ref, self.memories[ref].description)
        added = index.lines[len(before) :]
        freed = sum(
            len(line.text.encode(errors="replace")) - len(line.left.encode(errors="replace")) for line in removed
        )
        if len(added) > len(removed) or len("".join(added).encode(errors="replace")) > freed:
            ending = added[0][len(added[0].rstrip("\r\n")) :]
            index.lines[len(before) :] = ["- " + " ".join(links[ref] for ref in refs) + ending]

    def relist(self, memory: Memory) -> None:
        """List a note where it stood before it was retired, or else at the end of the main index.

        It goes to the end too if its old place would push other lines past the load limit.
        """
        if any(self.entries(memory.ref)):
            return
        kept = json.loads(self._changes.kept(f"index:{memory.ref}") or "[]")
        for path in {fields[5] for fields in kept if fields[5:]} - self._as_read.keys():
            if (emptied := self.memories.get(ref_of_file(path))) and emptied.current:  # it no longer reads as an index
                self.indexes.append(self.read(path, self._changes.read(path)))
                self._as_read[path] = list(self.indexes[-1].lines)
        if not (kept and self.if_room(lambda: self._put_back(memory.ref, kept)) and any(self.entries(memory.ref))):
            self.main.append(memory.ref, memory.description)

    def if_room(self, edit: Callable[[], None]) -> bool:
        """Make an edit, and take it back if it pushes more lines past the load limit. Return whether it stays."""
        before, cut_off = [list(index.lines) for index in self.indexes], len(self.main.budget().cut_off)
        edit()
        if len(self.main.budget().cut_off) <= cut_off:
            return True
        for index, lines in zip(self.indexes, before, strict=True):
            index.lines = lines
        return False

    def _put_back(self, ref: str, kept: list[list[object]]) -> None:
        """Write a note's stored lines again, without the neighbours in them that have since been retired or deleted."""
        listed_before = {listed.ref for _, listed in self.entries()}
        for fields in kept:
            index = next((index for index in self.indexes if [index.path] == fields[5:]), self.main)
            index.put_back(Removed(*fields[:5]))  # type: ignore[arg-type]
        for other in {listed.ref for _, listed in self.entries()} - listed_before - {ref}:
            if other not in self.memories or self.memories[other].state in RETIRED:
                for index in self.indexes:
                    index.remove(other)

    def _resolve(self, folder: str, link: Link) -> str:
        """Return the ref that a link leads to, or the one that its note would have if there were one.

        A bare file name that matches no note gives "", since it may mean a file of the project.
        """
        target = link.target.removeprefix(f"{self._changes.folder.root.as_posix()}/")
        starts = (folder, self._prefix) if target == link.target else ("",)
        refs = [posixpath.normpath(posixpath.join(start, target)) for start in starts]
        known = [self._by_path.get(_composed(ref)) for ref in refs]
        if link.form == "wiki":
            known.append(self._by_name.get(_composed(target).casefold()))
        return next(filter(None, known), "" if link.form == "name" else refs[0])


def _composed(text: str) -> str:
    """Return a name in one Unicode form. macOS and an editor may spell an accented name differently."""
    return unicodedata.normalize("NFC", text)
