"""Turn one line of styled text into the strip that a widget draws."""

from itertools import pairwise

from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.content import Content
from textual.strip import Strip
from textual.style import Style


class Painter:
    """Paints lines over one base style. It keeps the theme's colours, so make a new one when those change.

    Textual's `Visual.to_strips` builds a new style for every segment, to record its place for text selection.
    That takes most of a repaint, and our widgets have no selection.
    """

    def __init__(self, base: Style) -> None:
        self._base = base
        self._combined: dict[tuple[str | Style, ...], RichStyle] = {}

    def paint(self, content: Content, width: int) -> Strip:
        """Return the content as one line, padded or cut to the width."""
        text, spans = content.plain.replace("\n", " "), content.spans
        edges = {0, len(text), *(edge for span in spans for edge in span[:2] if 0 < edge < len(text))}
        segments = [
            Segment(
                text[start:end], self._combine(tuple(span.style for span in spans if span.start <= start < span.end))
            )
            for start, end in pairwise(sorted(edges))
        ]
        return Strip(segments, content.cell_length).adjust_cell_length(width, self._combine(()))

    def _combine(self, styles: tuple[str | Style, ...]) -> RichStyle:
        if styles not in self._combined:
            parsed = (Style.parse(style) if isinstance(style, str) else style for style in styles)
            self._combined[styles] = sum(parsed, self._base).rich_style
        return self._combined[styles]
