"""The verdicts on the claims of the note that is being read."""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.paragraphs import Paragraphs
from reviewer.memory.model import Memory
from reviewer.ui.controller import Controller

if TYPE_CHECKING:
    from reviewer.review.audit import ClaimStatus, Tally


class NoteVerdicts:
    """Looks up a note's verdicts off the screen's thread, since checking their evidence reads the project."""

    def __init__(self, controller: Controller, on_arrival: Callable[[], None]) -> None:
        self.by_claim: dict[Claim, ClaimStatus] = {}
        self.in_header: list[ClaimStatus] = []  # such as the description, where the cursor cannot go
        self.tally: Tally | None = None
        self._controller = controller
        self._on_arrival = on_arrival
        self._request = 0

    def clear(self) -> None:
        self.by_claim, self.in_header, self.tally = {}, [], None

    def look_up(self, memory: Memory, page: Paragraphs) -> None:
        self._request = request = self._request + 1
        audit = self._controller.review.audit

        def read() -> "tuple[list[ClaimStatus], Tally | None]":
            try:
                return audit.claims(memory), audit.tallies(memory).get(memory.ref)
            except Refused:  # its file cannot be read, which the reader says already
                return [], None

        def arrived(found: "tuple[list[ClaimStatus], Tally | None]") -> None:
            if request == self._request:
                statuses, self.tally = found
                self._place(statuses, page)
                self._on_arrival()

        if not memory.outside:
            self._controller.background.run_in_thread(read, arrived)

    def _place(self, statuses: "list[ClaimStatus]", page: Paragraphs) -> None:
        """Pair each status with its claim: by its text, or by its turn on the line if a secret in it is masked."""
        first_line = page.text.count("\n", 0, page.body_start) + 1
        self.by_claim, self.in_header = {}, [status for status in statuses if status.line < first_line]
        on_line: defaultdict[int, list[Claim]] = defaultdict(list)
        for claim in page.claims_from(0):
            on_line[claim.line].append(claim)
        for status in (status for status in statuses if status.line >= first_line):
            claims = [claim for claim in on_line[status.line] if claim not in self.by_claim]
            same = [claim for claim in claims if flat(claim.text) == flat(status.text)]
            if place := next(iter(same or claims), None) or page.heading_on(page.start_of_line(status.line)):
                self.by_claim[place] = status
