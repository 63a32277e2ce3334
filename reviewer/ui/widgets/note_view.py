"""A note with a cursor on one claim. Only the paragraphs on screen are laid out, wherever in the note they are."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from reviewer.markdown.claims import Claim
from reviewer.markdown.paragraphs import Paragraph, Paragraphs
from reviewer.ui.prose import Styled, as_source, matches_in, styled
from reviewer.ui.text import line, line_breaks
from reviewer.ui.widgets.painter import Painter

_MARGIN_WIDTH = 3  # a sign, the cursor's bar, a space
_WIDEST = 110  # longer lines are hard to read
_ROWS_AROUND = 2
_WHEEL_ROWS = 3
_ROWS_KEPT = 1000
_CURSOR = "on $primary 20%"


class ScreenRow(NamedTuple):
    """One line of the screen. Rows sort in reading order."""

    origin: int  # the start of its paragraph
    number: int  # within that


class _Layout(NamedTuple):
    paragraph: Paragraph
    shown: Styled
    breaks: list[int]  # where each row starts in the shown text, and where the last one ends


class NoteView(Widget, can_focus=False):
    ALLOW_SELECT = False

    def __init__(self, moved: Callable[[], None], calm_sign: Callable[[Claim], Content | None]) -> None:
        """Make an empty view. `calm_sign` returns the sign of a verdict that needs no attention, if a claim has one."""
        super().__init__()
        self.page = Paragraphs("")
        self.claim: Claim | None = None  # under the cursor. It is a heading only where one was selected
        self._section: tuple[Claim, Claim] | None = None  # a heading, and its whole section as one claim
        self.top = ScreenRow(0, 0)
        self.shows_source = False
        self.pattern: re.Pattern[str] | None = None
        self.signs: dict[Claim, Content] = {}  # the most pressing first
        self.auto_links = False
        self._moved = moved
        self._calm_sign = calm_sign
        self._layouts: dict[int, _Layout] = {}
        self._drawn: dict[tuple[ScreenRow, Claim | None], Strip] = {}
        self._painter: Painter | None = None
        self._visible: list[ScreenRow] = []
        self._place_to_reveal: int | None = None  # at the next paint, when the size is known
        self._to_top = False
        self._layout_size = (0, 0)

    def show(self, page: Paragraphs, place: int, top: ScreenRow | None = None) -> None:
        self.page, self.top = page, top or ScreenRow(0, 0)
        self.redraw()
        self.go_to(place)

    def redraw(self) -> None:
        self._layouts, self._drawn = {}, {}
        self.refresh()

    def toggle_source(self) -> None:
        self.shows_source = not self.shows_source
        self._place_to_reveal = self.place
        self.redraw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn, self._painter = {}, None

    @property
    def place(self) -> int:
        return self.claim.start if self.claim else self.top.origin

    @property
    def section(self) -> Claim | None:
        """The whole section as one claim, while that is what is selected."""
        return self._section[1] if self._section and self._section[0] is self.claim else None

    def select(self, heading: Claim, whole_section: bool) -> None:
        """Put the cursor on a heading, or on all of its section."""
        self.claim, self._place_to_reveal, self._section = heading._replace(), heading.start, None
        if whole_section:
            start, end = self.page.section_of(heading)
            self._section = self.claim, heading._replace(text=self.page.text[start:end], start=start, end=end)
        self._moved()
        self.refresh()

    def go_to(self, place: int, to_top: bool = False) -> None:
        """Put the cursor on the claim at a place, and bring that into view."""
        self.claim, self._place_to_reveal, self._to_top = self.page.claim_near(place), place, to_top
        self._moved()
        self.refresh()

    def step(self, direction: int) -> None:
        """Move to the next or previous claim, but never past text that has not been on screen."""
        self._update_top()
        page, claim = self.page, self.claim
        if claim and self.section:
            self.select(page.heading_beside(claim, direction) or claim, whole_section=True)
            return
        other = claim and (next(page.claims_from(claim.end), None) if direction > 0 else page.claim_before(claim.start))
        before = self.top
        edge = claim and self._row_at(claim.end - 1 if direction > 0 else claim.start)
        if not other or edge not in self._rows_shown():
            self.top = self._clamped(self._moved_by(self.top, direction * self._height // 2))
        if other and self.top == before:
            self.go_to(other.start)
        self.refresh()

    def scroll_rows(self, rows: int) -> None:
        """Scroll by some rows. The cursor comes along once its claim has left the screen."""
        self._update_top()
        before, self.top = self.top, self._clamped(self._moved_by(self.top, rows))
        if self.top == before:
            self.claim = self.page.claim_near(len(self.page.text) if rows > 0 else 0)
        elif self.claim and self._row_at(self.claim.start) not in (shown := self._rows_shown()):
            self.claim = self._claim_from(shown[0], shown[-1])
        self._moved()
        self.refresh()

    def scroll_pages(self, pages: float) -> None:
        self.scroll_rows(round(pages * max(1, self._height - 1)))

    def share_read(self) -> float:
        """Return how much of the note lies above the bottom of the screen, from 0 to 1."""
        last = self._layout_at(self._visible[-1].origin).paragraph.end if self._visible else 0
        return last / len(self.page.text) if self.page.text else 1

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-_WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        offset, shown = event.get_content_offset(self), self._rows_shown()
        if offset and offset.y < len(shown):
            _, text, breaks = self._layout_at((row := shown[offset.y]).origin)
            clicked = breaks[row.number] + offset.x - _MARGIN_WIDTH - text.lead.cell_length
            last = breaks[row.number + 1] - 1
            under = (claim for claim in self._claims_of(row) if text.shown_at(claim.end) > min(clicked, last))
            self.claim, self._section = next(under, self.claim), None
            self._moved()
            self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._update_top()
        if (shown := self._rows_shown()) != self._visible:
            self._visible = shown
            self.call_later(self._moved)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y >= len(self._visible):
            return Strip.blank(self.size.width, self.rich_style)
        row = self._visible[y]
        cursor = self.section or self.claim
        key = (row, cursor if cursor and self._touches(cursor, row) else None)
        if key not in self._drawn:
            if len(self._drawn) >= _ROWS_KEPT:
                self._drawn = {}
            self._painter = self._painter or Painter(self.visual_style)
            self._drawn[key] = self._painter.paint(self._content(*key), self.size.width)
        return self._drawn[key]

    def _content(self, row: ScreenRow, cursor: Claim | None) -> Content:
        _, shown, breaks = self._layout_at(row.origin)
        marks = [shown.span(cursor.start, cursor.end, _CURSOR)] if cursor else []
        start, end = breaks[row.number], breaks[row.number + 1]
        text = shown.piece(start, start + len(shown.text[start:end].rstrip(" ")), marks)
        lead = shown.lead.truncate(self._width // 2)
        bar = ("▌" if cursor else " ", "$primary")
        return line(self._sign_of(row), bar, " ", " " * lead.cell_length if row.number else lead, text)

    def _sign_of(self, row: ScreenRow) -> Content | str:
        """Return the most pressing sign of a row's claims. A calm sign is shown only if each of them has one."""
        claims = list(self._claims_of(row))
        if any(claim in self.signs for claim in claims):
            return next(sign for claim, sign in self.signs.items() if claim in claims)
        calm = list(filter(None, map(self._calm_sign, claims)))
        if claims and len(calm) == len(claims):
            return min(calm, key=lambda sign: sign.plain == "✓")
        return " "

    def _claims_of(self, row: ScreenRow) -> Iterator[Claim]:
        paragraph = self._layout_at(row.origin).paragraph
        end = paragraph.end
        if paragraph.kind == "heading" and (heading := self.page.heading_on(paragraph.start)):
            yield heading
        for claim in self.page.claims_from(row.origin):
            if claim.start > end:
                return
            if self._touches(claim, row):
                yield claim

    def _touches(self, claim: Claim, row: ScreenRow) -> bool:
        paragraph, shown, breaks = self._layout_at(row.origin)
        if claim.end <= paragraph.start or claim.start > paragraph.end:
            return False
        start, end = breaks[row.number], breaks[row.number + 1]
        return start == end or (shown.shown_at(claim.start) < end and shown.shown_at(claim.end) > start)

    def _claim_from(self, first: ScreenRow, last: ScreenRow) -> Claim | None:
        """Return the first claim that starts on these rows, or else the one that runs through them."""
        for claim in self.page.claims_from(first.origin):
            if (row := self._row_at(claim.start)) >= first:
                return claim if row <= last else self.page.claim_before(claim.start) or claim
        return self.page.claim_near(len(self.page.text))

    @property
    def _width(self) -> int:
        return max(8, min(self.size.width - _MARGIN_WIDTH - 1, _WIDEST))

    @property
    def _height(self) -> int:
        return max(1, self.size.height)

    def _update_top(self) -> None:
        """Fit the top row to the widget's size, and scroll to the place that waits to be shown."""
        if not self.size.height:
            return
        if self._layout_size != (size := (self.size.width, self.size.height)):
            self._layout_size, self._layouts, self._drawn = size, {}, {}
            self._place_to_reveal = self.place if self._place_to_reveal is None else self._place_to_reveal
        layout = self._layout_at(min(self.top.origin, len(self.page.text)))
        self.top = ScreenRow(layout.paragraph.start, min(self.top.number, len(layout.breaks) - 2))
        if self._place_to_reveal is not None:
            self.top = self._clamped(self._top_for(min(self._place_to_reveal, len(self.page.text))))
            self._place_to_reveal, self._to_top = None, False

    def _top_for(self, place: int) -> ScreenRow:
        """Return the top row that shows a place and the rest of its claim, with the least scrolling.

        After a jump, the place is in the upper part.
        """
        first, around = self._row_at(place), min(_ROWS_AROUND, (self._height - 1) // 2)
        cursor = self.section or self.claim
        last = max(first, self._row_at(cursor.end - 1)) if cursor else first
        if self._to_top:
            return first
        if not self._moved_by(self.top, -self._height // 2) <= first <= self._moved_by(self.top, self._height * 3 // 2):
            return self._moved_by(first, -(self._height // 4))
        return min(self._moved_by(first, -around), max(self.top, self._moved_by(last, around + 1 - self._height)))

    def _clamped(self, top: ScreenRow) -> ScreenRow:
        """Return this top row, or an earlier one if the last page would not be full."""
        rows = list(islice(self._rows_from(top, 1), self._height))
        return self._moved_by(top, len(rows) - self._height)

    def _rows_shown(self) -> list[ScreenRow]:
        return list(islice(self._rows_from(self.top, 1), self._height))

    def _moved_by(self, row: ScreenRow, count: int) -> ScreenRow:
        *_, last = islice(self._rows_from(row, 1 if count > 0 else -1), abs(count) + 1)
        return last

    def _rows_from(self, row: ScreenRow, direction: int) -> Iterator[ScreenRow]:
        while True:
            yield row
            paragraph, _, breaks = self._layout_at(row.origin)
            if 0 <= row.number + direction < len(breaks) - 1:
                row = ScreenRow(row.origin, row.number + direction)
            elif direction > 0 and paragraph.end < len(self.page.text):
                row = ScreenRow(paragraph.end + 1, 0)
            elif direction < 0 and paragraph.start:
                above = self._layout_at(paragraph.start - 1)
                row = ScreenRow(above.paragraph.start, len(above.breaks) - 2)
            else:
                return

    def _row_at(self, place: int) -> ScreenRow:
        paragraph, shown, breaks = self._layout_at(place)
        return ScreenRow(paragraph.start, bisect_right(breaks, shown.shown_at(place), hi=len(breaks) - 1) - 1)

    def _layout_at(self, place: int) -> _Layout:
        if place in self._layouts:
            return self._layouts[place]
        page = self.page
        paragraph = page.line_at(place) if self.shows_source else page.at(place)
        if paragraph.start not in self._layouts:
            digits = len(str(page.line_count))
            shown = as_source(page, paragraph, digits) if self.shows_source else styled(page, paragraph, self._width)
            shown.spans += matches_in(page, paragraph, shown, self.pattern)
            room = self._width - min(shown.lead.cell_length, self._width // 2)
            self._layouts[paragraph.start] = _Layout(paragraph, shown, list(line_breaks(shown.text, room)))
        return self._layouts[paragraph.start]
