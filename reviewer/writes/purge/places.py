"""Everywhere that a stash can hold a copy of a text."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from reviewer.disk.files import is_temporary
from reviewer.disk.folder import is_searched
from reviewer.errors import ReviewerError, Unreadable
from reviewer.hosts.project_stash import PROJECT_STASH, lock_holders
from reviewer.hosts.record import state_beside
from reviewer.ledger import erasing, versions
from reviewer.ledger.database import LEDGER_NAME
from reviewer.markdown.encoding import as_text
from reviewer.stash.stash import Stash
from reviewer.writes.purge.texts import Eraser

_STATE_FOLDERS = (".reviewer", ".akm/reviewer")
_AKM_COPIES = (".akm/archive", ".akm/memory-cleanup", ".akm/proposals")


def live_files(stash: Stash) -> Iterator[tuple[str, bytes]]:
    walked = (path for below in ("", *_AKM_COPIES) for path, _ in stash.folder.walk(below, []))
    instructions = (path for ref, path in list(stash.folder.instruction_paths.items()) if ref in stash.memories)
    for path in dict.fromkeys(chain(walked, instructions)):
        with suppress(Unreadable):
            yield path, stash.folder.read(path) or b""


def stored_digests(stash: Stash) -> list[tuple[str, str]]:
    """Return the path and digest of each stored content, once for each file that has had it."""
    stored = versions.every(stash.ledger)
    of_memories = ((stash.host.path_of(version.ref), version.digest) for version in stored if version.digest)
    return list(dict.fromkeys([*of_memories, *erasing.written(stash.ledger)]))


def content(stash: Stash, digest: str | None) -> bytes:
    """Return a stored content. It is empty if it is damaged, or if an earlier purge took it."""
    with suppress(ReviewerError):
        return stash.ledger.blob(digest) or b""
    return b""


def is_stored(stash: Stash, eraser: Eraser) -> bool:
    """Tell whether any of our own files holds one of the eraser's texts."""
    plain = (file.read_text("utf-8", "replace") for file in stash.state_folder.iterdir() if file.is_file())
    loose = (as_text(file.read_bytes()) for file in loose_copies(stash))
    packed = (as_text(content(stash, digest)) for _, digest in stored_digests(stash))
    return any(map(eraser.found, chain(packed, loose, plain)))


def loose_copies(stash: Stash) -> list[Path]:
    """Return the files of edits that were not saved, and those that a killed write left beside a note."""
    left = (folder / name for folder, names in _folders(stash) for name in names if is_temporary(name))
    return [file for file in (*sorted(stash.state_folder.glob("unsaved-*")), *left) if not file.is_symlink()]


def damaged_ledgers(stash: Stash) -> list[Path]:
    return sorted(stash.state_folder.glob("ledger.damaged-*"))


def other_state_folders(stash: Stash) -> list[Path]:
    """Return the state folders of stores below this folder, and of folders above it that were opened whole."""
    roots = [*(folder for folder, _ in _folders(stash)), *stash.folder.root.parents]
    names = ((root, name) for root in roots for name in (*_STATE_FOLDERS, state_beside(str(root))))
    places = dict.fromkeys(Path(os.path.normpath(root / name)) for root, name in names)
    if stash.project:  # each stash of the project has versions of its instruction files
        places = dict.fromkeys([*places, stash.project / PROJECT_STASH, *map(Path, lock_holders(str(stash.project)))])
    return [place for place in places if place != stash.state_folder and os.path.isfile(place / LEDGER_NAME)]


def open_nested(stash: Stash, place: Path) -> Stash | None:
    """Open the stash of a state folder. Return None unless it lies inside this stash, and can be written."""
    root = place.parent.parent if place.parent.name == ".akm" else place.parent / place.name.partition("-")[2]
    if stash.folder.root not in root.parents or place.name == PROJECT_STASH:
        return None
    with suppress(ReviewerError):
        nested = Stash(root, replace(stash.settings, layout="auto"))
        if nested.state_folder == place and not nested.read_only:
            return nested
        nested.close()
    return None


def _folders(stash: Stash) -> Iterator[tuple[Path, list[str]]]:
    for folder, below, names in os.walk(stash.folder.root):
        below[:] = sorted(name for name in below if is_searched(name) or name == ".akm")
        yield Path(folder), names
