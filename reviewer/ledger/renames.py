"""Memories that moved to another ref. Their versions, marks and verdicts move with them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from reviewer.ledger import audits, versions
from reviewer.ledger.database import Ledger
from reviewer.ledger.marks import CLAIM_SEAL, KEPT, PIN, SEAL, UNSEEN, Unseen, to_json
from reviewer.ledger.versions import Version
from reviewer.memory.digests import fingerprint

_EMPTY_BODY = fingerprint("")
# From the surest likeness down. An empty key pairs nothing.
_LIKENESSES: tuple[Callable[[Version], object], ...] = (
    lambda version: (version.digest, version.ref.rpartition("/")[2]),
    lambda version: version.digest,
    lambda version: version.body != _EMPTY_BODY and version.body,
)


class Rename(NamedTuple):
    old: str
    new: str
    at: float  # that of its first version under the new ref
    last_operation: int  # before it


def every(ledger: Ledger) -> list[Rename]:
    """Return all renames, oldest first."""
    return list(map(Rename._make, ledger.rows("SELECT old, new, at, last_operation FROM renames ORDER BY id")))


def current_refs(ledger: Ledger) -> dict[str, str]:
    """Return the present ref of each renamed memory, by each ref that it once had."""
    leads: dict[str, str] = {}
    for rename in reversed(every(ledger)):
        leads.setdefault(rename.old, leads.get(rename.new, rename.new))
    return {old: new for old, new in leads.items() if old != new}


def leading_to(ledger: Ledger, ref: str) -> list[Rename]:
    """Return the renames of one memory, newest first."""
    found = []
    for rename in reversed(every(ledger)):
        if rename.new == ref:
            found.append(rename)
            ref = rename.old
    return found


def unnoticed(ledger: Ledger) -> list[tuple[str, str]]:
    """Return the old and new ref of each rename that is not recorded yet.

    A rename is an unseen deletion and an addition that hold the same text, where it is clear which goes
    with which.
    """
    query = "SELECT key FROM marks WHERE kind = ? AND json_extract(value, ?) IS NULL"
    deleted = [ref for (ref,) in ledger.rows(query, UNSEEN, "$[2]")]
    if not deleted:
        return []
    added = {ref for (ref,) in ledger.rows(query, UNSEEN, "$[0]")}
    added -= ledger.mark_keys(SEAL) | ledger.mark_keys(CLAIM_SEAL)
    arrivals = {ref: version for ref, version in versions.latest(ledger, added).items() if version.digest}
    where = "digest IS NOT NULL AND ref IN (SELECT value FROM json_each(?))"
    departures = {last.ref: last for last in versions.select(ledger, where, json.dumps(deleted))} if arrivals else {}
    pairs = []
    for likeness in _LIKENESSES:
        for old, new in list(_pairs(departures, arrivals, likeness)):
            pairs.append((old, new))
            del departures[old], arrivals[new]
    return pairs


def notice(ledger: Ledger, old: str, new: str) -> None:
    """Turn a deletion and an addition by someone else into one change."""
    gone, added = (Unseen(*json.loads(ledger.mark(UNSEEN, ref) or "")) for ref in (old, new))
    carry(ledger, old, new)
    origin = gone.renamed_from or old
    unseen = gone._replace(after=added.after, at=added.at, renamed_from="" if origin == new else origin)
    is_news = unseen.renamed_from or unseen.before_content_hash != versions.latest(ledger, [new])[new].content_hash
    ledger.set_mark(UNSEEN, new, to_json(added if gone.never_seen else unseen) if is_news else None)


def carry(ledger: Ledger, old: str, new: str) -> None:
    """Record a rename, and move the memory's versions, marks and audit to its new ref.

    Call it once the deletion of `old` and the addition of `new` are both recorded.
    """
    ledger.rows(
        """INSERT INTO renames SELECT NULL, ?1, ?2, at, (SELECT coalesce(max(id), 0) FROM operations)
           FROM versions WHERE ref = ?2 AND latest""",
        old,
        new,
    )
    ledger.rows("DELETE FROM versions WHERE ref = ? AND latest AND digest IS NULL", old)
    ledger.rows("UPDATE versions SET ref = ?, latest = 0 WHERE ref = ?", new, old)
    audits.move(ledger, old, new)
    for table in ("marks", "mark_changes"):
        ledger.rows(f"UPDATE OR REPLACE {table} SET key = ? WHERE key = ? AND kind != ?", new, old, PIN)
        ledger.rows(
            f"UPDATE OR REPLACE {table} SET key = ? WHERE key = ? AND kind = ?", f"twin:{new}", f"twin:{old}", KEPT
        )
    ledger.rows("UPDATE marks SET value = ? WHERE kind = ? AND value = ?", new, PIN, old)
    for column in ("before", "after"):
        ledger.rows(f"UPDATE mark_changes SET {column} = ? WHERE kind = ? AND {column} = ?", new, PIN, old)


def _pairs(
    departures: dict[str, Version], arrivals: dict[str, Version], likeness: Callable[[Version], object]
) -> Iterator[tuple[str, str]]:
    groups: defaultdict[object, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, found in enumerate((departures, arrivals)):
        for ref, version in found.items():
            groups[likeness(version)][side].append(ref)
    yield from ((old[0], new[0]) for key, (old, new) in groups.items() if key and len(old) == len(new) == 1)
