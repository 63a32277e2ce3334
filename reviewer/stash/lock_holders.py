"""Keep the locks on a project's instruction files in force, whichever stash of the project is opened."""

import os
from contextlib import closing, suppress
from pathlib import Path

from reviewer.disk.folder import Folder
from reviewer.errors import ReviewerError, cause_of
from reviewer.hosts.project_stash import LOCK_HOLDERS, PROJECT_STASH, lock_holders
from reviewer.ledger import versions
from reviewer.ledger.database import LEDGER_NAME, Ledger
from reviewer.ledger.marks import CLAIM_SEAL, CONFIRMED, HELD, SEAL
from reviewer.ledger.state_folder import prepare
from reviewer.stash.run_lock import is_run_on

_LOCK_MARKS = (SEAL, CLAIM_SEAL, HELD, CONFIRMED)


def register(project: Path, state_folder: Path) -> str:
    """Tell the hook, which knows only a file's path, where its locks are. Return a warning if that fails."""
    if str(state_folder) in lock_holders(str(project)):
        return ""
    cause = prepare(Folder(project), PROJECT_STASH)
    # A relative name goes along when the project is moved or copied.
    name = state_folder.relative_to(project) if state_folder.is_relative_to(project) else state_folder
    try:
        if not cause:
            with open(Folder(project).locate(f"{PROJECT_STASH}/{LOCK_HOLDERS}"), "ab") as file:
                file.write(os.fsencode(name) + b"\n")
    except (OSError, ReviewerError) as error:
        cause = cause_of(error)
    return cause and f"The hook cannot find the locks on instruction files: {cause}."


def take_over(project: Path, ledger: Ledger) -> list[str]:
    """Move here the locks that were set before the project had a memory folder, and return their refs."""
    earlier = project / PROJECT_STASH
    if not os.path.isfile(earlier / LEDGER_NAME) or prepare(Folder(project), PROJECT_STASH) or is_run_on(earlier):
        return []
    with suppress(ReviewerError), closing(Ledger(earlier, False)) as old, old.write_lock():
        refs = sorted(_locked(old) - _locked(ledger))
        with ledger.transaction():
            for ref in refs:
                _copy(ref, old, ledger)
        with old.transaction():
            for ref in refs:
                for kind in _LOCK_MARKS:
                    old.set_mark(kind, ref, None)
        return refs
    return []


def _locked(ledger: Ledger) -> set[str]:
    return ledger.mark_keys(SEAL) | ledger.mark_keys(CLAIM_SEAL)


def _copy(ref: str, old: Ledger, new: Ledger) -> None:
    """Copy a file's locks, with the versions from which they are put back."""
    marks = {kind: old.mark(kind, ref) for kind in _LOCK_MARKS}
    named = "".join(filter(None, marks.values()))
    digests = {version.digest for version in versions.of_ref(old, ref) if version.digest and version.digest in named}
    new.store((old.blob(digest) or b"", None) for digest in digests)
    for kind, value in marks.items():
        new.set_mark(kind, ref, value)
