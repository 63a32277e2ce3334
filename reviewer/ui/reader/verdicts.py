"""The verdicts on the claims of the note that is being read."""

from collections.abc import Callable
from itertools import takewhile
from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.paragraphs import Paragraphs
from reviewer.memory.model import Memory
from reviewer.ui.controller import Controller
from reviewer.ui.verdict_view import needs_attention

if TYPE_CHECKING:
    from reviewer.review.audit import ClaimStatus, Tally


class NoteVerdicts:
    """Looks up a note's verdicts off the screen's thread, since checking their evidence reads the project."""

    def __init__(self, controller: Controller, on_arrival: Callable[[], None]) -> None:
        self.needing_attention: dict[Claim, ClaimStatus] = {}
        self.in_header: list[ClaimStatus] = []  # such as the description, where the cursor cannot go
        self.tally: Tally | None = None
        self._controller = controller
        self._on_arrival = on_arrival
        self._request = 0
        self._page = Paragraphs("")
        self._by_claim: dict[Claim, ClaimStatus] = {}
        self._unpaired: dict[int, list[ClaimStatus]] = {}  # by line

    def clear(self) -> None:
        self._request += 1
        self.tally = None
        self._take([], self._page)

    def status_of(self, claim: Claim) -> "ClaimStatus | None":
        self._pair_up(claim.line)
        return self._by_claim.get(claim)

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
                self._take(statuses, page)
                self._on_arrival()

        if not memory.outside:
            self._controller.background.run_in_thread(read, arrived)

    def _take(self, statuses: "list[ClaimStatus]", page: Paragraphs) -> None:
        """Keep the statuses by line. To pair them all with their claims now would parse the whole note."""
        first_line = page.text.count("\n", 0, page.body_start) + 1
        self.in_header = [status for status in statuses if status.line < first_line]
        self._page, self._by_claim, self._unpaired = page, {}, {}
        in_body = [status for status in statuses if status.line >= first_line]
        for status in in_body:
            self._unpaired.setdefault(status.line, []).append(status)
        for status in filter(needs_attention, in_body):
            self._pair_up(status.line)
        self.needing_attention = {claim: status for claim, status in self._by_claim.items() if needs_attention(status)}

    def _pair_up(self, line: int) -> None:
        """Pair each status of a line with its claim: by its text, or by its turn if a secret in it is masked."""
        if not (statuses := self._unpaired.pop(line, None)):
            return
        start = self._page.start_of_line(line)
        near = takewhile(lambda claim: claim.line <= line, self._page.claims_from(start))
        on_line = [claim for claim in near if claim.line == line]
        for status in statuses:
            free = [claim for claim in on_line if claim not in self._by_claim]
            same = [claim for claim in free if flat(claim.text) == flat(status.text)]
            if claim := next(iter(same or free), None) or self._page.heading_on(start):
                self._by_claim[claim] = status
