"""Full-text search over a project's code and commit messages, with SQLite's FTS5.

The index holds words and places only. Text is always read from the project, so a stale cache cannot misquote it.
"""

import re
import sqlite3
import weakref
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from reviewer.audit.code import Code
from reviewer.disk.cache import Cache, code_version
from reviewer.errors import Refused
from reviewer.memory.digests import fingerprint
from reviewer.project.git import git
from reviewer.project.history import MOST_COMMITS
from reviewer.project.tree import is_code
from reviewer.text.lexicon import STOP_WORDS

PIECE_LINES = 16
_LONGEST_LINE = 400  # characters. The rest of a longer line is data, or minified
_MOST_TERMS = 60
_MOST_INDEXED_CHARS = 200_000_000
_PROSE_WEIGHT = 0.6  # documents repeat a note's words, and go stale with it
_CACHE_KIND = "code-index"
_WORD = re.compile(r"\w+")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_COMPOUND_NAME = re.compile(r"\b(?=\w*?(?:[^\W_]_+[^\W_]|[a-z\d][A-Z]))\w+")
_LOG = ("log", "-z", "--no-color", "--no-notes", "--encoding=UTF-8", "--format=%H%n%as%n%B")
_SCHEMA = """
CREATE TABLE stamp (value);
CREATE TABLE places (id INTEGER PRIMARY KEY, path, line, weight);
CREATE VIRTUAL TABLE code USING fts5(path, text, content='', tokenize="porter unicode61 tokenchars '_'");
CREATE VIRTUAL TABLE log USING fts5(subject, body, content='', tokenize="porter unicode61 tokenchars '_'");
"""
_BEST_PIECES = """
SELECT places.path, line FROM code JOIN places ON places.id = code.rowid
WHERE code MATCH ? AND instr(places.path, ?) ORDER BY bm25(code, 2, 1) * weight, places.id LIMIT ?
"""
_BEST_COMMITS = "SELECT rowid FROM log WHERE log MATCH ? ORDER BY bm25(log, 2, 1), rowid LIMIT ?"


class Piece(NamedTuple):
    """The `PIECE_LINES` lines of a file that start at `line`."""

    path: str
    line: int


class LogEntry(NamedTuple):
    id: str
    date: str
    subject: str
    body: str


class ProjectIndex:
    """Searches what git would track in `project`, except the notes in `memory` and the `withheld` paths."""

    def __init__(self, project: Path, memory: Path, cache: Cache | None = None, withheld: Container[str] = ()) -> None:
        self.project = project
        self.code = Code(project, cache)
        self._cache = cache
        self._memory = memory
        self._withheld = withheld
        self._closers: list[Callable[[], object]] = []
        self.files = self._files_of(self.code)
        self._stamp = self._stamp_of(self.code)

    def close(self) -> None:
        """Free the index now, and not only when this object is collected."""
        for close in self._closers:
            close()

    def refresh(self) -> None:
        """Read files afresh from now on. The index stays as it is: a slightly old one only ranks a little worse."""
        self.code = Code(self.project, self._cache)
        self.files = self._files_of(self.code)

    def pieces(self, query: str, limit: int, within: str = "") -> list[Piece]:
        """Return the pieces that best match the query's words, in files whose path contains `within`."""
        match = _match_expression(query)
        rows = self._database.execute(_BEST_PIECES, (match, within, limit)) if match else ()
        return [Piece(*row) for row in rows]

    def commits(self, query: str, limit: int) -> list[LogEntry]:
        """Return the commits whose messages best match the query's words."""
        match = _match_expression(query)
        rows = self._database.execute(_BEST_COMMITS, (match, limit)) if match else ()
        return [self.log[number] for (number,) in rows if number < len(self.log)]

    @cached_property
    def log(self) -> list[LogEntry]:
        """The project's commits, newest first."""
        return self.log_of(".")

    def log_of(self, path: str, limit: int = MOST_COMMITS) -> list[LogEntry]:
        """Return the commits that touched a file or folder, newest first."""
        printed = git(self.project, *_LOG, f"--max-count={limit}", "HEAD", "--", path) or b""
        entries = (entry.split("\n", 3) for entry in printed.decode(errors="replace").split("\0") if entry)
        return [LogEntry(*[*fields, "", ""][:4]) for fields in entries]

    def lines(self, path: str) -> list[str]:
        """Return a file's lines, unmasked, or none if it cannot be read as text."""
        try:
            return self.code.lines(path)
        except Refused:
            return []

    @cached_property
    def _database(self) -> sqlite3.Connection:
        for _, stored in self._cache.get(_CACHE_KIND, ["index"]) if self._cache else ():
            database = self._connect()
            with suppress(sqlite3.Error, MemoryError, TypeError):
                database.deserialize(stored)
                if database.execute("SELECT value FROM stamp").fetchall() == [(self._stamp,)]:
                    return database
        database = self._build()
        if self._cache:
            self._cache.put(_CACHE_KIND, [("index", database.serialize())])
        return database

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(":memory:", check_same_thread=False)
        self._closers.append(weakref.finalize(self, database.close))
        return database

    def _build(self) -> sqlite3.Connection:
        database = self._connect()
        database.executescript(_SCHEMA)
        with database:
            database.execute("INSERT INTO stamp VALUES (?)", (self._stamp,))
            for number, (piece, text) in enumerate(self._all_pieces()):
                weight = 1 if is_code(piece.path) else _PROSE_WEIGHT
                database.execute("INSERT INTO places VALUES (?, ?, ?, ?)", (number, *piece, weight))
                row = (number, _with_name_parts(piece.path), _with_name_parts(text))
                database.execute("INSERT INTO code (rowid, path, text) VALUES (?, ?, ?)", row)
            for number, commit in enumerate(self.log):
                row = (number, _with_name_parts(commit.subject), _with_name_parts(commit.body))
                database.execute("INSERT INTO log (rowid, subject, body) VALUES (?, ?, ?)", row)
        return database

    def _all_pieces(self) -> Iterator[tuple[Piece, str]]:
        """Yield every piece with its text. Code comes first, in case the project is too large to index whole."""
        size = 0
        for path in sorted(filter(_is_written_by_hand, self.files), key=is_code, reverse=True):
            lines = self.lines(path)
            for start in range(0, len(lines), PIECE_LINES):
                text = "\n".join(line[:_LONGEST_LINE] for line in lines[start : start + PIECE_LINES])
                if (size := size + len(text)) > _MOST_INDEXED_CHARS:
                    return
                yield Piece(path, start + 1), text

    def _stamp_of(self, code: Code) -> str:
        """Return a text that changes with any file, with HEAD, and with this program."""
        facts = [code_version(), str(self.project), code.head]
        for path in self._files_of(code):
            facts.append(f"{path} {code.stamp(path)}")
        return fingerprint(*facts)

    def _files_of(self, code: Code) -> list[str]:
        files = sorted(path for path in code.files if path not in self._withheld)
        if self.project.is_relative_to(self._memory):  # then only its Markdown files are notes
            return [path for path in files if not path.endswith(".md")]
        inside = self._memory.is_relative_to(self.project)
        notes = (f"{self._memory.relative_to(self.project).as_posix()}/",) if inside else ()
        return [path for path in files if not path.startswith(notes)]


def search_terms(text: str) -> list[str]:
    """Return the words of a text that are worth searching for: compound names first, and also in their parts."""
    words = (word.lower() for word in (*_COMPOUND_NAME.findall(text), *_WORD.findall(_with_name_parts(text))))
    return list(dict.fromkeys(word for word in words if len(word) > 1 and word not in STOP_WORDS))[:_MOST_TERMS]


def _match_expression(query: str) -> str:
    return " OR ".join(f'"{term}"' for term in search_terms(query))


def _with_name_parts(text: str) -> str:
    """Append the parts of each compound name, so that "max tries" finds `MAX_TRIES` and `maxTries`."""
    return f"{text} {' '.join(_NAME_PART.findall(' '.join(_COMPOUND_NAME.findall(text))))}"


def _is_written_by_hand(path: str) -> bool:
    return path.isprintable() and (is_code(path) or path.lower().endswith((".md", ".mdx", ".rst", ".adoc", ".txt")))
