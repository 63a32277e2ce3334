"""How a memory looks as a row."""

import re
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from reviewer.memory.dates import age
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.ui.memory_view import STATE_STYLES, mark
from reviewer.ui.text import FAINT, MATCH, MUTED, line, selection_mark

_LEAST_TEXT = 18
_WIDEST_NAME = 48
_BEFORE_MATCH, _AFTER_MATCH = 12, 100
_KIND_OF_NOTE = re.compile(r"[a-z]+_(?=[^\W_]+[-_])")  # as in `feedback_…`, which many notes share


class Columns(NamedTuple):
    """The layout that all rows of a list share."""

    name: int = 32  # the width that most names fit in
    in_folder: bool = False  # the rows are grouped by folder, and not by state


def memory_row(
    memory: Memory,
    now: float,
    width: int,
    selected: bool = False,
    columns: Columns = Columns(),  # noqa: B008
    figures: Content | None = None,
    match: Content | None = None,
) -> Content:
    """Return a memory's row. A search's `match` stands in place of its description and age."""
    when = age(memory.since, now) if memory.since is not None and memory.dated_by != "baseline" else ""
    right = line(figures or "", (" " if match else f"{when:>5} ", FAINT))
    room = max(4, width - 3 - right.cell_length)
    name_width = min(columns.name, _WIDEST_NAME, room * 2 // 5 if match else room)
    if room - name_width < _LEAST_TEXT and not match:
        name_width = room
    own_name = memory.ref if memory.is_instructions else memory.ref.rpartition("/")[2]
    name = f"└ {own_name}" if memory.parent else own_name if columns.in_folder else memory.ref
    state = (
        line((f" {memory.state}", STATE_STYLES[memory.state])) if columns.in_folder and not memory.current else line()
    )
    cell = short_name(name, name_width - state.cell_length, "" if memory.current else MUTED) + state
    text = match or line(((memory.problems[0] if memory.state == State.UNKNOWN else memory.description)[:width], MUTED))
    middle = line(cell.truncate(name_width, pad=True), line("  ", text) if name_width < room else "")
    return line(
        selection_mark(selected),
        mark(memory),
        " ",
        middle.truncate(room, ellipsis=True, pad=True),
        right,
    )


@lru_cache(maxsize=512)
def short_name(ref: str, width: int, style: str = "") -> Content:
    """Return a ref that is cut to a width.

    It keeps what tells notes apart: the start of the name, and some of the folder.
    """
    folder, slash, name = ref.rpartition("/")
    if cell_len(ref) > width and (kind := _KIND_OF_NOTE.match(name)):
        name = name[kind.end() :]
    room = max(width - cell_len(name) - 1, min(5, width // 4))
    shown = line((folder if cell_len(folder) <= room else folder.rpartition("/")[2], MUTED))
    whole = line(shown.truncate(max(1, room), ellipsis=True), (slash, MUTED), (name, style))
    if kind := _KIND_OF_NOTE.match(name):
        whole = whole.stylize(MUTED, len(whole) - len(name), len(whole) - len(name) + kind.end())
    return whole.truncate(max(1, width), ellipsis=True)


def match_in(body: str, pattern: re.Pattern[str]) -> Content | None:
    """Return the first match in a body, with the words around it."""
    if (found := pattern.search(body)) is None:
        return None
    before = re.sub(r"[\s*`]+", " ", body[max(0, found.start() - 4 * _BEFORE_MATCH) : found.start()])
    before = "…" + before[-_BEFORE_MATCH:].partition(" ")[2] if len(before) > _BEFORE_MATCH else before.lstrip()
    matched, after = (
        re.sub(r"\s+", " ", re.sub(r"[*`]", "", piece)) for piece in (found[0], body[found.end() :][:_AFTER_MATCH])
    )
    return line((before, MUTED), (matched, MATCH), (after, MUTED))
