"""The ledger's tables. `docs/ledger.md` explains them.

A released format never changes: append a step to MIGRATIONS instead.
"""

import sqlite3
from collections.abc import Callable

from reviewer.ledger import blobs

Step = str | Callable[[sqlite3.Connection], None]

OLDEST_SQLITE = (3, 35, 0)  # for RETURNING
APPLICATION_ID = 0x52564C47  # "RVLG"

_FORMAT_1 = (
    "CREATE TABLE blobs (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    """CREATE TABLE operations (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, actor TEXT NOT NULL, kind TEXT NOT NULL,
        summary TEXT NOT NULL, reason TEXT NOT NULL, evidence TEXT NOT NULL, target INTEGER,
        status TEXT NOT NULL)""",
    "CREATE INDEX pending_operations ON operations (id) WHERE status = 'pending'",
    """CREATE TABLE writes (
        operation INTEGER NOT NULL, path TEXT NOT NULL, before TEXT, after TEXT,
        PRIMARY KEY (operation, path))""",
    "CREATE TABLE marks (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key))",
    """CREATE TABLE mark_changes (
        operation INTEGER NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, before TEXT, after TEXT,
        PRIMARY KEY (operation, kind, key))""",
    """CREATE TABLE versions (
        id INTEGER PRIMARY KEY, ref TEXT NOT NULL, at REAL NOT NULL, operation INTEGER, digest TEXT,
        meaning TEXT NOT NULL, body TEXT NOT NULL, state TEXT NOT NULL, since REAL NOT NULL,
        dated_by TEXT NOT NULL, latest INTEGER NOT NULL)""",
    "CREATE INDEX versions_by_ref ON versions (ref)",
    "CREATE INDEX versions_by_body ON versions (body)",
    "CREATE TABLE findings (id TEXT PRIMARY KEY, revision INTEGER NOT NULL, data TEXT NOT NULL)",
    "CREATE INDEX findings_by_revision ON findings (revision)",
    "CREATE TABLE verdicts (key TEXT PRIMARY KEY, at REAL NOT NULL, model TEXT NOT NULL, reply TEXT NOT NULL)",
    "CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
)

_FORMAT_2 = (
    blobs.compress_format_1,
    "CREATE TABLE attributes (path TEXT PRIMARY KEY, mode INTEGER NOT NULL, extended TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE renames (
        id INTEGER PRIMARY KEY, old TEXT NOT NULL, new TEXT NOT NULL, at REAL NOT NULL,
        last_operation INTEGER NOT NULL)""",
    "CREATE TABLE purges (id INTEGER PRIMARY KEY, request TEXT NOT NULL)",
)

_FORMAT_3 = (
    "ALTER TABLE findings ADD COLUMN draft TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE findings ADD COLUMN choice TEXT NOT NULL DEFAULT '{}'",
)

_FORMAT_4 = (
    """CREATE TABLE audits (
        revision INTEGER PRIMARY KEY AUTOINCREMENT, ref TEXT NOT NULL UNIQUE, proposes INTEGER NOT NULL,
        data TEXT NOT NULL)""",
    "CREATE TABLE handouts (ref TEXT PRIMARY KEY, digest TEXT NOT NULL, at REAL NOT NULL, held_until REAL NOT NULL)",
)

MIGRATIONS: tuple[tuple[Step, ...], ...] = (_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4)
