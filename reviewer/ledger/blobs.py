"""The contents of files, compressed, and most of them as a delta from an earlier version.

The nth version in a line of versions is a delta from the one whose number is n without its lowest bit. So a read
applies at most log2(n) deltas, however long the history is.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from reviewer.ledger import deltas
from reviewer.memory.digests import digest_of

TABLE = "CREATE TABLE blobs (digest TEXT PRIMARY KEY, base TEXT, step INTEGER NOT NULL, content BLOB NOT NULL)"


class Damaged(Exception):
    """What is stored does not give the bytes that the digest names."""


class _Row(NamedTuple):
    digest: str
    base: str | None
    step: int
    content: bytes


def read(connection: sqlite3.Connection, digest: str, table: str = "blobs") -> bytes | None:
    rows = list(_with_bases(connection, digest, table))
    return _unpack(rows) if rows else None


def read_unchecked(connection: sqlite3.Connection, digest: str) -> bytes | None:
    """Return a content, checked by zlib's checksums alone. It is for a reader that writes nothing back."""
    rows = list(_with_bases(connection, digest, "blobs"))
    return _join(rows) if rows else None


def store(connection: sqlite3.Connection, data: bytes, previous: str | None) -> str:
    """Store a content and return its digest. `previous` is the digest of the version that it replaces."""
    digest = digest_of(data)
    if connection.execute("SELECT 1 FROM blobs WHERE digest = ?", [digest]).fetchone():
        return digest
    row = None
    if previous:
        with suppress(Damaged):  # then it starts a line of its own
            row = _as_delta(connection, digest, data, previous)
    _insert(connection, row or _Row(digest, None, 0, zlib.compress(data)))
    return digest


def rewrite(connection: sqlite3.Connection, change: Callable[[str, bytes], bytes]) -> dict[str, str]:
    """Store every content again as `change` gives it, and return the new digests by the old.

    One that is damaged, or that no version and no write names, is left out.
    """
    digests: dict[str, str] = {}
    for digest, previous, is_named in _refill(connection):
        with suppress(Damaged):
            if is_named and (data := read(connection, digest, "old_blobs")) is not None:
                digests[digest] = store(connection, change(digest, data), digests.get(previous or ""))
    return digests


def compress_format_1(connection: sqlite3.Connection) -> None:
    """Convert the uncompressed contents of a ledger in format 1."""
    for digest, previous, _ in _refill(connection):
        query = "SELECT CAST(content AS BLOB) FROM old_blobs WHERE digest = ?"
        (data,) = connection.execute(query, [digest]).fetchone()
        if digest_of(data) == digest:
            store(connection, data, previous)
        else:  # damaged, but some of it may still be of use
            _insert(connection, _Row(digest, None, 0, zlib.compress(data)))


def _refill(connection: sqlite3.Connection) -> Iterator[tuple[str, str | None, bool]]:
    """Move the table to `old_blobs`, and yield each digest, the one that it replaced, and whether a row names it."""
    previous: dict[str, str | None] = {}
    latest: dict[str, str] = {}
    for ref, digest in connection.execute("SELECT ref, digest FROM versions WHERE digest IS NOT NULL ORDER BY id"):
        previous.setdefault(digest, latest.get(ref))
        latest[ref] = digest
    for path, *digests in connection.execute("SELECT '/' || path, before, after FROM writes ORDER BY operation"):
        for digest in filter(None, digests):
            previous.setdefault(digest, latest.get(path))
            latest[path] = digest
    connection.execute("ALTER TABLE blobs RENAME TO old_blobs")
    connection.execute(TABLE)
    for (digest,) in connection.execute("SELECT digest FROM old_blobs ORDER BY rowid").fetchall():
        yield digest, previous.get(digest), digest in previous
    connection.execute("DROP TABLE old_blobs")


def _as_delta(connection: sqlite3.Connection, digest: str, data: bytes, previous: str) -> _Row | None:
    rows = list(_with_bases(connection, previous, "blobs"))
    step = rows[0].step + 1 if rows else 0
    bases = [row for row in rows if row.step <= step & (step - 1)]
    if not bases:
        return None
    delta = deltas.between(_unpack(bases), data)
    return _Row(digest, bases[0].digest, step, zlib.compress(delta)) if len(delta) < len(data) else None


def _with_bases(connection: sqlite3.Connection, digest: str | None, table: str) -> Iterator[_Row]:
    seen = set()  # in a damaged table, bases can form a ring
    while digest and digest not in seen:
        seen.add(digest)
        found = connection.execute(f"SELECT digest, base, step, content FROM {table} WHERE digest = ?", [digest])
        if (values := found.fetchone()) is None:
            return
        yield (row := _Row(*values))
        digest = row.base


def _unpack(rows: list[_Row]) -> bytes:
    if digest_of(data := _join(rows)) != rows[0].digest:
        raise Damaged
    return data


def _join(rows: list[_Row]) -> bytes:
    try:
        data = zlib.decompress(rows[-1].content)
        for row in reversed(rows[:-1]):
            data = deltas.apply(data, zlib.decompress(row.content))
    except (zlib.error, ValueError, TypeError):
        raise Damaged from None
    return data


def _insert(connection: sqlite3.Connection, row: _Row) -> None:
    connection.execute("INSERT INTO blobs VALUES (?, ?, ?, ?)", row)
