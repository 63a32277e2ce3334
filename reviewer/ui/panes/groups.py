"""Memories under foldable headings, as one sequence of rows. A change moves only its own rows."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import accumulate, chain
from typing import NamedTuple, overload

from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.review import Filter

INSTRUCTIONS = "instruction files"  # the name of the last group
# It joins the parts of a sort key, of which the ref is the last. It sorts a derived twin right below its parent.
_JOINT = "\0"
_REBUILD_FROM = 500  # changed memories


class Heading(NamedTuple):
    group: str  # a state, or a folder with a slash at its end
    size: int
    folded: bool


class Groups(Sequence[Heading | Memory]):
    def __init__(
        self,
        memories: Mapping[str, Memory],
        folded: set[str],
        by_folder: bool = False,
        ranks: Mapping[str, int] | None = None,
    ) -> None:
        """Sort the memories into groups.

        `ranks` order the refs, where their names should not. They stay as given, so that no row jumps away.
        """
        self.memories = dict(memories)
        self._folded = folded
        self._by_folder, self._ranks = by_folder, ranks
        self._held: dict[str, str] = {}
        self._texts: dict[str, str] = {}
        self._search: tuple[list[str], Filter] | None = None
        self._known_starts: tuple[frozenset[str], list[int]] | None = None
        self._build()

    def __len__(self) -> int:
        return self._starts()[-1]

    @overload
    def __getitem__(self, index: int) -> Heading | Memory: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Heading | Memory]: ...
    def __getitem__(self, index: int | slice) -> Heading | Memory | Sequence[Heading | Memory]:
        if isinstance(index, slice):
            return [self[row] for row in range(*index.indices(len(self)))]
        starts = self._starts()
        if not 0 <= index < starts[-1]:
            raise IndexError(index)
        number = bisect_right(starts, index) - 1
        group, row = self._order[number], index - starts[number]
        keys = self._keys[group]
        return self.memories[_ref(keys[row - 1])] if row else Heading(group, len(keys), group in self._folded)

    def holds(self, ref: str) -> bool:
        return self._find(ref) is not None

    def prepare_search(self, bodies: Mapping[str, str] | None = None) -> tuple[list[str], Filter]:
        """Return all keys in the order of the screen, and a filter over their memories."""
        if self._search is None:
            keys, memories = list(chain.from_iterable(map(self._keys.__getitem__, self._order))), self.memories
            search = Filter([memories.get(key) or memories[_ref(key)] for key in keys], self._texts, bodies)
            self._search = keys, search.prepared()
        return self._search

    def forget_search(self) -> None:
        self._search = None

    def narrowed(self, query: str, bodies: Mapping[str, str] | None = None) -> "Groups":
        """Return a view of the memories that match a query. It holds until the next `update`."""
        keys, search = self.prepare_search(bodies)
        rows, view = search.rows(query), copy(self)
        cuts = [bisect_left(rows, end) for end in accumulate((len(self._keys[g]) for g in self._order), initial=0)]
        view._keys = {group: [keys[row] for row in rows[cuts[n] : cuts[n + 1]]] for n, group in enumerate(self._order)}
        view._known_starts = None
        return view

    def refs(self, group: str) -> set[str]:
        return set(map(_ref, self._keys[group]))

    def refs_in_sight(self) -> set[str]:
        return {ref for group in self._order if group not in self._folded for ref in self.refs(group)}

    def group_of(self, ref: str) -> str | None:
        return self._place(self.memories[ref])[0] if ref in self.memories else None

    def start_of(self, group: str) -> int | None:
        return self._starts()[self._order.index(group)] if self._keys.get(group) else None

    def position_of(self, ref: str) -> int | None:
        found = self._find(ref)
        return None if found is None or found[0] in self._folded else (self.start_of(found[0]) or 0) + 1 + found[1]

    def update(self, refs: set[str], now: Mapping[str, Memory], held: str = "") -> None:
        """Move the memories that have changed to their new places.

        The `held` memory stays in its group for now, so that a second key still finds it under the cursor.
        """
        if not (refs or held or self._held):
            return
        held_in, self._search, self._known_starts = self.group_of(held), None, None
        moving = {*refs, *self._held, held}
        moving |= {twin for ref in moving for twin in self._twins.get(ref, ())}
        for ref in filter(self.memories.__contains__, moving) if len(refs) < _REBUILD_FROM else ():
            group, key = self._place(self.memories[ref])
            del self._keys[group][bisect_left(self._keys[group], key)]
        for ref in refs:
            self._texts.pop(ref, None)
            if (memory := now.get(ref)) is None:
                self.memories.pop(ref, None)
            else:
                self.memories[ref] = memory
        if len(refs) >= _REBUILD_FROM:
            self._build()
            return
        self._held = {held: held_in} if held_in else {}
        for ref in filter(self.memories.__contains__, moving):
            group, key = self._place(self.memories[ref])
            insort(self._keys.setdefault(group, []), key)
            self._record_twin(self.memories[ref])
        if len(self._keys) != len(self._order):
            self._put_in_order()

    def _find(self, ref: str) -> tuple[str, int] | None:
        """Return a memory's group and its index there."""
        if ref not in self.memories:
            return None
        group, key = self._place(self.memories[ref])
        at = bisect_left(keys := self._keys.get(group, []), key)
        return (group, at) if keys[at : at + 1] == [key] else None

    def _record_twin(self, memory: Memory) -> None:
        if memory.parent:
            self._twins.setdefault(memory.parent, set()).add(memory.ref)

    def _build(self) -> None:
        keys: defaultdict[str, list[str]] = defaultdict(list, {group: [] for group in (*State, INSTRUCTIONS)})
        self._held = {}
        self._twins: dict[str, set[str]] = {}
        is_plain = not self._by_folder and self._ranks is None
        for ref, memory in self.memories.items():
            if is_plain and not (memory.parent or memory.seal or memory.is_instructions):
                keys[memory.state].append(ref)
            else:
                group, key = self._place(memory)
                keys[group].append(key)
                self._record_twin(memory)
        self._keys = {group: sorted(unsorted) for group, unsorted in keys.items()}
        self._put_in_order()

    def _put_in_order(self) -> None:
        """Order the groups. Under a sort, the folder with the first memory comes first."""
        folders = sorted(group for group in self._keys if group.endswith("/"))
        self._order = [*State, *(folders if self._ranks is None else sorted(folders, key=lambda g: self._keys[g][:1]))]
        self._order.append(INSTRUCTIONS)
        self._known_starts = None

    def _starts(self) -> list[int]:
        """Return the row of each group's heading, and then the count of all rows."""
        if self._known_starts is None or self._known_starts[0] != self._folded:
            sizes = ((len(self._keys[group]), group in self._folded) for group in self._order)
            rows = (size and (1 if folded else size + 1) for size, folded in sizes)
            self._known_starts = frozenset(self._folded), list(accumulate(rows, initial=0))
        return self._known_starts[1]

    def _place(self, memory: Memory) -> tuple[str, str]:
        """Return a memory's group and sort key. A broken lock goes first, with the files that cannot be read."""
        lead = (None if _needs_attention(memory) else self.memories.get(memory.parent)) or memory
        group: str = State.UNKNOWN if _needs_attention(lead) else lead.state
        if lead.is_instructions and group != State.UNKNOWN:
            group = INSTRUCTIONS
        elif self._by_folder and group != State.UNKNOWN:
            group = f"{lead.ref.rpartition('/')[0]}/"
        rank = "" if self._ranks is None else f"{self._ranks.get(lead.ref, len(self._ranks)):09}{_JOINT}"
        return self._held.get(lead.ref) or group, rank + lead.ref + ("" if lead is memory else _JOINT + memory.ref)


def _needs_attention(memory: Memory) -> bool:
    return memory.seal == "broken" or memory.state == State.UNKNOWN


def _ref(key: str) -> str:
    return key.rpartition(_JOINT)[2]
