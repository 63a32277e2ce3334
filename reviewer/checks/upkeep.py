"""Find notes to revive after a retraction, and settled or expired ones to archive. This needs no judge."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from reviewer.findings import categories
from reviewer.findings.finding import Finding, Origin, about
from reviewer.findings.remedies.states import is_revivable
from reviewer.ledger import versions
from reviewer.memory.dates import DAY, day
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.stash.history import retired_at
from reviewer.stash.stash import Stash

if TYPE_CHECKING:
    from reviewer.analysis.context import ScanContext


def detect(context: "ScanContext") -> Iterator[Finding]:
    return upkeep(context.stash, context.memories)


def upkeep(stash: Stash, memories: Iterable[Memory]) -> Iterator[Finding]:
    """Yield a finding for each of these memories that has expired, can be revived, or is long settled."""
    now = stash.settings.clock()
    for memory in memories:
        if not memory.retirable or memory.parent:
            continue
        if memory.current and memory.expired(now):
            reason = f"It expired on {day(memory.expires or 0)}."
            yield about([memory], categories.EXPIRED, Origin("expired"), reason, "expired")
        elif is_revivable(memory, stash):
            reason = f"What replaced it, {' and '.join(memory.successors)}, has been found wrong."
            yield about([memory], categories.REVIVABLE, Origin("successor-retracted"), reason, "revive")
        elif memory.state == State.CONTRADICTED and (days := _days_settled(stash, memory, now)):
            reason = f"It is known to be wrong, and its successor has stood for {days} days."
            yield about([memory], categories.UNWANTED, Origin("long-settled"), reason, "settled")


def _days_settled(stash: Stash, memory: Memory, now: float) -> int:
    """Return for how many days a memory's successors have stood, or 0 if it is too soon to archive it.

    A mark that was there at the first look counts as being as old as its successor.
    """
    ends = [stash.memories.get(ref) for ref in stash.links.ends(memory.ref)]
    if not ends or not all(end and end.current and end.since is not None for end in ends):
        return 0
    since = max(end.since or 0 for end in ends if end)
    if versions.ever_had_other_state(stash.ledger, memory.ref, State.CONTRADICTED.value):
        since = max(since, retired_at(stash, memory.ref))
    days = int((now - since) // DAY)
    return days if days >= stash.settings.archive_after_days else 0
