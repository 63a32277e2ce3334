"""Who links to whom, kept up to date as memories change."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from reviewer.memory.chain import groups, walk
from reviewer.memory.model import Memory


class Link(NamedTuple):
    ref: str
    distance: int  # negative for a predecessor, 0 for the memory itself
    memory: Memory | None  # None: the link dangles


class Links:
    def __init__(self, memories: Mapping[str, Memory]) -> None:
        self._memories = memories
        self._sources: defaultdict[str, set[str]] = defaultdict(set)  # by the last part of a link
        self._named: defaultdict[str, set[str]] = defaultdict(set)
        self.renamed: dict[str, str] = {}  # where each ref that was given up leads now
        self._cycles: set[str] | None = None
        self._ends: dict[str, list[str]] = {}
        for memory in memories.values():
            self.add(memory)

    def add(self, memory: Memory) -> None:
        """Index a memory's links and name."""
        # Entries are never removed: each is checked against the memories when read.
        self.changed()
        for link in memory.contradicted_by + memory.superseded_by:
            self._sources[_last_part(link)].add(memory.ref)
        if memory.name:
            self._named[memory.name].add(memory.ref)

    def changed(self) -> None:
        """Forget the cycles and ends that were worked out. Call it when a memory is gone."""
        self._cycles, self._ends = None, {}

    def follow(self, source: str, link: str) -> str:
        """Return the ref that a link means: itself, or else a neighbour with that `name:` or file name."""
        if link in self._memories:
            return link
        if self.renamed.get(link) in self._memories:
            return self.renamed[link]
        folder, last = source.rpartition("/")[0], _last_part(link)
        named = [ref for ref in self.named(link) if ref.rpartition("/")[0] == folder]
        if len(named) == 1:
            return named[0]
        # A Claude Code store can be opened alone or with its siblings, which adds a folder to each ref.
        beside = f"{folder}/{last}" if folder else last
        note = self._memories.get(beside)
        return beside if note and note.name and beside != source else link

    def named(self, name: str) -> list[str]:
        known = (self._memories.get(ref) for ref in sorted(self._named.get(name, ())))
        return [memory.ref for memory in known if memory and memory.name == name]

    def successors(self, ref: str) -> list[str]:
        memory = self._memories.get(ref)
        return [self.follow(ref, link) for link in memory.successors] if memory else []

    def predecessors(self, ref: str) -> list[str]:
        memory = self._memories.get(ref)
        names = {_last_part(ref), memory.name if memory else ""}
        names.update(_last_part(old) for old, new in self.renamed.items() if new == ref)
        sources = set().union(*(self._sources.get(name, ()) for name in names))
        return sorted(source for source in sources if ref in self.successors(source))

    def is_on_cycle(self, ref: str) -> bool:
        """Tell whether a memory's successors lead back to it. One pass answers for all memories."""
        cycles = self._cycles
        if cycles is None:
            found = groups(self._linking(), self.successors)
            rings = (group for group in found if len(group) > 1 or group[0] in self.successors(group[0]))
            self._cycles = cycles = {member for ring in rings for member in ring}
        return ref in cycles

    def ends(self, ref: str) -> list[str]:
        """Return the refs at which a memory's links end. Each link is followed once until something changes."""
        ends = self._ends

        def not_yet_followed(source: str) -> list[str]:
            return [other for other in self._onward(source) if other not in ends]

        for group in () if ref in ends else groups([ref], not_yet_followed):
            onward = [other for member in group for other in self._onward(member)]
            reached = (ends.get(other, []) if self._onward(other) else [other] for other in onward)
            ends.update(dict.fromkeys(group, list(dict.fromkeys(end for found in reached for end in found))))
        return ends[ref]

    def _linking(self) -> list[str]:
        return [memory.ref for memory in list(self._memories.values()) if memory.successors]

    def _onward(self, ref: str) -> list[str]:
        memory = self._memories.get(ref)
        return [] if memory and memory.current else self.successors(ref)

    def chain(self, ref: str) -> list[Link]:
        """Return a memory with its predecessors and successors, oldest first, or nothing if it has neither."""
        later = {other: far for other, far in walk(ref, self.successors) if other != ref}
        earlier = {other: -far for other, far in walk(ref, self.predecessors) if other != ref}
        distances = {**earlier, **later, ref: 0} if earlier or later else {}
        ordered = sorted(distances, key=lambda other: (distances[other], other))
        return [Link(other, distances[other], self._memories.get(other)) for other in ordered]


def _last_part(ref: str) -> str:
    return ref.rpartition("/")[2]
