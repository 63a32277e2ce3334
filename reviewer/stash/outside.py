"""The notes in a project's other stores, which are compared with a stash but never written."""

import posixpath
from collections.abc import Container
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.memory.model import Memory
from reviewer.memory.summary import summarise
from reviewer.project.agent_files import memory_files


class Outside:
    """The notes of the other stores, by their paths in the project. `own` is the stash's memory folder."""

    def __init__(self, project: Path | None, own: Path, taken: Container[str]) -> None:
        self.memories: dict[str, Memory] = {}
        self.sources: dict[str, bytes] = {}
        if project is None:
            return
        inside = f"{own.relative_to(project).as_posix()}/".removeprefix("./") if own.is_relative_to(project) else "/"
        for path, data in memory_files(Folder(project), inside).items():
            if path not in taken:
                self.memories[path] = summarise(path, data)._replace(kind="neighbour", store=posixpath.dirname(path))
                self.sources[path] = data
