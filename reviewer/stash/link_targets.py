"""Whether a link in a note leads anywhere, and where its target has gone."""

import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from reviewer.markdown.links import Link
from reviewer.memory.model import Memory
from reviewer.memory.refs import is_markdown
from reviewer.project.history import Commit
from reviewer.project.repository import Repository
from reviewer.project.tree import Endings
from reviewer.stash.stash import Stash

_TYPE_PREFIX = re.compile(r"^(?:feedback|project|reference|user)-(?=.)")  # agents start a file's name with its type
_SLUG = re.compile(r"[\w.-]+")


class DeadLink(NamedTuple):
    target: str  # the file or name that it asks for, the same from any note
    new: str = ""  # what to write in place of the target. Empty where no link of this form can lead to `now`
    now: str = ""  # the file that it means, from the top of the repository
    commit: Commit | None = None  # that moved or deleted it
    sure: bool = True
    places: tuple[str, ...] = ()  # where in the repository it was looked for


class LinkTargets:
    def __init__(self, stash: Stash, repository: Repository | None) -> None:
        self._stash = stash
        self._repository = repository
        self._memory_root = stash.folder.root / stash.host.memory_folder
        self._known: dict[tuple[str, str, str], DeadLink | None] = {}  # by the folder that a link stands in
        self._root = repository.root if repository else stash.folder.root

    def dead(self, memory: Memory, link: Link) -> DeadLink | None:
        """Return what is known of a link that leads nowhere, or None if it leads somewhere."""
        if memory.is_instructions and link.form in ("wiki", "mem"):  # only notes link by name
            return None
        key = (posixpath.dirname(self._stash.host.path_of(memory.ref)), link.form, link.target)
        if key not in self._known:
            is_path = link.form == "markdown"
            self._known[key] = self._dead_path(memory, link.target) if is_path else self._dead_name(memory, link)
        return self._known[key]

    def out_of_sight(self) -> set[DeadLink]:
        """Return those of the dead links so far whose targets may be missing only in this checkout."""
        dead_links = [dead for dead in self._known.values() if dead]
        if self._repository is None or not dead_links:
            return set()
        # Where the whole memory is ignored, that says nothing of a note in it.
        own = [f"{folder}/" for folder in self._inside([self._memory_root])]
        asked = {spelling for dead in dead_links for place in dead.places for spelling in (place, f"{place}/")}
        hidden = self._repository.out_of_sight([*asked, *(f"{folder}any.md" for folder in own)])
        if own and f"{own[0]}any.md" in hidden:
            hidden = {place for place in hidden if not place.startswith(own[0])}
        hidden = {place.rstrip("/") for place in hidden}
        return {dead for dead in dead_links if not hidden.isdisjoint(dead.places)}

    def _dead_name(self, memory: Memory, link: Link) -> DeadLink | None:
        name = link.target.removesuffix(".md")
        if link.form == "mem":  # Serena takes the whole name, and keeps `global/` in the home folder
            if name in self._stash.memories or name.startswith("global/"):
                return None
        elif self._is_known(name):
            return None
        # A name stands for a note beside this one, or at the top.
        places = [base / f"{name}.md" for base in (self._stash.file_of(memory).parent, self._memory_root)]
        dead = self._traced(memory, places if link.form == "wiki" else places[::-1])._replace(target=name)
        meant = self._stash.memories.get(self._ref_at(self._root / dead.now)) if dead.now else None
        if meant is memory:  # it was merged into the note that links to it
            return dead._replace(now="", sure=True)
        if meant is None:
            return dead
        short = meant.name if _SLUG.fullmatch(meant.name) else posixpath.basename(meant.ref)
        return dead._replace(new=meant.ref if link.form == "mem" else short)

    def _is_known(self, name: str) -> bool:
        """Tell whether a note has this file name or `name:`, however the words are joined, or an attachment does."""
        if _loosely(name) in self._by_name:
            return True
        last = posixpath.basename(name).casefold()
        is_file = f"{last}.md" in self._file_names or ("." in last and last in self._file_names)
        return is_file or self._is_in_vault(name)

    def _dead_path(self, memory: Memory, target: str) -> DeadLink | None:
        folder, path = self._stash.file_of(memory).parent, unquote(target)
        # An agent often writes a link from the top of the stash, or of the project.
        bases = dict.fromkeys(filter(None, (folder, self._memory_root, self._stash.project)))
        spellings = [os.path.normpath(os.path.join(base, path)) for base in bases]
        if any(map(_exists, spellings)):
            return None
        places = list(map(Path, spellings))
        if not self._is_ours(places[0]) or self._is_in_vault(path):
            return None
        dead = self._traced(memory, places)
        if not dead.now:
            return dead
        if self._root / dead.now == self._stash.file_of(memory):
            return dead._replace(now="", sure=True)
        new = Path(os.path.relpath(self._root / dead.now, folder)).as_posix() + "/" * target.endswith("/")
        return dead._replace(new=quote(new) if re.search(r"[ ()]", new) or target != path else new)

    def _is_in_vault(self, path: str) -> bool:
        """Tell whether Obsidian would find it: it takes any file of the vault whose path ends so."""
        ending = unicodedata.normalize("NFC", path).casefold()
        return bool(self._vault.matching(ending) or self._vault.matching(f"{ending}.md"))

    def _inside(self, places: list[Path]) -> list[str]:
        return [path for place in places if (path := _below(self._root, place))]

    def _ref_at(self, place: Path) -> str:
        path = _below(self._stash.folder.root, Path(os.path.normpath(place)))
        return (path and self._stash.host.ref_of(path)) or ""

    def _is_ours(self, place: Path) -> bool:
        return bool(_below(self._root, place) or _below(self._stash.folder.root, place))

    def _traced(self, memory: Memory, places: list[Path]) -> DeadLink:
        """Look for the target by git, by the ledger's renames, and by the notes' names. The surest answer counts."""
        inside = self._inside(places)
        asked = Path(os.path.relpath(places[0], self._root)).as_posix()
        by_git = next(filter(None, map(self._whereabouts, inside)), None)
        by_name = None if by_git and by_git.now and by_git.sure else self._by_its_name(memory, places[0])
        if by_git is None and is_markdown(places[0].name) and not (by_name and by_name.sure):
            by_git = self._by_a_former_name(places[0])
        answers = [answer for answer in (by_git, by_name) if answer]
        best = max(answers, key=lambda answer: (bool(answer.now), answer.sure), default=DeadLink(asked))
        # A note that git never saw may be in another of the agent's stores.
        was_deleted = best.commit is not None and not (by_name or self._has_relative(memory, places[0]))
        is_sure = best.sure and (bool(best.now) or was_deleted)
        return best._replace(target=best.target or asked, sure=is_sure, places=tuple(inside))

    def _whereabouts(self, path: str) -> DeadLink | None:
        """Ask git where a file went."""
        found = self._repository and self._repository.whereabouts(path)
        return DeadLink(path, "", *found) if found else None

    def _by_a_former_name(self, place: Path) -> DeadLink | None:
        """Follow the one deleted note that had this name, but for a prefix or other separators."""
        meant = self._former_notes.get(_bare(place.stem), [])
        nearby = [path for path in meant if self._root / posixpath.dirname(path) == place.parent]
        return self._whereabouts((nearby or meant)[0]) if len(nearby or meant) == 1 else None

    def _by_its_name(self, memory: Memory, place: Path) -> DeadLink | None:
        """Find the one note that a link means: renamed here, or named so but for separators or a prefix."""
        stash, name = self._stash, _bare(place.stem)
        renamed = stash.links.renamed.get(self._ref_at(place), "")
        if renamed in stash.memories:
            return self._leading_to(renamed, sure=True)
        if not is_markdown(place.name):
            return None
        namesakes = self._by_name.get(_loosely(place.stem)) or self._by_bare_name.get(name, [])
        is_sure = bool(namesakes) and (place.is_relative_to(self._memory_root) or self._repository is None)
        alike = namesakes or [ref for other in self._names_like(name) for ref in self._by_bare_name[other]]
        found = [ref for ref in dict.fromkeys(alike) if ref in stash.memories and ref != memory.ref]
        nearby = [ref for ref in found if posixpath.dirname(ref) == posixpath.dirname(memory.ref)]
        if len(nearby or found) == 1 and (nearby or namesakes):  # a mere likeness counts only in its own folder
            return self._leading_to((nearby or found)[0], is_sure)
        return DeadLink("", sure=False) if found else None  # it may mean any of them

    def _has_relative(self, memory: Memory, place: Path) -> bool:
        """Tell whether another note, present or deleted, shares two words with the missing one's name."""
        missing = _bare(place.stem)
        shared = Counter(name for word in set(missing.split("-")) for name in self._all_names_by_word.get(word, ()))
        relatives = (name for name, count in shared.items() if count > 1 and name != missing)
        return any(set(self._by_bare_name.get(name, ())) != {memory.ref} for name in relatives)

    def _names_like(self, name: str) -> list[str]:
        """Return the notes' names that have all the words of this one, or whose words it has."""
        with_word, by_rarest_word = self._names_by_word
        words = name.split("-")
        longer = min((with_word.get(word, []) for word in words), key=len)
        shorter = (other for word in words for other in by_rarest_word.get(word, []))
        return [other for other in (*longer, *shorter) if _is_like(name, other)]

    def _leading_to(self, ref: str, sure: bool) -> DeadLink:
        file = self._stash.file_of(self._stash.memories[ref])
        return DeadLink("", "", Path(os.path.relpath(file, self._root)).as_posix(), sure=sure)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The refs of all notes, by their file names and their `name:` fields."""
        found = defaultdict(list)
        for memory in (*self._stash.memories.values(), *self._stash.outside.memories.values()):
            stem = memory.ref.rpartition(".")[0] if is_markdown(memory.ref) else memory.ref
            for name in {_loosely(stem), _loosely(memory.name)} - {""}:
                found[name].append(memory.ref)
        return dict(found)

    @cached_property
    def _by_bare_name(self) -> dict[str, list[str]]:
        found: defaultdict[str, list[str]] = defaultdict(list)
        for name, refs in self._by_name.items():
            found[_bare(name)] += refs
        return dict(found)

    @cached_property
    def _names_by_word(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """The notes' names under each of their words, and under their rarest word alone."""
        with_word, by_rarest_word = defaultdict(list), defaultdict(list)
        for name in self._by_bare_name:
            for word in set(name.split("-")):
                with_word[word].append(name)
        for name in self._by_bare_name:
            by_rarest_word[min(name.split("-"), key=lambda word: len(with_word[word]))].append(name)
        return with_word, by_rarest_word

    @cached_property
    def _all_names_by_word(self) -> dict[str, set[str]]:
        """The names of present and deleted notes, under each of their words."""
        found = defaultdict(set)
        for name in (*self._by_bare_name, *self._former_notes):
            for word in name.split("-"):
                found[word].add(name)
        return found

    @cached_property
    def _former_notes(self) -> dict[str, list[str]]:
        """The notes that git has seen leave the stash, by their names without a prefix."""
        folder = next((f"{path}/".removeprefix("./") for path in self._inside([self._memory_root])), None)
        former = self._repository.former_files(folder) if self._repository and folder is not None else []
        found = defaultdict(list)
        for path in filter(is_markdown, former):
            found[_bare(Path(path).stem)].append(path)
        return found

    @cached_property
    def _file_names(self) -> set[str]:
        in_project = self._repository.files if self._repository else ()
        files = (*_files_below(self._stash.folder.root), *in_project)
        return {posixpath.basename(file).casefold() for file in files}

    @cached_property
    def _vault(self) -> Endings:
        """The files of the Obsidian vault that the stash lies in, if it does."""
        root = self._stash.folder.root
        vault = next((folder for folder in (root, *root.parents) if os.path.isdir(folder / ".obsidian")), None)
        return Endings(unicodedata.normalize("NFC", file).casefold() for file in (_files_below(vault) if vault else ()))


def _below(root: Path, place: Path) -> str:
    """Return the path from `root` to a place, or an empty text if it lies outside. It is quicker than pathlib."""
    depth = len(root.parts)
    return ("/".join(place.parts[depth:]) or ".") if place.parts[:depth] == root.parts else ""


def _files_below(root: Path) -> Iterator[str]:
    for place, folders, names in os.walk(root):
        folders[:] = [folder for folder in folders if folder not in (".git", "node_modules")]
        yield from (Path(place, name).as_posix() for name in names)


def _loosely(name: str) -> str:
    last = unicodedata.normalize("NFC", name).rpartition("/")[2].removeprefix("memory:")
    return re.sub(r"[\W_]+", "-", last.casefold()).strip("-")


def _is_like(name: str, other: str) -> bool:
    """Tell whether one name has all the words of another, as where a prefix or a word was added."""
    fewer, more = sorted((set(name.split("-")), set(other.split("-"))), key=len)
    return fewer <= more and (len(fewer) > 1 or other.partition("-")[2] == name) and len(more) <= 2 * len(fewer)


def _bare(name: str) -> str:
    return _TYPE_PREFIX.sub("", _loosely(name))


def _exists(place: str) -> bool:
    return "\0" in place or os.path.lexists(place) or os.path.lexists(f"{place}.md")
