"""Whether a change to a sealed file is git's doing, which a run must leave alone.

A put-back would dirty the tree that git has just set, and the next `stash pop`, `checkout` or `rebase` would fail.
"""

import hashlib
import os
import time
from functools import cached_property
from pathlib import Path

from reviewer.project.git import git, repository_of

_LONGEST_STEP_SECONDS = 60  # an older `index.lock` was left behind by a crash
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply")
_WATCHED = ("index", "HEAD", "logs/HEAD")
_UNMERGED, _ABSENT = "unmerged", ""


class GitSteps:
    """Tells the changes that git made to a file from those that the agent made.

    Paths count from `root`. A *blob* is git's id of a content, and is empty for a file that is not there.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        found = git(root, "rev-parse", "--absolute-git-dir") if repository_of(root) else None
        self._git_folder = Path(os.fsdecode(found.strip())) if found else None
        self._stamps: list[tuple[int, int] | None] = []
        self._now = _Snapshot(root, 0)
        self._ever_tracked: set[str] = set()
        self._reflog_length = len(self._now.reflog) if found else 0
        self._first_stash = self._now.stash if found else ""
        self.catch_up()

    def is_busy(self) -> bool:
        """Tell whether git is writing the tree just now."""
        lock = self._stamp(self._git_folder / "index.lock") if self._git_folder else None
        return lock is not None and time.time_ns() - lock[0] < _LONGEST_STEP_SECONDS * 10**9

    def catch_up(self) -> None:
        """Forget what was read of the repository, if that has changed since."""
        stamps = [self._stamp(self._git_folder / name) for name in _WATCHED] if self._git_folder else []
        if stamps != self._stamps:
            self._stamps, self._now = stamps, _Snapshot(self._root, self._reflog_length)
            self._ever_tracked.update(self._now.index)

    def blob_known_to_git(self, path: str, data: bytes | None) -> str | None:
        """Return this version's blob if git has written or recorded it, and None if it is only an edit."""
        if self._git_folder is None:
            return None
        self.catch_up()
        staged = self._now.index.get(path)
        if staged == _UNMERGED:
            return staged
        if data is None:
            was_tracked = path in self._ever_tracked or path in self._now.committed or self._is_stashed(path)
            return _ABSENT if staged is None and was_tracked else None
        # git writes its index after the files, so an edit that only happens to give the staged text is newer.
        written, indexed = self._stamp(self._root / path), self._stamps[0]
        is_indexed = written and indexed and written[0] <= indexed[0]
        return staged if staged and is_indexed and staged in _blobs_of(data, len(staged)) else None

    def is_agents_own(self, path: str, blob: str) -> bool:
        """Tell whether the agent staged or committed this blob.

        If not, a step such as a checkout or merge brought it.
        """
        if self.is_committed_by_agent(path, blob):
            return True
        is_only_staged = self._now.index.get(path, _ABSENT) == blob != self._now.head.get(path, _ABSENT)
        is_unfinished = self._git_folder and any((self._git_folder / name).exists() for name in _UNFINISHED)
        return is_only_staged and blob != _UNMERGED and not is_unfinished

    def is_committed_by_agent(self, path: str, blob: str) -> bool:
        """Tell whether `git commit` has given the path this blob since the run began."""
        self.catch_up()
        return blob in self._now.committed.get(path, ())

    def _is_stashed(self, path: str) -> bool:
        return self._now.stash != self._first_stash and path in self._now.stashed

    @staticmethod
    def _stamp(file: Path) -> tuple[int, int] | None:
        try:
            status = file.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_ino


class _Snapshot:
    """What git says of the repository, each part read when it is first needed."""

    def __init__(self, root: Path, old_reflog_length: int) -> None:
        self._root, self._old_reflog_length = root, old_reflog_length

    @cached_property
    def index(self) -> dict[str, str]:
        entries = self._entries("ls-files", "--stage", "-z")
        return {path: fields[1] if fields[2] == "0" else _UNMERGED for fields, path in entries}

    @cached_property
    def head(self) -> dict[str, str]:
        return {path: fields[2] for fields, path in self._entries("ls-tree", "-r", "-z", "HEAD")}

    @cached_property
    def stash(self) -> str:
        return self._text("rev-parse", "--verify", "--quiet", "refs/stash").strip()

    @cached_property
    def stashed(self) -> set[str]:
        """The files of the latest stash, with the untracked ones."""
        trees = (self.stash, f"{self.stash}^3") if self.stash else ()
        return {path for tree in trees for _, path in self._entries("ls-tree", "-r", "-z", tree)}

    @cached_property
    def reflog(self) -> list[str]:
        """Each move of HEAD as a commit and a message, newest first."""
        return self._text("log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--").splitlines()

    @cached_property
    def committed(self) -> dict[str, set[str]]:
        """The blobs that `git commit` has given each path since the run began. A merge commit has none."""
        blobs: dict[str, set[str]] = {}
        for move in self.reflog[: max(0, len(self.reflog) - self._old_reflog_length)]:
            commit, _, message = move.partition(" ")
            if message.startswith(("commit:", "commit (amend):", "commit (initial):")):
                words = ("diff-tree", "-r", "-z", "--root", "--relative", "--no-renames", "--no-commit-id", commit)
                parts = self._text(*words).split("\0")
                for change, path in zip(parts[::2], parts[1::2], strict=False):
                    blobs.setdefault(path, set()).add(_ABSENT if change.endswith("D") else change.split()[3])
        return blobs

    def _entries(self, *words: str) -> list[tuple[list[str], str]]:
        entries = (entry.partition("\t") for entry in self._text(*words).split("\0") if entry)
        return [(fields.split(), path) for fields, _, path in entries]

    def _text(self, *words: str) -> str:
        return os.fsdecode(git(self._root, *words) or b"")


def _blobs_of(data: bytes, length: int) -> set[str]:
    """Return the ids that git may give this content, which it may store with other line ends."""
    algorithm = "sha1" if length == 40 else "sha256"
    contents = {data, data.replace(b"\r\n", b"\n")}
    return {hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest() for content in contents}
