"""Replace files so that a failure at any step can be turned back by renames alone, even on a full disk."""

import os
from contextlib import suppress
from pathlib import Path

from reviewer.disk import attributes
from reviewer.disk.attributes import Attributes
from reviewer.disk.changeset import naming
from reviewer.disk.folder import Folder
from reviewer.errors import Refused, Stale
from reviewer.markdown.diff import FileChange
from reviewer.memory.digests import fingerprint


def require_unchanged(folder: Folder, path: str, expected: bytes | None) -> None:
    folder.locate(path)
    with naming(path):
        found = folder.read(path)
    if found != expected:
        raise _changed_just_now(path)


def require_replaceable(folder: Folder, path: str) -> None:
    place = folder.locate(path)
    if not os.access(place, os.W_OK):
        raise Refused(f"{path}: the file is read-only. Make it writable first.")
    if attributes.is_open_for_writing(place):
        raise Refused(
            f"{path}: a program has it open for writing, and all that it wrote after our change would be lost. "
            "Nothing was written. Try again once it has closed the file."
        )


def is_hard_linked(folder: Folder, path: str) -> bool:
    return folder.locate(path).stat().st_nlink > 1


def stage(folder: Folder, change: FileChange, remembered: Attributes | None) -> None:
    """Put the old and the new content beside a file, ready for `swap`.

    `remembered` gives the attributes of a file that is not there now.
    """
    place = folder.locate(change.path)
    if change.before is not None:
        require_replaceable(folder, change.path)
        try:
            os.link(place, _beside(place, "old"))
        except OSError:  # a file system without hard links
            _write(_beside(place, "old"), change.before, like=place)
    if change.after is not None:
        place.parent.mkdir(parents=True, exist_ok=True)
        _write(_beside(place, "new"), change.after, like=place, remembered=remembered)


def swap(folder: Folder, change: FileChange) -> None:
    """Move the staged content into place. Raise `Stale` if the file has changed meanwhile."""
    require_unchanged(folder, change.path, change.before)
    place = folder.locate(change.path)
    if change.after is None:
        place.unlink()
    elif change.before is not None or not _create(place, change.path):
        os.replace(_beside(place, "new"), place)
    # The hard link shows a write that got in between the check and the rename.
    if change.before is not None and _beside(place, "old").read_bytes() != change.before:
        os.replace(_beside(place, "old"), place)
        raise _changed_just_now(change.path)


def put_back(folder: Folder, change: FileChange, remembered: Attributes | None) -> bool:
    """Undo a change. Return False if someone has since written the file, which is then left as it is."""
    place = folder.locate(change.path)
    with naming(change.path):
        found = folder.read(change.path)
    if found == change.before:
        return True
    if found != change.after:
        return False
    if change.before is None:
        place.unlink()
        return True
    old = _beside(place, "old")
    if not old.is_file() or old.is_symlink() or old.read_bytes() != change.before:
        old.unlink(missing_ok=True)
        _write(old, change.before, like=place, remembered=remembered)
    os.replace(old, place)
    return True


def flush(folder: Folder, changes: list[FileChange]) -> None:
    """Make the renames durable. Windows has no such call."""
    for parent in {(folder.root / change.path).parent for change in changes} if os.name == "posix" else ():
        with suppress(FileNotFoundError):
            descriptor = os.open(parent, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def tidy(folder: Folder, paths: list[str]) -> None:
    """Delete the temporary files that `stage` left beside these paths."""
    for path in paths:
        for which in ("old", "new"):
            with suppress(OSError, Refused):
                _beside(folder.locate(path), which).unlink()


def is_temporary(name: str) -> bool:
    return name.startswith(".reviewer-") and name.endswith((".old", ".new"))


def _changed_just_now(path: str) -> Stale:
    return Stale(f"{path}: it changed on disk just now, so nothing was written. Look at it again.")


def _create(place: Path, path: str) -> bool:
    """Create a file by linking its staged content. Return False if the file system has no hard links."""
    # Unlike a rename, a link never replaces a file that another program has just made.
    try:
        os.link(_beside(place, "new"), place)
    except FileExistsError:
        raise _changed_just_now(path) from None
    except OSError:
        return False
    return True


def _beside(place: Path, which: str) -> Path:
    """Return the path of a temporary file. Its name is always short, and not `.md`, so no host indexes it."""
    return place.with_name(f".reviewer-{fingerprint(place.name)}.{which}")


def _write(place: Path, data: bytes, like: Path, remembered: Attributes | None = None) -> None:
    with open(place, "xb") as file:
        if hasattr(os, "fchown"):
            with suppress(FileNotFoundError, PermissionError):
                status = like.stat()
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
        if kept := attributes.read(like) or remembered:
            attributes.apply(place, kept)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
