"""The ledger file: opening it, taking turns at it, and surviving its damage."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from reviewer.errors import Refused, ReviewerError, cause_of
from reviewer.ledger import blobs, schema

LEDGER_NAME = "ledger.sqlite"
_WAIT_SECONDS = 30
_CHECK_WHOLE_UP_TO_BYTES = 8 * 2**20  # a larger one would slow each start; its damage is met when read
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class LedgerError(ReviewerError):
    """The ledger could not be read or written."""


class LedgerDamaged(LedgerError):
    """The ledger was set aside, and an empty one is open in its place."""


class Ledger:
    """The SQLite file that holds a stash's versions, operations, marks and facts. Threads may share it."""

    def __init__(self, folder: Path, read_only: bool) -> None:
        _require_sqlite()
        self.path = folder / LEDGER_NAME
        self.read_only = read_only
        self.notices: list[str] = []
        self._guard = threading.RLock()
        self._thread_lock = threading.RLock()
        self._file_lock: Any = None
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        try:
            self._connect()
        except sqlite3.Error as error:
            failure = self._explain(error)
            if not isinstance(failure, LedgerDamaged):
                raise failure from None
            self.notices.append(str(failure))

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._guard:
            try:
                return self._connection.execute(query, values).fetchall()
            except sqlite3.Error as error:
                raise self._explain(error) from None
            except UnicodeEncodeError as error:
                raise Refused(f"{error.object[:80]!a} is not valid UTF-8, so it cannot be stored.") from None

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of a query's first row, or None if it has no row."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def many(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement once for each row, in one transaction."""
        with self.transaction():
            self._connection.executemany(query, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._guard:
            connection = self._connection
            try:
                if connection.in_transaction:
                    yield
                    return
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    yield
            except sqlite3.Error as error:
                raise self._explain(error) from None

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        """Admit one writer at a time, across processes. The system frees the lock of a killed one."""
        import filelock

        with self._thread_lock:
            if self.read_only:
                yield
                return
            self._file_lock = self._file_lock or filelock.FileLock(self.path.with_name("write.lock"))
            try:
                self._file_lock.acquire(timeout=_WAIT_SECONDS, poll_interval=0.005)
            except filelock.Timeout:
                raise LedgerError(f"{self.path}: another reviewer is still writing. Try again.") from None
            except OSError as error:
                raise LedgerError(f"{self.path}: cannot lock it: {cause_of(error)}.") from None
            try:
                yield
            finally:
                self._file_lock.release()

    def threads_wait(self) -> AbstractContextManager[object]:
        """Keep this process's other threads from writing, without taking the lock that all processes share."""
        return self._thread_lock

    def outside_commits(self) -> int:
        """Return a number that changes whenever another process writes to the ledger."""
        return int(self.value("PRAGMA data_version"))

    def latest_ids(self) -> tuple[int | None, ...]:
        """Return the numbers of the latest operation, audit, rename and version, in that order."""
        query = """SELECT (SELECT max(id) FROM operations), (SELECT max(revision) FROM audits),
            (SELECT max(id) FROM renames), (SELECT max(id) FROM versions)"""
        return tuple(self.rows(query)[0])

    def integrity(self) -> str:
        """Return "ok", or the first fault that SQLite finds."""
        return str(self.value("PRAGMA quick_check(1)"))

    def store(self, contents: Iterable[tuple[bytes, str | None]]) -> None:
        """Store the contents of files. Each comes with the digest of the version that it replaces."""
        with self.transaction():
            for data, previous in contents:
                blobs.store(self._connection, data, previous)

    def blob(self, digest: str | None) -> bytes | None:
        """Return the stored content with this digest. Raise `Refused` if a purge erased it."""
        if digest is None:
            return None
        with self._guard:
            try:
                content = blobs.read(self._connection, digest)
            except sqlite3.Error as error:
                raise self._explain(error) from None
            except blobs.Damaged:
                raise LedgerError(
                    f"{self.path}: stored version {digest[:12]} is damaged. Restore it from a backup."
                ) from None
        if content is None:
            raise Refused("That version held purged text, so it was erased with it.")
        return content

    def rewrite_blobs(self, change: Callable[[str, bytes], bytes]) -> dict[str, str]:
        with self.transaction():
            return blobs.rewrite(self._connection, change)

    def compact(self) -> None:
        """Write the file anew, so that no free page is left in it."""
        self.rows("VACUUM")

    def mark(self, kind: str, key: str) -> str | None:
        value: str | None = self.value("SELECT value FROM marks WHERE kind = ? AND key = ?", kind, key)
        return value

    def marks(self, kind: str, keys: list[str] | None = None) -> dict[str, str]:
        query = "SELECT key, value FROM marks WHERE kind = ?"
        if keys is None:
            return dict(self.rows(query, kind))
        return dict(self.rows(f"{query} AND key IN (SELECT value FROM json_each(?))", kind, json.dumps(keys)))

    def mark_keys(self, kind: str) -> set[str]:
        return {key for (key,) in self.rows("SELECT key FROM marks WHERE kind = ?", kind)}

    def set_mark(self, kind: str, key: str, value: str | None) -> None:
        if value is None:
            self.rows("DELETE FROM marks WHERE kind = ? AND key = ?", kind, key)
        else:
            self.rows("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", kind, key, value)

    def fact(self, key: str) -> Any:
        """Return a value that the ledger keeps for its own bookkeeping, or None. Undo leaves facts alone."""
        return json.loads(self.value("SELECT value FROM facts WHERE key = ?", key) or "null")

    def set_fact(self, key: str, value: object) -> None:
        self.rows("INSERT OR REPLACE INTO facts VALUES (?, ?)", key, json.dumps(value, ensure_ascii=False))

    def is_in_place(self) -> bool:
        """Tell whether the file at the ledger's path is still the one that is open."""
        try:
            status = self.path.stat()
        except OSError:
            return self.read_only
        return self.read_only or (status.st_ino == self._inode and status.st_size > 0)

    def reattach(self) -> bool:
        """Open the file at its path. If there is none, the deleted one is written back first, and True returned."""
        with self._guard:
            try:
                is_deleted = not self.path.exists()
                if is_deleted:
                    with closing(sqlite3.connect(self.path)) as copy:
                        self._connection.backup(copy)
                self._connect()
            except sqlite3.Error as error:
                raise self._explain(error) from None
        return is_deleted

    def close(self) -> None:
        with self._guard:
            self._connection.close()

    def _connect(self, fresh: bool = False) -> None:
        self._connection.close()
        self._connection = sqlite3.connect(
            ":memory:" if self.read_only else self.path,
            timeout=_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection = self._connection
        if self.read_only and not fresh and os.path.isfile(self.path):
            source = sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)
            try:
                source.backup(connection)
            finally:
                source.close()
        self._inode = None if self.read_only else self.path.stat().st_ino
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")  # no copy of a note in the system's temporary folder
        if self._format() < len(schema.MIGRATIONS):
            self._migrate()
        elif not self.read_only and self.path.stat().st_size <= _CHECK_WHOLE_UP_TO_BYTES:
            report = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
            if report != "ok":
                raise _damage("its pages are inconsistent")

    def _migrate(self) -> None:
        connection = self._connection
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            found = self._format()  # again: another process may have been first
            for steps in schema.MIGRATIONS[found:]:
                for step in steps:
                    if isinstance(step, str):
                        connection.execute(step)
                    else:
                        step(connection)
            connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")
        if found:
            with suppress(sqlite3.OperationalError):  # without room for it, the free pages are used up later
                connection.execute("VACUUM")

    def _format(self) -> int:
        version, owner, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if version > len(schema.MIGRATIONS):
            self._connection.close()
            raise LedgerError(
                f"{self.path}: a newer reviewer wrote it, in format {version}; this one reads up to "
                f"{len(schema.MIGRATIONS)}. Upgrade reviewer. Nothing was changed."
            )
        if (version or tables) and (owner != schema.APPLICATION_ID or version < 1):
            raise _damage("it is not a ledger")
        return int(version)

    def _explain(self, error: sqlite3.Error) -> LedgerError:
        """Return the error to raise for one of SQLite's. A damaged file is set aside, and a new one opened."""
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
            return LedgerError(f"{self.path}: {error}. Check the free space and the folder's permissions.")
        self._connection.close()
        if self.read_only:
            self._connect(fresh=True)
            return LedgerDamaged(f"{self.path} is damaged ({error}), so history and locks are not shown.")
        aside = self.path.with_name(f"ledger.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.sqlite")
        try:
            with suppress(FileNotFoundError):
                if self.path.stat().st_ino == self._inode:  # else another process has set it aside
                    with suppress(FileNotFoundError):
                        os.rename(f"{self.path}-journal", f"{aside}-journal")
                    self.path.rename(aside)
            self._connect()
        except (OSError, sqlite3.Error) as second:
            return LedgerError(f"{self.path} is damaged ({error}) and cannot be moved: {cause_of(second)}.")
        return LedgerDamaged(
            f"{self.path} is damaged ({error}) and was set aside as {aside.name}. Your memories are untouched. "
            "History and locks start again from now, so set your locks again."
        )


def _require_sqlite() -> None:
    if sqlite3.sqlite_version_info < schema.OLDEST_SQLITE:
        needed = ".".join(map(str, schema.OLDEST_SQLITE))
        raise ReviewerError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and the ledger needs {needed} or later. "
            "Install reviewer with a newer Python, such as one from `uv python install`."
        )


def _damage(cause: str) -> sqlite3.Error:
    error = sqlite3.DatabaseError(cause)
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error
