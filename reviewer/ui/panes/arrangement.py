"""How the list of memories is grouped and sorted, and the figures that it shows for each note."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import islice
from math import inf
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from textual.content import Content

from reviewer.memory.model import Memory
from reviewer.review import Freshness
from reviewer.review.slimming import Size
from reviewer.ui.memory_rows import Columns
from reviewer.ui.panes.groups import Groups
from reviewer.ui.text import ACCENT, MUTED, WARNING, line
from reviewer.ui.verdict_view import found_cell, read_cell

if TYPE_CHECKING:
    from reviewer.review.audit import Tally

SORTS = ("name", "findings", "freshness", "age", "wrong", "unread", "size", "loaded")
BY_SIZE = ("size", "loaded")
_NAMES_MEASURED = 300


class Arrangement:
    """The person's choice of grouping and sort, with the figures that these need."""

    def __init__(self) -> None:
        self.by_folder: bool | None = None  # None: by agent where there are several, and else by state
        self.sort = SORTS[0]
        self.findings: Counter[str] = Counter()
        self.freshness: Mapping[str, Freshness] = {}
        self.sizes: Mapping[str, Size] = {}
        self.columns = Columns()
        self.tallies: Mapping[str, Tally] | None = None

    def __str__(self) -> str:
        return f"by {'folder' if self.columns.in_folder else 'state'} · sorted by {self.sort}"

    def groups(self, memories: Mapping[str, Memory], folded: set[str]) -> Groups:
        memories = dict(memories)
        self._measure_columns(memories)
        ranked = sorted(sorted(memories.values()), key=self._rank()) if self.sort != "name" else None
        ranks = None if ranked is None else {memory.ref: rank for rank, memory in enumerate(ranked)}
        return Groups(memories, folded, self.columns.in_folder, ranks)

    def _measure_columns(self, memories: Mapping[str, Memory]) -> None:
        sample = list(islice(memories.values(), _NAMES_MEASURED))
        has_several_agents = len({memory.store for memory in sample if memory.in_stash}) > 1
        in_folder = has_several_agents if self.by_folder is None else self.by_folder
        widths = sorted(cell_len(memory.ref.rpartition("/")[2] if in_folder else memory.ref) for memory in sample)
        self.columns = Columns(max(20, widths[len(widths) * 19 // 20] if widths else 0), in_folder)

    def figures(self, memory: Memory) -> Content:
        """Return a row's proposals, what readers found in the note, and how much of it they have read."""
        count = self.findings[memory.ref]
        cells = [line((f"●{count}" if count else "", WARNING))]
        if self.sort == "freshness":
            known = self.freshness.get(memory.ref, Freshness())
            lost = known.cited - known.holding
            cells.append(line((f"{lost} of {known.cited} names stale" if lost else "", WARNING)))
        elif self.sort in BY_SIZE:
            size = self.sizes.get(memory.ref)
            cells.append(line((str(size), ACCENT if size.at_start else MUTED)) if size else line())
        elif self.tallies is not None and memory.current and not memory.parent:
            tally = self.tallies.get(memory.ref)
            cells += [found_cell(tally) if tally else line(), read_cell(tally)]
        return line(*(line("  ", cell) for cell in cells if cell))

    def _rank(self) -> Callable[[Memory], Any]:
        if self.sort == "findings":
            return lambda memory: -self.findings[memory.ref]
        if self.sort == "freshness":
            return lambda memory: self.freshness.get(memory.ref, Freshness()).rank
        if self.sort in BY_SIZE:
            return lambda memory: self.sizes.get(memory.ref, Size()).rank(self.sort == "loaded")
        if self.sort == "wrong":
            return self._rank_by_wrong
        if self.sort == "unread":
            return self._rank_by_unread
        return lambda memory: -(memory.since or 0)

    def _rank_by_wrong(self, memory: Memory) -> tuple[int, int]:
        tally = (self.tallies or {}).get(memory.ref)
        return (-tally.wrong, -tally.due) if tally else (0, 0)

    def _rank_by_unread(self, memory: Memory) -> float:
        """Rank a note by its claims to read.

        One that was never counted is wholly unread, and a spent one needs no reading.
        """
        tally = (self.tallies or {}).get(memory.ref)
        return -inf if tally is None else 0 if tally.spent else -tally.to_read
