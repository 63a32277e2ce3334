"""What readers have said of each note, as text, and which notes are handed out to them."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from reviewer.ledger.database import Ledger

_SEARCHED = "searched for corrections"  # a fact: up to which version
_RUNNING = "running audits"  # a fact: by process id, when its last batch was handed out
_AMONG = "(SELECT value FROM json_each(?))"


class Handout(NamedTuple):
    """The version of a note that a reader was last given."""

    ref: str
    digest: str
    at: float
    held_until: float  # no other reader gets the note before then


class Edit(NamedTuple):
    """One version of a note, with the version that it replaced."""

    ref: str
    before: str  # digests
    after: str
    kind: str | None  # of our operation. None: someone else wrote it


def read(ledger: Ledger, ref: str) -> str | None:
    data: str | None = ledger.value("SELECT data FROM audits WHERE ref = ?", ref)
    return data


def write(ledger: Ledger, ref: str, data: str, proposes: bool) -> None:
    """Store a note's audit under a new revision. `proposes` says that the queue should look at it."""
    ledger.rows("INSERT OR REPLACE INTO audits VALUES (NULL, ?, ?, ?)", ref, proposes, data)


def revisions(ledger: Ledger) -> dict[str, int]:
    """Return the revision of each note's audit, by ref."""
    return dict(ledger.rows("SELECT ref, revision FROM audits"))


def since(ledger: Ledger, revision: int) -> list[tuple[int, str, bool]]:
    """Return the revision, ref and `proposes` of each audit that was written after a revision."""
    return ledger.rows("SELECT revision, ref, proposes FROM audits WHERE revision > ? ORDER BY revision", revision)


def move(ledger: Ledger, old: str, new: str) -> None:
    """Let a renamed note keep its audit."""
    ledger.rows("INSERT OR REPLACE INTO audits SELECT NULL, ?, proposes, data FROM audits WHERE ref = ?", new, old)
    forget(ledger, [old])


def forget(ledger: Ledger, refs: Iterable[str]) -> None:
    names = json.dumps(list(refs))
    for table in ("audits", "handouts"):
        ledger.rows(f"DELETE FROM {table} WHERE ref IN {_AMONG}", names)


def has_new_edits(ledger: Ledger) -> bool:
    return bool(new_edits(ledger, 1)[1])


def new_edits(ledger: Ledger, limit: int) -> tuple[int, list[Edit]]:
    """Return the latest edits to bodies that were not searched for corrections yet, and the last one's version."""
    rows = ledger.rows(
        """SELECT new.id, new.ref, old.digest, new.digest, operations.kind FROM versions new
           JOIN versions old ON old.id = (SELECT max(id) FROM versions WHERE ref = new.ref AND id < new.id)
           LEFT JOIN operations ON operations.id = new.operation
           WHERE new.id > ? AND new.digest IS NOT NULL AND old.digest IS NOT NULL AND old.body != new.body
           ORDER BY new.id DESC LIMIT ?""",
        ledger.fact(_SEARCHED) or 0,
        limit,
    )
    return rows[0][0] if rows else 0, [Edit(*row[1:]) for row in reversed(rows)]


def set_searched(ledger: Ledger, version: int) -> None:
    ledger.set_fact(_SEARCHED, version)


def handout(ledger: Ledger, ref: str) -> Handout | None:
    rows = ledger.rows("SELECT ref, digest, at, held_until FROM handouts WHERE ref = ?", ref)
    return Handout(*rows[0]) if rows else None


def held(ledger: Ledger, now: float) -> dict[str, str]:
    """Return the digest of each note that a reader holds, by ref."""
    return dict(ledger.rows("SELECT ref, digest FROM handouts WHERE held_until > ?", now))


def hand_out(ledger: Ledger, handouts: Iterable[Handout]) -> None:
    ledger.many("INSERT OR REPLACE INTO handouts VALUES (?, ?, ?, ?)", handouts)


def tie_to_process(ledger: Ledger, pid: int, ref: str) -> None:
    """Note that the batch with this note is held only for as long as a process lives."""
    with ledger.transaction():
        at = ledger.value("SELECT at FROM handouts WHERE ref = ?", ref)
        ledger.set_fact(_RUNNING, (ledger.fact(_RUNNING) or {}) | {str(pid): at})


def free_abandoned(ledger: Ledger, is_alive: Callable[[int], bool]) -> None:
    """Free the batches of audits whose process has ended."""
    for pid in [pid for pid in ledger.fact(_RUNNING) or {} if not is_alive(int(pid))]:
        with ledger.transaction():
            running = ledger.fact(_RUNNING)
            ledger.rows("UPDATE handouts SET held_until = 0 WHERE at = ?", running.pop(pid, None))
            ledger.set_fact(_RUNNING, running)


def hold(ledger: Ledger, refs: Iterable[str], until: float) -> None:
    """Set how long these notes stay with their reader. At 0 they are free."""
    ledger.rows(f"UPDATE handouts SET held_until = ? WHERE ref IN {_AMONG}", until, json.dumps(list(refs)))
