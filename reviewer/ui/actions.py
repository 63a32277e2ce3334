"""Every action, declared once. Keys, footer, help, command palette and docs all come from this table."""

from collections.abc import Container, Mapping
from itertools import product
from typing import NamedTuple

from textual.keys import Keys, key_to_character

from reviewer.errors import BadSetting

TABS = ("memories", "proposals", "changes", "ask", "check", "loads")
READER = "reader"
EVERYWHERE = (*TABS, READER)
_MEMORY_LISTS = ("memories", "ask")
_WITH_A_MEMORY = (*_MEMORY_LISTS, READER)
_LISTS = ("memories", "proposals", "changes")


class Action(NamedTuple):
    """Something that a key does, and the tabs in which it works."""

    id: str
    keys: str  # separated by spaces; the first is the one shown
    label: str
    help: str
    tabs: tuple[str, ...] = EVERYWHERE
    in_footer: bool = False
    gives_way: bool = False  # the config may give its key to another action, without an error

    @property
    def key(self) -> str:
        return self.keys.partition(" ")[0]


_FIRST_ACTIONS = (
    Action("accept", "a", "accept", "Accept the proposal, then go on to the next", ("proposals", READER), True),
    Action("reject", "r", "reject", "Reject it, until one of its texts changes", ("proposals", READER), True),
    Action(
        "seen", "a", "seen", "Mark the change as seen; a locked memory is locked again as it now is", ("changes",), True
    ),
    Action(
        "revert", "r", "restore earlier", "Bring back the earlier version; archive an added memory", ("changes",), True
    ),
    Action("take", "T", "take", "Take the agent's version of locked text", ("changes",), gives_way=True),
    Action("fix", "enter", "fix", "Go to the fix for this finding", ("check",), True),
    Action(
        "both_true", "b", "both true", "Keep both memories, and stop proposing this pair", ("proposals", "check"), True
    ),
    Action(
        "swap", "w", "winner", "Swap the winner, or pick one. Over a locked memory, it asks first", ("proposals",), True
    ),
    Action("accept_lock", "l", "accept+lock", "Accept, and lock the memory that stays", ("proposals",), True),
    Action("edit_draft", "e", "edit", "Edit the draft in $EDITOR, or word a correction", ("proposals",)),
    Action("plain", "p", "plain", "Switch between the draft and the plain edit", ("proposals",)),
    Action("question", "/", "ask", "Type a question", ("ask",), True),
    Action("view", "v", "view", "Change the view: current, historical, transition, neutral", ("ask",), True),
    Action("answer", "o", "answer", "Have Ollama word an answer from the rows", ("ask",), True),
    Action("diagnose", "!", "wrong?", "Name the memory that you expected, and see which layer failed", ("ask",), True),
    Action("pin", "p", "pin", "Pin the question to this memory for `check`, or unpin it", ("ask",)),
    Action("lock", "l", "lock", "Lock the memory, or unlock one that you locked", _WITH_A_MEMORY, True),
    Action("contradict", "c", "contradict", "Mark as wrong, and pick the successor", _WITH_A_MEMORY, True),
    Action("supersede", "s", "supersede", "Mark as replaced, and pick the successor", _MEMORY_LISTS, True),
    Action("deprecate", "d", "deprecate", "Mark as once true, now dated", _MEMORY_LISTS),
    Action("archive", "x", "archive", "Take out of use; the file stays", _WITH_A_MEMORY),
    Action("restore", "R", "restore", "Make a retired memory current again", _MEMORY_LISTS),
    Action("edit", "e", "edit", "Edit the memory in $EDITOR", _WITH_A_MEMORY),
    Action(
        "history", "h", "history", "Show the memory's timeline, and restore any version", (*_WITH_A_MEMORY, "changes")
    ),
    Action("rewrite", "W", "rewrite", "Have Ollama propose a clearer wording", _MEMORY_LISTS),
    Action("promote", "P", "promote", "Propose a copy in knowledge/", _MEMORY_LISTS),
    Action("purge", "X", "purge", "Erase a leaked secret everywhere; cannot be undone", (*_WITH_A_MEMORY, "changes")),
    Action(
        "filter",
        "/",
        "search",
        "Search names and text, or by beliefState:x, locked:yes or tag:x",
        ("memories", READER),
        True,
    ),
    Action(
        "open",
        "enter",
        "open",
        "Read the note, follow its chain, go through a proposal's hunks, or fold a group",
        (*_LISTS, "ask", "loads", READER),
    ),
    Action("back", "backspace", "back", "Return along the links that you followed", ("memories", READER)),
    Action("time", "t", "time", "Show what was true, or what was believed, on a date", _MEMORY_LISTS),
    Action("select", "space", "select", "Select the row or group, for a bulk action", _LISTS),
    Action("select_all", "*", "select all", "Select every row that is shown", _LISTS),
    Action("scan", "S", "scan", "Scan in the background, or cancel the scan", EVERYWHERE, True),
    Action("undo", "u", "undo", "Undo the last operation", EVERYWHERE, True),
    Action("redo", "ctrl+r", "redo", "Redo what was undone"),
    Action("log", "L", "log", "Show the operations, and undo any one"),
    Action("forget", "F", "forget", "Say what to forget, and get proposals for it"),
    Action("health", "H", "health", "Show figures on the stash, its index and the judges"),
    Action("doctor", "D", "doctor", "Check the set-up, and test the model"),
    Action(
        "audit",
        "A",
        "audit",
        "Have a reader check the claims against the code, or stop it",
        in_footer=True,
        gives_way=True,
    ),
    Action("shelved", "Z", "archived by akm", "Show what akm has archived, and restore it", gives_way=True),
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
# A config that was written before these existed may use their keys, so they give way.
_LATER_ACTIONS = (
    Action("read", "z right", "read", "Read the note on the whole screen", TABS),
    Action("group", "b", "group", "Group by state, or by agent or folder", ("memories",)),
    Action("sort", "o", "sort", "Sort by name, findings, freshness, age, wrong, unread, size or loaded", ("memories",)),
    Action("slim", "$", "slim", "List what can go, with the tokens that it saves", TABS),
    Action("put_away", "m", "put away", "Archive, and move out of the reach of the agent's search", _MEMORY_LISTS),
    Action("move_section", "m", "move", "Move the section into a note of its own, and leave a pointer", (READER,)),
    Action("context", "v", "unfold", "Show or fold the text around each change", ("proposals", "changes")),
    Action("condense", "C", "condense", "Have Ollama cut the note down to what holds now", _MEMORY_LISTS),
    Action("redraft", "o", "draft", "Have Ollama word the edit, with a line of guidance", ("proposals",)),
    Action("projects", "0", "projects", "Switch to another project's memory"),
    Action("acknowledge", "x", "acknowledge", "Let only new findings stop `reviewer run`", ("check",)),
    Action("proposal", "p", "proposal", "Go to the proposal for this file", ("loads",)),
    Action("close", "left z", "close", "Close the note", (READER,)),
    Action("next_page", "space", "page", "Read on, a page at a time", (READER,)),
    Action("previous_page", "b", "page back", "Go a page back", (READER,)),
    Action("next_finding", "]", "finding", "Go to the next claim that is wrong, due or otherwise marked", (READER,)),
    Action("previous_finding", "[", "previous finding", "Go to the one before", (READER,)),
    Action("next_match", "n", "next match", "Go to the next match", (READER,)),
    Action("previous_match", "N", "previous match", "Go to the match before", (READER,)),
    Action(
        "evidence", "i", "evidence", "Show or hide the claim's verdict and evidence, and the note's links", (READER,)
    ),
    Action("select_section", "s", "section", "Select the whole section, then the one around it", (READER,)),
    Action("select_heading", "#", "heading", "Select the heading above, without its section", (READER,)),
    Action("outline", "o", "outline", "Jump to a section, or to a note that links here", (READER,)),
    Action("source", "v", "source", "Switch between the styled text and the source", (READER,)),
    Action("edit_file", "E", "editor", "Edit the whole note in $EDITOR", (READER,)),
)
ACTIONS = (*_FIRST_ACTIONS, *(action._replace(gives_way=True) for action in _LATER_ACTIONS))

# The label and help of an action in the reader, where it acts on the claim under the cursor.
_IN_READER = {
    "accept": ("accept", "Accept the proposal on the claim, once its diff is in view"),
    "reject": ("reject", "Reject the proposal on the claim"),
    "lock": ("lock", "Lock the claim, heading or section, or unlock it. The rest of the note stays open to the agent"),
    "contradict": ("correct", "Mark the claim as wrong: type what is true, or pick its successor"),
    "archive": ("cut", "Cut the claim, heading or section"),
    "edit": ("edit", "Edit the claim, heading or section in place"),
    "filter": ("search", "Search the note"),
    "open": ("follow", "Follow the claim's link, or else show its evidence"),
    "escape": ("close", "Clear the search, hide the evidence, or close the note"),
    "down": ("down", "Go to the next claim"),
    "up": ("up", "Go to the claim before"),
    "detail_down": ("scroll down", "Scroll the evidence, or else the note, down"),
    "detail_up": ("scroll up", "Scroll it up"),
}
_FIRST_IN_FOOTER = {
    "memories": "open filter audit lock contradict group sort supersede undo scan",
    "loads": "open proposal audit read undo",
    "check": "fix audit",
    "proposals": "accept reject open swap both_true read context undo",
    "changes": "seen revert read context undo",
    "ask": "question open view",
    READER: (
        "escape next_page next_finding evidence lock contradict edit archive select_section filter outline source undo"
    ),
}


class Keymap:
    """The actions and their keys, with the changes that the config makes under `[keys]`."""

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
            for tab, key in product(action.tabs, action.keys.split()):
                self._bind(tab, key, action, overrides)

    def _bind(self, tab: str, key: str, action: Action, configured: Container[str]) -> None:
        """Give a key to an action. If another has it already, the one that the config names wins."""
        holder = self._by_key.setdefault((tab, key), action)
        if holder is action:
            return
        one_gives_way = any(rival.gives_way and rival.id not in configured for rival in (action, holder))
        if tab != READER and not one_gives_way:
            raise BadSetting(f"`{key}` is the key of both {holder.id} and {action.id}. Change one under [keys].")
        if action.id in configured and holder.id not in configured:
            self._by_key[tab, key] = action

    def find(self, tab: str, key: str) -> Action | None:
        """Return a key's action in this tab, or else in any other, so that the screen can say where it works."""
        return next(filter(None, (self._by_key.get((place, key)) for place in (tab, *EVERYWHERE))), None)

    def in_tab(self, tab: str) -> list[Action]:
        """Return the actions of a tab, each with the keys, label and help that it has there."""
        found = []
        for action in (action for action in self.by_id.values() if tab in action.tabs):
            words = (action.label, action.help)
            label, text = _IN_READER.get(action.id, words) if tab == READER else words
            keys = " ".join(key for key in action.keys.split() if self._by_key[tab, key] is action)
            found.append(action._replace(keys=keys, label=label, help=text))
        return found

    def for_footer(self, tab: str) -> list[Action]:
        """Return the actions for a tab's footer, the most used first."""
        first = _FIRST_IN_FOOTER.get(tab, "").split()
        bound = {action.id: action for action in self.in_tab(tab) if action.keys}
        leading = [bound.pop(name) for name in first if name in bound]
        others = [action for action in bound.values() if action.in_footer or action.tabs != EVERYWHERE]
        return [*leading, *sorted(others, key=lambda action: not action.in_footer)]

    def key(self, action_id: str) -> str:
        """Return an action's key. One whose key the config gave away is reached through the command palette."""
        action = self.by_id[action_id]
        is_bound = any(self._by_key[tab, action.key] is action for tab in action.tabs)
        return (action if is_bound else self.by_id["palette"]).key


def key_name(key: str) -> str:
    """Return a key as the table spells it: `/` where Textual says `slash`."""
    character = key_to_character(key)
    return character if character and character.isprintable() and character != " " else key


def _is_key(key: str) -> bool:
    *modifiers, last = key.split("+") if len(key) > 1 else [key]
    return set(modifiers) <= {"ctrl", "shift", "alt"} and (len(last) == 1 or last in {known.value for known in Keys})
