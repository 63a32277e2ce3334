"""What has changed in a project since it was last looked at, so that only what the change touches is checked again."""

import json
import posixpath
from typing import NamedTuple

from reviewer.disk.cache import Cache
from reviewer.project.history import History
from reviewer.project.objects import read_blobs
from reviewer.project.tree import Tree, folders_of, is_code

_CACHE_KIND = "snapshot"
_MOST_FILES = 500  # after a larger change, such as another branch, all is checked again


class Snapshot(NamedTuple):
    """A project at one moment."""

    state: str  # see `Repository.state`
    setting: str  # where the project is, and what this clone cannot prove
    head: str
    files: dict[str, str]  # see `Tree.stamps`
    layout: str = ""  # stays the same while files are only edited


class Difference(NamedTuple):
    """How a project differs from its last snapshot."""

    since: str  # the state of that snapshot
    edited: set[str]  # the files that changed in any way, on disk or in a commit
    placed: set[str]  # the files and folders that came or went
    text: bytes  # the edited code in each of its versions, and the subjects of the new commits
    has_commits: bool


def advance(cache: Cache, tree: Tree, now: Snapshot) -> tuple[Difference | None, str]:
    """Store a snapshot. Return its difference from the last one, if that is small and known, and its layout."""
    last = _last_snapshot(cache)
    if last and last.state == now.state:
        return None, last.layout
    difference = _between(tree, last, now) if last and last.setting == now.setting else None
    layout = last.layout if last and difference and not difference.placed else now.state
    cache.put(_CACHE_KIND, [("", json.dumps(now._replace(layout=layout)).encode())])
    return difference, layout


def _last_snapshot(cache: Cache) -> Snapshot | None:
    try:
        return Snapshot(*json.loads(dict(cache.get(_CACHE_KIND, [""]))[""]))
    except (KeyError, ValueError, TypeError):
        return None


def _between(tree: Tree, last: Snapshot, now: Snapshot) -> Difference | None:
    later = History.since(tree.root, last.head) if last.head != now.head else History(tree.root, b"")
    if later is None or later.added_submodule:
        return None
    edited = {path for path, _ in last.files.items() ^ now.files.items()}
    placed = last.files.keys() ^ now.files.keys()
    if placed:
        placed |= folders_of(last.files) ^ tree.folders
    blobs: list[str] = []
    for change in later.changes:
        paths = {change.old_path, change.new_path} - {""}
        edited |= paths
        placed |= paths if change.old_path != change.new_path else set()
        blobs += filter(None, (change.old_blob, change.new_blob)) if any(map(is_code, paths)) else ()
    if max(len(edited), len(later.changes)) > _MOST_FILES or any(map(_bears_on_any_name, edited)):
        return None
    texts = [
        *(tree.read(path) for path in edited if is_code(path)),
        *(data for _, data in read_blobs(tree.root, blobs)),
        *(commit.subject.encode() for commit in later.commits),
    ]
    # Without the zero bytes, a name in a UTF-16 file reads as it does in UTF-8.
    return Difference(last.state, edited, placed, b"\n".join(texts).replace(b"\0", b""), bool(later.commits))


def _bears_on_any_name(path: str) -> bool:
    """Tell whether a file can change the proof of a name that it does not hold."""
    from reviewer.project.values import is_config

    return is_config(path) or posixpath.basename(path) in (".gitignore", ".gitmodules")
