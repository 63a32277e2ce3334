"""Asking git about many objects in one call."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from reviewer.project.git import answers

LARGEST_FILE = 2 * 2**20  # bytes. Anything larger is generated, or data


def blob_id(content: bytes, like: str) -> str:
    """Return the id that git would give this content. `like` is any id of the repository: it tells the hash."""
    return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0%b" % (len(content), content)).hexdigest()


def blobs_at(root: Path, places: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Return the object id at each (commit, path) that exists. A folder counts too."""
    asked = [(commit, path) for commit, path in dict.fromkeys(places) if path.isprintable()]
    found = _describe(root, [f"{commit}:{path}" for commit, path in asked])
    return {place: facts[0] for place, facts in zip(asked, found, strict=False) if facts}


def read_blobs(root: Path, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each id with its content, in order, leaving out those that are huge, or that this clone lacks."""
    described = filter(None, _describe(root, list(dict.fromkeys(blobs))))
    wanted = [blob for blob, kind, size in described if kind == "blob" and int(size) <= LARGEST_FILE]
    if not wanted:
        return
    with answers(root, ["cat-file", "--batch", "--buffer"], _lines(wanted)) as printed:
        while len(head := printed.readline().split()) == 3:
            yield head[0].decode(), printed.read(int(head[2]))
            printed.read(1)


def ignored(root: Path, paths: Iterable[str]) -> set[str]:
    """Return the paths that the ignore rules match, whether or not git tracks them."""
    questions = b"".join(os.fsencode(f"./{path}") + b"\0" for path in set(paths) if not _is_behind_link(root, path))
    if not questions:
        return set()
    with answers(root, ["--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin"], questions) as printed:
        return {os.fsdecode(path).removeprefix("./") for path in printed.read().split(b"\0") if path}


def _is_behind_link(root: Path, path: str) -> bool:
    """Tell whether a path leads through a symbolic link. git would give up on all the others at such a path."""
    folder = os.path.dirname(os.path.join(root, path))
    return os.path.realpath(folder) != os.path.normpath(folder)


def _describe(root: Path, names: list[str]) -> list[list[str] | None]:
    """Return the id, type and size of each object, or None for one that is missing."""
    if not names:
        return []
    with answers(root, ["cat-file", "--batch-check", "--buffer"], _lines(names)) as printed:
        return [None if line.endswith(b" missing\n") else line.decode().split() for line in printed]


def _lines(texts: list[str]) -> bytes:
    return b"".join(os.fsencode(text) + b"\n" for text in texts)
