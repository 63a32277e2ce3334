"""What is compared with a stash but never written: the project's instructions, and other agents' stores."""

import posixpath
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.memory.model import FileKind, Memory
from reviewer.memory.summary import summarise
from reviewer.project.agent_files import instruction_files, memory_files


class Outside:
    """The ref of each is its path in the project. `own` is the folder of the stash's memories."""

    def __init__(self, project: Path | None, own: Path) -> None:
        self.memories: dict[str, Memory] = {}
        self.sources: dict[str, bytes] = {}
        if project is None:
            return
        folder = Folder(project)
        inside = f"{own.relative_to(project).as_posix()}/".removeprefix("./") if own.is_relative_to(project) else "/"
        self._add("instructions", {p: d for p, d in instruction_files(folder).items() if not p.startswith(inside)})
        self._add("neighbour", memory_files(folder, inside))

    def _add(self, kind: FileKind, files: dict[str, bytes]) -> None:
        for path, data in files.items():
            store = posixpath.dirname(path) if kind == "neighbour" else ""
            self.memories[path] = summarise(path, data)._replace(kind=kind, store=store)
            self.sources[path] = data
