"""Change a file that another program keeps appending to, and lose none of its appends.

A rename cannot do that: a writer that has just opened the old file writes to one that nobody will read again.
Linux has leases, which make every other program's `open` wait while we write in place.
"""

import os
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import BinaryIO

from reviewer.disk.folder import Folder
from reviewer.errors import Stale
from reviewer.markdown.diff import FileChange

_TRIES, _PAUSE_SECONDS = 500, 0.002  # on a busy machine, a writer may be held up for long with the file open


def overwrite(folder: Folder, change: FileChange) -> bool:
    """Write a change in place, and keep at the end what was appended since `change.before`.

    Return False if other programs cannot be kept out of the file meanwhile. `make_durable` must follow.
    """
    place = folder.locate(change.path)
    if sys.platform != "linux" or change.before is None or change.after is None:
        return False
    changed = Stale(f"{change.path}: it changed on disk just now, so nothing was written.")
    try:
        file = open(place, "r+b")  # noqa: SIM115
    except FileNotFoundError:
        raise changed from None
    with file:  # closing it ends the lease
        if os.fstat(file.fileno()).st_nlink > 1 or not _lease(file):
            return False
        found = file.read()
        tail = found[len(change.before) :]
        if not found.startswith(change.before) or (tail and _was_half_written(change.before, change.after, tail)):
            raise changed
        wanted = change.after + tail
        try:
            _fill(file, wanted, len(found))
        except OSError:  # such as a full disk. The old text needs no new room
            _fill(file, found, len(found))
            raise
    return True


def make_durable(folder: Folder, paths: Iterable[str]) -> None:
    """Wait until overwritten files are on the disk. It is a step of its own, so that no file's text waits for it."""
    for path in paths:
        with suppress(FileNotFoundError), open(folder.locate(path), "rb") as file:
            os.fsync(file.fileno())


def _was_half_written(before: bytes, after: bytes, tail: bytes) -> bool:
    """Tell whether the file was read in the middle of a rewrite, so that the rest only looks appended."""
    ours = set(after.splitlines()) - set(before.splitlines()) - {b""}
    return not before.endswith(b"\n") or any(line in ours for line in tail.splitlines())


def _fill(file: BinaryIO, data: bytes, old_size: int) -> None:
    """Replace a file's content in place."""
    # It is padded, so that a kill before the cut leaves blank lines and no stump of the old text.
    padded, done = data.ljust(old_size, b"\n"), 0
    while done < len(padded):
        done += os.pwrite(file.fileno(), padded[done:], done)
    os.ftruncate(file.fileno(), len(data))


def _lease(file: BinaryIO) -> bool:
    import fcntl

    fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the default signal for a waiting program would kill us
    for _ in range(_TRIES):
        try:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            return True
        except BlockingIOError:  # it is open elsewhere
            time.sleep(_PAUSE_SECONDS)
        except OSError:  # not our file, or not on this file system
            break
    return False
