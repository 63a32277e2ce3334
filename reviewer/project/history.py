"""A repository's commits, and the files that each one changed, from one pass over the log."""

import os
import re
import sys
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from reviewer.disk.cache import Cache
from reviewer.memory.digests import fingerprint
from reviewer.project.git import git

MOST_COMMITS = 20_000
_MOST_NEW_COMMITS = 200  # after more, the whole log is read again
_CACHE_KIND = "git log"
_SUBMODULE = "160000"
_LOG = (
    *("log", "--raw", "-z", "--root", "--no-abbrev", "--date-order", "--no-color", "--no-notes", "--no-ext-diff"),
    *(
        "--no-textconv",
        "--no-relative",
        "--encoding=UTF-8",
        "--format=%H %at %ct %P%x00%s",
        f"--max-count={MOST_COMMITS}",
        "-l3000",
    ),
)


class Commit(NamedTuple):
    id: str
    at: float
    subject: str


class Change(NamedTuple):
    commit: int  # its place in `History.commits`
    old_path: str  # empty: added
    new_path: str  # empty: deleted
    old_blob: str
    new_blob: str
    likeness: int = 0  # of a renamed file to its old self, in percent


_as_change = partial(tuple.__new__, Change)  # three times as fast as the constructor


class History:
    """The commits, oldest first. A merge lists no changes: they belong to the commits that it brought in."""

    def __init__(self, root: Path, log: bytes) -> None:
        entries = _entries(log)[:MOST_COMMITS][::-1]
        self.commits = [entry.commit for entry in entries]
        self.changes = [_as_change((place, *rest)) for place, entry in enumerate(entries) for rest in entry.changes]
        self.added_submodule = {place for place, entry in enumerate(entries) if entry.adds_submodule}
        self._root = root
        self._entries = entries
        self._places = {commit.id: place for place, commit in enumerate(self.commits)}

    @classmethod
    def read(cls, root: Path, cache: Cache, head: str, limits: str) -> "History | None":
        """Read the log, or only its new commits if the rest is cached and the clone has no `limits`."""

        def read_log() -> bytes | None:
            # Weighing likeness needs the files' contents, which a partial clone lacks.
            return git(root, *_LOG, "-M", "HEAD", "--") or git(root, *_LOG, "-M100%", "HEAD", "--")

        def extended(earlier: bytes) -> bytes | None:
            newer = _log_since(root, earlier.partition(b" ")[0].decode())
            return newer and newer + b"\0" + earlier

        log = cached_log(cache, f"history {fingerprint(limits)}", head, read_log, None if limits else extended)
        return cls(root, log) if log else None

    @classmethod
    def since(cls, root: Path, commit: str) -> "History | None":
        """Return the commits that follow this one. None unless they do so in one line, without a merge."""
        log = _log_since(root, commit)
        return cls(root, log) if log else None

    def place_of(self, commit_id: str) -> int | None:
        return self._places.get(commit_id)

    def place_at(self, moment: float) -> int | None:
        """Return the commit that this branch stood on at that time."""
        times, places = self._main_line
        return places[found - 1] if (found := bisect_right(times, moment)) else None

    def place_soon_after(self, moment: float, seconds: float) -> int | None:
        times, places = self._main_line
        found = bisect_right(times, moment)
        return places[found] if found < len(times) and times[found] - moment <= seconds else None

    @cached_property
    def _main_line(self) -> tuple[list[float], list[int]]:
        """The times and places of the first-parent line. No commit counts as later than its child."""
        places: list[int] = []
        place: int | None = len(self.commits) - 1
        while place is not None:
            places.append(place)
            place = self._places.get(self._entries[place].first_parent)
        times = accumulate((self._entries[place].committed_at for place in places), min)
        return list(times)[::-1], places[::-1]

    @cached_property
    def last_files(self) -> dict[str, str]:
        """The blob of each file in the last commit."""
        listing = git(self._root, "ls-tree", "-r", "-z", self.commits[-1].id) or b""
        entries = (entry.partition("\t") for entry in os.fsdecode(listing).split("\0") if entry)
        return {path: facts.split()[2] for facts, _, path in entries if " blob " in facts}

    @cached_property
    def departures(self) -> dict[str, Change]:
        """By path, the last change that deleted it or renamed it."""
        return {change.old_path: change for change in self.changes if change.old_path not in ("", change.new_path)}

    @cached_property
    def by_path(self) -> dict[str, list[Change]]:
        found = defaultdict(list)
        for change in self.changes:
            found[change.new_path or change.old_path].append(change)
        return dict(found)

    @cached_property
    def by_commit(self) -> dict[int, list[Change]]:
        found = defaultdict(list)
        for change in self.changes:
            found[change.commit].append(change)
        return dict(found)

    def lineage(self, path: str) -> list[Change]:
        """Return every change to a file, oldest first, under its earlier names too."""
        found: list[Change] = []
        before = len(self.commits)
        while path:
            changes = [change for change in self.by_path.get(path, []) if change.commit < before]
            found, path = changes + found, ""
            if renamed := next((change for change in changes if change.likeness), None):
                path, before = renamed.old_path, renamed.commit
        return found


def cached_log(
    cache: Cache,
    name: str,
    stamp: str,
    read: Callable[[], bytes | None],
    extend: Callable[[bytes], bytes | None] | None = None,
) -> bytes | None:
    """Return what `read` prints, from the cache while `stamp` stays the same. A failure is not cached.

    `extend` may bring an earlier result up to date instead.
    """
    prefix, stored = fingerprint(stamp).encode(), dict(cache.get(_CACHE_KIND, [name])).get(name, b"")
    with suppress(zlib.error):
        earlier = zlib.decompress(stored[len(prefix) :])
        if stored.startswith(prefix):
            return earlier
        if extend and (extended := extend(earlier)):
            return extended  # extending it again next time is quicker than storing it
    if (log := read()) is not None:
        cache.put(_CACHE_KIND, [(name, prefix + zlib.compress(log, 1))])
    return log


def _log_since(root: Path, commit: str) -> bytes | None:
    """Return the log of the commits after this one, if each has only the one before it as its parent, and is later."""
    if not re.fullmatch(r"[0-9a-f]{40,64}", commit):  # it comes from the cache, and must not pass for an option
        return None
    listed = git(root, "rev-list", "--timestamp", "--parents", f"--max-count={_MOST_NEW_COMMITS}", "HEAD", "--")
    lines = [line.split() for line in (listed or b"").decode().splitlines()]
    for (time, _, *parents), (parent_time, parent, *_) in pairwise(lines):
        if parents != [parent] or int(time) < int(parent_time):
            break
        if parent == commit:
            return git(root, *_LOG, "-M", f"{commit}..HEAD", "--")
    return None


class _Entry(NamedTuple):
    commit: Commit
    committed_at: float
    first_parent: str
    changes: list[tuple[str, str, str, str, int]]  # the fields of a `Change`, but for its commit
    adds_submodule: bool


def _entries(log: bytes) -> list[_Entry]:
    """Parse the log, in which each commit's line and subject are followed by a line and the paths of each change."""
    entries: list[_Entry] = []
    encoding = sys.getfilesystemencoding()
    fields = iter(log.decode(encoding, "surrogateescape").split("\0"))
    for field in fields:
        words = field.split()
        if not words:
            continue
        if words[0][0] != ":":
            subject = next(fields).encode(encoding, "surrogateescape").decode("utf-8", "replace")
            commit = Commit(words[0], float(words[1]), subject)
            entries.append(_Entry(commit, float(words[2]), "".join(words[3:4]), [], False))
            continue
        old_mode, new_mode, old_blob, new_blob, status = words
        old = next(fields)
        new = next(fields) if status[0] == "R" else old
        if new_mode == _SUBMODULE or old_mode.endswith(_SUBMODULE):
            if status != "M":
                entries[-1] = entries[-1]._replace(adds_submodule=True)
        elif status == "A":
            entries[-1].changes.append(("", new, "", new_blob, 0))
        elif status == "D":
            entries[-1].changes.append((old, "", old_blob, "", 0))
        else:
            entries[-1].changes.append((old, new, old_blob, new_blob, int(status[1:] or 0)))
    return entries
