"""Change a file that another program keeps appending to, and lose none of its appends.

A rename alone cannot do that: a writer that has just opened the old file writes to one that nobody will read again.
Linux has leases, which make another program's `open` wait. `overwrite` takes one and writes in place.
Where a file has to be renamed over or deleted all the same, `keeping_late_writes` guards that step.
"""

import os
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Literal

from reviewer.disk.folder import Folder
from reviewer.errors import Refused, Stale
from reviewer.markdown.diff import FileChange

_PAUSE_SECONDS = 0.002
_TRIES = 500  # on a busy machine, a program may be held up for long with the file open
_TRIES_AFTER_RENAME = 10_000  # longer, since to give up then loses what the writer has yet to write


def overwrite(folder: Folder, change: FileChange) -> bool:
    """Write a change in place, and keep at the end what was appended since `change.before`.

    Return False, with nothing written, if other programs cannot be kept out of the file. `make_durable` must follow.
    """
    if sys.platform != "linux" or change.before is None or change.after is None:
        return False
    with _open(folder, change.path, "r+b") as file:  # closing it ends the lease
        if os.fstat(file.fileno()).st_nlink > 1 or _take_lease(file, _TRIES) != "held":
            return False
        found = file.read()
        tail = found[len(change.before) :]
        if not found.startswith(change.before) or (tail and _was_half_written(change.before, change.after, tail)):
            raise _changed_just_now(change.path)
        wanted = change.after + tail
        try:
            _fill(file, wanted, len(found))
        except OSError:  # such as a full disk. The old text needs no new room
            _fill(file, found, len(found))
            raise
    return True


@contextmanager
def keeping_late_writes(folder: Folder, change: FileChange) -> Iterator[None]:
    """Guard a step that renames over a file or deletes it. Raise `Refused` if a writer does not let go of the file.

    A writer that opens the file during the step waits, and is then given the old file. What it writes there is
    written again under the file's name, as if it had come a moment later.
    """
    if sys.platform != "linux" or change.before is None:
        yield
        return
    import fcntl

    with _open(folder, change.path, "rb") as old:
        lease = _take_lease(old, _TRIES)
        if lease == "busy":
            raise Refused(f"{change.path}: a program has it open for writing. It is put back once that lets go.")
        yield
        if lease == "held":
            fcntl.fcntl(old, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            _take_lease(old, _TRIES_AFTER_RENAME)  # granted once the waiting writers have closed it
        found = old.read()
    if found != change.before:
        is_append = found.startswith(change.before)
        with open(folder.locate(change.path), "ab" if is_append else "wb") as file:
            file.write(found.removeprefix(change.before))


def make_durable(folder: Folder, paths: Iterable[str]) -> None:
    """Wait until overwritten files are on the disk. It is a step of its own, so that no file's text waits for it."""
    for path in paths:
        with suppress(FileNotFoundError), open(folder.locate(path), "rb") as file:
            os.fsync(file.fileno())


def _was_half_written(before: bytes, after: bytes, tail: bytes) -> bool:
    """Tell whether the file was read in the middle of a rewrite, so that the rest only looks appended."""
    ours = set(after.splitlines()) - set(before.splitlines()) - {b""}
    return not before.endswith(b"\n") or any(line in ours for line in tail.splitlines())


def _fill(file: IO[bytes], data: bytes, old_size: int) -> None:
    """Replace a file's content in place."""
    # It is padded, so that a kill before the cut leaves blank lines and no stump of the old text.
    padded, done = data.ljust(old_size, b"\n"), 0
    while done < len(padded):
        done += os.pwrite(file.fileno(), padded[done:], done)
    os.ftruncate(file.fileno(), len(data))


def _open(folder: Folder, path: str, mode: Literal["rb", "r+b"]) -> IO[bytes]:
    try:
        return open(folder.locate(path), mode)
    except FileNotFoundError:
        raise _changed_just_now(path) from None


def _changed_just_now(path: str) -> Stale:
    return Stale(f"{path}: it changed on disk just now, so nothing was written.")


def _take_lease(file: IO[bytes], tries: int) -> Literal["held", "busy", "unsupported"]:
    """Keep writers out of a file, and readers too if it is open for writing. Wait for those that have it open."""
    try:
        for attempt in range(tries):
            if _try_lease(file):
                return "held"
            if attempt == 0 and not _grants_leases(os.path.dirname(file.name)):
                return "unsupported"
            time.sleep(_PAUSE_SECONDS)
    except OSError:  # not our file, or not on this file system
        return "unsupported"
    return "busy"


def _try_lease(file: IO[bytes]) -> bool:
    import fcntl

    fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the default signal for a waiting program would kill us
    try:
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK if file.writable() else fcntl.F_RDLCK)
    except BlockingIOError:
        return False
    return True


def _grants_leases(folder: str) -> bool:
    """Tell whether a folder's file system has leases. A network one refuses them as if every file were in use."""
    import tempfile

    with suppress(OSError), tempfile.TemporaryFile(dir=folder, prefix=".") as unused:
        return _try_lease(unused)
    return True  # it could not be tried, as on a full disk, and to wait is the safe choice
