"""The lines around the panes: the project, the tabs, and the keys at hand."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.widgets import Static

from reviewer.ui.actions import TABS, Keymap
from reviewer.ui.text import ACCENT, HEADING, MUTED, WARNING, line

_OPEN_TAB = "bold $block-cursor-foreground on $block-cursor-background"
_SHORT_KEYS = {"escape": "esc", "backspace": "bksp"}


class Label(NamedTuple):
    content: Content
    action: str = ""  # its id


class Bar(Static):
    ALLOW_SELECT = False

    def __init__(self, name: str, run: Callable[[str], Awaitable[object]]) -> None:
        super().__init__(id=name)
        self._run_action = run
        self._labels: Sequence[Label] = ()
        self._shown = Content("")

    def show(self, labels: Sequence[Label]) -> None:
        self._labels, content = labels, Content.assemble(*(label.content for label in labels))
        if not content.is_same(self._shown):
            self._shown = content
            self.update(content, layout=False)

    async def on_click(self, event: events.Click) -> None:
        column = event.x
        for content, action in self._labels:
            if 0 <= column < content.cell_length and action:
                await self._run_action(action)
            column -= content.cell_length


def top_line(project: str, host: str, activity: str, busy: bool, width: int) -> list[Label]:
    right = line((f" {activity} ", WARNING if busy else MUTED)).truncate(max(width - 14, 1), ellipsis=True)
    left = line((f" {project}", HEADING), (f"  {host}", MUTED))
    left = left.truncate(max(width - right.cell_length, 1), ellipsis=True, pad=True)
    return [Label(left, "projects"), Label(right)]


def tab_line(keys: Keymap, open_tab: str, counts: dict[str, int], width: int) -> list[Label]:
    labels = []
    for tab in TABS:
        key, name = keys.key(f"show_{tab}"), tab.capitalize()
        count = f" {counts[tab]:,}" if counts.get(tab) else ""
        if tab == open_tab:
            text = line((f" {key} {name}{count} ", _OPEN_TAB))
        else:
            text = line((f" {key} ", MUTED), name, (f"{count} ", MUTED if tab == TABS[0] else f"bold {WARNING}"))
        labels.append(Label(text, f"show_{tab}"))
    last = line((f" {keys.key('projects')} ", MUTED), "Projects ")
    gap = width - last.cell_length - sum(label.content.cell_length for label in labels)
    return [*labels, Label(line(" " * gap)), Label(last, "projects")] if gap >= 0 else labels


def footer(keys: Keymap, tab: str, width: int) -> list[Label]:
    """Return the footer's keys: as many as fit, the most used first, and always help."""

    def entry(key: str, label: str, action: str) -> Label:
        return Label(line((f" {_SHORT_KEYS.get(key, key)}", f"bold {ACCENT}"), (f" {label} ", "")), action)

    last = entry(keys.key("help"), "help", "help")
    shown, room = [], width - last.content.cell_length
    for action in keys.for_footer(tab):
        label = entry(action.key, action.label, action.id)
        if (room := room - label.content.cell_length) < 0:
            break
        shown.append(label)
    return [*shown, last]
