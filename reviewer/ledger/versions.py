"""Every version of every memory that we have seen or written, and when each body became true."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from reviewer.ledger.database import Ledger
from reviewer.ledger.marks import UNSEEN, Unseen, to_json
from reviewer.memory.model import DatedBy, Memory

BASELINE = "baseline"


class Version(NamedTuple):
    ref: str
    at: float
    operation: int | None  # None: written by someone else
    digest: str | None  # None: deleted
    content_hash: str
    body: str
    state: str
    since: float
    dated_by: DatedBy


class FileState(NamedTuple):
    """A file as it was just read. `memory` is None if the file is gone."""

    ref: str
    memory: Memory | None
    data: bytes | None


_COLUMNS = "ref, at, operation, digest, meaning, body, state, since, dated_by"


def select(ledger: Ledger, where: str, *values: object) -> list[Version]:
    rows = ledger.rows(f"SELECT {_COLUMNS} FROM versions WHERE {where} ORDER BY id", *values)
    return list(map(Version._make, rows))


def latest(ledger: Ledger, refs: Iterable[str]) -> dict[str, Version]:
    found = select(ledger, "latest AND ref IN (SELECT value FROM json_each(?))", json.dumps(list(refs)))
    return {version.ref: version for version in found}


def of_ref(ledger: Ledger, ref: str) -> list[Version]:
    """Return the versions of one memory, oldest first."""
    return select(ledger, "ref = ?", ref)


def recent_digests(ledger: Ledger, ref: str, limit: int) -> list[str]:
    """Return the digests of a memory's latest versions, newest first."""
    query = "SELECT digest FROM versions WHERE ref = ? AND digest IS NOT NULL ORDER BY id DESC LIMIT ?"
    return [digest for (digest,) in ledger.rows(query, ref, limit)]


def digest_when_marked(ledger: Ledger, ref: str, kind: str, key: str, at: float) -> str | None:
    """Return the version that a memory had once a mark was set, at this time. None if it had none that we know."""
    query = """SELECT digest FROM versions WHERE ref = ?1 AND (at < ?4 OR id <= (
            SELECT max(id) FROM versions WHERE operation = (
                SELECT max(operation) FROM mark_changes WHERE kind = ?2 AND key = ?3 AND after IS NOT NULL)))
        ORDER BY id DESC LIMIT 1"""
    digest: str | None = ledger.value(query, ref, kind, key, at)
    return digest


def every(ledger: Ledger) -> list[Version]:
    """Return the versions of all memories, oldest first."""
    return select(ledger, "true")


def latest_by(ledger: Ledger, moment: float) -> dict[str, Version]:
    """Return the version that each memory had at that moment, by ref."""
    return {version.ref: version for version in select(ledger, "at <= ?", moment)}


def present(ledger: Ledger) -> list[tuple[str, str, float, DatedBy]]:
    """Return the ref, digest and date of each file that was there at the last look."""
    return ledger.rows("SELECT ref, digest, since, dated_by FROM versions WHERE latest AND digest IS NOT NULL")


def ever_had_other_state(ledger: Ledger, ref: str, state: str) -> bool:
    return bool(ledger.value("SELECT 1 FROM versions WHERE ref = ? AND state != ? LIMIT 1", ref, state))


def body_digest_of(ledger: Ledger, ref: str, digest: str) -> str | None:
    """Return the digest of the body in one version of a memory, or None if that version is not recorded."""
    body: str | None = ledger.value("SELECT body FROM versions WHERE ref = ? AND digest = ?", ref, digest)
    return body


def bodies_differ(ledger: Ledger, ref: str, one: str, other: str) -> bool:
    query = "SELECT count(DISTINCT body) > 1 FROM versions WHERE ref = ? AND digest IN (?, ?)"
    return bool(ledger.value(query, ref, one, other))


def set_baseline(ledger: Ledger, clock: Callable[[], float], complete: bool, has_project: bool) -> None:
    """Note when the first look began, and the kinds of file that it has finished with."""
    baseline = ledger.fact(BASELINE)
    done = {"complete": complete, "indexes": complete, "instructions": complete and has_project}
    if baseline is None or any(is_done and not baseline.get(part) for part, is_done in done.items()):
        ledger.set_fact(BASELINE, {"at": baseline["at"] if baseline else clock(), **done})


def record(
    ledger: Ledger,
    files: list[FileState],
    now: float,
    operation: int | None,
    git_date: Callable[[bytes], float | None],
) -> dict[str, Version]:
    """Add each file that differs from its latest version. Return the latest of all."""
    known = latest(ledger, (file.ref for file in files))
    digests = {ref: version.digest for ref, version in known.items()}
    changed = [state for state in files if (state.memory and state.memory.digest) != digests.get(state.ref)]
    if not changed:
        return known
    baseline = ledger.fact(BASELINE)
    first_look = baseline is None or not baseline["complete"]
    # A ledger from before indexes or instruction files were versioned meets them now, and nobody added them.
    first_indexes = first_look or not baseline.get("indexes")
    first_instructions = first_look or not baseline.get("instructions")
    firsts = {"note": first_look, "instructions": first_instructions}
    added, unnoticed = [], set()
    for ref, memory, data in changed:
        previous = known.get(ref)
        if memory is None or data is None:
            added.append((previous, Version(ref, now, operation, None, "", "", "", now, "")))
            continue
        at_baseline = firsts.get(memory.kind, first_indexes) and not previous and operation is None
        if at_baseline:
            unnoticed.add(ref)
        at = baseline["at"] if at_baseline and baseline else now
        dating = _kept_date(ledger, memory, previous, operation, at_baseline)
        if dating is None and memory.since is None and (committed := git_date(data)):
            dating = (committed, "git")
        since, dated_by = dating or (at, "baseline" if at_baseline else "first seen")
        content = (memory.digest, memory.content_hash, memory.body_digest, memory.state)
        added.append((previous, Version(ref, at, operation, *content, since, dated_by)))
    with ledger.transaction():
        ledger.store((data, digests.get(ref)) for ref, _, data in changed if data is not None)
        ledger.many("UPDATE versions SET latest = 0 WHERE ref = ? AND latest", [(p.ref,) for p, _ in added if p])
        marks = ", ".join("?" * len(Version._fields))
        ledger.many(f"INSERT INTO versions ({_COLUMNS}, latest) VALUES ({marks}, 1)", [v for _, v in added])
        for previous, version in added:
            if operation is None and version.ref not in unnoticed:
                _note_unseen(ledger, previous, version)
    return known | {version.ref: version for _, version in added}


def _kept_date(
    ledger: Ledger, memory: Memory, previous: Version | None, operation: int | None, at_baseline: bool
) -> tuple[float, DatedBy] | None:
    """Return the date that a new version inherits from an earlier one, if any.

    Reviewing never makes a memory newer, nor does renaming it, restoring it or changing its header.
    """
    if previous and previous.digest and previous.body == memory.body_digest:
        return previous.since, previous.dated_by
    if at_baseline:
        return None
    rows = ledger.rows("SELECT since, dated_by FROM versions WHERE body = ? ORDER BY id LIMIT 1", memory.body_digest)
    if rows:
        return rows[0][0], rows[0][1]
    return (previous.since, previous.dated_by) if previous and previous.digest and operation is not None else None


def _note_unseen(ledger: Ledger, previous: Version | None, version: Version) -> None:
    before, content_hash = (previous.digest, previous.content_hash) if previous else (None, "")
    if content_hash == version.content_hash:
        return
    unseen = Unseen(before, content_hash, version.digest, version.at)
    if waiting := ledger.mark(UNSEEN, version.ref):
        earlier = Unseen(*json.loads(waiting))
        # Added and deleted between two looks: it is listed, since its text would be out of sight otherwise.
        if earlier.before is None and version.digest is None and previous:
            unseen = unseen._replace(never_seen=True)
        else:
            unseen = earlier._replace(after=version.digest, at=version.at)
    is_news = unseen.before_content_hash != version.content_hash or unseen.renamed_from
    ledger.set_mark(UNSEEN, version.ref, to_json(unseen) if is_news else None)
