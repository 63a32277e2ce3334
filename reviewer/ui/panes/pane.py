"""What every tab has: a list, a detail pane, a cursor that keeps its row, and a selection."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Input

from reviewer.errors import Refused
from reviewer.text.visible import counted
from reviewer.ui.controller import Controller
from reviewer.ui.text import MUTED, Block, line, paragraphs
from reviewer.ui.widgets.row_list import RowList
from reviewer.ui.widgets.text_pane import TextPane

Item = TypeVar("Item")
HEADING_KEY = "\0"  # starts the key of a heading, which no other row's key can


class TabView(Vertical):
    """A tab, or the reader. An action with the id `x` runs the method `do_x`."""

    tab = ""

    def __init__(self, controller: Controller) -> None:
        super().__init__(id=self.tab)
        self.controller = controller
        self.review = controller.review
        self.field: Input | None = None

    def key(self, action_id: str) -> str:
        """Return the key that runs an action."""
        return self.controller.keys.key(action_id)

    def reload(self) -> None:
        """Read the content again. It is called when the view is shown, and whenever the stash changes while it is."""
        raise NotImplementedError

    def reveal(self, key: str) -> None:
        """Put the cursor on this row."""

    def opened(self) -> None:
        """React when the person comes to this tab, for no row in particular."""

    def reveal_returned(self) -> None:
        """Put the cursor on a row that an undo has brought back, if there is one."""

    def on_input_changed(self) -> None:
        """React to the text in the field. It may be called more than once for one key."""

    def submit(self) -> None:
        """React to Enter in the text field."""

    def tallies_changed(self) -> None:
        """React to a change in the controller's count of verdicts."""
        self.reload()

    def to_audit(self) -> list[str]:
        """Return the notes that an audit from here would read. An empty list stands for all."""
        return []

    def banner(self) -> str:
        """Return what the banner above the tab should say, if anything."""
        return ""


class Pane(TabView, Generic[Item]):
    """A tab with a list of items, and the detail of the one under the cursor."""

    noun = "row"
    list_type = RowList

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.items: Sequence[Item] = ()
        self.selected: set[str] = set()
        self.rows = self.list_type(lambda index, width: self.row(self.items[index], width), self.cursor_moved)
        self.rows.border_title = line(f" {self.tab.capitalize()} ")
        self.detail = TextPane()
        self.detail.border_title = line(
            f" {self.key('read')} reads · {self.key('detail_down')} {self.key('detail_up')} scroll "
        )
        self._shown_key = ""

    def compose(self) -> ComposeResult:
        if self.field:
            yield self.field
        yield Container(self.rows, self.detail, classes="split")

    def key_of(self, item: Item) -> str:
        """Return the text by which an item is found again after a reload."""
        raise NotImplementedError

    def row(self, item: Item, width: int) -> Content:
        raise NotImplementedError

    def describe(self, item: Item) -> Iterable[Block]:
        raise NotImplementedError

    def when_empty(self) -> str:
        raise NotImplementedError

    @property
    def item(self) -> Item | None:
        return self.items[self.rows.cursor] if self.rows.cursor < len(self.items) else None

    def require_item(self) -> Item:
        if (item := self.item) is None:
            raise Refused(f"There is no {self.noun} here. {self.when_empty()}")
        return item

    def targets(self) -> list[Item]:
        """Return the selected items, or else the one under the cursor."""
        chosen = [item for item in self.items if self.key_of(item) in self.selected] if self.selected else []
        return chosen or [self.require_item()]

    def position_of(self, key: str) -> int | None:
        cursor = self.rows.cursor
        if cursor < len(self.items) and self.key_of(self.items[cursor]) == key:
            return cursor
        return next((index for index, item in enumerate(self.items) if self.key_of(item) == key), None)

    def show_items(self, items: Sequence[Item], key: str | None = None) -> None:
        """Show these items. The cursor goes to `key` or stays with its row, and if that is gone, to what came next."""
        key = self._shown_key if key is None else key
        self.items = items
        found = self.position_of(key) if key else None
        self.rows.reset(len(items), self.rows.cursor if found is None else found)
        self.show_detail()

    def reveal(self, key: str) -> None:
        self.show_items(self.items, key)

    def cursor_moved(self) -> None:
        self.show_detail()

    def show_detail(self) -> None:
        item, before = self.item, self._shown_key
        self._shown_key = "" if item is None else self.key_of(item)
        if item is None:
            self.detail.show(lambda: paragraphs(self.when_empty(), MUTED))
        else:
            self.detail.show(lambda: self.describe(item), keep_place=before == self._shown_key)

    def clear_selection(self, *_: object) -> None:
        self.selected.clear()
        self.rows.redraw()

    def toggle(self, keys: set[str]) -> None:
        """Select these rows, or deselect them if all are selected."""
        self.selected = self.selected - keys if keys <= self.selected else self.selected | keys
        self.rows.redraw()
        self.controller.display.say(f"{counted(len(self.selected), 'row')} selected. {self.key('escape')} clears.")

    def do_select(self) -> None:
        self.toggle({self.key_of(self.require_item())})
        self.rows.step(1)

    def do_select_all(self) -> None:
        self.toggle(set(map(self.key_of, self.items)))

    def do_escape(self) -> None:
        self.clear_selection()

    def do_down(self) -> None:
        self.rows.step(1)

    def do_up(self) -> None:
        self.rows.step(-1)

    def do_page_down(self) -> None:
        self.rows.step(pages=1)

    def do_page_up(self) -> None:
        self.rows.step(pages=-1)

    def do_top(self) -> None:
        self.rows.move_to(0)

    def do_bottom(self) -> None:
        self.rows.move_to(self.rows.count)

    def do_detail_down(self) -> None:
        self.detail.scroll_by(1)

    def do_detail_up(self) -> None:
        self.detail.scroll_by(-1)


class DiffPane(Pane[Item]):
    """A tab whose detail is a diff."""

    folds_context = True

    def do_context(self) -> None:
        self.folds_context = not self.folds_context
        self.show_detail()


def heading_row(name: str, size: int, folded: bool, style: str) -> Content:
    return line((f"{'▸' if folded else '▾'} {name}", f"bold {style}"), (f" {size:,}", MUTED))
