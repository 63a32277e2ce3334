"""The outline of a note, which is shown beside it and in a picker."""

from bisect import bisect_right
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from reviewer.errors import Refused
from reviewer.markdown.paragraphs import Paragraphs, Section
from reviewer.ui.dialogs import Option, SearchPicker
from reviewer.ui.prose import prose_blocks, quoted
from reviewer.ui.text import ACCENT, HEADING, MUTED, Block, Hanging, line

if TYPE_CHECKING:
    from reviewer.review import Mention

_SECTIONS_SHOWN = 19
_PREVIEW_WIDTH = 50


def section_at(page: Paragraphs, place: int) -> int:
    """Return the index in the outline of the section that holds a place, or -1 before the first."""
    return bisect_right(page.outline, place, key=lambda section: section.start) - 1


def outline_blocks(page: Paragraphs, place: int) -> Iterator[Block]:
    here, sections = section_at(page, place), page.outline
    first = max(0, min(here - _SECTIONS_SHOWN // 3, len(sections) - _SECTIONS_SHOWN))
    if sections:
        yield line(("Outline", HEADING))
    for number, section in enumerate(sections[first : first + _SECTIONS_SHOWN], first):
        title = _title(page, section, "bold" if number == here else MUTED)
        yield Hanging(line(("› " if number == here else "  ", ACCENT)), title, wraps=False)


def preview(page: Paragraphs, place: int) -> Iterator[Block]:
    return prose_blocks(page, max(place, page.body_start), _PREVIEW_WIDTH)


def picker(
    page: Paragraphs,
    place: int,
    mentions: "list[Mention]",
    to_section: Callable[[int], Awaitable[object]],
    to_mention: "Callable[[Mention], Awaitable[object]]",
) -> SearchPicker:
    all_options = [
        Option(
            partial(_row, _title(page, section)),
            partial(preview, page, section.start),
            partial(to_section, section.start),
        )
        for section in page.outline
    ]
    for mention in mentions:
        row = partial(_row, line(("← ", ACCENT), mention.memory.ref))
        all_options.append(Option(row, partial(_mention, mention), partial(to_mention, mention)))
    if not all_options:
        raise Refused("This note has no headings, and no other note links to it.")

    def options(typed: str) -> tuple[list[Option], int]:
        found = [option for option in all_options if typed.casefold() in option.row(0).plain.casefold()]
        return found, 0 if typed else max(0, section_at(page, place))

    hint = "type to search   ↑↓ move   enter goes there   esc closes"
    return SearchPicker("Outline, and what links here", hint, options)


def _title(page: Paragraphs, section: Section, style: str = "") -> Content:
    depth = section.level - min(other.level for other in page.outline[:3])
    return line(" " * max(0, depth), quoted(section.title, style))


def _row(title: Content, width: int) -> Content:
    return line(" ", title)


def _mention(mention: "Mention") -> Iterator[Block]:
    yield quoted(mention.text)
