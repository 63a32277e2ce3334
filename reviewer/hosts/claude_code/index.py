"""Claude Code's `MEMORY.md`: one `- [Title](file.md) — hook` line per note, loaded at every start."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from reviewer.disk.folder import Folder
from reviewer.errors import Unreadable
from reviewer.markdown.encoding import UTF8, as_text, decode, newline_of
from reviewer.memory.refs import ENDINGS, file_of, ref_of_file

INDEX_NAME = "MEMORY.md"
MAX_LINES = 200
MAX_BYTES = 25_000

_FILE = rf"[^()<>]+?(?i:{'|'.join(map(re.escape, ENDINGS))})"
_ENTRY = re.compile(rf"\s*[-*+]\s+(?:\*\*)?\[(.*?)\]\(<?({_FILE})>?(?:#[^)]{{0,200}})?\)(?:\*\*)?[\s—–:-]*(.*)")


class Entry(NamedTuple):
    row: int
    target: str  # the note's path below the store, without `.md`
    hook: str


class Budget(NamedTuple):
    path: str
    lines: int
    size: int
    cut_off: tuple[str, ...]  # lines that the agent never loads

    def __str__(self) -> str:
        used = f"{self.path}: {self.lines} of {MAX_LINES} lines, {self.size / 1000:.1f} of {MAX_BYTES // 1000} KB"
        return f"{used}; {len(self.cut_off)} cut off" if self.cut_off else used


class Index:
    def __init__(self, data: bytes | None) -> None:
        text, self._encoding = decode(data) if data else ("", UTF8)
        self._newline = newline_of(text)
        self.lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", text)

    def entries(self) -> list[Entry]:
        found, fenced = [], False
        for row, line in enumerate(self.lines):
            fenced ^= line.lstrip().startswith("```")
            if not fenced and (entry := _ENTRY.match(line)) and "://" not in entry[2]:
                found.append(Entry(row, ref_of_file(posixpath.normpath(unquote(entry[2]))), entry[3].strip()))
        return found

    def entries_for(self, target: str) -> list[Entry]:
        return [entry for entry in self.entries() if entry.target == target]

    def remove(self, target: str) -> list[tuple[int, str]]:
        """Take out a note's lines, wrapped ones whole, and return each with its row."""
        removed = []
        for entry in reversed(self.entries_for(target)):
            end = entry.row + 1
            while end < len(self.lines) and re.match(r"[ \t]+[^\s*+-]", self.lines[end]):
                end += 1
            removed.append((entry.row, "".join(self.lines[entry.row : end])))
            del self.lines[entry.row : end]
        return removed[::-1]

    def insert(self, row: int, line: str) -> None:
        row = min(row, len(self.lines))
        if row and not self.lines[row - 1].endswith(("\n", "\r")):
            self.lines[row - 1] += self._newline
        if row < len(self.lines) and not line.endswith(("\n", "\r")):
            line += self._newline
        self.lines.insert(row, line)

    def append(self, target: str, hook: str) -> None:
        title = re.sub(r"[-_\[\]]+", " ", posixpath.basename(target)).strip().capitalize()
        link = re.sub(r"[\s()<>%#]", lambda found: quote(found[0]), target)
        self.insert(len(self.lines), f"- [{title}]({file_of(link)}) — {hook[:150]}{self._newline}")

    def replace_hook(self, entry: Entry, hook: str) -> None:
        if entry.hook:
            head, _, tail = self.lines[entry.row].rpartition(entry.hook)
            self.lines[entry.row] = head + hook + tail

    def budget(self, path: str) -> Budget:
        size, cut_off = 0, []
        for row, line in enumerate(self.lines):
            size += len(line.encode())
            if line.strip() and (row >= MAX_LINES or size > MAX_BYTES):
                cut_off.append(line.strip())
        return Budget(path, len(self.lines), size, tuple(cut_off))

    def encode(self) -> bytes:
        return self._encoding.encode("".join(self.lines))


def is_index(folder: Folder, path: str) -> bool:
    try:
        return lists_notes(folder.read(path))
    except Unreadable:
        return False


def lists_notes(data: bytes | None, if_empty: bool = False) -> bool:
    """Some agents keep the memory itself under the index's name, so the content has to tell."""
    lines = [line for line in as_text(data).split("\n") if line.strip() and not line.startswith("#")]
    return sum(bool(_ENTRY.match(line)) for line in lines) * 2 >= len(lines) if lines else if_empty
