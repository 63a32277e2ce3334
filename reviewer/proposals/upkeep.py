"""Proposals that need no judge: revive after a retraction, and archive what is settled or expired."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reviewer.judges.verdict import BUILTIN
from reviewer.memory.dates import DAY, day
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.proposals.findings import Finding, about
from reviewer.proposals.resolve import is_revivable
from reviewer.stash.history import retired_at
from reviewer.stash.stash import Stash


def upkeep(stash: Stash, memories: Iterable[Memory]) -> Iterator[Finding]:
    now = stash.settings.clock()
    for memory in memories:
        if memory.hot or memory.parent:
            continue
        if memory.current and memory.expired(now):
            reason = f"It expired on {day(memory.expires or 0)}."
            yield replace(
                about([memory], "none", BUILTIN, reason, "expired"), kind="archive", state=memory.state, expiry=True
            )
        elif memory.state == State.SUPERSEDED and is_revivable(memory, stash):
            reason = f"What replaced it, {' and '.join(memory.successors)}, has been found wrong."
            yield replace(about([memory], "none", BUILTIN, reason, "revive"), kind="revive")
        elif memory.state == State.CONTRADICTED and (days := _days_settled(stash, memory, now)):
            reason = f"It is known to be wrong, and its successor has stood for {days} days."
            yield replace(about([memory], "none", BUILTIN, reason, "settled"), kind="archive", state=memory.state)


def _days_settled(stash: Stash, memory: Memory, now: float) -> int:
    """0 until it is long enough. A mark that was there at the first look is as old as its successor."""
    ends = [stash.memories.get(ref) for ref in stash.links.ends(memory.ref)]
    if not ends or not all(end and end.current and end.since is not None for end in ends):
        return 0
    since = max(end.since or 0 for end in ends if end)
    query = "SELECT 1 FROM versions WHERE ref = ? AND state != ? LIMIT 1"
    if stash.ledger.value(query, memory.ref, State.CONTRADICTED.value):
        since = max(since, retired_at(stash, memory.ref))
    days = int((now - since) // DAY)
    return days if days >= stash.settings.archive_after_days else 0
