"""Two traits that several hosts share."""

import os
import re
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.hosts.host import Host
from reviewer.memory.model import Memory
from reviewer.memory.states import STATE_KEY, State

_RETIRED = re.compile(r"retired(?:-\d+)?/")


class InHome(Host):
    """It has a folder of its own with `memories/` in it, and either may be opened."""

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        memories = folder.root / cls.memory_folder_in(folder)
        return cls.has_marks(memories.parent if memories.name == "memories" else None, memories)

    @classmethod
    def has_marks(cls, home: Path | None, memories: Path) -> bool:
        """`home` is None for memories that were copied elsewhere."""
        raise NotImplementedError

    @classmethod
    def memory_folder_in(cls, folder: Folder) -> str:
        return "memories" if folder.root.name != "memories" and os.path.isdir(folder.root / "memories") else ""


class LoadsFiles(Host):
    """Its agent is given files whatever their header says. So a retired one moves to `retired/`, out of its reach."""

    hides_retired = True
    retired_ending = ""  # for a host that would find a `.md` file there too

    def place_for(self, ref: str, retired: bool) -> str:
        is_away = _RETIRED.match(ref)
        if retired == bool(is_away):
            return ref
        if is_away:
            return ref[is_away.end() :].removesuffix(self.retired_ending)
        ending = "" if ref.endswith(self.retired_ending) else self.retired_ending
        place, number = f"retired/{ref}{ending}", 1
        while os.path.lexists(self.folder.root / self.path_of(place)):
            number += 1
            place = f"retired-{number}/{ref}{ending}"
        return place

    def summarise(self, ref: str, data: bytes) -> Memory:
        """Its place still tells that a file is retired, where the mark in the ledger is lost or was never cloned."""
        memory = super().summarise(ref, data)
        is_unmarked = memory.current and STATE_KEY.encode() not in data
        return memory._replace(state=State.ARCHIVED) if is_unmarked and _RETIRED.match(ref) else memory
