"""Which of the project's instruction files a stash covers, and which of them have changed."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from reviewer.disk.folder import UNTRUSTED, Folder
from reviewer.errors import Unreadable
from reviewer.hosts.host import Host
from reviewer.ledger.database import Ledger, LedgerError
from reviewer.memory.digests import digest_of
from reviewer.memory.model import Memory
from reviewer.project.agent_files import AT_THE_TOP, instruction_files, may_be_instructions
from reviewer.project.git import git
from reviewer.stash import lock_holders
from reviewer.text.visible import named

_EVER_COVERED = "instruction files"  # a fact of the ledger, so that a deleted one can be brought back


class Instructions:
    """The instruction files that a stash covers.

    The ref of each is its path in the project, with its ending.
    """

    def __init__(
        self, host: Host, ledger: Ledger, project: Path | None, is_locked: Callable[[str], bool], read_only: bool
    ) -> None:
        self._is_locked, self._read_only, self._is_registered = is_locked, read_only, False
        self._host, self._folder, self._ledger = host, host.folder, ledger
        self._project = self._folder.project = Folder(project) if project else None
        self._stamps: dict[str, int] = {}
        self._at_the_top: set[str] | None = None  # as of the last search
        self.dropped: set[str] = set()  # once covered, but no agent is given them any more
        with suppress(LedgerError):
            for ref in filter(may_be_instructions, ledger.fact(_EVER_COVERED) or ()):
                self._folder.admit(ref)

    def ref_for(self, path: str) -> str | None:
        """Return the ref of a file of the project, if it is a note or an instruction file of this stash."""
        return self._host.ref_of(self._folder.path_to(path)) if self._project else None

    def search(self) -> None:
        """Find the project's instruction files anew. A locked one stays covered until it is unlocked."""
        self._at_the_top, self._is_registered = self._now_at_the_top(), False
        found = instruction_files(self._project) if self._project else {}
        admitted = self._folder.instruction_paths
        new = [ref for ref in found if ref not in admitted and not self._is_taken(ref)]
        for ref in new:
            self._folder.admit(ref)
        with suppress(LedgerError):
            recorded = set(self._ledger.fact(_EVER_COVERED) or ())
            if admitted.keys() - recorded:
                self._ledger.set_fact(_EVER_COVERED, sorted(recorded.union(admitted)))
        if self._project is None and (locked := list(filter(self._is_locked, admitted))):
            self._ledger.notices.append(f"The locks on {named(locked)} need their project. Name it with --project.")
        others = (ref for ref in list(admitted) if ref not in found and not self._is_locked(ref))
        self.dropped = {ref for ref in others if not self._project or self._is_readable(ref)}

    def changed(self, memories: Mapping[str, Memory]) -> set[str]:
        """Return the covered files that differ from their memories. No watcher reports them, so each is looked at."""
        covered = list(self._folder.instruction_paths.items())
        return {ref for ref, path in covered if ref not in self.dropped and self._differs(path, memories.get(ref))}

    def has_new_file(self) -> bool:
        """Tell whether a file has appeared at the top of the project since the last search."""
        return self._at_the_top is not None and self._now_at_the_top() != self._at_the_top

    def private(self) -> set[str]:
        """Return the refs of the files that are one person's own: by their name, or because git ignores them."""
        refs = list(self._folder.instruction_paths)
        words = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        listing = git(self._project.root, *words) if refs and self._project else None
        visible = set(refs) if listing is None else set(os.fsdecode(listing).split("\0"))
        return {ref for ref in refs if ref not in visible or ref.endswith((".local.md", ".override.md"))}

    def register_locks(self) -> None:
        """Tell the hook where to look, once one of the files is locked."""
        if self._project is None or self._read_only or self._is_registered:
            return
        if any(map(self._is_locked, list(self._folder.instruction_paths))):
            self._is_registered = True
            warning = lock_holders.register(self._project.root, self._ledger.path.parent)
            self._ledger.notices += filter(None, [warning])

    def take_over_locks(self) -> list[str]:
        """Take the locks that were set while the project had no memory folder, and return their refs."""
        is_agents_memory = self._host.name not in ("plain", "project") and not self._host.settings.project
        if self._project is None or self._read_only or not is_agents_memory:
            return []
        refs = lock_holders.take_over(self._project.root, self._ledger)
        for ref in filter(may_be_instructions, refs):
            self._folder.admit(ref)
        if refs:
            self._ledger.notices.append(f"The locks on {named(refs)} are now kept with this memory folder.")
        return refs

    def _now_at_the_top(self) -> set[str]:
        return {path for path in AT_THE_TOP if self._project and os.path.lexists(self._project.root / path)}

    def _is_taken(self, ref: str) -> bool:
        """Tell whether the stash holds this file as a note already, or has a note with this ref."""
        return self.ref_for(ref) is not None or os.path.lexists(self._folder.root / self._host.path_of(ref))

    def _is_readable(self, ref: str) -> bool:
        with suppress(Unreadable):
            return self._folder.read(self._folder.instruction_paths[ref]) is not None
        return False

    def _differs(self, path: str, memory: Memory | None) -> bool:
        stamp = self._folder.stamp(path)
        if memory and stamp != UNTRUSTED and stamp == self._stamps.get(path):
            return False
        try:
            data = self._folder.read(path)
        except Unreadable:
            return memory is None or bool(memory.digest)
        differs = (None if data is None else digest_of(data)) != (memory and memory.digest)
        self._stamps[path] = UNTRUSTED if differs else stamp
        return differs
