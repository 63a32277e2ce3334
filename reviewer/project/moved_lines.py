"""Find which files gained the lines of a file that a commit took away."""

import os
import re
from collections import defaultdict

from reviewer.project.history import Change, History
from reviewer.project.objects import read_blobs
from reviewer.project.tree import Tree, is_code

_FEWEST_LINES = 3
_SHORTEST_LINE = 12
_MOST_FILES_WITH_A_LINE = 2  # a line that more files gained in one commit is boilerplate
_MOST_FILES_READ = 800  # of one commit
_IMPORT = re.compile(rb"(?:import|from|use|using|#include|package)\b")


class MovedLines:
    """Compares files by their telling lines: those that are neither short nor imports."""

    def __init__(self, tree: Tree, history: History) -> None:
        self._tree = tree
        self._history = history
        self._gained: dict[int, dict[bytes, list[str]]] = {}

    def before(self, change: Change) -> set[bytes]:
        """Return the telling lines that a file had before this change."""
        return _telling_lines(dict(read_blobs(self._tree.root, [change.old_blob])).get(change.old_blob, b""))

    def share_in(self, path: str, lines: set[bytes]) -> float:
        """Return the share of these lines that a file has now, or 0 if they are too few to tell."""
        return len(lines & _telling_lines(self._tree.read(path))) / len(lines) if len(lines) >= _FEWEST_LINES else 0

    def shares(self, change: Change, lines: set[bytes]) -> dict[str, float]:
        """Return the share of a file's lines that each other file gained, the largest first."""
        gained, by_path = self._lines_gained(change.commit), defaultdict(set)
        for line in lines:
            for path in gained.get(line, ()):
                by_path[path].add(line)

        def rank(path: str) -> tuple[int, bool, int, str]:
            shared = os.path.commonprefix([path.casefold(), change.old_path.casefold()])
            return -len(by_path[path]), path != change.new_path, -len(shared), path

        shares, unclaimed = {}, set(lines)
        for path in sorted(by_path, key=rank):
            own = by_path[path] & unclaimed  # a second copy of the same lines is no part of a split
            if len(own) >= _FEWEST_LINES and is_code(path) == is_code(change.old_path):
                shares[path] = len(own) / len(lines)
                unclaimed -= own
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def _lines_gained(self, commit: int) -> dict[bytes, list[str]]:
        """Return the files that gained each telling line in a commit."""
        if commit not in self._gained:
            changes = [change for change in self._history.by_commit[commit] if change.new_blob]
            changes = [change for change in changes if change.new_blob != change.old_blob]
            changes = sorted(changes, key=lambda change: change.old_path == change.new_path)[:_MOST_FILES_READ]
            blobs = (blob for change in changes for blob in (change.old_blob, change.new_blob) if blob)
            lines = {blob: _telling_lines(data) for blob, data in read_blobs(self._tree.root, blobs)}
            found = defaultdict(list)
            for change in changes:
                had = lines.get(change.old_blob, set()) if change.old_path == change.new_path else set()
                for line in lines.get(change.new_blob, set()) - had:
                    found[line].append(change.new_path)
            self._gained[commit] = {
                line: paths for line, paths in found.items() if len(paths) <= _MOST_FILES_WITH_A_LINE
            }
        return self._gained[commit]


def _telling_lines(data: bytes) -> set[bytes]:
    lines = (line.strip() for line in data.splitlines())
    return {line for line in lines if len(line) >= _SHORTEST_LINE and not _IMPORT.match(line)}
