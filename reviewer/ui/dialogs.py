"""Screens that ask one thing. Each takes its keys in order from the app, and calls back as it closes."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from reviewer.ui.text import MUTED, Block, line, paragraphs
from reviewer.ui.widgets.row_list import RowList
from reviewer.ui.widgets.text_pane import TextPane

SIDE_BY_SIDE_FROM = 110  # columns
Then = Callable[[], Awaitable[object]]
STEPS = {"down": (1, 0), "up": (-1, 0), "pagedown": (0, 1), "pageup": (0, -1), "j": (1, 0), "k": (-1, 0)}


def layout_class(width: int) -> str:
    """Return the CSS class for a screen of this width. Textual would set it only after a first paint."""
    return "-wide" if width >= SIDE_BY_SIDE_FROM else "-narrow"


class Dialog(ModalScreen[None]):
    """A frame with a title, a body and a line of keys. Escape closes it."""

    AUTO_FOCUS = ""
    hint = "esc closes"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def compose(self) -> ComposeResult:
        self.add_class(layout_class(self.app.size.width))
        with Vertical(classes="dialog"):
            yield Static(line(self._heading), classes="dialog-title")
            yield from self.body()
            yield Static(line((self.hint, MUTED)), classes="dialog-hint")

    def body(self) -> ComposeResult:
        yield from ()

    def on_mount(self) -> None:
        for field in self.query(Input):
            self.set_focus(field)

    async def take_key(self, key: str) -> bool:
        """Handle a key, or return False to leave it to the text field."""
        if key in ("escape", "ctrl+c"):
            self.close()
            return True
        return await self.other_key(key)

    async def other_key(self, key: str) -> bool:
        """Handle any key but escape, or return False to leave it to the text field."""
        return False

    def close(self) -> None:
        self.app.pop_screen()

    async def finish(self, then: Then) -> bool:
        """Close the dialog, and then run what was chosen in it."""
        self.close()
        await then()
        return True


class Confirm(Dialog):
    """A question to answer with y or n. Its first line is the title."""

    hint = "y yes   n no"

    def __init__(self, question: str, then: Then) -> None:
        title, _, self._more = question.partition("\n")
        super().__init__(title)
        self._then = then

    def body(self) -> ComposeResult:
        if self._more:
            yield Static(Content("\n").join(paragraphs(self._more)))

    async def other_key(self, key: str) -> bool:
        if key == "n":
            self.close()
        return await self.finish(self._then) if key == "y" else True


class Prompt(Dialog):
    """A question to answer with one line of text."""

    hint = "enter confirms   esc cancels"

    def __init__(self, title: str, then: Callable[[str], Awaitable[object]], placeholder: str = "") -> None:
        super().__init__(title)
        self._then = then
        self._field = Input(placeholder=placeholder, compact=True)

    def body(self) -> ComposeResult:
        yield self._field

    async def other_key(self, key: str) -> bool:
        return key == "enter" and await self.finish(lambda: self._then(self._field.value.strip()))


class Viewer(Dialog):
    """A text to read and scroll."""

    hint = "j k scroll   esc closes"

    def __init__(self, title: str, blocks: Callable[[], Iterable[Block]]) -> None:
        super().__init__(title)
        self._pane = TextPane()
        self._pane.show(blocks)

    def body(self) -> ComposeResult:
        yield self._pane

    async def other_key(self, key: str) -> bool:
        if key in ("q", "?", "enter"):
            self.close()
        rows, pages = STEPS.get(key.lower(), (0, key == "space"))
        self._pane.scroll_by(rows + 2 * pages)
        return True


class Option(NamedTuple):
    """One row of a picker."""

    row: Callable[[int], Content]  # takes the width
    detail: Callable[[], Iterable[Block]]
    choose: Then


class Picker(Dialog):
    """A list of options to choose from, with the detail of the one under the cursor."""

    def __init__(self, title: str, hint: str, options: Sequence[Option], start: int = 0) -> None:
        super().__init__(title)
        self.hint = hint
        self._options, self._start = options, start
        self._rows = RowList(lambda index, width: self._options[index].row(width), self._show_detail)
        self._detail = TextPane()

    def body(self) -> ComposeResult:
        yield Container(self._rows, self._detail, classes="choices")

    def on_mount(self) -> None:
        self._show_options()

    async def other_key(self, key: str) -> bool:
        if key in STEPS:
            self._rows.step(*STEPS[key])
        elif key in ("J", "K", "shift+down", "shift+up"):
            self._detail.scroll_by(1 if key in ("J", "shift+down") else -1)
        elif key == "enter" and self._options:
            await self.finish(self._options[self._rows.cursor].choose)
        else:
            return False
        return True

    def _show_options(self) -> None:
        self._rows.reset(len(self._options), self._start)
        self._show_detail()

    def _show_detail(self) -> None:
        self._detail.show(self._options[self._rows.cursor].detail if self._options else tuple)


class SearchPicker(Picker):
    """A picker with a text field. `search` returns the options for what is typed, and the row to start on."""

    def __init__(
        self,
        title: str,
        hint: str,
        search: Callable[[str], tuple[Sequence[Option], int]],
        placeholder: str = "Type to search",
    ) -> None:
        super().__init__(title, hint, *search(""))
        self._search = search
        self._field = Input(placeholder=placeholder, compact=True)
        self._typed = ""

    def body(self) -> ComposeResult:
        yield from (self._field, *super().body())

    def on_input_changed(self) -> None:
        if (typed := self._field.value.strip()) != self._typed:
            self._typed = typed
            self._options, self._start = self._search(typed)
            self._show_options()

    async def other_key(self, key: str) -> bool:
        self.on_input_changed()  # a key may overtake the field's message
        return len(key) != 1 and await super().other_key(key)
