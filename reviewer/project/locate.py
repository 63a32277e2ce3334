"""Which project a stash describes."""

from pathlib import Path

from reviewer.project.git import repository_of

_AGENT_FOLDERS = (".claude", ".serena")


def project_of(stash: Path) -> Path | None:
    """The folder that holds the agent's own, else the repository around the stash."""
    for folder in (stash, *stash.parents):
        if folder.name in _AGENT_FOLDERS:
            # `~/.claude/projects` keeps the memory of projects that lie elsewhere.
            return None if stash.is_relative_to(folder / "projects") else folder.parent
    return repository_of(stash)
