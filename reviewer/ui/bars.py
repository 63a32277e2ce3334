"""The lines around the panes: the project, the tabs, and the keys at hand."""

from reviewer.ui.actions import TABS, Keymap
from reviewer.ui.text import ACCENT, HEADING, MUTED, WARNING, line
from reviewer.ui.widgets.bar import Label

_OPEN_TAB = "bold $block-cursor-foreground on $block-cursor-background"
_SHORT_KEYS = {"escape": "esc", "backspace": "bksp"}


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
    """As many as fit, the most used first; help always."""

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
