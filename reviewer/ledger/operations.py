"""The log of operations."""

import json
from typing import NamedTuple

from reviewer.ledger.database import Ledger
from reviewer.markdown.diff import FileChange

# An operation's status. Only the second and third were ever visible on disk as a whole.
PENDING, DONE, UNDONE, ROLLED_BACK = "pending", "done", "undone", "rolled back"


class Quote(NamedTuple):
    ref: str
    text: str


class Operation(NamedTuple):
    id: int
    at: float
    actor: str
    kind: str
    summary: str
    reason: str
    evidence: tuple[Quote, ...]
    target: int | None  # for undo and redo: the operation that they turn
    status: str


class Outcome(NamedTuple):
    """What an action did. `operation` is None where there was nothing to change."""

    operation: int | None
    summary: str
    changed: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()  # parts of a batch that were left out, each with its cause


def select(ledger: Ledger, where: str, *values: object, limit: int = -1) -> list[Operation]:
    """Newest first."""
    query = f"SELECT {', '.join(Operation._fields)} FROM operations WHERE {where} ORDER BY id DESC LIMIT ?"
    found = map(Operation._make, ledger.rows(query, *values, limit))
    return [each._replace(evidence=tuple(map(Quote._make, json.loads(str(each.evidence))))) for each in found]


def writes_of(ledger: Ledger, operation: int) -> list[FileChange]:
    rows = ledger.rows("SELECT path, before, after FROM writes WHERE operation = ? ORDER BY rowid", operation)
    return [FileChange(path, ledger.blob(before), ledger.blob(after)) for path, before, after in rows]
