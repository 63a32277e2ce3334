"""Notes that are worth condensing: a long log, or an index of which the agent loads only a part."""

from reviewer.analysis.context import ScanContext
from reviewer.stash.notes import Note
from reviewer.text import status

_LONG_BYTES = 8000
_HISTORY_SHARE = 0.2  # of a note's claims


def worth_condensing(context: ScanContext) -> list[str]:
    """Return the refs of the indexes that are cut off, and then of the long logs, longest first."""
    host, memories = context.stash.host, context.stash.memories
    indexes = [ref for budget in host.budgets() if budget.cut_off and (ref := host.ref_of(budget.path))]
    long_logs = context.screening.notes("long logs", context.notes, _is_long_log)
    logs = [note.ref for note in sorted(long_logs, key=lambda note: -len(note.body))]
    refs = (ref for ref in dict.fromkeys((*indexes, *logs)) if ref in memories)
    return [ref for ref in refs if memories[ref].current and not memories[ref].hot]


def _is_long_log(note: Note) -> bool:
    if len(note.body) < _LONG_BYTES:
        return False
    history = sum(claim.role == "record" or status.narrates(claim.text) for claim in note.claims)
    return history >= len(note.claims) * _HISTORY_SHARE
