"""Memories under foldable headings, as one sequence of rows. A change moves single entries; it sorts nothing."""

from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import accumulate, chain
from typing import NamedTuple, overload

from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.review import Filter

_TWIN = "\0"  # sorts a twin right below its parent
_REBUILD_FROM = 500


class Heading(NamedTuple):
    state: State
    size: int
    folded: bool


class Groups(Sequence[Heading | Memory]):
    def __init__(self, memories: Mapping[str, Memory], folded: set[State]) -> None:
        self.memories = dict(memories)
        self._folded = folded
        self._held: dict[str, State] = {}
        self._texts: dict[str, str] = {}
        self._search: tuple[list[str], Filter] | None = None
        self._build()

    def __len__(self) -> int:
        return sum(self._rows(state) for state in State)

    @overload
    def __getitem__(self, index: int) -> Heading | Memory: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Heading | Memory]: ...
    def __getitem__(self, index: int | slice) -> Heading | Memory | Sequence[Heading | Memory]:
        if isinstance(index, slice):
            return [self[each] for each in range(*index.indices(len(self)))]
        for state, keys in self._keys.items():
            if index < (rows := self._rows(state)):
                heading = Heading(state, len(keys), state in self._folded)
                return self.memories[keys[index - 1].rpartition(_TWIN)[2]] if index else heading
            index -= rows
        raise IndexError(index)

    def holds(self, ref: str) -> bool:
        return self._find(ref) is not None

    def prepare_search(self) -> tuple[list[str], Filter]:
        """All keys in the order of the screen, and a filter over their memories."""
        if self._search is None:
            keys, memories = list(chain.from_iterable(self._keys.values())), self.memories
            search = Filter([memories.get(key) or memories[key.rpartition(_TWIN)[2]] for key in keys], self._texts)
            self._search = keys, search.prepared()
        return self._search

    def narrowed(self, query: str) -> "Groups":
        """A view of those that match. It holds until the next `update`."""
        keys, search = self.prepare_search()
        rows, view = search.rows(query), copy(self)
        cuts = [bisect_left(rows, end) for end in accumulate(map(len, self._keys.values()), initial=0)]
        view._keys = {state: [keys[row] for row in rows[cuts[n] : cuts[n + 1]]] for n, state in enumerate(self._keys)}
        return view

    def has_rows_of(self, other: "Groups") -> bool:
        return self._keys == other._keys

    def refs(self, state: State) -> set[str]:
        return {key.rpartition(_TWIN)[2] for key in self._keys[state]}

    def group_of(self, ref: str) -> State | None:
        return self._place(self.memories[ref])[0] if ref in self.memories else None

    def start_of(self, state: State) -> int:
        return sum(self._rows(each) for each in list(State)[: list(State).index(state)])

    def position_of(self, ref: str) -> int | None:
        found = self._find(ref)
        return None if found is None or found[0] in self._folded else self.start_of(found[0]) + 1 + found[1]

    def update(self, refs: set[str], now: Mapping[str, Memory], held: str = "") -> None:
        """The `held` memory stays in its group for now, so that a second key still finds it under the cursor."""
        if not (refs or held or self._held):
            return
        held_in, self._search = self.group_of(held), None
        moving = {*refs, *self._held, held}
        moving |= {twin for ref in moving for twin in self._twins.get(ref, ())}
        for ref in filter(self.memories.__contains__, moving) if len(refs) < _REBUILD_FROM else ():
            state, key = self._place(self.memories[ref])
            del self._keys[state][bisect_left(self._keys[state], key)]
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
            state, key = self._place(self.memories[ref])
            insort(self._keys[state], key)
            self._note_twin(self.memories[ref])

    def _find(self, ref: str) -> tuple[State, int] | None:
        """Its group, and its index there."""
        if ref not in self.memories:
            return None
        state, key = self._place(self.memories[ref])
        at = bisect_left(self._keys[state], key)
        return (state, at) if self._keys[state][at : at + 1] == [key] else None

    def _note_twin(self, memory: Memory) -> None:
        if memory.parent:
            self._twins.setdefault(memory.parent, set()).add(memory.ref)

    def _build(self) -> None:
        self._keys: dict[State, list[str]] = {state: [] for state in State}
        self._held = {}
        self._twins: dict[str, set[str]] = {}
        for ref, memory in self.memories.items():
            state, key = memory.state, ref
            if memory.parent or memory.seal:
                state, key = self._place(memory)
                self._note_twin(memory)
            self._keys[state].append(key)
        for keys in self._keys.values():
            keys.sort()

    def _place(self, memory: Memory) -> tuple[State, str]:
        """A broken seal goes first, with the files that cannot be read."""
        parent = self.memories.get(memory.parent) if memory.seal != "broken" and memory.state != State.UNKNOWN else None
        lead = parent or memory
        state = self._held.get(lead.ref) or (State.UNKNOWN if lead.seal == "broken" else lead.state)
        return state, f"{parent.ref}{_TWIN}{memory.ref}" if parent else memory.ref

    def _rows(self, state: State) -> int:
        size = len(self._keys[state])
        return size and (1 if state in self._folded else size + 1)
