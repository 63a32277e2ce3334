"""Serena: its agent is given the names of memories. Two lists of patterns in its config hide one, or protect it."""

import os
import re
from pathlib import Path

from reviewer.disk.changeset import Changeset, Touched, naming
from reviewer.disk.folder import Folder
from reviewer.hosts.host import Memories
from reviewer.hosts.others.kinds import InHome
from reviewer.markdown.document import parse_document
from reviewer.markdown.encoding import decode, newline_of
from reviewer.markdown.splice import with_fields
from reviewer.memory.states import RETIRED
from reviewer.settings import Settings

_CONFIGS = ("project.yml", "serena_config.yml")  # of a project, and of the global memories
_IGNORED, _READ_ONLY = "ignored_memory_patterns", "read_only_memory_patterns"


class SerenaHost(InHome):
    name = "serena"
    agent = "Serena"
    on_demand = "The agent is told its name, and may ask for it."
    hides_retired = True

    def __init__(self, folder: Folder, settings: Settings, memory_folder: str | None = None) -> None:
        super().__init__(folder, settings, memory_folder)
        self._configs = [name if self.memory_folder else f"../{name}" for name in _CONFIGS]
        if folder.root.name == "memories":
            folder.beside.update(self._configs)

    @classmethod
    def has_marks(cls, home: Path | None, memories: Path) -> bool:
        return bool(home and (home.name == ".serena" or any(os.path.isfile(home / name) for name in _CONFIGS)))

    def is_index_file(self, path: str) -> bool:
        return path in self._configs or super().is_index_file(path)

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        for before, after, *_ in touched:
            if after.state in RETIRED or (before and before.state in RETIRED):
                self._set_listed(changes, _IGNORED, after.ref, after.state in RETIRED)
            if after.hot or (before and before.hot):
                self._set_listed(changes, _READ_ONLY, after.ref, after.hot)

    def forget(self, changes: Changeset, ref: str, memories: Memories) -> None:
        for key in (_IGNORED, _READ_ONLY):
            self._set_listed(changes, key, ref, False)

    def _set_listed(self, changes: Changeset, key: str, ref: str, listed: bool) -> None:
        """Add a memory to one of the lists in Serena's config, or take it out."""
        is_in_reach = self.memory_folder or self.folder.beside
        path = next((path for path in self._configs if is_in_reach and changes.read(path) is not None), None)
        if path is None:
            if listed:
                changes.notes.append(f"Serena was not told: there is no {_CONFIGS[0]} beside its memories.")
            return
        with naming(path):
            text, encoding = decode(changes.read(path) or b"")
            pattern = re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", ref)
            changes.write(path, encoding.encode(_with_item(text, key, pattern, listed)))


def _with_item(text: str, key: str, item: str, listed: bool) -> str:
    """Return a YAML file with an item added to the list under `key`, or taken out.

    The file is edited as if it were a header. Where it can be, only that one line changes, so that comments stay.
    """
    newline = newline_of(text)
    opening = re.match(r"(?:\s*#.*\n)*\s*---[ \t]*\r?\n", text)
    head, source, fence = opening[0] if opening else "", text[opening.end() if opening else 0 :], f"---{newline}"
    source += newline if source and not source.endswith("\n") else ""
    document = parse_document(fence + source + fence)
    items = list(document.strings(key))
    if (item in items) == listed:
        return text
    wanted = [*items, item] if listed else [other for other in items if other != item]
    respelled = with_fields(document, {key: wanted}).text
    entry = document.header.entries.get(key)
    if entry and wanted and source[entry.value_start] == "-":
        end = source.index("\n", entry.end) + 1
        start = source.rfind("\n", 0, entry.value_start) + 1
        lines = source[start:end].splitlines(keepends=True)
        if listed:
            lines.append(source[start : entry.value_start] + "- '" + item.replace("'", "''") + f"'{newline}")
        else:
            lines = [line for line in lines if line.strip(" -\r\n'\"") != item]
        edited = source[:start] + "".join(lines) + source[end:]
        if list(parse_document(fence + edited + fence).strings(key)) == wanted:
            return head + edited
    return head + respelled[len(fence) : -len(fence)]
