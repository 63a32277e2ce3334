"""Codex CLI generates its memory files anew, so an edit does not last. Each one is also left as a note for Codex."""

import os
import re
from pathlib import Path

from reviewer.disk.changeset import Changeset, Touched
from reviewer.disk.folder import Folder
from reviewer.hosts.budget import Limit
from reviewer.hosts.host import Memories, body_of
from reviewer.hosts.others.kinds import InHome
from reviewer.hosts.record import shared_beside, state_beside
from reviewer.markdown.claims import flat, split_claims
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.memory.refs import file_of
from reviewer.memory.states import RETIRED
from reviewer.settings import Settings

_NOTES = "extensions/ad_hoc"
_FOLDER_NAMES = ("memories", "memories_v2")
_MOST_QUOTED = 20
_SHORTENED = "Codex leaves out its middle, so the agent is not given all of it"


class CodexHost(InHome):
    name = "codex"
    agent = "Codex"
    is_generated = True
    takes_headers = False
    hides_retired = True
    main_files = ("MEMORY", "memory_summary", "raw_memories")
    refs = re.compile(rf"(?!{_NOTES}/reviewer-|extensions/[^/]+/instructions$).*", re.S)
    limits = (Limit("memory_summary.md", 2500, "tokens", _SHORTENED, keeps=(0.5, 0.5)),)

    def __init__(self, folder: Folder, settings: Settings, memory_folder: str | None = None) -> None:
        super().__init__(folder, settings, memory_folder)
        root, beside = folder.root, state_beside(str(folder.root))
        can_move_out = root.name in _FOLDER_NAMES and all(os.access(place, os.W_OK) for place in (root, root.parent))
        if can_move_out or os.path.isdir(root / beside):
            # Codex has its consolidation model read a diff of every file in this folder, binary or ignored.
            self.state_folder = beside
            folder.beside.add(self.shared_file)

    @property
    def shared_file(self) -> str:
        is_inside = self.state_folder == InHome.state_folder
        return super().shared_file if is_inside else shared_beside(str(self.folder.root))

    @classmethod
    def recognises(cls, folder: Folder) -> bool:
        root = folder.root
        return (root.name in _FOLDER_NAMES and root.parent.name == ".codex") or super().recognises(folder)

    @classmethod
    def has_marks(cls, home: Path | None, memories: Path) -> bool:
        marks = ("memory_summary.md", "raw_memories.md", "rollout_summaries")
        return bool(home and home.name == ".codex") or any(os.path.exists(memories / mark) for mark in marks)

    def is_loaded_at_start(self, memory: Memory) -> bool:
        return memory.ref == "memory_summary"

    def follow_up(self, changes: Changeset, touched: list[Touched], memories: Memories) -> None:
        for before, after, *_ in touched:
            path, file = self.path_of(after.ref), file_of(after.ref)
            if before and (before.state, before.successors) != (after.state, after.successors):
                instead = "".join(f" Use {file_of(ref)} instead." for ref in after.successors)
                text = f"The user has marked {file} as {after.state}. Drop what it says.{instead}\n"
                changes.write(self._note_on(after.ref, "state"), text.encode() if after.state in RETIRED else None)
            if before and before.body_digest != after.body_digest:
                self._correct(changes, after.ref, _claims(changes.seen[path]), _claims(changes.read(path)))

    def _correct(self, changes: Changeset, ref: str, old: list[str], new: list[str]) -> None:
        """Write a note that tells Codex which claims the person cut, and which they added."""
        gone, added = _only_in(old, new), _only_in(new, old)
        lines = [f"The user has corrected {file_of(ref)}."]
        lines += [f"- No longer true, so drop it: {text}" for text in gone]
        lines += [f"- True, so keep it: {text}" for text in added]
        if gone or added:
            changes.write(self._note_on(ref, fingerprint(*lines)[:8]), "\n".join([*lines, ""]).encode())

    def forget(self, changes: Changeset, ref: str, memories: Memories) -> None:
        for file in self.folder.root.glob(self._note_on(ref, "*")):
            changes.write(file.relative_to(self.folder.root).as_posix(), None)

    def _note_on(self, ref: str, which: str) -> str:
        return self.path_of(f"{_NOTES}/reviewer-{fingerprint(ref)[:8]}-{which}")


def _claims(data: bytes | None) -> list[str]:
    return [flat(claim.text) for claim in split_claims(body_of(data or b"")) if claim.kind != "heading"]


def _only_in(these: list[str], those: list[str]) -> list[str]:
    """Return the claims of `these` that `those` lacks, with secrets masked and hidden text left out.

    A note to Codex must not bring back what was just cut for that reason.
    """
    from reviewer.text.hidden import hidden_in
    from reviewer.text.secrets import masked

    known = set(those)
    own = [text for text in dict.fromkeys(these) if text not in known][:_MOST_QUOTED]
    return [masked(text) for text in own if "<!--" not in text and not hidden_in(text, text)]
