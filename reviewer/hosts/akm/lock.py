"""`improve.lock`, which akm holds while it edits the stash, and which we hold to keep it out.

Up to 0.9.10 it lies in the stash. Later versions keep it in their state folder; `moved` lists those places.
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.errors import Refused
from reviewer.memory.dates import timestamp

LOCK_PATH = ".akm/improve.lock"
_STALE_AFTER_SECONDS = 4 * 3600  # in the stash. A moved one lasts as long as its process
_BEING_WRITTEN_SECONDS = 2


def obstacle(folder: Folder, moved: Sequence[str]) -> str:
    """Return a message if a running akm holds any of the locks, and else ""."""
    causes = [_holder(folder.root / LOCK_PATH, LOCK_PATH), *(_holder(Path(place), place) for place in moved)]
    return next(filter(None, causes), "")


@contextmanager
def held(folder: Folder, moved: Sequence[str]) -> Iterator[None]:
    """Hold all of akm's locks on this stash. Raise `Refused` if akm has one."""
    with ExitStack() as locks:
        locks.enter_context(_held(folder.locate(LOCK_PATH), LOCK_PATH))
        for place in map(Path, dict.fromkeys(moved)):
            state_folder = place.parents[2]
            if os.access(state_folder, os.W_OK):  # else no such akm has run here
                place.parent.mkdir(parents=True, exist_ok=True)
                locks.enter_context(_held(place, str(place)))
            elif cause := _holder(place, str(place)):
                raise Refused(cause)
        yield


def _holder(place: Path, name: str) -> str:
    """Return a message if a running akm holds this lock. It is empty if the lock is missing or left over."""
    try:
        age = time.time() - place.stat().st_mtime
        text = place.read_text(encoding="utf-8")
        if not text and age < _BEING_WRITTEN_SECONDS:
            return f"akm improve is starting ({name}). Nothing is written until it ends."
        holder = json.loads(text)
        pid = int(holder["pid"])
    except (OSError, ValueError, LookupError, TypeError, OverflowError):
        return ""
    import psutil

    has_expired = name == LOCK_PATH and age > _STALE_AFTER_SECONDS
    # Reviewers take turns by their own lock, so one that still holds this is only a leftover.
    if holder.get("holder") == "reviewer" or has_expired or not 0 < pid < 2**31 or not psutil.pid_exists(pid):
        return ""
    return f"akm improve is running (process {pid}, {name}). Nothing is written until it ends."


@contextmanager
def _held(place: Path, name: str) -> Iterator[None]:
    record = json.dumps({"pid": os.getpid(), "startedAt": timestamp(time.time()), "holder": "reviewer"})
    if os.path.lexists(place):
        if cause := _holder(place, name):
            raise Refused(cause)
        place.unlink(missing_ok=True)
    try:
        file = open(place, "x", encoding="utf-8")  # noqa: SIM115
    except FileExistsError:
        raise Refused(_holder(place, name) or f"{name} was just taken. Try again.") from None
    try:
        with file:
            file.write(record)
        yield
    finally:
        with suppress(OSError):
            place.unlink()
