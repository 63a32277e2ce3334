"""The past on two axes: what the stash believed on a date, and what was true on it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.ledger import operations, renames, versions
from reviewer.ledger.marked import with_marks
from reviewer.ledger.marks import HELD, SEAL
from reviewer.ledger.operations import Operation, Quote
from reviewer.markdown.diff import FileChange
from reviewer.memory.dates import day
from reviewer.memory.links import Links
from reviewer.memory.model import Memory
from reviewer.memory.states import CURRENT, RETIRED, State
from reviewer.stash.stash import Stash

OUTSIDE = "outside reviewer"


class Event(NamedTuple):
    """One entry of the history: an operation of ours, or a change that someone else made."""

    at: float
    who: str
    kind: str
    summary: str
    why: str = ""
    operation: int | None = None
    status: str = ""
    evidence: tuple[Quote, ...] = ()
    ref: str = ""
    before: str | None = None  # digests of that memory's versions
    after: str | None = None


def log(stash: Stash, limit: int = -1) -> list[Event]:
    """Return every operation as an event, newest first."""
    return [_event(operation) for operation in operations.newest(stash.ledger, limit)]


def timeline(stash: Stash, ref: str) -> list[Event]:
    """Return all that happened to one memory, by anyone, newest first."""
    ledger = stash.ledger
    known = versions.of_ref(ledger, ref)
    ours = {operation.id: _event(operation) for operation in operations.about(ledger, ref)}
    former_refs = {rename.at: rename.old for rename in renames.leading_to(ledger, ref)}
    events = []
    for previous, version in zip([None, *known], known, strict=False):
        before = previous.digest if previous else None
        if version.operation in ours:
            event = ours.pop(version.operation)
        elif previous and version.at in former_refs:
            event = Event(version.at, OUTSIDE, "renamed", f"Renamed from {former_refs[version.at]}")
        else:
            kind = _outside_kind(previous, version)
            event = Event(version.at, OUTSIDE, kind, f"{kind.capitalize()} {ref}")
        events.append(event._replace(ref=ref, before=before, after=version.digest))
    return sorted([*events, *reversed(ours.values())], key=lambda event: event.at)[::-1]


def _outside_kind(previous: versions.Version | None, version: versions.Version) -> str:
    if previous is None:
        return "first seen"
    if version.digest is None or previous.digest is None:
        return "deleted" if version.digest is None else "added"
    if previous.content_hash == version.content_hash:
        return "reformatted"
    return "restated" if previous.body == version.body else "edited"


def _event(operation: Operation) -> Event:
    return Event(
        operation.at,
        operation.actor,
        operation.kind,
        operation.summary,
        operation.reason,
        operation.id,
        operation.status,
        operation.evidence,
    )


def diffs_of(stash: Stash, event: Event) -> list[FileChange]:
    ledger = stash.ledger
    with suppress(Refused):  # erased by a purge
        if event.ref:
            return [FileChange(stash.host.path_of(event.ref), ledger.blob(event.before), ledger.blob(event.after))]
        return operations.writes_of(ledger, event.operation or 0)
    return []


def known_at(stash: Stash, moment: float) -> dict[str, Memory]:
    """Return the memories as the ledger had recorded them at that moment."""
    ledger = stash.ledger
    baseline = ledger.fact(versions.BASELINE)
    if baseline and moment < baseline["at"]:
        ledger.notices.append(f"The ledger starts on {day(baseline['at'])}; nothing is recorded before that.")
    sealed, held = (operations.marks_at(ledger, kind, moment) for kind in (SEAL, HELD))
    ref_then: dict[str, str] = {}
    for rename in renames.every(ledger):
        if rename.at > moment:
            ref_then[rename.new] = ref_then.pop(rename.old, rename.old)
    then = {}
    for ref, version in versions.latest_by(ledger, moment).items():
        with suppress(Refused):
            if (data := ledger.blob(version.digest)) is not None:
                memory = stash.host.summarise(ref_then.get(ref, ref), data)
                if memory.since is None:
                    memory = memory._replace(since=version.since, dated_by=version.dated_by)
                then[memory.ref] = with_marks(memory, sealed.get(ref), held.get(ref))
    return then


def true_at(stash: Stash, memories: Mapping[str, Memory], moment: float) -> dict[str, Memory]:
    """Return the memories that had begun by then, and that no successor, expiry or retirement had ended."""
    links = Links(memories)

    def ended(memory: Memory) -> bool:
        if memory.expired(moment) or memory.state == State.UNKNOWN:
            return True
        if memory.state in CURRENT:
            return False
        successors = [memories[ref] for ref in links.successors(memory.ref) if ref in memories]
        if successors:
            return any(successor.since is not None and successor.since <= moment for successor in successors)
        # Wrong, with nothing in its place: it was never true.
        return memory.state == State.CONTRADICTED or retired_at(stash, memory.ref) <= moment

    return {ref: m for ref, m in memories.items() if m.since is not None and m.since <= moment and not ended(m)}


def retired_at(stash: Stash, ref: str) -> float:
    """Return when the ledger recorded that a memory left the current set."""
    moment = operations.last_marked_at(stash.ledger, HELD, ref)
    for version in reversed(versions.of_ref(stash.ledger, ref)):
        if version.state not in RETIRED:
            break
        moment = version.at
    return float(stash.settings.clock() if moment is None else moment)
