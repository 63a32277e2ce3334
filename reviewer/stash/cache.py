"""The cache file: summaries of unchanged files, and vectors by content. Deleting it loses nothing."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewer.memory.model import Memory
from reviewer.memory.states import STATES

_FORMAT = 1  # raise it whenever a summary would come out differently
_SEPARATOR = "\x1f"
_COLUMNS = Memory._fields[: Memory._fields.index("seal")]
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS summaries (layout, stamp, {", ".join(_COLUMNS)}, PRIMARY KEY (layout, ref))
    WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS derived (kind, key, value, PRIMARY KEY (kind, key));
PRAGMA user_version = {_FORMAT};
"""
_KEYS_PER_QUERY = 500


class Cache:
    """Any failure empties or skips the cache; none reaches the caller."""

    def __init__(self, path: Path | None, layout: str) -> None:
        self._path = path
        self._layout = layout
        self._lock = threading.RLock()
        self._connection = self._connect()

    def summaries(self, limit: int = -1) -> Iterator[tuple[int, Memory]]:
        query = f"SELECT stamp, {', '.join(_COLUMNS)} FROM summaries WHERE layout = ? LIMIT ?"
        try:
            for row in self._run(query, (self._layout, limit)):
                yield row[0], _from_row(row)
        except (KeyError, AttributeError):
            self.clear()

    def store(self, summaries: Iterable[tuple[int, Memory]], gone: Iterable[str]) -> None:
        rows = [(self._layout, stamp, *_to_row(memory)) for stamp, memory in summaries]
        marks = ", ".join("?" * (len(_COLUMNS) + 2))
        self._write(f"INSERT OR REPLACE INTO summaries VALUES ({marks})", rows)
        self._write("DELETE FROM summaries WHERE layout = ? AND ref = ?", [(self._layout, r) for r in gone])

    def get(self, kind: str, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            part = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, value FROM derived WHERE kind = ? AND key IN ({', '.join('?' * len(part))})"
            yield from self._run(query, (kind, *part))

    def put(self, kind: str, values: Iterable[tuple[str, bytes]]) -> None:
        self._write("INSERT OR REPLACE INTO derived VALUES (?, ?, ?)", [(kind, *pair) for pair in values])

    def clear(self) -> None:
        with self._lock:
            self._connection.close()
            self._remove_file()
            self._connection = self._connect()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _connect(self) -> sqlite3.Connection:
        for path in (self._path, self._path):
            if path and not path.is_symlink():
                with suppress(sqlite3.Error):
                    return _open(str(path))
            self._remove_file()
        return _open(":memory:")

    def _remove_file(self) -> None:
        for suffix in ("", "-journal") if self._path else ():
            with suppress(OSError):
                Path(f"{self._path}{suffix}").unlink()

    def _run(self, query: str, values: Sequence[object]) -> list[Any]:
        with self._lock:
            try:
                return self._connection.execute(query, values).fetchall()
            except sqlite3.DatabaseError as error:
                self._give_up(error)
                return []

    def _write(self, query: str, rows: list[Any]) -> None:
        if not rows:
            return
        with self._lock:
            try:
                with self._connection:
                    self._connection.executemany(query, rows)
            except (sqlite3.DatabaseError, UnicodeError) as error:
                self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        if not isinstance(error, sqlite3.ProgrammingError | UnicodeError) and "locked" not in str(error):
            self.clear()


def _open(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(name, timeout=2, check_same_thread=False)
    try:
        connection.execute("PRAGMA synchronous = OFF")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            connection.executescript(_SCHEMA)
        elif version != _FORMAT:
            raise sqlite3.DatabaseError("another format")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _to_row(memory: Memory) -> Iterator[object]:
    for value in memory[: len(_COLUMNS)]:
        yield _SEPARATOR.join(value) if isinstance(value, tuple) else value


def _from_row(row: Any) -> Memory:
    (_, ref, digest, meaning, wording, body, state, hot, description, name, scope, parent, since, expires,
     tags, contradicted_by, superseded_by, problems, misread, dated_by) = row  # fmt: skip
    return Memory(
        ref, digest, meaning, wording, body, STATES[state], hot == 1, description, name, scope, parent, since,
        expires, _split(tags), _split(contradicted_by), _split(superseded_by), _split(problems),
        _split(misread), dated_by,
    )  # fmt: skip


def _split(joined: str) -> tuple[str, ...]:
    return tuple(joined.split(_SEPARATOR)) if joined else ()
