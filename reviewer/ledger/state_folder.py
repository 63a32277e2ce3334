"""Setting up our own folder in a stash, or finding out why the stash can only be read."""

import os

from reviewer.disk.folder import Folder
from reviewer.errors import Refused, cause_of
from reviewer.ledger.database import LEDGER_NAME, Ledger, LedgerError


def open_ledger(folder: Folder, state_folder: str) -> tuple[Ledger, str]:
    """The ledger, and why it is read-only, if it is."""
    place, read_only = folder.root / state_folder, _prepare(folder, state_folder)
    is_new = not os.path.exists(place / LEDGER_NAME)
    try:
        ledger = Ledger(place, bool(read_only))
    except LedgerError as error:
        if not is_new:
            raise
        ledger, read_only = Ledger(place, True), str(error).rstrip(".")
    if read_only:
        ledger.notices.append(f"Open for reading only: {read_only}.")
    return ledger, read_only


def _prepare(folder: Folder, state_folder: str) -> str:
    """Return why it cannot be written, if so."""
    place = folder.root / state_folder
    try:
        for name in (LEDGER_NAME, "write.lock", ".gitignore"):
            folder.locate(f"{state_folder}/{name}")
        place.mkdir(mode=0o700, parents=True, exist_ok=True)
        ignore = place / ".gitignore"
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n", encoding="utf-8")
    except Refused:
        return f"{place} is reached through a symlink"
    except OSError as error:
        return f"{place} cannot be written ({cause_of(error)})"
    needed = (place, place / LEDGER_NAME)
    return next((f"{path} is read-only" for path in needed if path.exists() and not os.access(path, os.W_OK)), "")
