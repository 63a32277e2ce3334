"""Which project a stash describes."""

from pathlib import Path

from reviewer.project.git import repository_of
from reviewer.project.slugs import folder_of_slug, is_slug

_AGENT_FOLDERS = (".claude", ".serena")


def project_of(stash: Path) -> Path | None:
    """The folder that its slug stands for, else the one that holds the agent's own, else the repository around it."""
    for folder in (stash, *stash.parents):
        if folder.parent.name == "projects" and is_slug(folder.name):
            found = folder_of_slug(folder.name)
            return found and found.resolve()
        if folder.name in _AGENT_FOLDERS:
            # `~/.claude/projects` keeps the memory of projects that lie elsewhere.
            return None if stash.is_relative_to(folder / "projects") else folder.parent
    return repository_of(stash)
