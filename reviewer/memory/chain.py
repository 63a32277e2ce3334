"""Walks along successor links, which go from old to new."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

Neighbours = Callable[[str], Iterable[str]]


def walk(start: str, neighbours: Neighbours) -> Iterator[tuple[str, int]]:
    """Yield each ref that `start` leads to, once, with its distance. `start` comes up only in a cycle."""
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


def groups(refs: Iterable[str], neighbours: Neighbours) -> Iterator[list[str]]:
    """Yield the groups of refs that lead to each other, by Tarjan's method.

    Each group comes after all those that it leads to.
    """
    order: dict[str, int] = {}
    lowest: dict[str, int] = {}  # only of refs whose group is still open
    unplaced: list[str] = []
    path: list[tuple[str, Iterator[str], int]] = []

    def enter(ref: str) -> None:
        order[ref] = lowest[ref] = len(order)
        path.append((ref, iter(neighbours(ref)), len(unplaced)))
        unplaced.append(ref)

    for start in refs:
        if start not in order:
            enter(start)
        while path:
            ref, onward, position = path[-1]
            if (other := next(onward, None)) is not None:
                if other not in order:
                    enter(other)
                elif other in lowest:
                    lowest[ref] = min(lowest[ref], order[other])
                continue
            path.pop()
            if lowest[ref] < order[ref]:
                lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[ref])
                continue
            group, unplaced[position:] = unplaced[position:], []
            for member in group:
                del lowest[member]
            yield group
