"""Our own folder in a project. It is the project's stash while there is no memory folder."""

import os

PROJECT_STASH = ".reviewer.project"
LOCK_HOLDERS = "lock-holders"  # a file in that folder


def lock_holders(project: str) -> list[str]:
    """Return the state folders of the stashes that have locked one of a project's instruction files."""
    try:
        with open(os.path.join(project, PROJECT_STASH, LOCK_HOLDERS), "rb") as file:
            return [os.path.join(project, os.fsdecode(line)) for line in file.read().splitlines()]
    except OSError:
        return []
