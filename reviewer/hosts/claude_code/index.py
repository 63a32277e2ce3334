"""One index file: `MEMORY.md`, which is loaded at every start, or a sub-index that it links to."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from reviewer.hosts.budget import Budget
from reviewer.hosts.index_entries import Entry, Link, entries_in, is_row, links_in, without_entry
from reviewer.markdown.encoding import UTF8, decode, newline_of
from reviewer.memory.refs import file_of
from reviewer.text.visible import visible

MAX_LINES = 200
MAX_SIZE = 25_000  # Claude Code calls it 25 KB, but counts UTF-16 units, as JavaScript does

_LONGEST_HOOK = 150
_NEXT_CELL = re.compile(r"\s*+\|\s*+((?:\s*+(?:\\.|[^|\s]))*+)\s*+\|")
_CONTINUES = re.compile(r"[ \t]+(?![-*+] |\d+[.)] |\|)\S")


class Listed(NamedTuple):
    row: int
    ref: str
    entry: Entry


class Removed(NamedTuple):
    """A release before the last three fields stored the first two."""

    row: int
    text: str  # the lines as they were
    left: str = ""  # what stayed of a line that lists others too
    own: str = ""  # the part of such a line that went
    below: str = ""  # the line above it


class Index:
    def __init__(self, path: str, data: bytes | None, resolve: Callable[[Link], str]) -> None:
        """`resolve` gives the ref that a link of this file leads to, or nothing."""
        self.path, self._resolve = path, resolve
        text, self._encoding = decode(data) if data else ("", UTF8)
        self._newline = newline_of(text)
        self.lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", text)

    def entries(self, only: str = "") -> list[Listed]:
        found = ((row, entry) for row in self._prose_rows() for entry in entries_in(self.lines[row]))
        listed = (Listed(row, self._resolve(entry.link), entry) for row, entry in found)
        return [each for each in listed if each.ref and only in ("", each.ref)]

    def named(self) -> dict[str, int]:
        """The row of each ref that it lists or mentions."""
        return {self._resolve(link): row for row in self._prose_rows() for link in links_in(self.lines[row].rstrip())}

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
        line = f"- [{title}]({self._link_to(ref)}) — {_on_one_line(hook)[:_LONGEST_HOOK]}".removesuffix(" — ")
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

    def _link_to(self, ref: str) -> str:
        target = posixpath.relpath(f"/{file_of(ref)}", f"/{posixpath.dirname(self.path)}")
        return "".join(char if char.isprintable() and char not in " ()<>%#`|" else quote(char) for char in target)

    def budget(self) -> Budget:
        lines = [self.lines[row] for row, _ in self._loaded_rows()]
        filled = [row for row, line in enumerate(lines) if line.strip()]
        lines = lines[filled[0] : filled[-1] + 1] if filled else []
        size, cut_off = 0, []
        for row, line in enumerate(lines):
            size += len(line.encode("utf-16-le", "surrogatepass")) // 2
            if line.strip() and (row >= MAX_LINES or size > MAX_SIZE):
                cut_off.append(line.strip())
        used = f"{len(lines)} of {MAX_LINES} lines, {size / 1000:.1f} of {MAX_SIZE // 1000} KB"
        return Budget(self.path, used, bool(cut_off), tuple(cut_off))

    def encode(self) -> bytes:
        return self._encoding.encode("".join(self.lines))

    def _insert(self, row: int, text: str) -> None:
        if row and not self.lines[row - 1].endswith(("\n", "\r")):
            self.lines[row - 1] += self._newline
        if row < len(self.lines) and not text.endswith(("\n", "\r")):
            text += self._newline
        self.lines[row:row] = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", text)

    def _hook_span(self, listed: Listed) -> tuple[int, int]:
        """In a table with one note to a row, the hook is the next cell."""
        line, entry = self.lines[listed.row], listed.entry
        is_alone = is_row(line) and len(entries_in(line)) == 1 and entry.hook_start == entry.end
        cell = _NEXT_CELL.match(line, entry.end) if is_alone else None
        return cell.span(1) if cell else (entry.hook_start, entry.end)

    def _prose_rows(self) -> list[int]:
        return [row for row, is_code in self._loaded_rows() if not is_code]

    def _loaded_rows(self) -> Iterator[tuple[int, bool]]:
        """Claude Code strips the header, and comments that are blocks of their own."""
        lines, fence, row = self.lines, "", self._end_of_header()
        last_closer = max((n for n, line in enumerate(lines) if "-->" in line), default=-1)
        while row < len(lines):
            text = lines[row].lstrip()
            if not fence and text.startswith("<!--") and row <= last_closer:
                row = next(n for n in range(row, len(lines)) if "-->" in lines[n])
                if lines[row].rpartition("-->")[2].strip():
                    yield row, False
            else:
                is_fence = text.startswith(fence or ("```", "~~~"))
                yield row, bool(fence or is_fence)
                fence = ("" if fence else text[:3]) if is_fence else fence
            row += 1

    def _end_of_header(self) -> int:
        has_header = self.lines[1:] and self.lines[0].rstrip() == "---" and re.match(r"[\w-]+:", self.lines[1])
        closers = (row + 1 for row, line in enumerate(self.lines) if row and line.rstrip() == "---")
        return next(closers, 0) if has_header else 0


def _on_one_line(text: str) -> str:
    return visible(" ".join(text.split()))
