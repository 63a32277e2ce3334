"""Parse one line of an index: which notes it lists, and which part of the line belongs to each.

A *hook* is the text after an entry's link, which tells the agent what the note is about.
"""

import posixpath
import re
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

from reviewer.memory.refs import ENDINGS, ref_of_file

INDEX_NAME = "MEMORY.md"
LONGEST_HOOK = 150  # characters, of a hook that we write
_LONGEST_LINE = 20_000
_ENDING = rf"(?i:{'|'.join(map(re.escape, ENDINGS))})"
_CODE_OR_LINK = re.compile(
    r"`[^`]{1,400}`"
    r"|\[\[(?P<wiki>[^\[\]|#\\]{1,200})(?:[|#\\][^\[\]]{0,300})?\]\](?!\()"
    r"|(?<!!)\[(?:[^\[\]]|\[[^\[\]]{0,80}\]){0,400}+\]"
    rf"\(<?(?P<path>(?:[^()<>]|\([^()]{{0,80}}\)){{1,400}}?{_ENDING})(?:#[^)>]{{0,200}})?>?(?: \"[^\"]*\")?\)"
)
_FILE_NAME = re.compile(rf"(?<![\w./`-])`?(?P<name>[\w./-]{{1,200}}{_ENDING})\b`?")
_MARKER = re.compile(r"[\s>]*(?:(?:[-*+•]|\d+[.)]|#+)\s+(?:\[[ xX]\]\s+)?)?")
_CLOSING = re.compile(r"[*_]{0,3}")
_SYMBOLS = re.compile(r"[\W_]{0,12}")
_LABEL = re.compile(r"(?P<label>[^\[\]]{1,60}?(?:[:：—–→]| -|->)[*_]{0,2}\s*)[^\w\s]{0,4}\s?")
_ONLY_MENTIONS = re.compile(r"\W*(?:see|related|also|cf|supersede[sd]|replace[sd]|source|details?|more)\b", re.I)
_AFTER_ENTRY = re.compile(r"\s*(?:$|[^\w\s]|and\b)")
_FIRM_SEPARATOR = re.compile(r"(?<!\s)\s*+(?:[·•;|]|<br ?/?>)\s*")
_LOOSE_SEPARATOR = re.compile(r"(?:[,，、](?: and)?| [/+&]| and)\s*(?=[*_]{0,3}$)")
_BEFORE_HOOK = re.compile(r"[\s—–:|-]*")
_CELL = re.compile(r"(?:\[\[[^\[\]]{0,400}\]\]|`[^`]{1,400}`|\\.|[^|])+")


class Link(NamedTuple):
    form: Literal["path", "wiki", "name"]  # `[Title](path)`, `[[wiki]]`, or a file's bare name
    target: str  # as a ref, from the folder of the index
    start: int
    end: int


class Entry(NamedTuple):
    """A link that lists a note. One within a sentence, or within another's hook, only mentions it."""

    link: Link
    start: int  # with its own label or symbol, but not one that heads the line
    hook_start: int
    end: int


@lru_cache(maxsize=16_384)
def links_in(line: str) -> tuple[Link, ...]:
    """Return a line's links to notes. A bare file name counts only in a line that has no other link."""
    if len(line) > _LONGEST_LINE:
        return ()
    links = []
    for found in _CODE_OR_LINK.finditer(line):
        if found["wiki"]:
            links.append(Link("wiki", ref_of_file(found["wiki"].strip()), *found.span()))
        elif found["path"] and "://" not in found["path"]:
            links.append(Link("path", _as_ref(unquote(found["path"])), *found.span()))
    if links or "](" in line:
        return tuple(links)
    return tuple(Link("name", _as_ref(found["name"]), *found.span()) for found in _FILE_NAME.finditer(line))


@lru_cache(maxsize=16_384)
def entries_in(line: str) -> tuple[Entry, ...]:
    """Return the entries of a line, from left to right."""
    line = line.rstrip()
    if not (links := links_in(line)):
        return ()
    if not is_row(line):
        return tuple(_entries(line, list(links), _end_of(_MARKER, line, 0), len(line)))
    found: list[Entry] = []
    for cell in _CELL.finditer(line):
        inside = [link for link in links if cell.start() <= link.start < cell.end()]
        start, end = cell.end() - len(cell[0].lstrip()), cell.start() + len(cell[0].rstrip())
        found += _entries(line, inside, start, end) if inside else ()
    return tuple(found)


def is_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def without_entry(line: str, entry: Entry) -> str:
    """Cut one entry out of a line that has several. The others keep their own hooks, and one that all share."""
    entries = entries_in(line)
    position = entries.index(entry)
    in_cell = [other for other in entries if not (is_row(line) and "|" in _between(line, other, entry))]
    if entry != in_cell[-1]:
        return line[: entry.start] + line[entries[position + 1].start :]
    if entry == in_cell[0]:
        return line[: entry.start] + line[entry.end :]
    previous = entries[position - 1]
    is_plain_list = not _FIRM_SEPARATOR.fullmatch(line, previous.end, entry.start)
    shares_hook = is_plain_list and all(other.hook_start == other.end for other in in_cell[:-1])
    return line[: previous.end] + line[_end_of(_CLOSING, line, entry.link.end) if shares_hook else entry.end :]


def lists_notes(text: str, share: float = 0.5, in_list: bool = False) -> bool | None:
    """Tell whether at least `share` of a text's lines are entries. Return None if it has only headings.

    With `in_list`, only entries in a list or a table count.
    """
    lines = [line for line in text.split("\n") if re.search(r"\w", line) and not line.startswith(("#", "<!--"))]
    heads = sum(is_row(line) and not line.strip("|:- \t") for line in text.split("\n"))
    spare = (len(lines) - heads) * (1 - share) + heads
    for line in lines:
        may_count = not in_list or is_row(line) or line[: _end_of(_MARKER, line, 0)].strip()
        spare -= not (may_count and any(entry.link.form != "name" for entry in entries_in(line)))
        if spare < 0:
            return False
    return True if len(lines) > heads else None


def _entries(line: str, links: list[Link], start: int, end: int) -> list[Entry]:
    first = links[0]
    own_start = _start_of_first(line, first, start, end)
    if own_start is None:
        return []
    found, current, has_mention = [], first, False
    for previous, link in zip(links, links[1:], strict=False):
        gap = _separator(line, _end_of(_CLOSING, line, previous.end), link.start, firm_only=has_mention)
        has_mention = gap is None
        if gap:
            found.append(_entry(line, current, own_start, gap[0]))
            current, own_start = link, gap[1]
    return [*found, _entry(line, current, own_start, end)]


def _start_of_first(line: str, link: Link, start: int, end: int) -> int | None:
    """Return where a line's first entry starts, or None if its link only stands within a sentence."""
    is_set_off = _AFTER_ENTRY.match(line, _end_of(_CLOSING, line, link.end), end)
    if _SYMBOLS.fullmatch(line, start, link.start):
        return start if is_set_off or (start and link.form != "name") else None
    labelled = _LABEL.fullmatch(line, start, link.start)
    return labelled.end("label") if labelled and is_set_off and not _ONLY_MENTIONS.match(line, start) else None


def _separator(line: str, start: int, end: int, firm_only: bool) -> tuple[int, int] | None:
    """Return the span that divides two entries in the text between their links, or None if there is none."""
    for firm in list(_FIRM_SEPARATOR.finditer(line, start, end))[-1:]:
        lead = line[firm.end() : end]
        if _SYMBOLS.fullmatch(lead) or (_LABEL.fullmatch(lead) and not _ONLY_MENTIONS.match(lead)):
            return firm.span()
    if firm_only:
        return None
    if loose := _LOOSE_SEPARATOR.search(line[start:end]):
        is_prose = loose.start() > 0 and not loose[0].startswith((",", "，", "、"))
        return None if is_prose else (start + loose.start(), start + loose.end())
    return None if line[start:end].strip() else (start, end)


def _entry(line: str, link: Link, start: int, end: int) -> Entry:
    return Entry(link, start, min(end, _end_of(_BEFORE_HOOK, line, _end_of(_CLOSING, line, link.end))), end)


def _between(line: str, one: Entry, other: Entry) -> str:
    """Return the text between two entries, without its links and code."""
    return _CODE_OR_LINK.sub("", line[min(one.end, other.end) : max(one.start, other.start)])


def _end_of(pattern: re.Pattern[str], line: str, position: int) -> int:
    found = pattern.match(line, position)
    return found.end() if found else position


def _as_ref(path: str) -> str:
    return ref_of_file(posixpath.normpath(path.strip()))
