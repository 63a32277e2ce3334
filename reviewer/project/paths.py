"""Prove that a cited path has moved, was split, or is gone."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Mapping, Sequence

from reviewer.project.citations import PATTERN, PLAIN_WORDS
from reviewer.project.history import History
from reviewer.project.moves import Fate, Moves, is_entry_file
from reviewer.project.objects import blobs_at, ignored
from reviewer.project.proof import Proof, Question
from reviewer.project.tree import Tree, folders_of
from reviewer.project.words import defines

_MOST_NAMESAKES = 20
_MOST_FILES_WITH_A_SYMBOL = 60
# Without its folder, such a name says little about whose file it is.
_COMMON_NAME = re.compile(
    r"(?:plugin|package|manifest|marketplace|settings|config|index|main|types|utils|action|hooks|schema|readme|skill"
    r"|memory|claude|agents|tsconfig|pyproject|__init__|conftest|requirements)\.\w+",
    re.I,
)
_ONE_WORD_OF_DATA = re.compile(r"[a-z]+\.(?:json|ya?ml|toml|md|txt|xml|ini)")
_WAY_UP = re.compile(r"(?:\.\.?/)+")


def as_listed(name: str) -> str:
    """Return a cited path as git would list it."""
    path = posixpath.normpath(unicodedata.normalize("NFC", name.replace("\\", "/")))
    return path.rpartition("../")[2]


def respelled(name: str, old: str, new: str) -> str:
    """Spell `new` in the way that `name` spelled `old`: from the same folder, and with the same slashes."""
    left_out = old.removesuffix(as_listed(name))
    start = way_up[0] if (way_up := _WAY_UP.match(name.replace("\\", "/"))) else ""
    if new.startswith(left_out):
        spelled = start + new.removeprefix(left_out)
    elif ".." in start:
        spelled = start + posixpath.relpath(f"/{new}", f"/{left_out}")
    else:
        spelled = new
    spelled += "/" * name.endswith("/")
    return spelled.replace("/", "\\") if "\\" in name else spelled


class PathProver:
    def __init__(self, tree: Tree, history: History) -> None:
        self._tree = tree
        self._history = history
        self.moves = Moves(tree, history)

    def prove(self, questions: Sequence[Question], homes: Mapping[str, Sequence[str]]) -> dict[Question, Proof]:
        """Return a proof for each path that is or was the project's. `homes` has the files that hold each symbol."""
        if not questions:
            return {}
        root, commits = self._tree.root, self._history.commits
        places = {
            question: [(commits[question.written].id, path) for path in self._could_have_meant(question)]
            for question in questions
            if question.written is not None
        }
        existed = blobs_at(root, (place for candidates in places.values() for place in candidates))
        out_of_sight = self._out_of_sight({path for candidates in places.values() for _, path in candidates})
        proofs = {}
        for question in questions:
            candidates = places.get(question, [])
            meant = [path for commit, path in candidates if (commit, path) in existed]
            is_late = not meant
            meant = meant or [path for _, path in candidates if self._left_with_its_folder(question, path)]
            if not out_of_sight.isdisjoint(meant):
                continue
            proof = self._proof(question, meant, is_late, homes)
            if proof and (question.owner != PATTERN or proof.replacement):
                blobs = {existed[place] for place in candidates if place in existed}
                is_intact = proof.commit is None or self._history.last_files.get(proof.now) in blobs
                proofs[question] = proof._replace(intact=is_intact)
        return proofs

    def _could_have_meant(self, question: Question) -> list[str]:
        """Return the paths that have left, and that the cited name fits."""
        path = as_listed(question.name)
        if path in self._tree.files or path in self._tree.folders:
            return []
        past = self.moves.past.matching(path)
        if self._tree.endings.matching(path):  # it holds, unless a whole path has since moved deeper
            return [path] if "/" in path and path in past else []
        is_vague = question.owner == PLAIN_WORDS or _COMMON_NAME.fullmatch(path) or len(past) > _MOST_NAMESAKES
        return [old for old in past if old == path or not is_vague]

    def _left_with_its_folder(self, question: Question, old: str) -> bool:
        """Tell whether a cited path had left with a whole folder by the time its line was committed.

        Notes are often committed long after they were written, and such a path can be nobody's plan.
        It counts if that folder is its first, or if it has moved.
        """
        cited = as_listed(question.name)
        top = old.removesuffix(cited) + cited.partition("/")[0]
        if "/" not in cited or posixpath.dirname(old) in self._tree.folders or question.owner == PLAIN_WORDS:
            return False
        if top in self._tree.folders and not self._fate(old, None).now:
            return False
        left_at = self.moves.left_at(old)
        return left_at is not None and left_at <= (question.written or 0)

    def _out_of_sight(self, paths: set[str]) -> set[str]:
        """Return those that are ignored, still on disk, or now the business of a submodule."""
        elsewhere = set(filter(self._is_elsewhere, paths))
        here = paths - elsewhere
        hidden = ignored(self._tree.root, [*here, *(f"{path}/" for path in here - self.moves.left)])
        return elsewhere | {path.rstrip("/") for path in hidden}

    def _is_elsewhere(self, path: str) -> bool:
        place = self._tree.root / path
        if self._tree.is_in_submodule(path) or (os.path.lexists(place) and not place.is_dir()):
            return True
        return os.path.exists(place) and any(folder in self._tree.files for folder in folders_of([path]))  # a link

    def _proof(
        self, question: Question, meant: list[str], is_late: bool, homes: Mapping[str, Sequence[str]]
    ) -> Proof | None:
        cited = as_listed(question.name)
        matches = [cited] if cited in self._tree.files else self._tree.endings.matching(cited)
        holds = Proof("holds", tuple(matches)) if matches else None
        if is_late and meant:
            meant = self._latest(meant)
        meant = [cited] if cited in meant else meant
        if not meant or (holds and is_late):
            return holds
        fates = {old: self._fate(old, None if is_late else question.written) for old in meant}
        old, fate = max(fates.items(), key=lambda item: (bool(item[1].now), item[1].commit or 0))
        if holds and matches != [fate.now] and cited.partition("/")[0] in self._tree.folders:
            return holds
        commit = None if fate.commit is None else self._history.commits[fate.commit]
        is_ours = old == cited or not _ONE_WORD_OF_DATA.fullmatch(cited)
        proof = Proof("gone", (old,), commit, sure=is_ours and fate.sure, late=is_late)
        if len({other.now for other in fates.values()} - {""}) > 1:  # of several namesakes, it may have meant any
            return proof._replace(sure=False)
        if old in self.moves.left:
            fate = self._by_symbols(old, fate, question.beside, homes)
        if not fate.now:
            return proof
        is_sure = is_ours and fate.sure and all(other.now for path, other in fates.items() if path != old)
        return self._moved(question.name, old, fate, proof._replace(status="moved", sure=is_sure))

    def _latest(self, paths: list[str]) -> list[str]:
        """Of the places that a path has had, return those that it had last."""
        left_at = {path: self.moves.left_at(path) or 0 for path in paths}
        return [path for path in paths if left_at[path] == max(left_at.values())]

    def _fate(self, old: str, written: int | None) -> Fate:
        return self.moves.of_file(old) if old in self.moves.left else self.moves.of_folder(old, written)

    def _by_symbols(self, old: str, fate: Fate, symbols: Sequence[str], homes: Mapping[str, Sequence[str]]) -> Fate:
        """Let the symbols that are cited with a file, and that it defined, decide where it went."""
        alive = [symbol for symbol in symbols if 0 < len(homes.get(symbol, ())) <= _MOST_FILES_WITH_A_SYMBOL]
        text = self.moves.last_text(old) if alive else ""
        known = fate.parts or (fate.now,)
        places = []
        for symbol in (symbol for symbol in alive if defines(text, symbol)):
            definers = [path for path in homes[symbol] if defines(self._text(path), symbol)]
            candidates = [path for path in definers if path in known] or definers
            places += candidates if len(candidates) == 1 else []
        found = tuple(dict.fromkeys(places))
        if len(found) == 1 and (fate.now or posixpath.splitext(found[0])[1] == posixpath.splitext(old)[1]):
            return Fate(found[0], fate.commit, found if known != found else (), sure=found[0] in known)
        return fate._replace(parts=found) if len(found) > 1 and fate.now else fate

    def _text(self, path: str) -> str:
        return self._tree.read(path).decode("utf-8", "replace")

    def _moved(self, name: str, old: str, fate: Fate, proof: Proof) -> Proof:
        """Complete the proof with the new place, and with the new spelling where one is plainly right."""
        if len(fate.parts) < 2:
            spelled, folder = respelled(name, old, fate.now), self.moves.moved_folder(old, fate.now)
            if "/" in spelled and "/" not in name and "/" in old:  # its line may say in words where it lies
                is_one_of_several = len(self.moves.past.matching(name)) > 1
                spelled, proof = (
                    posixpath.basename(spelled) if is_one_of_several else spelled,
                    proof._replace(sure=False),
                )
            return proof._replace(now=fate.now, replacement=spelled, folder=folder, parts=fate.parts)
        common = posixpath.commonpath(fate.parts)
        if posixpath.basename(common) != posixpath.splitext(posixpath.basename(old))[0]:
            return proof._replace(now=fate.now, parts=fate.parts)
        if is_entry_file(fate.now):  # `shape.rs` became `shape/`, and most of it is in `shape/mod.rs`
            return proof._replace(now=fate.now, replacement=respelled(name, old, fate.now), parts=fate.parts)
        return proof._replace(now=common, replacement=f"{respelled(name, old, common)}/", parts=fate.parts)
