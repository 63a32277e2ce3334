"""The lines around the panes: stash and judge, tabs, and the keys at hand."""

from textual.content import Content

from reviewer.ui.actions import TABS, Keymap
from reviewer.ui.text import ACCENT, MUTED, WARNING, line


def top_line(stash: str, host: str, activity: str, busy: bool, width: int) -> Content:
    right = line((f" {activity} ", WARNING if busy else MUTED)).truncate(max(width - 14, 1), ellipsis=True)
    left = line((f" {stash}", "bold"), (f"  {host}", MUTED))
    return left.truncate(max(width - right.cell_length, 1), ellipsis=True, pad=True) + right


def tab_line(keys: Keymap, open_tab: str, counts: dict[str, int]) -> Content:
    tabs = []
    for tab in TABS:
        label = f"{tab.capitalize()} {counts[tab]:,}" if counts.get(tab) else tab.capitalize()
        text = (f"[{label}]", f"bold {ACCENT}") if tab == open_tab else (f" {label} ", "")
        tabs.append(line((f" {keys.key(f'show_{tab}')}", MUTED), text, " "))
    return line(*tabs)


def footer(keys: Keymap, tab: str, width: int) -> Content:
    """As many as fit, the most used first; help always."""

    def entry(key: str, label: str) -> Content:
        return line((f" {key}", f"bold {ACCENT}"), f" {label} ")

    last, shown = entry(keys.key("help"), "help"), line()
    for action in sorted(keys.in_tab(tab), key=lambda each: not each.in_footer):
        longer = shown + entry(action.key, action.label)
        if longer.cell_length + last.cell_length > width or not (action.in_footer or action.tabs != TABS):
            break
        shown = longer
    return shown + last
