"""Where a stash keeps our files, and the record of its layout. The ledger's refs are valid only in that layout."""

import os

SHARED_NAME = ".reviewer-shared"  # the file of a team's decisions, which stands among the notes
_NAME = "layout"


def state_beside(root: str) -> str:
    """Return the state folder, from a stash's root, for a host that reads every file below that root."""
    return f"../.reviewer-{os.path.basename(root)}"


def shared_beside(root: str) -> str:
    """Return the file of shared decisions, from a stash's root, for such a host."""
    return f"../{SHARED_NAME}-{os.path.basename(root)}"


def recorded_layout(state_folder: str) -> tuple[str, str] | None:
    """Return the recorded name of the host and folder of the memories, or None if there is no record."""
    try:
        with open(os.path.join(state_folder, _NAME), "rb") as file:
            name, _, memory_folder = file.read(200).decode(errors="replace").strip().partition(" ")
    except OSError:
        return None
    return (name, memory_folder) if name else None


def record_layout(state_folder: str, name: str, memory_folder: str) -> None:
    """Record the layout, unless one is recorded already."""
    try:
        with open(os.path.join(state_folder, _NAME), "x", encoding="utf-8") as file:
            file.write(f"{name} {memory_folder}\n")
    except OSError:
        return
