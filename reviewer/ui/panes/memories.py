"""The Memories tab: everything in the stash, by state or by folder."""

import re
from collections.abc import Iterable
from functools import partial

from textual.content import Content
from textual.widgets import Input

from reviewer.errors import Refused
from reviewer.memory.links import Link
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.review import Filter, Outcome
from reviewer.text.visible import counted
from reviewer.ui.controller import Controller
from reviewer.ui.dialogs import Option, Picker
from reviewer.ui.memory_rows import match_in, memory_row
from reviewer.ui.memory_view import LEGEND, STATE_STYLES, link_row, memory_detail
from reviewer.ui.panes.arrangement import BY_SIZE, SORTS, Arrangement
from reviewer.ui.panes.groups import INSTRUCTIONS, Heading
from reviewer.ui.panes.memory_pane import MemoryPane
from reviewer.ui.panes.pane import HEADING_KEY, heading_row
from reviewer.ui.text import BLANK, HEADING, MUTED, Block, line, paragraphs

_ROWS_SEARCHED_FOR_A_NAME = 300
_MEANINGS: dict[str, str] = {
    State.UNKNOWN: "Locked memories that someone changed, and files that cannot be read without guessing.",
    State.ASSERTED: "A person confirmed these, most often by locking them.",
    State.ACTIVE: "Believed. A memory with no state is active.",
    State.DEPRECATED: "Once true, now dated.",
    State.SUPERSEDED: "Replaced by a successor.",
    State.CONTRADICTED: "Known to be wrong.",
    State.ARCHIVED: "Out of use, but kept and restorable.",
    INSTRUCTIONS: "What the project tells its agents. They are checked and locked like notes, and never retired.",
}


class MemoriesPane(MemoryPane[Heading | Memory]):
    tab = "memories"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.field = self._filter_field = Input(
            placeholder='Search names and text: words  "a phrase"  beliefState:x  locked:yes  tag:x', compact=True
        )
        self._filter_field.display = False
        self._folded: set[str] = set()
        self._arrangement = Arrangement()
        self._all = self._groups = self._arrangement.groups(self.review.by_ref, self._folded)
        self._pattern: re.Pattern[str] | None = None
        self._show_arrangement()
        self._bodies_revision = 0
        self._query = ""
        self._held = ""  # a memory that was just locked, and stays in its old group until the cursor leaves it
        self._trail: list[str] = []  # the memories from which a link was followed
        self._neighbours: list[str] = []  # where the cursor may go after an action, the best first
        self._at_start = True  # until the first key, the cursor keeps to the first memory while files are read

    def key_of(self, item: Heading | Memory) -> str:
        return item.ref if isinstance(item, Memory) else HEADING_KEY + item.group

    def position_of(self, key: str) -> int | None:
        return self._groups.start_of(key[1:]) if key[0] == HEADING_KEY else self._groups.position_of(key)

    def row(self, item: Heading | Memory, width: int) -> Content:
        if isinstance(item, Heading):
            style = STATE_STYLES[item.group] if isinstance(item.group, State) else HEADING
            name = "needs attention" if item.group == State.UNKNOWN else item.group.removesuffix("/") or "top folder"
            return heading_row(name, item.size, item.folded, style)
        pattern, match = self._pattern, None
        if pattern and not pattern.search(item.ref):
            match = match_in(self.review.reading.bodies.of(item), pattern)
        figures = None if pattern else self._arrangement.figures(item)
        is_selected = item.ref in self.selected
        return memory_row(item, self.controller.now, width, is_selected, self._arrangement.columns, figures, match)

    def describe(self, item: Heading | Memory) -> Iterable[Block]:
        if isinstance(item, Heading):
            meaning = _MEANINGS.get(item.group) or f"{counted(item.size, 'memory', 'memories')} in this folder."
            return [line(meaning), BLANK, *paragraphs(LEGEND, MUTED)]
        width = self.detail.size.width - 1
        return memory_detail(self.controller, item, self._chain(item), self._pattern, width=width)

    def when_empty(self) -> str:
        if self._query or self.moment:
            return f"No memory matches. Press {self.key('escape')} to see them all."
        if not self.controller.loaded:
            return "Reading the stash…"
        return "No memory is here yet. They appear as an agent writes them; `reviewer demo` has a sample."

    def chosen(self) -> list[Memory]:
        """Return the selected memories that the filter shows, or else the one under the cursor."""
        if shown := [self._groups.memories[ref] for ref in sorted(self.selected) if self._groups.holds(ref)]:
            return shown
        if isinstance(item := self.require_item(), Heading):
            raise Refused(f"This is a heading. Move to a memory, or select the group with {self.key('select')}.")
        self._at_start = False
        return [item]

    def to_audit(self) -> list[str]:
        return [memory.ref for memory in self.chosen()] if self.selected else []

    def apply_changes(self, refs: set[str]) -> None:
        """Move the memories that have changed to their new rows. It is called while the tab is hidden too."""
        if refs and not self.moment:
            is_first = not self._all.memories
            if self._arrangement.sort in BY_SIZE:
                changed = filter(None, map(self.review.by_ref.get, refs))
                self._arrangement.sizes = {**self._arrangement.sizes, **self.review.slimming.sizes(changed)}
            self._all.update(refs, self.review.by_ref, self._held)
            if is_first or (self._at_start and len(self._all.memories) < 2 * len(refs)):
                self._arrange()
            else:
                self._apply_query()
            if self._query:
                self._read_bodies()

    def reload(self) -> None:
        if self.controller.loaded:
            self._arrangement.findings = self.review.reading.proposal_counts()
            self._arrangement.freshness = self.controller.freshness
            self._arrangement.tallies = None if self.moment else self.controller.tallies
        if self._at_start:
            self._to_first_memory()
        else:
            self.show_items(self._groups)

    def reveal(self, key: str) -> None:
        self._at_start = False
        self._release()
        if self.moment and key not in self._all.memories:
            self.moment.clear()
            self.moment_changed()
        if not self._groups.holds(key) and key in self._all.memories:
            self._set_query("")
        self._folded.discard(self._groups.group_of(key) or State.UNKNOWN)
        self.show_items(self._groups, key)

    def cursor_moved(self) -> None:
        self._at_start = False
        super().cursor_moved()
        if self._held:
            self._release()
            self.show_items(self._groups)

    def moment_changed(self) -> None:
        memories = self.review.by_ref
        if self.moment:
            past = self.review.memories("", self.moment.get("as_of"), self.moment.get("known_at"), instructions=True)
            memories = {memory.ref: memory for memory in past}
        self._all = self._arrangement.groups(memories, self._folded)
        self._apply_query()
        self._to_first_memory()

    def acted(self, outcome: Outcome) -> None:
        """Put the cursor on the memory that came next, since the one acted on has left for another group."""
        self._release()
        unselected = (ref for ref in self._neighbours if ref not in self.selected)
        following = next(filter(self._groups.position_of, unselected), None)
        super().acted(outcome)
        self.show_items(self._groups, following if outcome.operation else None)

    def writable(self) -> list[Memory]:
        memories, cursor = super().writable(), self.rows.cursor
        near = [*self.items[cursor + 1 : cursor + 4], *reversed(self.items[max(0, cursor - 3) : cursor])]
        self._neighbours = [
            item.ref for item in (self.items[cursor], *near) if isinstance(item, Memory) and item not in memories
        ]
        return memories

    async def do_lock(self) -> None:
        self._held = self.key_of(self.require_item())
        await super().do_lock()

    def do_filter(self) -> None:
        self._filter_field.display = True
        self.screen.set_focus(self._filter_field)
        self.call_after_refresh(self._read_bodies)

    def _read_bodies(self) -> None:
        def arrived() -> None:
            if self._bodies_revision != self.review.reading.bodies.revision:
                self._bodies_revision = self.review.reading.bodies.revision
                self._all.forget_search()
                self._apply_query()
                self.rows.cursor = max(1, self.rows.cursor)
                self.show_items(self._groups)
            self._all.prepare_search(self._bodies)

        self.controller.read_bodies(arrived)

    @property
    def _bodies(self) -> dict[str, str]:
        return {} if self.moment else self.review.reading.bodies.searched

    def do_group(self) -> None:
        self._arrangement.by_folder = not self._arrangement.columns.in_folder
        self._arrange()
        self.show_items(self._groups)

    def do_sort(self) -> None:
        self._arrangement.sort = SORTS[(SORTS.index(self._arrangement.sort) + 1) % len(SORTS)]
        if self._arrangement.sort in BY_SIZE:
            self._arrangement.sizes = self.review.slimming.sizes()
        self._arrange()
        self._to_first_memory()
        if self._arrangement.sort == "freshness":
            self.controller.display.say("Checking the memories against the project…")
            self.controller.check_freshness(self._sort_by_freshness)
        else:
            self.controller.display.say(f"Sorted by {self._arrangement.sort}.")

    def _sort_by_freshness(self) -> None:
        if self._arrangement.sort == "freshness":
            self._arrangement.freshness = self.controller.freshness
            self._arrange()
            self._to_first_memory()
            self.controller.display.say("Sorted by freshness, the stalest first.")

    def do_read(self) -> None:
        if self.moment:
            raise Refused(f"A note opens only as it is now. Press {self.key('escape')} to return to now.")
        if isinstance(item := self.require_item(), Heading):
            raise Refused("This is a heading. Move to a memory.")
        self._at_start = False
        self.controller.display.read(item, pattern=self._pattern)

    def _arrange(self) -> None:
        """Group and sort all memories anew."""
        self._all = self._arrangement.groups(self._all.memories, self._folded)
        self._show_arrangement()
        self._apply_query()

    def _show_arrangement(self) -> None:
        self.rows.border_title = line(" Memories ", (f"{self._arrangement} ", f"not bold {MUTED}"))

    def on_input_changed(self) -> None:
        self._set_query(self._filter_field.value)

    def submit(self) -> None:
        self._set_query(self._filter_field.value)
        self._filter_field.display = bool(self._query)

    def do_escape(self) -> None:
        if self._filter_field.display and not (self.selected and self._query):
            ref = self._shown_key
            self._set_query("")
            self._filter_field.display = False
            self.show_items(self._groups, ref)
        else:
            super().do_escape()

    def do_select(self) -> None:
        if isinstance(item := self.require_item(), Heading):
            self.toggle(self._groups.refs(item.group))
        else:
            super().do_select()

    def do_select_all(self) -> None:
        self.toggle(self._groups.refs_in_sight())

    async def do_open(self) -> None:
        if isinstance(item := self.require_item(), Heading):
            self._folded ^= {item.group}
            self.show_items(self._groups)
            return
        links = [link for link in self._chain(item) if link.distance]
        if not links:
            self.do_read()
            return
        if len(links) == 1:
            await self._follow(item, links[0])
            return
        options = [
            Option(
                partial(_link_row, link),
                partial(self.describe, link.memory) if link.memory else tuple,
                partial(self._follow, item, link),
            )
            for link in links
        ]
        start = next((index for index, link in enumerate(links) if link.distance > 0), len(links) - 1)
        await self.controller.open(
            Picker(f"Chain of {item.ref}", "j k move   enter goes there   esc closes", options, start)
        )

    def do_back(self) -> None:
        if not self._trail:
            raise Refused("No link has been followed, so there is nowhere to return to.")
        self.reveal(self._trail.pop())

    async def _follow(self, origin: Memory, link: Link) -> None:
        if link.memory is None:
            raise Refused(f"{link.ref} is not there. Name another successor with {self.key('contradict')}.")
        self._trail.append(origin.ref)
        self.reveal(link.ref)

    def _chain(self, memory: Memory) -> list[Link]:
        return self.review.notes.chain(memory.ref, self._all.memories if self.moment else None)

    def _set_query(self, query: str) -> None:
        if query != self._filter_field.value:
            self._filter_field.value, self._filter_field.display = query, bool(query)
        if query.strip() != self._query:
            self._query, self._at_start = query.strip(), False
            self._pattern = Filter.pattern(self._query)
            self._folded.clear()
            self._release()
            self._show_matches()

    def _show_matches(self) -> None:
        """Put the cursor on the first note that is named for what was typed, or else on the first."""
        first = (item for item in self._groups[:_ROWS_SEARCHED_FOR_A_NAME] if isinstance(item, Memory))
        named = next((memory.ref for memory in first if self._pattern and self._pattern.search(memory.ref)), "")
        self.rows.cursor, self._shown_key = 1, ""
        self.show_items(self._groups, named)

    def _release(self) -> None:
        """Let the memory that was just locked move to its new group."""
        self._held = ""
        self._all.update(set(), {})
        self._apply_query()

    def _apply_query(self) -> None:
        """Narrow the groups to what the search matches."""
        self.items = self._groups = self._all.narrowed(self._query, self._bodies) if self._query else self._all

    def _to_first_memory(self) -> None:
        self.rows.cursor = 1
        self.show_items(self._groups, "")


def _link_row(link: Link, width: int) -> Content:
    return link_row(link)
