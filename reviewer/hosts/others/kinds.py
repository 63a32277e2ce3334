"""Two base classes for what several hosts have in common."""

import os
import re
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.hosts.host import Host
from reviewer.memory.model import Memory
from reviewer.memory.states import STATE_KEY, State

_RETIRED = re.compile(r"retired(?:-\d+)?/")


class InHome(Host):
    """A host that has a home folder with `memories/` in it. Either of the two may be opened."""

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        memories = folder.root / cls.memory_folder_in(folder)
        return cls.has_marks(memories.parent if memories.name == "memories" else None, memories)

    @classmethod
    def has_marks(cls, home: Path | None, memories: Path) -> bool:
        """Tell whether these folders show the host's signs. `home` is None for memories that were copied elsewhere."""
        raise NotImplementedError

    @classmethod
    def memory_folder_in(cls, folder: Folder) -> str:
        return "memories" if folder.root.name != "memories" and os.path.isdir(folder.root / "memories") else ""


class LoadsFiles(Host):
    """A host that loads files whatever their header says, so that a retired one must move to `retired/`."""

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
        """Read a file in `retired/` as archived even without a mark, since the ledger may be lost or not cloned."""
        memory = super().summarise(ref, data)
        is_unmarked = memory.current and STATE_KEY.encode() not in data
        return memory._replace(state=State.ARCHIVED) if is_unmarked and _RETIRED.match(ref) else memory
