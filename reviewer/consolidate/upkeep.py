"""Proposals that need no judge: revive after a retraction, and archive what is settled or expired."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reviewer.consolidate.findings import Finding, about
from reviewer.consolidate.notes import BUILTIN
from reviewer.consolidate.resolve import is_revivable
from reviewer.ledger.collection import Collection
from reviewer.ledger.history import retired_at
from reviewer.memory.dates import DAY, day
from reviewer.memory.model import Memory
from reviewer.memory.states import State


def upkeep(collection: Collection, memories: Iterable[Memory]) -> Iterator[Finding]:
    now = collection.settings.clock()
    for memory in memories:
        if memory.hot or memory.parent:
            continue
        if memory.current and memory.expired(now):
            reason = f"It expired on {day(memory.expires or 0)}."
            yield replace(
                about([memory], "none", BUILTIN, reason, "expired"), kind="archive", state=memory.state, expiry=True
            )
        elif memory.state == State.SUPERSEDED and is_revivable(memory, collection):
            reason = f"What replaced it, {' and '.join(memory.successors)}, has been found wrong."
            yield replace(about([memory], "none", BUILTIN, reason, "revive"), kind="revive")
        elif memory.state == State.CONTRADICTED and (days := _days_settled(collection, memory, now)):
            reason = f"It is known to be wrong, and its successor has stood for {days} days."
            yield replace(about([memory], "none", BUILTIN, reason, "settled"), kind="archive", state=memory.state)


def _days_settled(collection: Collection, memory: Memory, now: float) -> int:
    """0 until it is long enough. A mark that was there at the first look is as old as its successor."""
    ends = [collection.memories.get(ref) for ref in collection.links.ends(memory.ref)]
    if not ends or not all(end and end.current and end.since is not None for end in ends):
        return 0
    since = max(end.since or 0 for end in ends if end)
    query = "SELECT 1 FROM versions WHERE ref = ? AND state != ? LIMIT 1"
    if collection.ledger.value(query, memory.ref, State.CONTRADICTED.value):
        since = max(since, retired_at(collection, memory.ref))
    days = int((now - since) // DAY)
    return days if days >= collection.settings.archive_after_days else 0
