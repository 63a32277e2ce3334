"""What a file has besides its bytes: its mode, its extended attributes, and programs that hold it open."""

import os
import signal
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Attributes(NamedTuple):
    mode: int
    extended: dict[str, bytes]


def read(place: str | Path) -> Attributes | None:
    try:
        mode = stat.S_IMODE(os.lstat(place).st_mode)
    except OSError:
        return None
    extended = {}
    if sys.platform == "linux":  # elsewhere, Python has no call for them
        with suppress(OSError):
            extended = {name: os.getxattr(place, name) for name in os.listxattr(place)}
    return Attributes(mode, extended)


def apply(place: Path, attributes: Attributes) -> None:
    if sys.platform == "linux":
        for name, value in attributes.extended.items():
            with suppress(PermissionError):  # such as a security label, which the system sets itself
                os.setxattr(place, name, value)
    os.chmod(place, attributes.mode)


def is_open_for_writing(place: Path) -> bool:
    """Tell whether a program has the file open for writing."""
    # Only Linux can tell. Windows itself refuses to replace such a file.
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with open(place, "rb") as file:
            # If another program opens it during the lease, we get a signal; the default one would kill us.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return _has_writer(place)  # a network file system refuses leases in the same way
    except OSError:
        pass
    return False


def _has_writer(place: Path) -> bool:
    import psutil

    held = (file for process in psutil.process_iter(["open_files"]) for file in process.info["open_files"] or ())
    return any(file.path == str(place) and file.mode != "r" for file in held)
