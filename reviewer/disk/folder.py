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
_NO_PROJECT = "It is a file of the project, which was not found. Name the project with --project."
_CLOCK_GRAIN_NS = 2_000_000_000  # the coarsest in common use, FAT's


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = os.path.join(root, "")
        self.beside: set[str] = set()  # a host's own files that may be written all the same, each as `../name`
        self.project: Folder | None = None
        self.instruction_paths: dict[str, str] = {}  # by ref, which is the path in the project
        self.instruction_refs: dict[str, str] = {}  # by path

    def admit(self, ref: str) -> None:
        """Let one instruction file of the project be read and written, wherever the project lies."""
        path = self.path_to(ref)
        self.instruction_refs[path], self.instruction_paths[ref] = ref, path

    def path_to(self, ref: str) -> str:
        """Return the path from the root to a file of the project."""
        if self.project is None:
            return f"../{ref}"
        place = self.project.root / ref
        try:
            return os.path.relpath(place, self.root).replace(os.sep, "/")
        except ValueError:  # on another drive
            return place.as_posix()

    def locate(self, path: str) -> Path:
        """Return the real place of `path`. Refuse it where a `..` or a symlink would lead elsewhere."""
        if ref := self.instruction_refs.get(path):
            if self.project is None:
                raise Refused(f"{ref}: {_NO_PROJECT}")
            return self.project.locate(ref)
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
        """Return a file's bytes, or None if there is no such file."""
        place = self._place(path)
        if path in self.instruction_refs and (cause := self._why_out_of_reach(place)):
            raise Unreadable(cause)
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
        return attributes.read(self._place(path))

    def stamp(self, path: str) -> int:
        """Return a number that changes when the file does, or `UNTRUSTED`."""
        try:
            return _stamp(os.lstat(self._place(path)), time.time_ns())
        except OSError:
            return UNTRUSTED

    def walk(self, below: str, closed: list[str]) -> Iterator[tuple[str, int]]:
        """Yield each Markdown file with its stamp. Folders that cannot be listed are added to `closed`."""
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

    def _place(self, path: str) -> str:
        ref = self.instruction_refs.get(path)
        return self.project._prefix + ref if ref and self.project else self._prefix + path

    def _why_out_of_reach(self, place: str) -> str:
        """Return why an instruction file may not be read. No walk has vouched for the folders that lead to it."""
        if self.project is None:
            return _NO_PROJECT
        folder = os.path.dirname(place)
        is_direct = os.path.normcase(os.path.realpath(folder)) == os.path.normcase(folder)
        return "" if is_direct else "A symlink leads to its folder, and is not followed."


@lru_cache(maxsize=1024)
def is_searched(folder: str) -> bool:
    """Tell whether notes are looked for in a folder, given its name or its path below the root."""
    return not any(name.startswith(".") or name in _SKIPPED_FOLDERS for name in folder.split("/"))


def _stamp(status: os.stat_result, now_ns: int) -> int:
    """Return a hash of a file's times and size, or `UNTRUSTED` if it was only just written."""
    # A file written within the clock's grain could change again under the same times.
    if abs(now_ns - status.st_mtime_ns) < _CLOCK_GRAIN_NS:
        return UNTRUSTED
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
