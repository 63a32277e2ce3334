"""Who links to whom, kept up to date as memories change."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from reviewer.memory.chain import walk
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
        for memory in memories.values():
            self.add(memory)

    def add(self, memory: Memory) -> None:
        """Entries are never removed: each is checked against the memories when read."""
        for link in memory.contradicted_by + memory.superseded_by:
            self._sources[_last_part(link)].add(memory.ref)
        if memory.name:
            self._named[memory.name].add(memory.ref)

    def follow(self, source: str, link: str) -> str:
        """The ref that a link means: itself, else a neighbour by that `name:` or file name."""
        if link in self._memories:
            return link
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
        sources = set().union(*(self._sources.get(name, ()) for name in names))
        return sorted(source for source in sources if ref in self.successors(source))

    def ends(self, ref: str) -> list[str]:
        """Where following a memory's links stops."""
        return [end for end, _ in walk(ref, self._onward) if not self._onward(end)]

    def _onward(self, ref: str) -> list[str]:
        memory = self._memories.get(ref)
        return [] if memory and memory.current else self.successors(ref)

    def chain(self, ref: str) -> list[Link]:
        """Oldest first. Empty for a memory with no link either way."""
        later = {other: far for other, far in walk(ref, self.successors) if other != ref}
        earlier = {other: -far for other, far in walk(ref, self.predecessors) if other != ref}
        distances = {**earlier, **later, ref: 0} if earlier or later else {}
        ordered = sorted(distances, key=lambda other: (distances[other], other))
        return [Link(other, distances[other], self._memories.get(other)) for other in ordered]


def _last_part(ref: str) -> str:
    return ref.rpartition("/")[2]
