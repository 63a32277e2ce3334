"""Searching the note that is being read."""

import re

from textual.app import ComposeResult
from textual.widgets import Input

from reviewer.errors import Refused
from reviewer.markdown.claims import Claim
from reviewer.memory.model import Memory
from reviewer.review import Filter
from reviewer.ui.controller import Controller
from reviewer.ui.reader.reader import Reader


class SearchingReader(Reader):
    """A reader with a search field."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.field = self._search_field = Input(placeholder="Search this note", compact=True)
        self._search_field.display = False
        self._search_from = self._match = 0
        self._match_cursor: Claim | None = None  # where the last match put the cursor
        self._is_beside_match = False  # that match is in no claim
        self._typed = ""

    def compose(self) -> ComposeResult:
        yield from (*super().compose(), self._search_field)

    def start(
        self, memory: Memory, line_number: int = 0, pattern: re.Pattern[str] | None = None, quote: str = ""
    ) -> None:
        super().start(memory, line_number, pattern, quote)
        self._typed, self._match_cursor, page = "", None, self.note.page
        if pattern and (match := pattern.search(page.text, page.body_start)):
            self._put_cursor_on_match(match.start())

    def require_claim(self) -> Claim:
        """Return the claim under the cursor. After a match outside every claim, refuse once."""
        claim = super().require_claim()
        if self._is_beside_match and claim is self._match_cursor:
            self._is_beside_match = False
            raise Refused(
                f"The match is in no claim: {self.key('edit_file')} edits the whole note. "
                f"Press the key again for the claim on line {claim.line}."
            )
        return claim

    def do_escape(self) -> None:
        if self._search_field.display or (self._typed and self.note.pattern):
            self._search_field.display, self.note.pattern, self._is_beside_match = False, None, False
            self.note.redraw()
        else:
            super().do_escape()

    def do_close(self) -> None:
        self._search_field.display = False
        super().do_close()

    def do_filter(self) -> None:
        self._search_field.display, self._search_from = True, self.note.place
        self._search_field.value = self._typed = ""
        self.screen.set_focus(self._search_field)

    def on_input_changed(self) -> None:
        if self._search_field.display and self._search_field.value != self._typed:
            self._typed = self._search_field.value
            self.note.pattern = Filter.phrase(self._typed)
            self.note.redraw()
            self.note.go_to(self._search_from)  # a match of the first letters is none of the whole
            self._go_to_match(self._search_from - 1, 1)

    def submit(self) -> None:
        self.on_input_changed()
        self._search_field.display = False

    def do_next_match(self, direction: int = 1) -> None:
        if self.note.pattern is None:
            raise Refused(f"Press {self.key('filter')} to search first.")
        is_on_match = self.note.claim == self._match_cursor
        self._go_to_match(self._match if is_on_match else self.note.place, direction)

    def do_previous_match(self) -> None:
        self.do_next_match(-1)

    def _go_to_match(self, after: int, direction: int) -> None:
        pattern, say = self.note.pattern, self.controller.display.say
        places = [match.start() for match in pattern.finditer(self.note.page.text)] if pattern else []
        if not places:
            say("No match in this note." if pattern else "")
            return
        number = self._jump(places, after, direction)
        say(f"Match {number + 1:,} of {len(places):,}. {self.key('next_match')} goes to the next.")
        self._put_cursor_on_match(places[number])

    def _put_cursor_on_match(self, place: int) -> None:
        """Put the cursor on a match, and note whether that is outside every claim."""
        # The keys must act on what was found, and not on the claim that follows it.
        self._go_to(place)
        self._match, self._match_cursor = place, (claim := self.note.claim)
        is_before = claim is not None and "\n" in self.note.page.text[place : claim.start]
        self._is_beside_match = claim is not None and (is_before or claim.end <= place)
