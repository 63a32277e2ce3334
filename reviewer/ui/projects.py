"""The list of stashes, with what waits in each. It is the start screen, and switches between projects."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Protocol

from textual import events
from textual.app import ComposeResult
from textual.content import Content

from reviewer.errors import ReviewerError
from reviewer.resources import SAMPLE_STASH
from reviewer.review import Candidate, Waiting, title_of
from reviewer.text.visible import counted
from reviewer.ui.background import Background, Deliver
from reviewer.ui.dialogs import STEPS, Dialog
from reviewer.ui.text import ACCENT, BAD, FAINT, GOOD, MUTED, WARNING, Block, line
from reviewer.ui.widgets.row_list import RowList
from reviewer.ui.widgets.text_pane import TextPane

_DEMO = Candidate("A throwaway copy of a sample stash", SAMPLE_STASH)
_DIGITS = "123456789"
_NAME_WIDTH = 30


class StashList(Protocol):
    def all(self) -> list[Candidate]: ...

    def waiting_in(self, path: Path) -> Waiting | None:
        """Count what waits in a stash, or return None if it has never been opened. It may be slow."""

    def forget(self, path: Path) -> None:
        """Stop listing a stash, unless discovery finds it."""


class Projects(Dialog):
    hint = "1-9 or enter opens   x forgets   esc closes   Others: reviewer DIR"

    def __init__(self, stashes: StashList, choose: Callable[[Path], object], current: Path | None = None) -> None:
        super().__init__("Which memory do you want to review?")
        self._stashes, self._choose, self._current = stashes, choose, current
        self._listed: list[Candidate] = []
        self._titles: dict[Path, str] = {}
        self._waiting: dict[Path, Waiting | str | None] = {}
        self._rows = RowList(self._row, self._show_detail)
        self._detail = TextPane()
        self.background = Background(self, self._failed)

    def body(self) -> ComposeResult:
        yield from (self._rows, self._detail)

    def on_mount(self) -> None:
        self._list()
        others = (row for row, candidate in enumerate(self._listed[:-1]) if candidate.path != self._current)
        self._rows.move_to(next(others, 0))
        self.background.start()
        for _, path in self._listed[:-1]:
            self.background.enqueue(partial(self._look_into, path), partial(self._arrived, path))

    def on_unmount(self) -> None:
        self.background.stop()

    def on_deliver(self, message: Deliver) -> None:
        message.stop()
        message.call()

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self._rows:
            self._open(self._rows.cursor)

    async def other_key(self, key: str) -> bool:
        if key in STEPS:
            self._rows.step(*STEPS[key])
        elif key == "enter":
            self._open(self._rows.cursor)
        elif len(key) == 1 and key in _DIGITS[: len(self._listed)]:
            self._open(_DIGITS.index(key))
        elif key == "x":
            self._stashes.forget(self._listed[self._rows.cursor].path)
            self._list()
        elif key == "q":
            self.close()
        return True

    def _open(self, index: int) -> None:
        path = self._listed[index].path
        if path == self._current:
            self.close()
        else:
            self._choose(path)

    def _list(self) -> None:
        self._listed = [*self._stashes.all(), _DEMO]
        self._titles = {
            candidate.path: "The demo" if candidate is _DEMO else title_of(candidate.path) for candidate in self._listed
        }
        self._rows.reset(len(self._listed), self._rows.cursor)
        self._show_detail()

    def _look_into(self, path: Path) -> Waiting | str | None:
        """Return what waits in a stash, None if it was never opened, or why it cannot be read."""
        try:
            return self._stashes.waiting_in(path)
        except (ReviewerError, OSError) as error:
            return str(error)

    def _arrived(self, path: Path, waiting: Waiting | str | None) -> None:
        self._waiting[path] = waiting
        self._rows.redraw()
        self._show_detail()

    def _failed(self, error: Exception) -> None:
        self._detail.show(lambda: [line((f"A stash could not be read: {error}", BAD))])

    def _row(self, index: int, width: int) -> Content:
        candidate = self._listed[index]
        name = line((self._titles[candidate.path], "bold"))
        name += line((" open", FAINT) if candidate.path == self._current else "")
        cell = name.truncate(min(_NAME_WIDTH, width // 3), ellipsis=True, pad=True)
        figures = self._figures(candidate)
        has_namesake = list(self._titles.values()).count(self._titles[candidate.path]) > 1
        label = line((f"  {candidate.label}" if has_namesake else "", FAINT))
        return line((f" {_DIGITS[index : index + 1]:1}  ", f"bold {ACCENT}"), cell, " ", figures, label)

    def _figures(self, candidate: Candidate) -> Content:
        waiting = self._waiting.get(candidate.path, "")
        if isinstance(waiting, str):
            return line(("cannot be opened", BAD) if waiting else ("" if candidate is _DEMO else "…", FAINT))
        if waiting is None:
            return line(("not opened yet", MUTED))
        counts = (
            (waiting.broken, "broken lock", f"bold {BAD}"),
            (waiting.changes, "change", ACCENT),
            (waiting.proposals, "proposal", WARNING),
        )
        shown = [line((counted(count, noun), style)) for count, noun, style in counts if count]
        return line("  ").join(shown) if shown else line(("nothing waits", GOOD))

    def _show_detail(self) -> None:
        self._detail.show(partial(self._describe, self._listed[self._rows.cursor]))

    def _describe(self, candidate: Candidate) -> Iterator[Block]:
        waiting = self._waiting.get(candidate.path)
        size = f" · {counted(waiting.memories, 'memory', 'memories')}" if isinstance(waiting, Waiting) else ""
        yield line(candidate.label, (size, MUTED))
        if candidate is not _DEMO:
            yield line((str(candidate.path), MUTED))
        notices = waiting.notices if isinstance(waiting, Waiting) else filter(None, [waiting])
        yield from (line((notice, WARNING)) for notice in notices)
