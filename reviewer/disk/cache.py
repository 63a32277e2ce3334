"""The cache file, which holds whatever can be worked out again. Deleting it loses nothing.

No entry has a version of its own. All that our code worked out is stored under `code_version()`,
and dropped when other code opens the file. Only vectors stay, since they depend on their model alone.
"""

import io
import os
import pickle
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.memory.states import STATES

_SCHEMA = """
CREATE TABLE IF NOT EXISTS summaries (id INTEGER PRIMARY KEY, version, layout, batch);
CREATE TABLE IF NOT EXISTS derived (version, kind, key, value, PRIMARY KEY (version, kind, key));
CREATE TABLE IF NOT EXISTS vectors (model, key, value, PRIMARY KEY (model, key));
"""
# Search writes its own terms, such as `6.0.3` or `--dry-run`, so only a space may part them.
_WORDS = r"""
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    ref UNINDEXED, stamp UNINDEXED, claims UNINDEXED, terms,
    detail = none, columnsize = 0, tokenize = "ascii tokenchars '!#$%&''()*+,-./:;<=>?@[\]^_`{|}~'"
)
"""
_FORMAT = zlib.crc32((_SCHEMA + _WORDS).encode()) >> 1  # `user_version` is a signed 32-bit number
_STATE = Memory._fields.index("state")
_BATCH = 5000
_MOST_SPARE_BATCHES = 300
_KEYS_PER_QUERY = 500


@cache
def code_version() -> str:
    """Return a digest that changes with any source file of this package, and so with any rule."""
    return fingerprint(*sorted(source_stamps(os.path.dirname(os.path.dirname(__file__)))))


def source_stamps(folder: str) -> Iterator[str]:
    """Yield the path, size and time of each Python file. Reading them would slow every start."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".py") and entry.is_file():
                yield f"{entry.path} {entry.stat().st_size} {entry.stat().st_mtime_ns}"
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from source_stamps(entry.path)


class Cache:
    """The cache file of one stash, or a cache in memory if there is no path.

    A failure empties or skips the cache, and does not reach the caller.
    """

    def __init__(self, path: Path | None, layout: str) -> None:
        self._path = path
        self._layout = layout
        self._version = code_version() if path else ""
        self._lock = threading.RLock()
        self._connection = self._connect()
        self._drop_other_versions()

    def summaries(self) -> tuple[dict[str, Memory], dict[str, int]]:
        """Return the stored memories and their files' stamps, by ref."""
        memories: dict[str, Memory] = {}
        stamps: dict[str, int] = {}
        query = "SELECT id FROM summaries WHERE version = ? AND layout = ? ORDER BY id"
        ids = [row[0] for row in self._run(query, [self._version, self._layout])]
        entries = 0
        try:
            rows = (self._run("SELECT batch FROM summaries WHERE id = ?", [batch_id]) for batch_id in ids)
            for (batch,) in chain.from_iterable(rows):
                gone, batch_stamps, columns = _PlainValues(io.BytesIO(batch)).load()
                entries += len(batch_stamps)
                if columns:
                    memories.update(zip(columns[0], _from_columns(columns), strict=True))
                    stamps.update(zip(columns[0], batch_stamps, strict=True))
                for ref in gone:
                    memories.pop(ref, None)
        except Exception:  # a damaged pickle can raise any
            self.clear()
            return {}, {}
        if entries > len(memories) * 1.5 + 100 or len(ids) > len(memories) // 1000 + _MOST_SPARE_BATCHES:
            # Another process's later batch may be overtaken by these; its stamps then just fail to match.
            self._write("DELETE FROM summaries WHERE id = ?", [(batch_id,) for batch_id in ids])
            self.store([(stamps[ref], memory) for ref, memory in memories.items()], [])
        return memories, stamps

    def store(self, summaries: Sequence[tuple[int, Memory]], gone: Sequence[str]) -> None:
        """Append these summaries and removals, in batches. A later batch overrides an earlier one."""
        parts = [summaries[start : start + _BATCH] for start in range(0, len(summaries) or bool(gone), _BATCH)]
        batches = (pickle.dumps((list(gone), [stamp for stamp, _ in part], _to_columns(part))) for part in parts)
        rows = [(self._version, self._layout, batch) for batch in batches]
        self._write("INSERT INTO summaries VALUES (NULL, ?, ?, ?)", rows)

    def get(self, kind: str, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the key and value of each of these entries that this version of the code has stored."""
        return self._look_up("derived WHERE version = ? AND kind = ?", [self._version, kind], keys)

    def put(self, kind: str, values: Iterable[tuple[str, bytes]]) -> None:
        rows = [(self._version, kind, key, value) for key, value in values]
        self._write("INSERT OR REPLACE INTO derived VALUES (?, ?, ?, ?)", rows)

    def get_vectors(self, model: str, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the key and vector of each of these texts that the model has embedded, in any version."""
        return self._look_up("vectors WHERE model = ?", [model], keys)

    def put_vectors(self, model: str, vectors: Iterable[tuple[str, bytes]]) -> None:
        rows = [(model, key, vector) for key, vector in vectors]
        self._write("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Lend the connection to search, which has to know of a failure: here it is raised."""
        with self._lock:
            try:
                with self._connection:
                    yield self._connection
            except (sqlite3.DatabaseError, UnicodeError) as error:
                self._give_up(error)
                raise

    def clear(self) -> None:
        with self._lock:
            self._connection.close()
            self._remove_file()
            self._connection = self._connect()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _drop_other_versions(self) -> None:
        for table in ("summaries", "derived"):
            other = f"FROM {table} WHERE version < ?1 OR version > ?1"  # unlike `!=`, this uses the index
            if self._run(f"SELECT 1 {other} LIMIT 1", [self._version]):
                self._write(f"DELETE {other}", [(self._version,)])

    def _look_up(self, rows: str, values: list[str], keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            part = keys[start : start + _KEYS_PER_QUERY]
            marks = ", ".join("?" * len(part))
            yield from self._run(f"SELECT key, value FROM {rows} AND key IN ({marks})", [*values, *part])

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
        with suppress(sqlite3.DatabaseError, UnicodeError), self.transaction() as connection:
            return connection.execute(query, values).fetchall()
        return []

    def _write(self, query: str, rows: list[Any]) -> None:
        if rows:
            with suppress(sqlite3.DatabaseError, UnicodeError), self.transaction() as connection:
                connection.executemany(query, rows)

    def _give_up(self, error: Exception) -> None:
        """Start a new file if this one is damaged. One that is only busy or closed is left alone."""
        if not isinstance(error, sqlite3.ProgrammingError | UnicodeError) and "locked" not in str(error):
            self.clear()


def _open(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(name, timeout=2, check_same_thread=False)
    try:
        connection.execute("PRAGMA synchronous = OFF")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            with suppress(sqlite3.OperationalError):  # without FTS5, all but search still works
                connection.execute(_WORDS)
            connection.executescript(f"{_SCHEMA} PRAGMA user_version = {_FORMAT};")
        elif version != _FORMAT:
            raise sqlite3.DatabaseError("another format")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


class _PlainValues(pickle.Unpickler):
    """Loads only texts, numbers and tuples. A stash may come from anyone, so its cache may name no code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"{module}.{name} is not a plain value")


def _to_columns(summaries: Sequence[tuple[int, Memory]]) -> list[list[object]]:
    """Return the memories by column, which loads faster than rows. Equal values become one object."""
    columns = [list(column) for column in zip(*(memory for _, memory in summaries), strict=True)]
    if columns:
        columns[_STATE] = list(map(str, columns[_STATE]))
    return [list(map({}.setdefault, column, column)) for column in columns]


def _from_columns(columns: list[Any]) -> Iterator[Memory]:
    columns[_STATE] = map(STATES.__getitem__, columns[_STATE])
    if len(columns) != len(Memory._fields):
        raise ValueError("another shape")
    return map(partial(tuple.__new__, Memory), zip(*columns, strict=True))
