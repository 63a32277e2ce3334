"""For a list of stashes: the title of each, and how much waits in it for the person."""

from pathlib import Path
from typing import NamedTuple

from reviewer.disk.folder import Folder
from reviewer.hosts.detection import host_for, root_for
from reviewer.hosts.project_stash import PROJECT_STASH
from reviewer.project.locate import project_of
from reviewer.review.open_stash import OpenStash
from reviewer.settings import Settings
from reviewer.stash.changes import list_changes

_SAYS_LITTLE = ("memory", "memories", "agent-memory", "agent-memory-local", PROJECT_STASH)
_LONGEST_SLUG = 30


class Waiting(NamedTuple):
    """Counts of what a stash holds, and of what waits there for the person."""

    memories: int
    changes: int
    proposals: int  # as of its last scan or check
    broken: int  # locks
    notices: list[str]


def waiting_in(root: Path, settings: Settings) -> Waiting | None:
    """Count what waits in a stash, or return None if it has never been opened."""
    # Opening it would give it a state folder, which merely listing it must not do.
    root = root_for(root, settings)
    if not (root / host_for(Folder(root), settings).state_folder).is_dir():
        return None
    with OpenStash(root, settings) as opened:
        changes = list_changes(opened.stash)
        broken = sum(change.seal_broken for change in changes)
        pending = len(opened.queue.pending())
        return Waiting(len(opened.by_ref), len(changes) - broken, pending, broken, opened.notices())


def title_of(root: Path) -> str:
    """Return a stash's title: the project's name, and the folder's own where that says more."""
    project = project_of(root)
    if root.name not in _SAYS_LITTLE:
        return f"{project.name} · {root.name}" if project and project != root else root.name
    name = project.name if project else root.parent.name[-_LONGEST_SLUG:]
    return f"{name} · local" if root.name.endswith("-local") else name
