"""A list with a cursor that asks for a row only when that row is on screen."""

from collections.abc import Callable

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from reviewer.ui.widgets.painter import Painter

_MARGIN = 1
_ROWS_KEPT = 400


class RowList(ScrollView, can_focus=False):
    COMPONENT_CLASSES = {"row-list--cursor"}
    ALLOW_SELECT = False

    def __init__(self, row: Callable[[int, int], Content], moved: Callable[[], None]) -> None:
        """Make an empty list. `row` takes an index and a width. `moved` is called when the person moves the cursor."""
        super().__init__()
        self._row = row
        self._moved = moved
        self.count = 0
        self.cursor = 0
        self._drawn: dict[tuple[int, int, bool], Strip] = {}  # so that scrolling by one row draws one row
        self._painters: dict[bool, Painter] = {}  # by whether the row has the cursor
        self.auto_links = False

    def reset(self, count: int, cursor: int) -> None:
        """Show new rows. The cursor stays on the same line of the screen where it can."""
        shift = min(cursor, count - 1) - self.cursor
        self.count, self.cursor = count, max(0, min(cursor, count - 1))
        self.virtual_size = Size(0, count)
        self._reveal(self.scroll_offset.y + (shift if self.scroll_offset.y else 0))
        self.redraw()

    def redraw(self) -> None:
        self._drawn = {}
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn, self._painters = {}, {}

    def move_to(self, index: int) -> None:
        before, self.cursor = self.cursor, max(0, min(index, self.count - 1))
        if self.cursor != before:
            self._reveal(self.scroll_offset.y)
            for row in (before, self.cursor):
                self.refresh(Region(0, row - self.scroll_offset.y, self.size.width, 1))
            self._moved()

    def step(self, rows: int = 0, pages: int = 0) -> None:
        self.move_to(self.cursor + rows + pages * max(1, self.size.height - 1))

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if index >= self.count or width < 2:
            return Strip.blank(width, self.rich_style)
        key = (index, width, index == self.cursor)
        if key not in self._drawn:
            if len(self._drawn) >= _ROWS_KEPT:
                del self._drawn[next(iter(self._drawn))]
            self._drawn[key] = self._draw(self._row(index, width - 1), width, index == self.cursor)
        return self._drawn[key]

    def _row_on(self, line_number: int) -> int:
        return line_number

    def _draw(self, content: Content, width: int, has_cursor: bool, pointer: str = "›") -> Strip:
        if has_cursor not in self._painters:
            style = self.get_visual_style("row-list--cursor") if has_cursor else self.visual_style
            self._painters[has_cursor] = Painter(style)
        content = content.truncate(width - 1, ellipsis=True)
        # The cursor's row has one colour, since its own may not stand out against the cursor's.
        content = Content(pointer + content.plain) if has_cursor else Content(" ") + content
        return self._painters[has_cursor].paint(content, width)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.move_to(self._row_on(offset.y + self.scroll_offset.y))

    def on_resize(self) -> None:
        self._reveal(self.scroll_offset.y)

    def _reveal(self, top: int) -> None:
        if height := self.size.height:
            top = max(min(top, self.cursor - _MARGIN), self.cursor + _MARGIN + 1 - height)
            top = max(0, min(top, self.cursor, self.count - height))
            if top != self.scroll_offset.y:
                self.scroll_to(y=top, animate=False, immediate=True, force=True)
