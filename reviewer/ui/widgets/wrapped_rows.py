"""A list whose rows wrap onto more lines, for rows that are sentences."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate, pairwise

from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from reviewer.ui.text import line, line_breaks
from reviewer.ui.widgets.row_list import RowList

_INDENT = 4
_MOST_LINES = 4


class WrappedRows(RowList):
    def __init__(self, row: Callable[[int, int], Content], moved: Callable[[], None]) -> None:
        super().__init__(row, moved)
        self._first_lines = [0]  # of each row, and then the count of all lines

    def move_to(self, index: int) -> None:
        super().move_to(index)
        self.refresh()

    def reset(self, count: int, cursor: int) -> None:
        self.count, self.cursor = count, max(0, min(cursor, count - 1))
        self._first_lines = list(accumulate((len(self._lines(index)) for index in range(count)), initial=0))
        self.virtual_size = Size(0, self._first_lines[-1])
        self._reveal(self.scroll_offset.y)
        self.redraw()

    def on_resize(self) -> None:
        self.reset(self.count, self.cursor)

    def render_line(self, y: int) -> Strip:
        number, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        index = self._row_on(number)
        lines = self._lines(index) if index < self.count and width > 1 else []
        if (part := number - self._first_lines[index]) >= len(lines):
            return Strip.blank(width, self.rich_style)
        return self._draw(lines[part], width, index == self.cursor, " " if part else "›")

    def _row_on(self, line_number: int) -> int:
        return bisect_right(self._first_lines, line_number) - 1

    def _lines(self, index: int) -> list[Content]:
        width = max(20, (self.scrollable_content_region.width or self.app.size.width) - 1 - _INDENT)
        content = self._row(index, width)
        breaks = list(line_breaks(content.plain, width))
        breaks = [*breaks[:-1][:_MOST_LINES], breaks[-1]]
        return [line(" " * (_INDENT if start else 0), content[start:end].rstrip()) for start, end in pairwise(breaks)]

    def _reveal(self, top: int) -> None:
        if self.count and (height := self.size.height):
            first, end = self._first_lines[self.cursor : self.cursor + 2]
            self.scroll_to(y=min(first, max(top, end - height)), animate=False, immediate=True, force=True)
