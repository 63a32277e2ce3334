"""The lines around the panes: the project, the tabs, messages, and the keys at hand."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.widgets import Static

from reviewer.ui.actions import TABS, Keymap
from reviewer.ui.text import ACCENT, HEADING, MUTED, WARNING, line

_OPEN_TAB = "bold $block-cursor-foreground on $block-cursor-background"
_SHORT_KEYS = {"escape": "esc", "backspace": "bksp"}


class BarItem(NamedTuple):
    content: Content
    action: str = ""  # the id of the action that a click runs


class Bar(Static):
    """One line of items that take clicks."""

    ALLOW_SELECT = False

    def __init__(self, name: str, run: Callable[[str], Awaitable[object]]) -> None:
        super().__init__(id=name)
        self._run_action = run
        self._items: Sequence[BarItem] = ()
        self._shown = Content("")

    def show(self, items: Sequence[BarItem]) -> None:
        self._items, content = items, Content.assemble(*(item.content for item in items))
        if not content.is_same(self._shown):
            self._shown = content
            self.update(content, layout=False)

    async def on_click(self, event: events.Click) -> None:
        column = event.x
        for content, action in self._items:
            if 0 <= column < content.cell_length and action:
                await self._run_action(action)
            column -= content.cell_length


class MessageLine(Static):
    """A message that may wrap. Laying the screen out is slow, so that is asked for only where it does."""

    _shown = Content("")

    def show(self, content: Content) -> None:
        if not content.is_same(self._shown):
            longest = max(self._shown.cell_length, content.cell_length)
            self._shown = content
            self.update(content, layout=longest >= self.app.size.width - 2)


def top_line(project: str, host: str, activity: str, busy: bool, width: int) -> list[BarItem]:
    right = line((f" {activity} ", WARNING if busy else MUTED)).truncate(max(width - 14, 1), ellipsis=True)
    left = line((f" {project}", HEADING), (f"  {host}", MUTED))
    left = left.truncate(max(width - right.cell_length, 1), ellipsis=True, pad=True)
    return [BarItem(left, "projects"), BarItem(right)]


def tab_line(keys: Keymap, open_tab: str, counts: dict[str, int], width: int) -> list[BarItem]:
    items = []
    for tab in TABS:
        key, name = keys.key(f"show_{tab}"), tab.capitalize()
        count = f" {counts[tab]:,}" if counts.get(tab) else ""
        if tab == open_tab:
            text = line((f" {key} {name}{count} ", _OPEN_TAB))
        else:
            text = line((f" {key} ", MUTED), name, (f"{count} ", MUTED if tab == TABS[0] else f"bold {WARNING}"))
        items.append(BarItem(text, f"show_{tab}"))
    last = line((f" {keys.key('projects')} ", MUTED), "Projects ")
    gap = width - last.cell_length - sum(item.content.cell_length for item in items)
    return [*items, BarItem(line(" " * gap)), BarItem(last, "projects")] if gap >= 0 else items


def footer(keys: Keymap, tab: str, width: int) -> list[BarItem]:
    """Return the footer's keys: as many as fit, the most used first, and always help."""

    def entry(key: str, label: str, action: str) -> BarItem:
        return BarItem(line((f" {_SHORT_KEYS.get(key, key)}", f"bold {ACCENT}"), (f" {label} ", "")), action)

    last = entry(keys.key("help"), "help", "help")
    shown, room = [], width - last.content.cell_length
    for action in keys.for_footer(tab):
        item = entry(action.key, action.label, action.id)
        if (room := room - item.content.cell_length) < 0:
            break
        shown.append(item)
    return [*shown, last]
