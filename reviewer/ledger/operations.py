"""The log of operations."""

import json
from typing import NamedTuple

from reviewer.ledger.database import Ledger
from reviewer.ledger.marks import DECISION, TALLY, to_json
from reviewer.markdown.diff import FileChange
from reviewer.memory.digests import digest_of

# An operation's status. Only the second and third were ever visible on disk as a whole.
PENDING, DONE, UNDONE, ROLLED_BACK = "pending", "done", "undone", "rolled back"
PURGED = "purged"  # it wrote a memory that was purged, so it cannot be turned

_VISIBLE = f"status IN ('{DONE}', '{UNDONE}')"
SHARED = "shared"  # a kind of operation: the decisions of others were read from the shared file

_ORDINARY = f"kind NOT IN ('undo', 'redo', 'purge', '{SHARED}')"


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


class MarkChange(NamedTuple):
    kind: str
    key: str
    before: str | None
    after: str | None


def select(ledger: Ledger, where: str, *values: object, limit: int = -1) -> list[Operation]:
    """Return the operations that meet an SQL condition, newest first."""
    query = f"SELECT {', '.join(Operation._fields)} FROM operations WHERE {where} ORDER BY id DESC LIMIT ?"
    found = map(Operation._make, ledger.rows(query, *values, limit))
    return [row._replace(evidence=tuple(map(Quote._make, json.loads(str(row.evidence))))) for row in found]


def writes_of(ledger: Ledger, operation: int) -> list[FileChange]:
    rows = ledger.rows("SELECT path, before, after FROM writes WHERE operation = ? ORDER BY rowid", operation)
    return [FileChange(path, ledger.blob(before), ledger.blob(after)) for path, before, after in rows]


def numbered(ledger: Ledger, operation: int) -> Operation:
    """Return the operation with this number, which must exist."""
    return select(ledger, "id = ?", operation)[0]


def newest(ledger: Ledger, limit: int = -1) -> list[Operation]:
    return select(ledger, "true", limit=limit)


def pending(ledger: Ledger) -> list[Operation]:
    return select(ledger, f"status = '{PENDING}'")  # spelled out, so that the partial index is used


def about(ledger: Ledger, ref: str) -> list[Operation]:
    """Return the operations that wrote, marked or quoted a memory."""
    where = f"""{_VISIBLE} AND (id IN (SELECT operation FROM versions WHERE ref = ?1)
        OR id IN (SELECT operation FROM mark_changes WHERE key = ?1)
        OR EXISTS (SELECT 1 FROM json_each(evidence) WHERE json_extract(value, '$[0]') = ?1))"""
    return select(ledger, where, ref)


def undoable(ledger: Ledger, operation: int | None) -> Operation | None:
    """Return the operation with this number, or else the latest, if it can be undone."""
    where = f"{_ORDINARY} AND kind != 'akm reject' AND status = '{DONE}' AND id = coalesce(?, id)"
    return next(iter(select(ledger, where, operation, limit=1)), None)


def redoable(ledger: Ledger) -> Operation | None:
    """Return the operation that was last undone, unless something new has been done since."""
    target = ledger.value(
        f"""SELECT target FROM operations WHERE kind = 'undo' AND status = '{DONE}'
            AND target IN (SELECT id FROM operations WHERE status = '{UNDONE}')
            AND id > (SELECT max(id) FROM operations WHERE {_ORDINARY} AND {_VISIBLE})
            ORDER BY id DESC LIMIT 1"""
    )
    return next(iter(select(ledger, "id = ?", target)), None)


def begin(
    ledger: Ledger,
    at: float,
    actor: str,
    kind: str,
    summary: str,
    reason: str,
    evidence: list[Quote],
    target: int | None,
) -> int:
    """Log an operation as pending, and return its number."""
    query = "INSERT INTO operations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
    return int(ledger.value(query, at, actor, kind, summary, reason, to_json(evidence), target, PENDING))


def status_of(ledger: Ledger, operation: int) -> str:
    return str(ledger.value("SELECT status FROM operations WHERE id = ?", operation))


def set_status(ledger: Ledger, operation: int, status: str) -> bool:
    """Set an operation's status. Return False if it had that status already."""
    query = "UPDATE operations SET status = ?1 WHERE id = ?2 AND status != ?1 RETURNING id"
    return bool(ledger.rows(query, status, operation))


def log_writes(ledger: Ledger, operation: int, changes: list[FileChange]) -> None:
    for path, before, after in changes:
        if before is not None:
            ledger.store([(before, _last_written(ledger, path, before))])
        if after is not None:
            ledger.store([(after, _digest(before))])
    rows = [(operation, path, _digest(before), _digest(after)) for path, before, after in changes]
    ledger.many("INSERT OR REPLACE INTO writes VALUES (?, ?, ?, ?)", rows)


def change_mark(ledger: Ledger, operation: int, change: MarkChange) -> None:
    ledger.rows("INSERT INTO mark_changes VALUES (?, ?, ?, ?, ?)", operation, *change)
    ledger.set_mark(change.kind, change.key, change.after)


def mark_changes_of(ledger: Ledger, operation: int) -> list[MarkChange]:
    rows = ledger.rows("SELECT kind, key, before, after FROM mark_changes WHERE operation = ?", operation)
    return list(map(MarkChange._make, rows))


def last_to_mark(ledger: Ledger, kind: str, after: int) -> tuple[int, bool]:
    """Return the latest operation that changed any mark, and whether this kind has changed since `after`."""
    latest = int(ledger.value("SELECT coalesce(max(operation), 0) FROM mark_changes"))
    query = "SELECT 1 FROM mark_changes WHERE operation > ? AND kind = ? LIMIT 1"
    return latest, latest != after and bool(ledger.value(query, after, kind))


def marks_at(ledger: Ledger, kind: str, moment: float) -> dict[str, str | None]:
    """Return the marks of one kind as operations had left them at that moment."""
    query = """SELECT key, after FROM mark_changes JOIN operations ON id = operation
        WHERE at <= ? AND mark_changes.kind = ? ORDER BY id"""
    return dict(ledger.rows(query, moment, kind))


def last_marked_at(ledger: Ledger, kind: str, key: str) -> float | None:
    query = "SELECT max(at) FROM operations JOIN mark_changes ON id = operation WHERE mark_changes.kind = ? AND key = ?"
    moment: float | None = ledger.value(query, kind, key)
    return moment


def behind_decisions(ledger: Ledger) -> dict[str, tuple[int, str]]:
    """Return the number of the operation and the id of the finding behind each decision, by its key."""
    query = """SELECT operation, mark_changes.kind, key FROM mark_changes JOIN operations ON id = operation
        WHERE mark_changes.kind IN (?, ?) AND after IS NOT NULL AND target IS NULL
        ORDER BY mark_changes.rowid DESC"""
    found: dict[str, tuple[int, str]] = {}
    tallied = (0, "")  # an operation tallies a finding right after its keys
    for operation, kind, key in ledger.rows(query, DECISION, TALLY):
        if kind == TALLY:
            tallied = (operation, key)
        else:
            found.setdefault(key, tallied if tallied[0] == operation else (operation, ""))
    return found


def _last_written(ledger: Ledger, path: str, data: bytes) -> str | None:
    """Return the digest of the version to store `data` against, or None if `data` is stored already."""
    if ledger.value("SELECT 1 FROM blobs WHERE digest = ?", digest_of(data)):
        return None
    digest: str | None = ledger.value("SELECT after FROM writes WHERE path = ? ORDER BY operation DESC LIMIT 1", path)
    return digest


def _digest(data: bytes | None) -> str | None:
    return None if data is None else digest_of(data)
