"""`.akm/improve.lock`: akm's sign that it is editing the stash, and ours to keep it out."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reviewer.disk.folder import Folder
from reviewer.errors import Refused
from reviewer.memory.dates import timestamp

LOCK_PATH = ".akm/improve.lock"
_STALE_AFTER_SECONDS = 4 * 3600
_BEING_WRITTEN_SECONDS = 2


def obstacle(folder: Folder) -> str:
    place = folder.root / LOCK_PATH
    try:
        age = time.time() - place.stat().st_mtime
        text = place.read_text(encoding="utf-8")
        if not text and age < _BEING_WRITTEN_SECONDS:
            return f"akm improve is starting ({LOCK_PATH}). Nothing is written until it ends."
        holder = json.loads(text)
        pid = int(holder["pid"])
    except (OSError, ValueError, LookupError, TypeError, OverflowError):
        return ""
    import psutil

    # Reviewers take turns by their own lock, so one that still holds this is only a leftover.
    if holder.get("holder") == "reviewer" or age > _STALE_AFTER_SECONDS or not 0 < pid < 2**31:
        return ""
    if not psutil.pid_exists(pid):
        return ""
    return f"akm improve is running (process {pid}, {LOCK_PATH}). Nothing is written until it ends."


@contextmanager
def held(folder: Folder) -> Iterator[None]:
    place = folder.locate(LOCK_PATH)
    record = json.dumps({"pid": os.getpid(), "startedAt": timestamp(time.time()), "holder": "reviewer"})
    if os.path.lexists(place):
        if cause := obstacle(folder):
            raise Refused(cause)
        place.unlink(missing_ok=True)
    try:
        file = open(place, "x", encoding="utf-8")  # noqa: SIM115
    except FileExistsError:
        raise Refused(obstacle(folder) or f"{LOCK_PATH} was just taken. Try again.") from None
    try:
        with file:
            file.write(record)
        yield
    finally:
        with suppress(OSError):
            place.unlink()
