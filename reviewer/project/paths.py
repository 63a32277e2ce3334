"""Prove that a cited path has moved or is gone."""

import os
import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from reviewer.project.history import Change, History
from reviewer.project.objects import blob_id, blobs_at, ignored
from reviewer.project.proof import Proof, Question
from reviewer.project.tree import Endings, Tree, folders_of

# git pairs files that are half alike, which any two short ones may be. Under another name it takes more.
_LIKENESS_UNDER_NEW_NAME = 70
_MOST_NAMESAKES = 20
_EMPTY_BLOBS = (blob_id(b"", like="0" * 40), blob_id(b"", like="0" * 64))


class Fate(NamedTuple):
    now: str  # empty: deleted
    commit: int | None


def as_listed(name: str) -> str:
    """A cited path as git would list it."""
    path = posixpath.normpath(unicodedata.normalize("NFC", name.replace("\\", "/")))
    return path.rpartition("../")[2]


def respelled(name: str, old: str, new: str) -> str:
    """`name` stood for `old`. What it left out at the front stays left out, where that has not changed."""
    left_out = old.removesuffix(as_listed(name))
    spelled = new.removeprefix(left_out) + "/" * name.endswith("/")
    spelled = f"./{spelled}" if name.startswith("./") and new.startswith(left_out) else spelled
    return spelled.replace("/", "\\") if "\\" in name else spelled


class PathProver:
    def __init__(self, tree: Tree, history: History) -> None:
        self._tree = tree
        self._history = history
        self._uncommitted = {path for path in history.last_files if path not in tree.files}
        self._left = (history.departures.keys() - tree.files.keys()) | self._uncommitted
        self._past = Endings([*self._left, *(folders_of(self._left) - tree.folders)])

    def prove(self, questions: Sequence[Question]) -> dict[Question, Proof]:
        root, commits = self._tree.root, self._history.commits
        places = {
            each: [(commits[each.written].id, path) for path in self._could_have_meant(each.name)]
            for each in questions
            if each.written is not None
        }
        existed = blobs_at(root, (place for each in places.values() for place in each))
        old_paths = {path for _, path in existed}
        elsewhere = set(filter(self._is_elsewhere, old_paths))
        here = old_paths - elsewhere
        out_of_sight = elsewhere | ignored(root, [*here, *(f"{path}/" for path in here - self._left)])
        proofs = {}
        for question in questions:
            meant = [path for commit, path in places.get(question, []) if (commit, path) in existed]
            if any({path, f"{path}/"} & out_of_sight for path in meant):
                continue
            if proof := self._proof(question, meant):
                proofs[question] = proof
        return proofs

    def _could_have_meant(self, name: str) -> list[str]:
        path = as_listed(name)
        if path in self._tree.files or path in self._tree.folders:
            return []
        past = self._past.matching(path)
        if self._tree.endings.matching(path):  # it holds, unless a whole path has since moved deeper
            return [path] if "/" in path and path in past else []
        return past if len(past) <= _MOST_NAMESAKES else [path]

    def _is_elsewhere(self, path: str) -> bool:
        """Still on disk, or now the business of a submodule."""
        in_submodule = self._tree.is_in_submodule(path)
        place = self._tree.root / path
        return in_submodule or (os.path.lexists(place) and not place.is_dir()) or self._is_behind_link(path)

    def _is_behind_link(self, path: str) -> bool:
        return os.path.exists(self._tree.root / path) and any(each in self._tree.files for each in folders_of([path]))

    def _proof(self, question: Question, meant: list[str]) -> Proof | None:
        cited = as_listed(question.name)
        present = [cited] if cited in self._tree.files else self._tree.endings.matching(cited)
        holds = Proof("holds", tuple(present)) if present else None
        meant = [cited] if cited in meant else meant
        if not meant:
            return holds
        fates = {old: self.fate(old) if old in self._left else self._fate_of_folder(old, question) for old in meant}
        old, (now, place) = max(fates.items(), key=lambda each: (bool(each[1].now), each[1].commit or 0))
        if holds and present != [now]:
            return holds
        commit = None if place is None else self._history.commits[place]
        # Of several files with one name, the line may have meant any.
        if not now or len({fate.now for fate in fates.values()}) > 1:
            return Proof("gone", (old,), commit)
        return Proof("moved", (old,), commit, now, respelled(question.name, old, now), self._folder_moved(old, now))

    def has_left(self, path: str) -> bool:
        return path in self._left

    def fate(self, path: str) -> Fate:
        """Follow a file through its renames. The commit is the one that took it from its old place, or deleted it."""
        first: int | None = None
        passed: set[str] = set()
        while path not in self._tree.files:
            if path in self._uncommitted:
                return Fate(now := self._moved_on_disk(path), first if now else None)
            change = self._history.departures.get(path)
            if change is None or path in passed:
                return Fate("", first)
            passed.add(path)
            first = change.commit if first is None else first
            if not (path := self._went_to(change)):
                return Fate("", change.commit)
        return Fate(path, first)

    def _went_to(self, change: Change) -> str:
        name = _name(change.old_path)
        twins = self._twins[change.commit, change.old_blob]
        if _name(change.new_path) == name and twins == 1:
            return change.new_path
        # Rewritten as it moved, or one of several files with the same content, which git pairs at random.
        arrived = self._arrivals.get((change.commit, name), [])
        if twins > 1:
            return self._moved_with_neighbours(change, arrived)
        if change.likeness >= _LIKENESS_UNDER_NEW_NAME and change.old_blob not in _EMPTY_BLOBS:
            return change.new_path
        is_only_one = len(self._past.matching(name)) == 1 and self._tree.endings.matching(name) == arrived
        return arrived[0] if len(arrived) == 1 and is_only_one else ""

    def _moved_with_neighbours(self, change: Change, arrived: list[str]) -> str:
        folder, name = posixpath.split(change.old_path)
        moves = (each for each in self._history.by_commit[change.commit] if each.likeness)
        beside = {
            posixpath.join(posixpath.dirname(each.new_path), name)
            for each in moves
            if posixpath.dirname(each.old_path) == folder and self._twins[each.commit, each.old_blob] == 1
        }
        found = beside.intersection(arrived)
        return found.pop() if len(found) == 1 else ""

    def _moved_on_disk(self, path: str) -> str:
        """Not committed yet: a new file with its content, or the one new file with its name."""
        name, same = _name(path), self._new_files.get(self._history.last_files[path], [])
        same = [each for each in same if _name(each) == name] or same
        if len(same) == 1 and self._history.last_files[path] not in _EMPTY_BLOBS:
            return same[0]
        namesakes = self._tree.endings.matching(name)
        is_only_one = len(namesakes) == 1 and len(self._past.matching(name)) == 1
        return namesakes[0] if is_only_one and namesakes[0] not in self._history.last_files else ""

    def _fate_of_folder(self, folder: str, question: Question) -> Fate:
        """It has moved if most of what was in it lies in one other folder, laid out as before."""
        fates = {path: self.fate(path) for path in self._below[folder] if self._left_after(path, question.written)}
        homes: defaultdict[str, list[Fate]] = defaultdict(list)
        for path, fate in fates.items():
            if fate.now.endswith(inside := path.removeprefix(folder)):
                homes[fate.now.removesuffix(inside)].append(fate)
        home = max(homes, key=lambda each: len(homes[each]), default="")
        survivors = sum(bool(fate.now) for fate in fates.values())
        if home and len(homes[home]) >= max(survivors * 3 / 4, len(fates) / 3):
            commit = Counter(fate.commit for fate in homes[home]).most_common(1)[0][0]
            if not self._had_other_files(home, {fate.now for fate in homes[home]}, commit):
                return Fate(home, commit)
        if not self._uncommitted.isdisjoint(self._below[folder]):
            return Fate("", None)
        return Fate("", max(self._history.departures[path].commit for path in self._below[folder]))

    def _had_other_files(self, folder: str, arrived: set[str], commit: int | None) -> bool:
        """Then the old folder was emptied into it, and does not stand for all of it."""
        before = len(self._history.commits) if commit is None else commit
        earlier = (path for path, changes in self._history.by_path.items() if changes[0].commit < before)
        others = (path for path in earlier if path.startswith(f"{folder}/") and path not in arrived)
        return any(path in self._tree.files for path in others)

    def _left_after(self, path: str, written: int | None) -> bool:
        return path in self._uncommitted or self._history.departures[path].commit > (written or 0)

    def _folder_moved(self, old: str, new: str) -> tuple[str, str] | None:
        """The outermost folders that differ, where all below them is the same."""
        if old in self._left and _name(old) != _name(new):
            return None
        while _name(old) == _name(new) and "/" in old and "/" in new:
            old, new = posixpath.dirname(old), posixpath.dirname(new)
        return None if old in self._left else (old, new)

    @cached_property
    def _new_files(self) -> dict[str, list[str]]:
        """Those that are not committed, by the blob that each would be."""
        found, commit = defaultdict(list), self._history.commits[-1].id
        for path in self._tree.files.keys() - self._history.last_files.keys():
            found[blob_id(self._tree.read(path), like=commit)].append(path)
        return found

    @cached_property
    def _arrivals(self) -> dict[tuple[int, str], list[str]]:
        """The paths that each commit added, by their last part."""
        found = defaultdict(list)
        for each in self._history.changes:
            if each.new_path not in ("", each.old_path):
                found[each.commit, _name(each.new_path)].append(each.new_path)
        return found

    @cached_property
    def _twins(self) -> Counter[tuple[int, str]]:
        """How many files with one content each commit took away."""
        return Counter((each.commit, each.old_blob) for each in self._history.changes if each.old_path != each.new_path)

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._left:
            for folder in folders_of([path]):
                found[folder].append(path)
        return found


def _name(path: str) -> str:
    return path.rpartition("/")[2]
