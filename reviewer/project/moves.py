"""Follow a file that left the project through its renames, rewrites and splits."""

import os
import posixpath
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from reviewer.project.history import Change, History
from reviewer.project.moved_lines import MovedLines
from reviewer.project.objects import blob_id, read_blobs
from reviewer.project.tree import Endings, Tree, folders_of, is_code
from reviewer.project.words import name_parts

# git pairs files that are half alike, which any two short ones may be. Under another name it takes more.
_LIKENESS_UNDER_NEW_NAME = 70
_LIKENESS_OF_A_WHOLE = 90  # below this, the rest of a renamed file may have gone into another
_EMPTY_BLOBS = (blob_id(b"", like="0" * 40), blob_id(b"", like="0" * 64))
# Shares of a file's telling lines.
_MOST_OF_IT, _SHARE_OF_NAMESAKE, _SHARE_OF_A_PART, _SHARE_OF_ALL_PARTS = 0.6, 0.25, 0.12, 0.5
_MOST_TELLING_NAMESAKES = 2  # a name that more files have is a common one
_PROGRAMS = set(".bat .c .cjs .cpp .go .java .js .jsx .kt .mjs .pl .ps1 .psm1 .py .rb .rs .sh .swift .ts .tsx".split())
_ENTRY_FILES = ("mod", "index", "__init__")


class Fate(NamedTuple):
    now: str  # empty: deleted
    commit: int | None
    parts: tuple[str, ...] = ()  # where it was split: the files that have its lines, the largest share first
    sure: bool = True  # False where a reader should look: it was rewritten, or is only a part of its new file


class Moves:
    def __init__(self, tree: Tree, history: History) -> None:
        self._tree = tree
        self._history = history
        self._fates: dict[tuple[str, bool], Fate] = {}
        self._folder_fates: dict[tuple[str, int | None], Fate] = {}
        self._homes: dict[int, dict[str, Counter[str]]] = {}
        self._lines = MovedLines(tree, history)

    @cached_property
    def left(self) -> set[str]:
        """The files that were committed once, and are not there now."""
        return (self._history.departures.keys() - self._tree.files.keys()) | self._uncommitted

    @cached_property
    def past(self) -> Endings:
        """The files and folders that have left. They are sorted, so that every run picks the same namesake."""
        return Endings(sorted(self.left | (folders_of(self.left) - self._tree.folders)))

    def of_file(self, path: str, by_content: bool = True) -> Fate:
        """Return where a file is now, with the commit that took it from its old place, or deleted it.

        `by_content` also compares lines where git saw no rename, which means reading the commit's files.
        """
        if (path, by_content) not in self._fates:
            self._fates[path, by_content] = Fate("", None)  # ends a chain of renames that leads in a circle
            self._fates[path, by_content] = self._follow(path, by_content)
        return self._fates[path, by_content]

    def of_folder(self, folder: str, since: int | None = None) -> Fate:
        """Return where a folder is now. It has moved if most of its files lie in one other, laid out as before."""
        if (folder, since) not in self._folder_fates:
            self._folder_fates[folder, since] = self._follow_folder(folder, since)
        return self._folder_fates[folder, since]

    def moved_folder(self, old: str, new: str) -> tuple[str, str] | None:
        """Return the old and new name of the outermost folder that took `old` along to `new`, if any did."""
        found = None if old in self.left else (old, new)
        while _name(old) == _name(new) and "/" in old and "/" in new:
            old, new = posixpath.dirname(old), posixpath.dirname(new)
            if found and (old in self._tree.folders or self.of_folder(old).now != new):
                break
            found = (old, new)
        return found

    def left_at(self, path: str) -> int | None:
        """Return the commit that took away a file, or the last file of a folder. None if that is not committed."""
        files = [path] if path in self.left else self._below[path]
        if not self._uncommitted.isdisjoint(files):
            return None
        return max(self._history.departures[file].commit for file in files)

    def last_text(self, path: str) -> str:
        """Return what a file that has left held last."""
        blob = self._history.last_files.get(path) or self._history.departures[path].old_blob
        return "".join(data.decode("utf-8", "replace") for _, data in read_blobs(self._tree.root, [blob]))

    def _follow(self, path: str, by_content: bool) -> Fate:
        if path in self._tree.files:
            return Fate(path, None)
        if path in self._uncommitted:
            return Fate(self._moved_on_disk(path), None)
        change = self._history.departures.get(path)
        if change is None:
            return Fate("", None)
        step = Fate(self._renamed_to(change), change.commit)
        if by_content and (not step.now or 0 < change.likeness < _LIKENESS_OF_A_WHOLE):
            step = self._by_content(change, step.now)
        if not step.now:  # with a namesake or an heir about, it may live on unrecognised
            namesakes = 0 if is_entry_file(path) else len(self._tree.endings.matching(_name(path)))
            has_namesake = 0 < namesakes <= _MOST_TELLING_NAMESAKES
            return step._replace(sure=not (has_namesake or (by_content and self._may_have_heir(change))))
        onward = [self.of_file(part, by_content) for part in step.parts or [step.now]]
        alive = [fate for fate in onward if fate.now]
        if not alive:
            return Fate("", onward[0].commit, sure=onward[0].sure)
        parts = tuple(dict.fromkeys(part for fate in alive for part in fate.parts or [fate.now]))
        sure = step.sure and alive[0].sure and bool(onward[0].now)
        return Fate(alive[0].now, change.commit, parts if len(parts) > 1 else (), sure)

    def _may_have_heir(self, deletion: Change) -> bool:
        """Tell whether the commit that deleted a file wrote another that may have taken its place."""
        return any(_may_replace(change, deletion.old_path) for change in self._history.by_commit[deletion.commit])

    def _renamed_to(self, change: Change) -> str:
        """Return the new path as git's own pairing and the files' names give it."""
        name = _name(change.old_path)
        arrived = self._arrivals.get((change.commit, name), [])
        # Among namesakes that are much alike, such as manifests, git pairs at random.
        if len(arrived) > 1 and (beside := self._moved_with_neighbours(change, arrived)):
            return beside
        if self._twins[change.commit, change.old_blob] > 1:
            respelled = (path for path in arrived if path.casefold() == change.old_path.casefold())
            return self._moved_with_neighbours(change, arrived) or next(respelled, "")
        if _name(change.new_path) == name:
            return change.new_path
        if change.likeness >= _LIKENESS_UNDER_NEW_NAME and change.old_blob not in _EMPTY_BLOBS:
            return change.new_path
        return arrived[0] if len(arrived) == 1 and self._is_only_namesake(change, arrived[0]) else ""

    def _is_only_namesake(self, change: Change, arrived: str) -> bool:
        """Tell whether one file at a time has had this name, however often it moved."""
        name, departures = _name(arrived), self._history.departures
        others = {*self.past.matching(name), *self._tree.endings.matching(name)} - {change.old_path, arrived}
        for other in others:
            changes = self._history.by_path.get(other)
            came_later = not changes or changes[0].commit > change.commit
            left_earlier = other in self.left and other in departures and departures[other].commit < change.commit
            if not (left_earlier or (came_later and arrived in self.left)):
                return False
        return True

    def _by_content(self, change: Change, renamed: str) -> Fate:
        """Return where the file's lines went in the commit that took it away."""
        lines = self._lines.before(change)
        shares = self._lines.shares(change, lines)
        parts = tuple(path for path, share in shares.items() if share >= _SHARE_OF_A_PART)
        if len(parts) > 1 and sum(map(shares.__getitem__, parts)) >= _SHARE_OF_ALL_PARTS:
            return Fate(renamed or parts[0], change.commit, tuple(dict.fromkeys(filter(None, (renamed, *parts)))))
        if renamed:
            return Fate(renamed, change.commit)
        if own_folder := self._became_folder(change, shares):
            return Fate(own_folder[0], change.commit, own_folder if len(own_folder) > 1 else ())
        for path in parts[:1]:
            is_namesake = _stem(path) == _stem(change.old_path) and shares[path] >= _SHARE_OF_NAMESAKE
            if is_namesake or shares[path] >= _MOST_OF_IT:
                is_new = path in self._arrivals.get((change.commit, _name(path)), [])
                return Fate(path, change.commit, sure=is_new and is_namesake)
        if copy := self._earlier_copy(change, lines):
            return Fate(copy, change.commit)
        return Fate(self._rewritten_as(change), change.commit, sure=False)

    def _rewritten_as(self, change: Change) -> str:
        """Return a file that is named with the same words, as `sync_all.py` is for `Sync-All.ps1`."""
        old = change.old_path
        words, endings = tuple(name_parts(_stem(old))), _PROGRAMS if _ending(old) in _PROGRAMS else {_ending(old)}
        ports = [
            path
            for path in self._by_words.get(words, [])
            if _ending(path) in endings
            and _name(path) != _name(old)
            and (len(words) > 1 or posixpath.splitext(path)[0] == posixpath.splitext(old)[0])
            and not self._is_older(path, old)
        ]
        return max(ports, key=lambda path: (len(os.path.commonprefix([path, old])), -len(path)), default="")

    def _is_older(self, path: str, other: str) -> bool:
        """Tell whether a file came no later than another, and so is its sibling rather than its successor."""
        ours, theirs = self._history.lineage(path), self._history.lineage(other)
        return bool(ours and theirs) and ours[0].commit <= theirs[0].commit

    def _became_folder(self, change: Change, shares: dict[str, float]) -> tuple[str, ...]:
        """Return the files of a new folder `shape/` that took the place of `shape.rs`."""
        folder, ending = posixpath.splitext(change.old_path)
        added = (other.new_path for other in self._history.by_commit[change.commit] if other.old_path != other.new_path)
        inside = [path for path in added if path.startswith(f"{folder}/") and path.endswith(ending)]
        if not any(path in shares or is_entry_file(path) for path in inside):
            return ()
        return tuple(sorted(inside, key=lambda path: (-shares.get(path, 0), path)))

    def _earlier_copy(self, change: Change, lines: set[bytes]) -> str:
        """Return the namesake that has most of its lines, where a file was copied first and deleted later."""
        namesakes = self._tree.endings.matching(_name(change.old_path))
        return namesakes[0] if len(namesakes) == 1 and self._lines.share_in(namesakes[0], lines) >= _MOST_OF_IT else ""

    def _moved_with_neighbours(self, change: Change, arrived: list[str]) -> str:
        """Return the namesake that arrived in the folder to which most files around this one went."""
        folder, name = posixpath.split(change.old_path)
        homes = self._folder_homes(change.commit).get(folder, Counter())
        for home, count in homes.most_common(1):
            if count * 2 > homes.total() and posixpath.join(home, name) in arrived:
                return posixpath.join(home, name)
        return ""

    def _folder_homes(self, commit: int) -> dict[str, Counter[str]]:
        """Count, for each folder, where a commit's renames took the files below it."""
        if commit not in self._homes:
            homes: defaultdict[str, Counter[str]] = defaultdict(Counter)
            for change in self._history.by_commit[commit]:
                old, new = change.old_path, change.new_path
                if change.likeness and self._twins[commit, change.old_blob] == 1:
                    while old and _name(old) == _name(new):
                        old, new = posixpath.dirname(old), posixpath.dirname(new)
                        homes[old][new] += 1
            self._homes[commit] = homes
        return self._homes[commit]

    def _moved_on_disk(self, path: str) -> str:
        """Follow a move that is not committed: to a new file with its content, or the one new file with its name."""
        name, same = _name(path), self._new_files.get(self._history.last_files[path], [])
        same = [other for other in same if _name(other) == name] or same
        if len(same) == 1 and self._history.last_files[path] not in _EMPTY_BLOBS:
            return same[0]
        namesakes = self._tree.endings.matching(name)
        is_only_one = len(namesakes) == 1 and len(self.past.matching(name)) == 1
        return namesakes[0] if is_only_one and namesakes[0] not in self._history.last_files else ""

    def _follow_folder(self, folder: str, since: int | None) -> Fate:
        files = [
            path for path in self._below[folder] if (self.left_at(path) or len(self._history.commits)) > (since or 0)
        ]
        fates = {path: self.of_file(path, by_content=False) for path in files}
        homes: defaultdict[str, list[Fate]] = defaultdict(list)
        for path, fate in fates.items():
            if fate.now.endswith(inside := path.removeprefix(folder)):
                homes[fate.now.removesuffix(inside)].append(fate)
        home = max(homes, key=lambda candidate: len(homes[candidate]), default="")
        survivors = sum(bool(fate.now) for fate in fates.values())
        if home and len(homes[home]) >= max(survivors * 3 / 4, len(fates) / 3):
            commit = Counter(fate.commit for fate in homes[home]).most_common(1)[0][0]
            if not self._had_other_files(home, {fate.now for fate in homes[home]}, commit):
                return Fate(home, commit)
        # Its files may live on in several places, or among others: then it was not simply removed.
        return Fate("", self.left_at(folder), sure=not survivors)

    def _had_other_files(self, folder: str, arrived: set[str], commit: int | None) -> bool:
        """Tell whether the old folder was emptied into one that was there, and so does not stand for all of it."""
        before = len(self._history.commits) if commit is None else commit
        earlier = (path for path, changes in self._history.by_path.items() if changes[0].commit < before)
        others = (path for path in earlier if path.startswith(f"{folder}/") and path not in arrived)
        return any(path in self._tree.files for path in others)

    @cached_property
    def _uncommitted(self) -> set[str]:
        """The files that have left since the last commit."""
        return self._history.last_files.keys() - self._tree.files.keys()

    @cached_property
    def _new_files(self) -> dict[str, list[str]]:
        """The files that are not committed, by the blob that each would be."""
        found, commit = defaultdict(list), self._history.commits[-1].id
        for path in self._tree.files.keys() - self._history.last_files.keys():
            found[blob_id(self._tree.read(path), like=commit)].append(path)
        return found

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[str]]:
        """The files of the working tree, by the words of their names."""
        found = defaultdict(list)
        for path in self._tree.files:
            found[tuple(name_parts(_stem(path)))].append(path)
        return found

    @cached_property
    def _arrivals(self) -> dict[tuple[int, str], list[str]]:
        """The paths that each commit added, by their last part."""
        found = defaultdict(list)
        for change in self._history.changes:
            if change.new_path not in ("", change.old_path):
                found[change.commit, _name(change.new_path)].append(change.new_path)
        return found

    @cached_property
    def _twins(self) -> Counter[tuple[int, str]]:
        """How many files with one content each commit took away."""
        changes = self._history.changes
        return Counter((change.commit, change.old_blob) for change in changes if change.old_path != change.new_path)

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        """The files that have left, by each folder above them."""
        found = defaultdict(list)
        for path in sorted(self.left):
            for folder in folders_of([path]):
                found[folder].append(path)
        return found


def is_entry_file(path: str) -> bool:
    """Tell whether a file stands for its folder, as `mod.rs`, `index.ts` and `__init__.py` do."""
    return _stem(path) in _ENTRY_FILES


def _may_replace(change: Change, old: str) -> bool:
    """Tell whether a change wrote a file of the same type as `old`, beside it or with a word of its name."""
    new = change.new_path
    if not new or _ending(new) != _ending(old) or change.new_blob == change.old_blob:
        return False
    is_new, is_beside = new != change.old_path, posixpath.dirname(new) == posixpath.dirname(old)
    if not is_code(old):  # prose is reworded as it is merged or moved, so its lines prove nothing
        return is_new or is_beside
    return is_new and (is_beside or not set(name_parts(_stem(old))).isdisjoint(name_parts(_stem(new))))


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1]


def _stem(path: str) -> str:
    return posixpath.splitext(_name(path))[0]
