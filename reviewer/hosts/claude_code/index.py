"""One index file: `MEMORY.md`, which is loaded at every start, or a sub-index that it links to."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote, unquote

from reviewer.hosts.budget import Budget, estimate_tokens
from reviewer.hosts.claude_code.sent import sent_lines, split_lines
from reviewer.hosts.index_entries import LONGEST_HOOK, Entry, Link, entries_in, is_row, links_in, without_entry
from reviewer.markdown.encoding import UTF8, decode, newline_of
from reviewer.memory.refs import file_of
from reviewer.text.visible import visible

MAX_LINES = 200
MAX_SIZE = 25_000  # Claude Code calls it 25 KB, but counts UTF-16 units, as JavaScript does

_NEXT_CELL = re.compile(r"\s*+\|\s*+((?:\s*+(?:\\.|[^|\s]))*+)\s*+\|")
_CONTINUES = re.compile(r"[ \t]+(?![-*+] |\d+[.)] |\|)\S")


class Listed(NamedTuple):
    """An entry of an index, with its row and the ref that it leads to."""

    row: int
    ref: str
    entry: Entry


class Removed(NamedTuple):
    """What was taken out of an index, kept so that it can be put back. Older releases stored only two fields."""

    row: int
    text: str  # the lines as they were
    left: str = ""  # what stayed of a line that lists others too
    own: str = ""  # the part of such a line that went
    below: str = ""  # the line above it


class Index:
    """The lines of one index file, which its methods edit in place."""

    def __init__(self, path: str, data: bytes | None, resolve: Callable[[Link], str]) -> None:
        """Parse an index. `resolve` returns the ref that one of its links leads to, or ""."""
        self.path, self._resolve = path, resolve
        text, self._encoding = decode(data) if data else ("", UTF8)
        self._newline = newline_of(text)
        self.lines: list[str] = split_lines(text)
        self.missing_names: dict[str, str] = {}  # the ref of each bare name that means a note which is gone

    def entries(self, only: str = "") -> list[Listed]:
        """Return the entries in file order: all, or those of the ref `only`."""
        found = ((row, entry) for row in self._prose_rows() for entry in entries_in(self.lines[row]))
        entries = (Listed(row, self._ref_of(entry.link), entry) for row, entry in found)
        return [listed for listed in entries if listed.ref and only in ("", listed.ref)]

    def named(self) -> dict[str, int]:
        """Return the row of each ref that the index lists or mentions."""
        return {self._resolve(link): row for row in self._prose_rows() for link in links_in(self.lines[row].rstrip())}

    def bare_names(self) -> list[list[Link]]:
        """Return the entries that are only a file's name, grouped by the list or table that they stand in."""
        blocks: list[list[Link]] = [[]]
        for row in self._prose_rows():
            line = self.lines[row]
            if not line.strip() or line.startswith("#"):
                blocks.append([])
            elif "](" not in line and "[[" not in line:
                blocks[-1] += (entry.link for entry in entries_in(line))
        return [block for block in blocks if block]

    def hook_of(self, listed: Listed) -> str:
        start, end = self._hook_span(listed)
        return self.lines[listed.row][start:end]

    def replace_hook(self, listed: Listed, hook: str) -> None:
        (start, end), line = self._hook_span(listed), self.lines[listed.row]
        if start < end and hook != line[start:end]:
            hook = re.sub(r"(?<!\\)\|", r"\\|", hook) if is_row(line) else hook
            self.lines[listed.row] = line[:start] + _on_one_line(hook) + line[end:]

    def remove(self, ref: str) -> list[Removed]:
        """Take out a note's entries, and leave those of its neighbours."""
        removed = []
        while found := self.entries(ref):
            row, _, entry = found[-1]
            line = self.lines[row]
            if len(entries_in(line)) > 1:
                self.lines[row] = without_entry(line, entry)
                removed.append(Removed(row, line, self.lines[row], line[entry.start : entry.end]))
                continue
            end = row + 1
            while end < len(self.lines) and _CONTINUES.match(self.lines[end]) and not entries_in(self.lines[end]):
                end += 1
            removed.append(Removed(row, "".join(self.lines[row:end]), below=self.lines[row - 1] if row else ""))
            del self.lines[row:end]
        return removed[::-1]

    def put_back(self, removed: Removed) -> None:
        """Write a removed entry again, as near to its old place as can be found."""
        if removed.left in self.lines:
            self.lines[self.lines.index(removed.left)] = removed.text
        elif removed.left:
            self._insert(len(self.lines), f"- {removed.own}{self._newline}")
        else:
            has_anchor = removed.below.strip() and self.lines.count(removed.below) == 1
            row = self.lines.index(removed.below) + 1 if has_anchor else min(removed.row, len(self.lines))
            while not is_row(removed.text) and row < len(self.lines) and row and is_row(self.lines[row - 1]):
                row += 1
            self._insert(row, removed.text)

    def append(self, ref: str, hook: str) -> None:
        title = _on_one_line(re.sub(r"[-_\[\]`]+", " ", posixpath.basename(ref))).capitalize()
        line = f"- [{title}]({self._link_to(ref)}) — {_on_one_line(hook)[:LONGEST_HOOK]}".removesuffix(" — ")
        self._insert(len(self.lines), line + self._newline)

    def repoint(self, old_ref: str, new_ref: str) -> None:
        """Make a note's entries lead to another file, and keep their titles and hooks."""
        for row, _, entry in reversed(self.entries(old_ref)):
            line, link = self.lines[row], entry.link
            written, target = line[link.start : link.end], self._link_to(new_ref)
            if link.form == "path":
                written = f"{written.rpartition('](')[0]}]({target})"
            elif link.form == "wiki":
                written = written.replace(link.target, unquote(target).removesuffix(".md"), 1)
            else:
                written = written.replace(file_of(link.target), target, 1)
            self.lines[row] = line[: link.start] + written + line[link.end :]

    def _ref_of(self, link: Link) -> str:
        return self._resolve(link) or self.missing_names.get(link.target, "")

    def _link_to(self, ref: str) -> str:
        target = posixpath.relpath(f"/{file_of(ref)}", f"/{posixpath.dirname(self.path)}")
        return "".join(char if char.isprintable() and char not in " ()<>%#`|" else quote(char) for char in target)

    def budget(self) -> Budget:
        """Return how much of Claude Code's limit the file uses, and what lies past it."""
        lines = list(sent_lines(self.lines))
        filled = [position for position, line in enumerate(lines) if line.text.strip()]
        lines = lines[filled[0] : filled[-1] + 1] if filled else []
        size, given, lost = 0, [], []
        for position, line in enumerate(lines):
            text = line.text.rstrip() if line is lines[-1] else line.text
            size += len(text.encode("utf-16-le", "surrogatepass")) // 2
            if position < MAX_LINES and size - text.endswith("\n") <= MAX_SIZE:
                given.append(text)
            elif text.strip():
                lost.append(line)
        if lost and not given:
            given.append(lost[0].text[:MAX_SIZE])
        return Budget(
            self.path,
            f"{len(lines)} of {MAX_LINES} lines, {size / 1000:.1f} of {MAX_SIZE // 1000} KB",
            bool(lost),
            tuple(line.text.strip() for line in lost),
            share=max(len(lines) / MAX_LINES, size / MAX_SIZE),
            cut_lines=range(lost[0].row + 1, lost[-1].row + 2) if lost else range(0),
            tokens=estimate_tokens("".join(given)),
        )

    def encode(self) -> bytes:
        return self._encoding.encode("".join(self.lines))

    def _insert(self, row: int, text: str) -> None:
        if row and not self.lines[row - 1].endswith(("\n", "\r")):
            self.lines[row - 1] += self._newline
        if row < len(self.lines) and not text.endswith(("\n", "\r")):
            text += self._newline
        self.lines[row:row] = split_lines(text)

    def _hook_span(self, listed: Listed) -> tuple[int, int]:
        """Return where an entry's hook stands in its line. In a table with one note to a row, that is the next cell."""
        line, entry = self.lines[listed.row], listed.entry
        is_alone = is_row(line) and len(entries_in(line)) == 1 and entry.hook_start == entry.end
        cell = _NEXT_CELL.match(line, entry.end) if is_alone else None
        return cell.span(1) if cell else (entry.hook_start, entry.end)

    def _prose_rows(self) -> list[int]:
        return [line.row for line in sent_lines(self.lines) if not line.is_code]


def _on_one_line(text: str) -> str:
    return visible(" ".join(text.split()))
