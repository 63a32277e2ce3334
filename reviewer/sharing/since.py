"""For `check --since`: the locks that the shared file had at a commit, and has lost."""

from collections.abc import Iterator

from reviewer.findings.problem import Problem
from reviewer.ledger.shared_file import LOCK, NOTE_LOCK, Record, parse
from reviewer.project.git import git
from reviewer.stash.stash import Stash


def removed_since(stash: Stash, revision: str) -> Iterator[Problem]:
    """Yield a problem for each lock that is lost. One that has only followed its note to another name is not."""
    path = stash.host.shared_file
    then = git(stash.folder.root, "cat-file", "--end-of-options", "blob", f"{revision}:./{path}")
    if then is None:
        return
    before, now = _locks(then), _locks(stash.folder.read(path) or b"")
    arrived = {_locked(lock) for key, lock in now.items() if key not in before}
    for key, lock in before.items():
        is_kept = key in now and _locked(now[key]) == _locked(lock)
        if not is_kept and (lock.ref in stash.memories or _locked(lock) not in arrived):
            what = f"“{lock.fields['text'][:80]}”" if "text" in lock.fields else "It"
            message = f"{what} was locked at {revision}, and the shared file has lost that lock."
            yield Problem("broken_seal", lock.ref, message, "none")


def _locks(data: bytes) -> dict[str, Record]:
    return {key: record for key, record in parse(data).decisions.items() if record.kind in (LOCK, NOTE_LOCK)}


def _locked(lock: Record) -> str:
    """Return what a lock holds: a claim's text, or a whole note's hash."""
    return str(lock.fields.get("text") or lock.fields.get("hash") or "")
