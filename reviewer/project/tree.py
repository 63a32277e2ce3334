"""The files in a project's working tree."""

import hashlib
import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from reviewer.project.git import git
from reviewer.project.objects import LARGEST_FILE, read_blobs

_PROSE = (".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc", ".txt", ".log", ".jsonl", ".csv", ".patch", ".diff")
_QUOTES_NOTES = (".reviewer-shared",)  # our own, with the very names that are looked for
_NOT_WRITTEN = (".lock", "-lock.json", "-lock.yaml", ".sum", ".map", ".min.js", ".svg", ".png", ".jpg", ".gz", ".pdf")
_STATE_FOLDER = re.compile(r"(?:^|/)\.(?:akm/)?reviewer/")  # our own, which every run changes
_LIST = ("ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard")
_CLOCK_GRAIN_NS = 2_000_000_000


def is_code(path: str) -> bool:
    """Tell whether a file counts as code. A name that lives on only in prose, a log or a lock file is gone."""
    return not path.lower().endswith(_PROSE + _NOT_WRITTEN + _QUOTES_NOTES) or path.endswith("CMakeLists.txt")


class Endings:
    """Finds paths by their last parts."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[path.rpartition("/")[2]].append(path)

    def matching(self, ending: str) -> list[str]:
        named = self._by_name.get(ending.rpartition("/")[2], [])
        return [path for path in named if f"/{path}".endswith(f"/{ending}")]


def folders_of(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


class Tree:
    """The files that are not ignored, tracked or not. They are listed by name and stat: `git status` runs filters."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, os.stat_result | None] = {}  # None: left out of a sparse checkout
        self.tracked: dict[str, str] = {}  # the blob of each, whether or not it is still on disk
        self.submodules: list[str] = []
        self._prefix = os.path.join(root, "")

    @classmethod
    def listed_by_git(cls, root: Path) -> "Tree | None":
        tree = cls(root)
        return tree if tree._list("") else None

    def add(self, path: str) -> None:
        if "reviewer/" in path and _STATE_FOLDER.search(path):
            return
        with suppress(OSError):
            status = os.lstat(self._prefix + path)
            self.files[path] = status

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self.files) | set(self.submodules)

    @cached_property
    def endings(self) -> Endings:
        return Endings([*self.files, *self.folders])

    def is_in_submodule(self, path: str) -> bool:
        return any(f"{path}/".startswith(f"{submodule}/") for submodule in self.submodules)

    def fingerprint(self) -> str | None:
        """Return a digest that changes with any name and any code. None while a coarse clock could hide a change."""
        if self.stamps is None:
            return None
        return hashlib.sha256(os.fsencode("\0".join([*self.stamps, *self.stamps.values()]))).hexdigest()

    @cached_property
    def stamps(self) -> dict[str, str] | None:
        """The times and size of each file of code, and an empty text for each other file."""
        newest, stamps = time.time_ns(), {}
        for path, status in self.files.items():
            if status is None or not is_code(path):
                stamps[path] = ""
            elif not status.st_mtime_ns % 10**9 and abs(newest - status.st_mtime_ns) < _CLOCK_GRAIN_NS:
                return None
            else:
                stamps[path] = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
        return stamps

    def read(self, path: str) -> bytes:
        """Return a file's bytes. They are empty for a link, a huge file, or one that cannot be opened."""
        status = self.files.get(path)
        if status and stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_FILE:
            with suppress(OSError), open(self._prefix + path, "rb") as file:
                return file.read()
        return b""

    def code(self) -> Iterator[tuple[str, bytes]]:
        sparse = {}
        for path in filter(is_code, self.files):
            if self.files[path] is None:
                sparse[self.tracked[path]] = path
            else:
                yield path, self.read(path)
        yield from ((sparse[blob], data) for blob, data in read_blobs(self.root, sparse))

    def _list(self, below: str) -> bool:
        listing = git(self.root / below, *_LIST)
        for entry in filter(None, os.fsdecode(listing or b"").split("\0")):
            if entry.startswith("?"):
                if not entry.endswith("/"):  # that would be another repository, or a worktree
                    self.add(below + entry[2:])
                continue
            facts, _, name = entry.partition("\t")
            tag, mode, blob, _ = facts.split()
            if mode == "160000":
                self._add_submodule(below + name)
                continue
            self.tracked[below + name] = blob
            self.add(below + name)
            if tag == "S":
                self.files.setdefault(below + name, None)
        return listing is not None

    def _add_submodule(self, path: str) -> None:
        self.submodules.append(path)
        place = self.root / path
        if not place.is_symlink() and os.path.exists(place / ".git"):
            self._list(f"{path}/")
