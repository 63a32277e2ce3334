"""How the list of memories is grouped and sorted, and the figures that it shows for each note."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from rich.cells import cell_len
from textual.content import Content

from reviewer.memory.model import Memory
from reviewer.review import Freshness
from reviewer.ui.memory_rows import Columns
from reviewer.ui.panes.groups import Groups
from reviewer.ui.text import FAINT, WARNING, line

SORTS = ("name", "findings", "freshness", "age")
_NAMES_MEASURED = 300


class Arrangement:
    def __init__(self) -> None:
        self.by_folder: bool | None = None  # None: by agent where there are several, and else by state
        self.sort = SORTS[0]
        self.findings: Counter[str] = Counter()
        self.freshness: Mapping[str, Freshness] = {}
        self.columns = Columns()

    def __str__(self) -> str:
        return f"by {'folder' if self.columns.in_folder else 'state'} · sorted by {self.sort}"

    def groups(self, memories: Mapping[str, Memory], folded: set[str]) -> Groups:
        memories = dict(memories)
        self.measure(memories)
        ranked = sorted(sorted(memories.values()), key=self._rank()) if self.sort != "name" else None
        ranks = None if ranked is None else {memory.ref: rank for rank, memory in enumerate(ranked)}
        return Groups(memories, folded, self.columns.in_folder, ranks)

    def measure(self, memories: Mapping[str, Memory]) -> None:
        sample = list(islice(memories.values(), _NAMES_MEASURED))
        in_folder = len({each.store for each in sample}) > 1 if self.by_folder is None else self.by_folder
        widths = sorted(cell_len(each.ref.rpartition("/")[2] if in_folder else each.ref) for each in sample)
        self.columns = Columns(max(20, widths[len(widths) * 19 // 20] if widths else 0), in_folder)

    def figures(self, memory: Memory) -> Content:
        count, known = self.findings[memory.ref], self.freshness.get(memory.ref, Freshness())
        proposals, holding = f"●{count}" if count else "", f"{known.holding}/{known.cited}" if known.cited else ""
        return line(
            (f"{proposals:>4}" if self.findings else "", WARNING),
            (f"{holding:>8}" if self.freshness else "", WARNING if known.stale else FAINT),
        )

    def _rank(self) -> Callable[[Memory], Any]:
        if self.sort == "findings":
            return lambda memory: -self.findings[memory.ref]
        if self.sort == "freshness":
            return lambda memory: self.freshness.get(memory.ref, Freshness()).rank
        return lambda memory: -(memory.since or 0)
