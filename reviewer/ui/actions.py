"""Every action, declared once. Keys, footer, help, command palette and docs all come from this table."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.keys import Keys, key_to_character

from reviewer.errors import BadSetting

TABS = ("memories", "proposals", "changes", "ask", "check")
_ROWS = ("memories", "ask")
_LISTS = ("memories", "proposals", "changes")


class Action(NamedTuple):
    id: str
    keys: str  # separated by spaces; the first is the one shown
    label: str
    help: str
    tabs: tuple[str, ...] = TABS
    in_footer: bool = False

    @property
    def key(self) -> str:
        return self.keys.partition(" ")[0]


ACTIONS = (
    Action("accept", "a", "accept", "Accept the proposal, then go on to the next", ("proposals",), True),
    Action("reject", "r", "reject", "Reject it, until one of its texts changes", ("proposals",), True),
    Action("seen", "a", "seen", "Mark the change as seen; reseal a sealed memory as it now is", ("changes",), True),
    Action(
        "revert", "r", "restore earlier", "Bring back the earlier version; archive an added memory", ("changes",), True
    ),
    Action("fix", "enter", "fix", "Go to the fix for this finding", ("check",), True),
    Action(
        "both_true", "b", "both true", "Keep both memories, and stop proposing this pair", ("proposals", "check"), True
    ),
    Action("swap", "w", "winner", "Swap the winner, or pick one where none is suggested", ("proposals",), True),
    Action("accept_lock", "l", "accept+lock", "Accept, and lock the memory that stays", ("proposals",), True),
    Action("edit_draft", "e", "edit", "Edit the draft in $EDITOR", ("proposals",)),
    Action("plain", "p", "plain", "Switch between the draft and the plain union of both notes", ("proposals",)),
    Action("question", "/", "ask", "Type a question", ("ask",), True),
    Action("view", "v", "view", "Change the view: current, historical, transition, neutral", ("ask",), True),
    Action("answer", "o", "answer", "Have Ollama word an answer from the rows", ("ask",), True),
    Action("diagnose", "!", "wrong?", "Name the memory that you expected, and see which layer failed", ("ask",), True),
    Action("pin", "p", "pin", "Pin the question to this memory for `check`, or unpin it", ("ask",)),
    Action("lock", "l", "lock", "Lock (hot, asserted and sealed), or unlock a sealed memory", _ROWS, True),
    Action("contradict", "c", "contradict", "Mark as wrong, and pick the successor", _ROWS, True),
    Action("supersede", "s", "supersede", "Mark as replaced, and pick the successor", _ROWS, True),
    Action("deprecate", "d", "deprecate", "Mark as once true, now dated", _ROWS),
    Action("archive", "x", "archive", "Take out of use; the file stays", _ROWS),
    Action("restore", "R", "restore", "Make a retired memory current again", _ROWS),
    Action("edit", "e", "edit", "Edit the memory in $EDITOR", _ROWS),
    Action("history", "h", "history", "Show the memory's timeline, and restore any version", (*_ROWS, "changes")),
    Action("rewrite", "W", "rewrite", "Have Ollama propose a clearer wording", _ROWS),
    Action("promote", "P", "promote", "Propose a copy in knowledge/", _ROWS),
    Action("purge", "X", "purge", "Erase a leaked secret everywhere; cannot be undone", (*_ROWS, "changes")),
    Action("filter", "/", "filter", "Filter by words, beliefState:x, captureMode:hot or tag:x", ("memories",), True),
    Action("open", "enter", "follow", "Fold a group, follow a link, or go to the memory", (*_LISTS, "ask")),
    Action("back", "backspace", "back", "Return along the links that you followed", ("memories",)),
    Action("time", "t", "time", "Show what was true, or what was believed, on a date", _ROWS),
    Action("select", "space", "select", "Select the row or group, for a bulk action", _LISTS),
    Action("select_all", "*", "select all", "Select every row that is shown", _LISTS),
    Action("scan", "S", "scan", "Scan in the background, or cancel the scan", TABS, True),
    Action("undo", "u", "undo", "Undo the last operation", TABS, True),
    Action("redo", "ctrl+r", "redo", "Redo what was undone"),
    Action("log", "L", "log", "Show the operations, and undo any one"),
    Action("forget", "F", "forget", "Say what to forget, and get proposals for it"),
    Action("health", "H", "health", "Show figures on the stash, its index and the judges"),
    Action("doctor", "D", "doctor", "Check the set-up, and test the model"),
    Action("shelved", "A", "archived by akm", "Show what akm has archived, and restore it"),
    Action("down", "j down", "down", "Move down"),
    Action("up", "k up", "up", "Move up"),
    Action("page_down", "pagedown", "page down", "Move a page down"),
    Action("page_up", "pageup", "page up", "Move a page up"),
    Action("top", "g home", "top", "Go to the first row"),
    Action("bottom", "G end", "bottom", "Go to the last row"),
    Action("detail_down", "J shift+down", "scroll down", "Scroll the detail pane down"),
    Action("detail_up", "K shift+up", "scroll up", "Scroll the detail pane up"),
    Action("next_tab", "tab", "next tab", "Go to the next tab"),
    Action("previous_tab", "shift+tab", "previous tab", "Go to the previous tab"),
    *(Action(f"show_{tab}", str(number), tab, f"Go to {tab.capitalize()}") for number, tab in enumerate(TABS, 1)),
    Action("escape", "escape", "cancel", "Clear the selection, the filter or the date"),
    Action("palette", "ctrl+p", "commands", "Find an action by name, or change the theme"),
    Action("help", "?", "help", "Show the keys"),
    Action("quit", "q ctrl+c", "quit", "Quit"),
)


class Keymap:
    def __init__(self, overrides: Mapping[str, str]) -> None:
        self.by_id = {action.id: action for action in ACTIONS}
        for name, keys in overrides.items():
            if name not in self.by_id:
                raise BadSetting(f"`keys.{name}` is not an action. The actions are: {', '.join(self.by_id)}.")
            if unknown := [key for key in keys.split() if not _is_key(key)]:
                raise BadSetting(f"`keys.{name}`: {unknown[0]!r} is not a key. Write one such as L, ctrl+l or f2.")
            self.by_id[name] = self.by_id[name]._replace(keys=keys)
        self._by_key: dict[tuple[str, str], Action] = {}
        for action in self.by_id.values():
            for place in ((tab, key) for tab in action.tabs for key in action.keys.split()):
                if (other := self._by_key.setdefault(place, action)) is not action:
                    raise BadSetting(
                        f"`{place[1]}` is the key of both {other.id} and {action.id}. Change one under [keys]."
                    )

    def find(self, tab: str, key: str) -> Action | None:
        """The key's action in this tab, else in any, so that it can say where it works."""
        return next(filter(None, (self._by_key.get((each, key)) for each in (tab, *TABS))), None)

    def in_tab(self, tab: str) -> list[Action]:
        return [action for action in self.by_id.values() if tab in action.tabs]

    def key(self, action_id: str) -> str:
        return self.by_id[action_id].key


def key_name(key: str) -> str:
    """As the table spells it: `/` where Textual says `slash`."""
    character = key_to_character(key)
    return character if character and character.isprintable() and character != " " else key


def _is_key(key: str) -> bool:
    *modifiers, last = key.split("+") if len(key) > 1 else [key]
    return set(modifiers) <= {"ctrl", "shift", "alt"} and (len(last) == 1 or last in {each.value for each in Keys})
