"""The project as evidence: its files, its commits, and the names that its code has."""

import json
import os
import posixpath
import re
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from reviewer.audit.verdict import CommitCited, NameAbsent
from reviewer.disk.cache import Cache
from reviewer.errors import Refused, cause_of
from reviewer.markdown.encoding import as_text
from reviewer.project.git import git, head_of, repository_of
from reviewer.project.objects import LARGEST_FILE
from reviewer.project.tree import Tree

_CACHE_KIND = "absent names"
_CLOCK_GRAIN_NS = 2_000_000_000
_COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,64}")
_FILE_PATH = re.compile(r"\S*/(?:[^/\s]*\.\w{1,8})?")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_LONGEST_SUBJECT = 200


class Code:
    """A project's working tree. It reads each thing once, so make one for each run."""

    def __init__(self, project: Path, cache: Cache | None = None) -> None:
        self.project = project
        self._prefix = os.path.join(project, "")
        self._cache = cache
        self._lines: dict[str, list[str]] = {}
        self._stamps: dict[str, str] = {}
        self._is_direct = lru_cache(maxsize=None)(_is_direct)
        self._commits: dict[str, CommitCited] = {}
        self._places: dict[NameAbsent, str] = {}

    @cached_property
    def head(self) -> str:
        """The commit that is checked out, or an empty text."""
        return head_of(self.project)

    @cached_property
    def tree(self) -> Tree:
        tree = Tree.listed_by_git(self.project) if repository_of(self.project) else None
        if tree and tree.files:
            return tree
        from reviewer.project.plain_paths import PlainFolder

        return PlainFolder(self.project).tree

    @property
    def files(self) -> Collection[str]:
        """The paths of all files that are not ignored."""
        return self.tree.files.keys()

    @cached_property
    def state(self) -> str | None:
        """A text that changes with any file's name and any code. None while that cannot be known."""
        return self.tree.fingerprint()

    def relative(self, path: str) -> str:
        """Return a path from the project's root. Raises `Refused` if it leads outside."""
        given = path.strip().replace("\\", "/")
        if os.path.isabs(given):
            with suppress(ValueError, OSError):
                folder, name = os.path.split(given)
                given = (Path(folder).resolve() / name).relative_to(self.project).as_posix()
        inside = posixpath.normpath(given)
        if os.path.isabs(inside) or inside.partition("/")[0] == ".." or "\0" in inside:
            raise Refused(f"{path} is outside the project. Give a path from the project's root.")
        return inside

    def lines(self, path: str) -> list[str]:
        """Return the lines of a file that may serve as evidence. Raises `Refused`, with the reason, for any other."""
        path = self.relative(path)
        if self._is_tracked(path) or path in self.files:
            return self.read(path)
        if path == "." or path in self.tree.folders:
            raise Refused(f"{path} is a folder. Cite lines of a file in it.")
        if self.is_ignored(path):
            raise Refused(f"{path} is ignored, so it is no evidence. Cite a file that belongs to the project.")
        namesakes = self.tree.endings.matching(path) or self.tree.endings.matching(posixpath.basename(path))
        hint = f"Did you mean {' or '.join(namesakes[:3])}?" if namesakes else "Paths start at the project's root."
        raise Refused(f"The project has no file {path}. {hint}")

    def is_ignored(self, path: str) -> bool:
        """Tell whether a file or folder is there, but no part of the project."""
        is_listed = path == "." or path in self.files or path in self.tree.folders
        return not is_listed and os.path.lexists(os.path.join(self.project, path))

    def read(self, path: str) -> list[str]:
        """Return a file's lines, without asking git whether it is ignored. Raises `Refused` if it is not text."""
        if path not in self._lines:
            self.stamp(path)  # before the read, so that a change meanwhile shows next time
            data = self._bytes(self.relative(path))
            if b"\0" in data and not data.startswith(_UTF16_MARKS):
                raise Refused(f"{path} is not a text file. Cite another.")
            self._lines[path] = as_text(data).removesuffix("\n").split("\n")
        return self._lines[path]

    def stamp(self, path: str) -> str:
        """Return a text that changes whenever the file does."""
        if path not in self._stamps:
            try:
                status = os.lstat(self._prefix + path)
            except (OSError, ValueError):
                self._stamps[path] = "missing"
            else:
                now = time.time_ns()
                could_hide_a_change = not status.st_mtime_ns % 10**9 and now - status.st_mtime_ns < _CLOCK_GRAIN_NS
                stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
                self._stamps[path] = str(now) if could_hide_a_change else stamp
        return self._stamps[path]

    def commit(self, name: str) -> CommitCited:
        """Return a commit that led to the checked-out one. Raises `Refused` for any other name."""
        if name not in self._commits:
            self._commits[name] = self._find_commit(name)
        return self._commits[name]

    def place_of(self, name: NameAbsent) -> str:
        """Return where the project has a name, as a file or in its code. Empty where it is absent."""
        self.look_for([name])
        return self._places[name]

    def look_for(self, names: Iterable[NameAbsent]) -> None:
        """Search for many names in one pass over the code. Results are cached until the code changes."""
        wanted = {json.dumps(name): name for name in names if name not in self._places}
        if not wanted:
            return
        cache = self._cache if self.state else None
        for key, data in cache.get(_CACHE_KIND, list(wanted)) if cache else ():
            state, _, place = data.decode("utf-8", "surrogateescape").partition(" ")
            if state == self.state:
                self._places[wanted.pop(key)] = place
        self._places |= self._search(list(wanted.values()))
        if cache:
            stored = ((key, f"{self.state} {self._places[name]}") for key, name in wanted.items())
            cache.put(_CACHE_KIND, [(key, text.encode("utf-8", "surrogateescape")) for key, text in stored])

    @cached_property
    def _tracked(self) -> set[str]:
        listing = git(self.project, "ls-files", "-z") if repository_of(self.project) else None
        return set(os.fsdecode(listing or b"").split("\0"))

    def _is_tracked(self, path: str) -> bool:
        """Tell whether git tracks a file that is there. This is much quicker than listing `files`."""
        # Our own state folder is no part of the project, even where it was committed.
        return path in self._tracked and "reviewer/" not in path and os.path.isfile(self._prefix + path)

    def _bytes(self, path: str) -> bytes:
        file = os.path.join(self.project, path)
        try:
            status = os.lstat(file)
            if not stat.S_ISREG(status.st_mode) or not self._is_direct(os.path.dirname(file)):
                raise Refused(f"{path} is a link, or no plain file. Cite the file that it leads to.")
            if status.st_size > LARGEST_FILE:
                raise Refused(f"{path} is over {LARGEST_FILE // 2**20} MB, which is too large to cite.")
            with open(file, "rb", buffering=0) as stream:
                return stream.read()
        except OSError as error:
            raise Refused(f"{path} cannot be read: {cause_of(error)}.") from None

    def _find_commit(self, name: str) -> CommitCited:
        if not _COMMIT_ID.fullmatch(name):
            raise Refused(f"{name} is not a commit's id. Give its hexadecimal id, as `git log` prints it.")
        if not self.head:
            raise Refused("The project has no git history, so a commit is no evidence. Cite lines of a file.")
        printed = git(self.project, "log", "-1", "--no-color", "--format=%H %ct %s", f"{name}^{{commit}}", "--")
        if not printed:
            raise Refused(f"The project has no commit {name}. Check the id with `git log`, or cite lines of a file.")
        full, at, subject = printed.decode("utf-8", "replace").rstrip("\n").split(" ", 2)
        if git(self.project, "merge-base", "--is-ancestor", full, "HEAD") is None:
            raise Refused(f"Commit {name} is not part of the checked-out branch. Cite one that is.")
        return CommitCited(full, float(at), subject[:_LONGEST_SUBJECT])

    def _search(self, names: list[NameAbsent]) -> dict[NameAbsent, str]:
        places = {name: self._file_called(name) for name in names}
        # Code that still spells the path of a deleted file does not have that file.
        waiting = [name for name in names if not places[name] and not _FILE_PATH.fullmatch(name.name)]
        if not waiting:
            return places
        from ahocorasick_rs import BytesAhoCorasick

        matcher = BytesAhoCorasick([name.name.encode() for name in waiting])
        for path, data in self.tree.code():
            if data.startswith(_UTF16_MARKS):
                data = as_text(data).encode()
            hits = {waiting[which] for which, _, _ in matcher.find_matches_as_indexes(data, overlapping=True)}
            hits = {name for name in hits if not places[name] and _is_within(path, name.within)}
            if hits and b"\0" not in data:
                places |= _places_in(path, as_text(data), hits)
        return places

    def _file_called(self, name: NameAbsent) -> str:
        """Return the path of a file or folder with this name, or "" if there is none."""
        ending = name.name.removeprefix("./").strip("/")
        # A plain word names no folder: a `cache` folder does not show that the code has a `cache`.
        if not any(mark in name.name for mark in "./") and ending not in self.files:
            return ""
        return next((path for path in self.tree.endings.matching(ending) if _is_within(path, name.within)), "")


def _is_direct(folder: str) -> bool:
    """Tell whether no symlink leads to a folder."""
    return os.path.realpath(folder) == os.path.normpath(folder)


def _is_within(path: str, place: str) -> bool:
    return not place or f"{path}/".startswith(f"{place}/")


def _places_in(path: str, text: str, names: set[NameAbsent]) -> Iterator[tuple[NameAbsent, str]]:
    """Yield each name that stands in a file outside its comments, with the first such place."""
    patterns = {name: _as_whole_word(name.name) for name in names}
    if any(pattern.search(text) for pattern in patterns.values()):
        code = _without_comments(path, text)
        for name, pattern in patterns.items():
            if found := pattern.search(code):
                line = code.count("\n", 0, found.start()) + 1
                yield name, f"{path}:{line}"


def _as_whole_word(name: str) -> re.Pattern[str]:
    part_of_word = r"[\w-]" if "-" in name else r"\w"
    before = f"(?<!{part_of_word})" if re.match(part_of_word, name) else ""
    after = f"(?!{part_of_word})" if re.match(part_of_word, name[-1]) else ""
    return re.compile(before + re.escape(name) + after)


def _without_comments(path: str, text: str) -> str:
    """Return source text with its comments and docstrings blanked. Every line keeps its number."""
    from pygments.lexers import get_lexer_for_filename
    from pygments.token import Comment, String, is_token_subtype
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_for_filename(path, text[:4000], stripnl=False)
    except ClassNotFound:
        return re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text)
    pieces = []
    for kind, piece in lexer.get_tokens(text):
        is_comment = is_token_subtype(kind, Comment) and kind not in (Comment.Preproc, Comment.PreprocFile)
        pieces.append(" " + "\n" * piece.count("\n") if is_comment or kind is String.Doc else piece)
    return "".join(pieces)
