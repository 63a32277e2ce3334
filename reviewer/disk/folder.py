"""Reading below one root. Paths are relative to it, with forward slashes."""

import os
import stat
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from reviewer.disk import attributes
from reviewer.disk.attributes import Attributes
from reviewer.errors import Refused, Unreadable, cause_of
from reviewer.markdown.limits import MAX_FILE_BYTES
from reviewer.memory.refs import is_markdown

UNTRUSTED = 0
_SKIPPED_FOLDERS = {"node_modules", "__pycache__"}
_CLOCK_GRAIN_NS = 2_000_000_000  # the coarsest in common use, FAT's


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = os.path.join(root, "")
        self.beside: set[str] = set()  # a host's own files that may be written all the same, each as `../name`

    def locate(self, path: str) -> Path:
        """The real place of `path`, refused where a `..` or a symlink would lead elsewhere."""
        if path in self.beside and path.startswith("../"):
            return Folder(self.root.parent).locate(path.removeprefix("../"))
        parts = path.split("/")
        place = self.root.joinpath(*parts)
        if "\0" in path or {"", ".", ".."} & set(parts) or not place.is_relative_to(self.root):
            raise Refused(f"{path}: this path leads outside the stash. Name a file inside it.")
        if os.path.normcase(os.path.realpath(place)) != os.path.normcase(place):
            raise Refused(
                f"{path}: a symlink leads this path elsewhere, and nothing is written through one. "
                "Open the folder that holds the real file."
            )
        return place

    def read(self, path: str) -> bytes | None:
        """None where there is no such file."""
        place = self._prefix + path
        try:
            status = os.lstat(place)
            if stat.S_ISLNK(status.st_mode):
                raise Unreadable("It is a symlink, which is not followed. Put the real file in its place.")
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("It is not an ordinary file. Move it out of the stash.")
            if status.st_size > MAX_FILE_BYTES:
                raise Unreadable(f"It is over {MAX_FILE_BYTES // 2**20} MB. Split it, or move it out.")
            with open(place, "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Unreadable(f"It cannot be opened: {cause_of(error)}. Check its permissions.") from None

    def attributes(self, path: str) -> Attributes | None:
        return attributes.read(self._prefix + path)

    def stamp(self, path: str) -> int:
        try:
            return _stamp(os.lstat(self._prefix + path), time.time_ns())
        except OSError:
            return UNTRUSTED

    def walk(self, below: str, closed: list[str]) -> Iterator[tuple[str, int]]:
        """Each Markdown file with its stamp. Folders that cannot be listed are added to `closed`."""
        waiting = [below]
        while waiting:
            folder = waiting.pop()
            prefix, now = f"{folder}/" if folder else "", time.time_ns()
            try:
                with os.scandir(self.root / folder) as listing:
                    entries = list(listing)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                closed.append(prefix)
                continue
            for entry in entries:
                name = entry.name
                if entry.is_dir(follow_symlinks=False):
                    if is_searched(name):
                        waiting.append(prefix + name)
                elif is_markdown(name):
                    try:
                        yield prefix + name, _stamp(entry.stat(follow_symlinks=False), now)
                    except OSError:
                        yield prefix + name, UNTRUSTED


@lru_cache(maxsize=1024)
def is_searched(folder: str) -> bool:
    """For a name, or a path below the root."""
    return not any(name.startswith(".") or name in _SKIPPED_FOLDERS for name in folder.split("/"))


def _stamp(status: os.stat_result, now_ns: int) -> int:
    """A file written within the clock's grain could change again under the same times."""
    if abs(now_ns - status.st_mtime_ns) < _CLOCK_GRAIN_NS:
        return UNTRUSTED
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
