"""Wrapped text that is laid out only as far as it has been scrolled, so a long note costs no more than a short one."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from reviewer.errors import ReviewerError
from reviewer.ui.text import BAD, Block, line, wrapped
from reviewer.ui.widgets.painter import Painter

_ROWS_AHEAD = 3  # for the mouse wheel


class TextPane(ScrollView, can_focus=False):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._blocks: Callable[[], Iterable[Block]] = tuple
        self._strips: list[Strip] = []
        self._rest: Iterator[Strip] = iter(())
        self._width = self._height = 0  # for which the text was laid out
        self._blank = Strip([])
        self._painter: Painter | None = None
        self.auto_links = False

    def show(self, blocks: Callable[[], Iterable[Block]], keep_place: bool = False) -> None:
        """Show what `blocks` returns. It is called at the next paint, so rows that a held key skips are never read."""
        self._blocks, self._width = blocks, 0
        if self.scroll_offset.y and not keep_place:
            self.scroll_to(y=0, animate=False, immediate=True)
        self.refresh()

    @property
    def text_width(self) -> int:
        return max(8, self.scrollable_content_region.width - 1)  # a space before the scrollbar

    def is_at_end(self) -> bool:
        self._lay_out()
        return len(self._strips) <= self.scroll_offset.y + self.size.height

    def scroll_by(self, half_pages: int) -> None:
        self._lay_out(max(0, half_pages) * self.size.height // 2 + _ROWS_AHEAD)
        self.scroll_to(
            y=self.scroll_offset.y + half_pages * max(1, self.size.height // 2), animate=False, immediate=True
        )

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._width, self._painter = 0, None

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        return self._strips[index] if index < len(self._strips) else self._blank

    def render_lines(self, crop: Region) -> list[Strip]:
        self._lay_out()
        return super().render_lines(crop)

    def _lay_out(self, ahead: int = _ROWS_AHEAD) -> None:
        width = self.text_width
        if (width, self.size.height) != (self._width, self._height):
            self._height = self.size.height
            self._width, self._strips, self._rest = width, [], self._all_strips(width)
            self._blank = Strip.blank(width, self.rich_style)
        missing = self.scroll_offset.y + self.size.height + ahead - len(self._strips)
        if missing > 0:
            self._strips += islice(self._rest, missing)
            height = max(len(self._strips), self.size.height)
            if height != self.virtual_size.height:
                self.virtual_size = Size(0, height)

    def _all_strips(self, width: int) -> Iterator[Strip]:
        self._painter = painter = self._painter or Painter(self.visual_style)
        for block in self._blocks_or_error():
            yield from (painter.paint(row, width) for row in wrapped(block, width))

    def _blocks_or_error(self) -> Iterator[Block]:
        try:
            yield from self._blocks()
        except ReviewerError as error:
            yield line((str(error), BAD))
