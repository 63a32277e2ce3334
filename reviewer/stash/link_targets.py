"""Whether a link in a note leads anywhere, and where its target has gone."""

import json
import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from reviewer.markdown.links import Link
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.memory.refs import is_markdown
from reviewer.project.history import Commit
from reviewer.project.repository import Repository
from reviewer.stash.stash import Stash

_CACHE_KIND = "whereabouts 1"


class DeadLink(NamedTuple):
    target: str  # the file or name that it asks for, the same from any note
    new: str = ""  # what to write in its place
    now: str = ""  # the file that this leads to
    commit: Commit | None = None  # that moved or deleted it
    sure: bool = True


class LinkTargets:
    def __init__(self, stash: Stash, repository: Repository | None) -> None:
        self._stash = stash
        self._repository = repository
        self._memory_root = stash.folder.root / stash.host.memory_folder
        self._paths: dict[tuple[str, str], DeadLink | None] = {}  # by the folder that a link stands in
        self._in_project: set[str] = set()
        self._root = repository.root if repository else stash.folder.root

    def dead(self, memory: Memory, link: Link) -> DeadLink | None:
        if link.form == "markdown":
            key = (posixpath.dirname(memory.ref), link.target)
            if key not in self._paths:
                self._paths[key] = self._dead_path(memory, link.target)
            return self._paths[key]
        name = link.target.removesuffix(".md")
        if link.form == "mem":  # Serena takes the whole name, and keeps `global/` in the home folder
            if name in self._stash.memories or name.startswith("global/"):
                return None
        elif self._is_known(name):
            return None
        # A name stands for a note beside this one, or at the top.
        places = [base / f"{name}.md" for base in (self._stash.file_of(memory).parent, self._memory_root)]
        dead = self._traced(places if link.form == "wiki" else places[::-1])
        ref = self._ref_at(self._root / dead.now) if dead.now else ""
        if ref not in self._stash.memories:
            return DeadLink(name, commit=None if dead.now else dead.commit)
        short = self._stash.memories[ref].name or posixpath.basename(ref)
        return dead._replace(target=name, new=ref if link.form == "mem" else short)

    def out_of_sight(self) -> set[str]:
        """Of the dead links so far, the targets that may be missing only in this checkout."""
        return self._repository.out_of_sight(self._in_project) if self._repository else set()

    def _is_known(self, name: str) -> bool:
        """By its file's name or its `name:`, however the words are joined; or it is an attachment."""
        if _loosely(name) in self._by_name:
            return True
        ending = posixpath.splitext(name)[1]
        return bool(ending[1:].isalpha()) and posixpath.basename(name).casefold() in self._attachments

    def _dead_path(self, memory: Memory, target: str) -> DeadLink | None:
        folder, path = self._stash.file_of(memory).parent, unquote(target)
        # An agent often writes a link from the top of the stash, or of the project.
        bases = dict.fromkeys(filter(None, (folder, self._memory_root, self._stash.project)))
        places = [Path(os.path.normpath(base / path)) for base in bases]
        if any(_exists(place) for place in places) or not self._is_ours(places[0]):
            return None
        inside = self._inside(places)
        if self._repository and not places[0].is_relative_to(self._memory_root):
            self._in_project.update(inside[:1])
        dead = self._traced(places)
        if not dead.now:
            return dead
        new = Path(os.path.relpath(self._root / dead.now, folder)).as_posix() + "/" * target.endswith("/")
        return dead._replace(new=quote(new) if " " in new or target != path else new)

    def _inside(self, places: list[Path]) -> list[str]:
        return [place.relative_to(self._root).as_posix() for place in places if place.is_relative_to(self._root)]

    def _ref_at(self, place: Path) -> str:
        place, root = Path(os.path.normpath(place)), self._stash.folder.root
        return self._stash.host.ref_of(place.relative_to(root).as_posix()) or "" if place.is_relative_to(root) else ""

    def _is_ours(self, place: Path) -> bool:
        return place.is_relative_to(self._root) or place.is_relative_to(self._stash.folder.root)

    def _traced(self, places: list[Path]) -> DeadLink:
        """By git, else by the ledger's renames, else by the one note that has its name."""
        by_git = None
        for path in self._inside(places):
            if not by_git and (found := self._whereabouts(path)):
                by_git = DeadLink(path, "", *found)
        if by_git and by_git.now:
            return by_git
        by_name = self._by_its_name(places[0])
        return by_name if by_name.now else by_git or by_name

    def _whereabouts(self, path: str) -> tuple[str, Commit | None] | None:
        """Cached, since reading a long history takes more time than all else here."""
        if (repository := self._repository) is None:
            return None
        cache, key = self._stash.cache, fingerprint(path)
        stored = json.loads(dict(cache.get(_CACHE_KIND, [key])).get(key, "[null, null]"))
        if repository.state is None or stored[0] != repository.state:
            stored = [repository.state, repository.whereabouts(path)]
            cache.put(_CACHE_KIND, [(key, json.dumps(stored).encode())] if repository.is_readable else [])
        return stored[1] and (stored[1][0], stored[1][1] and Commit(*stored[1][1]))

    def _by_its_name(self, place: Path) -> DeadLink:
        asked = Path(os.path.relpath(place, self._root)).as_posix()
        stash = self._stash
        renamed = stash.links.renamed.get(self._ref_at(place), "")
        namesakes = self._by_name.get(_loosely(place.stem), []) if is_markdown(place.name) else []
        found = [renamed] if renamed in stash.memories else [each for each in namesakes if each in stash.memories]
        if len(found) != 1:
            return DeadLink(asked)
        now = Path(os.path.relpath(stash.file_of(stash.memories[found[0]]), self._root)).as_posix()
        return DeadLink(asked, "", now, sure=found[0] == renamed)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for memory in (*self._stash.memories.values(), *self._stash.outside.memories.values()):
            stem = memory.ref.rpartition(".")[0] if is_markdown(memory.ref) else memory.ref
            for name in {_loosely(stem), _loosely(memory.name)} - {""}:
                found[name].append(memory.ref)
        return dict(found)

    @cached_property
    def _attachments(self) -> set[str]:
        in_stash = {name for _, _, names in os.walk(self._stash.folder.root) for name in names}
        in_project = map(posixpath.basename, self._repository.files if self._repository else ())
        return {name.casefold() for name in (*in_stash, *in_project)}


def _loosely(name: str) -> str:
    last = unicodedata.normalize("NFC", name).rpartition("/")[2].removeprefix("memory:")
    return re.sub(r"[\W_]+", "-", last.casefold()).strip("-")


def _exists(place: Path) -> bool:
    return "\0" in str(place) or os.path.lexists(place) or os.path.lexists(f"{place}.md")
