"""Setting up our own folder in a stash, or finding out why the stash can only be read."""

import os
import shutil
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.errors import Refused, cause_of
from reviewer.ledger.database import LEDGER_NAME, Ledger, LedgerError

_INSIDE = ".reviewer"
_LOST = (
    "was emptied or deleted, and its history and locks with it. Your memories are untouched. "
    "Put back a backup of the ledger, or set your locks again."
)


def open_ledger(folder: Folder, state_folder: str) -> tuple[Ledger, str]:
    """Return the open ledger, and the reason why it is read-only, which is empty if it can be written."""
    place = Path(os.path.normpath(folder.root / state_folder))
    _move_out(folder.root / _INSIDE, place)
    read_only = prepare(folder, state_folder)
    is_new = not os.path.exists(place / LEDGER_NAME)
    was_lost = _is_lost(place)
    try:
        ledger = Ledger(place, bool(read_only))
    except LedgerError as error:
        if not is_new:
            raise
        ledger, read_only = Ledger(place, True), str(error).rstrip(".")
    if was_lost:
        ledger.notices.append(f"{ledger.path} {_LOST}")
    if read_only:
        ledger.notices.append(f"Open for reading only: {read_only}.")
    return ledger, read_only


def bring_back(folder: Folder, state_folder: str, ledger: Ledger) -> None:
    """Open a ledger again whose file was deleted, emptied or replaced while it was open."""
    if cause := prepare(folder, state_folder):
        raise LedgerError(f"{ledger.path} is gone and cannot be put back: {cause}.")
    was_emptied = ledger.path.exists() and not ledger.path.stat().st_size
    if ledger.reattach():
        ledger.notices.append(f"{ledger.path} was deleted, and has been put back with all its history.")
    else:
        ledger.notices.append(f"{ledger.path} {_LOST if was_emptied else 'was replaced; the new one is open.'}")


def _move_out(old: Path, place: Path) -> None:
    """Move the state that an older release kept inside the stash to its place beside it."""
    if place.is_relative_to(old.parent) or os.path.lexists(place) or old.is_symlink() or not old.is_dir():
        return
    try:
        shutil.move(old, place)
    except OSError as error:
        if os.path.isdir(old):  # else another reviewer has just moved it
            raise LedgerError(f"{old} cannot be moved to {place}: {cause_of(error)}. Move it by hand.") from None


def _is_lost(place: Path) -> bool:
    """Tell whether a ledger was once here and is now missing or empty."""
    # The lock and the cache are made only once a ledger is there.
    ledger = place / LEDGER_NAME
    has_content = os.path.isfile(ledger) and ledger.stat().st_size
    return not has_content and any(os.path.exists(place / name) for name in ("write.lock", "cache.sqlite"))


def prepare(folder: Folder, state_folder: str) -> str:
    """Make a state folder that git ignores. Return why it cannot be written, if so."""
    if state_folder.startswith("../"):
        return prepare(Folder(folder.root.parent), state_folder.removeprefix("../"))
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
