"""Walks along successor links, which go from old to new."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

Neighbours = Callable[[str], Iterable[str]]


def walk(start: str, neighbours: Neighbours) -> Iterator[tuple[str, int]]:
    """Each ref that `start` leads to, once, with its distance. `start` itself comes up only in a cycle."""
    seen: set[str] = set()
    waiting = deque([(start, 0)])
    while waiting:
        ref, distance = waiting.popleft()
        for neighbour in neighbours(ref):
            if neighbour not in seen:
                seen.add(neighbour)
                yield neighbour, distance + 1
                waiting.append((neighbour, distance + 1))


def leads_to(start: str, goal: str, neighbours: Neighbours) -> bool:
    return start == goal or any(ref == goal for ref, _ in walk(start, neighbours))
