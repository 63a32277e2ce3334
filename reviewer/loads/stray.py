"""Memory folders that belong to a project, but that no session started at its top reads."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reviewer.disk.folder import Folder
from reviewer.hosts.agents import auto_memory_of, config_folder, stores_of_other_folders
from reviewer.hosts.index_entries import INDEX_NAME
from reviewer.loads.load import read_file
from reviewer.loads.survey import surroundings_of
from reviewer.memory.digests import digest_of, fingerprint
from reviewer.project.locate import is_slug
from reviewer.project.repository import Repository
from reviewer.project.tree import folders_of
from reviewer.stash.stash import Stash

_SUBAGENT_FOLDERS = ("agent-memory", "agent-memory-local")


class StrayStore(NamedTuple):
    """A memory folder that no session of the project reads."""

    folder: Path
    belongs_in: Path | None  # the store that the agent does read, if that is known
    why: str


def stray_stores(stash: Stash, repository: Repository | None) -> list[StrayStore]:
    """Return the stores that were written in a subfolder, or for a worktree."""
    if (around := surroundings_of(stash)) is None:
        return []
    found = list(_in_subfolders(around.project, repository)) if repository else []
    if stash.settings.home:
        in_use = [Path(os.path.realpath(folder)) for folder in auto_memory_of(*around)[:1]]
        why = "Claude Code kept it for a worktree or a subfolder, and no session of the project loads it."
        others = (store for store in stores_of_other_folders(*around) if Path(os.path.realpath(store)) not in in_use)
        found += (StrayStore(store, next(iter(in_use), None), why) for store in others)
    return found


def notes_in(store: Path) -> dict[str, bytes]:
    """Return a store's files by path, its index last."""
    folder = Folder(store)
    paths = sorted((path for path, _ in folder.walk("", [])), key=lambda path: (path == INDEX_NAME, path))
    files = {path: read_file(store / path) for path in paths if not (store / path).is_symlink()}
    return {path: data for path, data in files.items() if data and data.strip()}


def digest_of_notes(notes: dict[str, bytes]) -> str:
    return fingerprint(*(f"{path} {digest_of(data)}" for path, data in notes.items()))


def is_stranded(stash: Stash) -> bool:
    """Tell whether this is Claude Code's memory of a folder that is gone from this machine."""
    settings, root = stash.settings, stash.folder.root
    if stash.project or not settings.home or settings.agent_variables.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        return False
    projects = config_folder(settings.agent_variables, Path(settings.home)) / "projects"
    return root.parent.parent == Path(os.path.realpath(projects)) and is_slug(root.parent.name)


def _in_subfolders(project: Path, repository: Repository) -> Iterator[StrayStore]:
    """Yield the subagents' stores in the project's subfolders.

    A folder that defines agents or is a repository is a project of its own, and is passed over.
    """
    for folder in _folders_with_claude(project, repository.root, repository.files):
        if any(os.path.lexists(folder / mark) for mark in (".git", ".claude/agents")):
            continue
        why = "A subagent wrote it while it worked in that subfolder, and reads it only there."
        for name in _SUBAGENT_FOLDERS:
            for store in sorted((folder / ".claude" / name).glob("*/")):
                own = project / ".claude" / name / store.name
                is_known = own.is_dir() or (project / ".claude" / "agents" / f"{store.name}.md").is_file()
                if is_known and os.path.realpath(store) != os.path.realpath(own):
                    yield StrayStore(store, own, why)


def _folders_with_claude(project: Path, root: Path, files: Iterable[str]) -> Iterator[Path]:
    """Yield the subfolders that have a `.claude`. The disk is asked, since git often ignores what lies there."""
    for path in sorted(folders_of(files)):
        if os.path.isdir(f"{root}/{path}/.claude") and project in (root / path).parents:
            yield root / path
