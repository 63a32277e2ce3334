"""For `check --since`: hold the locks that the headers had at a commit. It needs no ledger."""

import os
from collections.abc import Iterator

from reviewer.errors import BadSetting, Refused
from reviewer.findings.problem import Problem
from reviewer.memory.model import Memory
from reviewer.memory.states import CAPTURE_KEY
from reviewer.project.git import git, repository_of
from reviewer.project.objects import read_blobs
from reviewer.stash.stash import Stash


def broken_since(stash: Stash, revision: str) -> Iterator[Problem]:
    """Yield a problem for each memory that was hot at a commit, and has changed since.

    As with a seal, a memory may be renamed, and its header laid out anew.
    """
    blobs = _blobs_at(stash, revision)
    arrived = {memory.content_hash for ref, memory in stash.memories.items() if ref not in blobs}
    for then in _hot(stash, blobs, revision):
        now = stash.memories.get(then.ref)
        if (now.content_hash == then.content_hash) if now else (then.content_hash in arrived):
            continue
        message = f"It was locked at {revision}, and it has since been {_fate(then, now)}."
        yield Problem("broken_seal", then.ref, message, "none")


def _fate(then: Memory, now: Memory | None) -> str:
    if now is None or now.body_digest != then.body_digest:
        return "edited" if now else "deleted"
    return "restated" if now.hot else "unlocked"


def _blobs_at(stash: Stash, revision: str) -> dict[str, str]:
    """Return git's blob id of each memory at a commit, by ref."""
    root = stash.folder.root
    if repository_of(root) is None:
        raise BadSetting(f"{root} is not in a git repository, so there is no commit to compare with.")
    commit = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    listing = commit and git(root, "ls-tree", "-r", "-z", commit.decode().strip(), "--", ".")
    if listing is None:
        raise BadSetting(f"git knows no commit {revision!r} in {root}. Check the name; in a shallow clone, fetch it.")
    entries = (os.fsdecode(entry).split("\t", 1) for entry in listing.split(b"\0") if entry.startswith(b"100"))
    return {ref: about.split()[2] for about, path in entries if (ref := stash.host.ref_of(path))}


def _hot(stash: Stash, blobs: dict[str, str], revision: str) -> list[Memory]:
    """Return the memories whose headers said at that commit that they were locked."""
    root = stash.folder.root
    spellings = [CAPTURE_KEY.encode(codec) for codec in ("utf-8", "utf-16-le", "utf-32-le")]
    contents = dict(read_blobs(root, blobs.values()))
    hot = []
    for ref, blob in sorted(blobs.items()):
        data = contents[blob] if blob in contents else git(root, "cat-file", "blob", blob)
        if data is None:
            raise Refused(f"{ref}: this clone lacks its version at {revision}. Clone without --filter.")
        if (
            any(spelling.rstrip(b"\0") in data for spelling in spellings)
            and (memory := stash.host.summarise(ref, data)).hot
        ):
            hot.append(memory)
    return hot
