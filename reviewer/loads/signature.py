"""What the findings on delivery rest on, besides the stash's own files."""

from reviewer.loads.stray import digest_of_notes, is_stranded, notes_in, stray_stores
from reviewer.loads.survey import instructions_of
from reviewer.memory.digests import fingerprint
from reviewer.project.repository import Repository
from reviewer.stash.stash import Stash


def loads_signature(stash: Stash, repository: Repository | None) -> str:
    """Return a text that changes with the limits, with what is loaded, and with any stray store."""
    loads = (f"{load.agent} {load.ref} {load.when} {load.cut_lines}" for load in instructions_of(stash) if load.ref)
    cuts = (f"{budget.path} {budget.cut_lines}" for budget in stash.host.budgets() if budget.cut_lines)
    strays = (f"{stray} {digest_of_notes(notes_in(stray.folder))}" for stray in stray_stores(stash, repository))
    return fingerprint(*loads, *cuts, *strays, str(is_stranded(stash)))
