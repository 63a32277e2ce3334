"""What others changed since the person last looked, and seals that no longer hold."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from reviewer.errors import Stale
from reviewer.ledger import actions, versions
from reviewer.ledger.collection import Collection
from reviewer.ledger.marks import SEAL, UNSEEN, Sealed, Unseen
from reviewer.ledger.plan import Plan
from reviewer.memory.diff import FileChange
from reviewer.memory.digests import digest_of
from reviewer.memory.states import State

ChangeKind = Literal["added", "edited", "restated", "unlocked", "deleted"]


class Change(NamedTuple):
    ref: str
    kind: ChangeKind  # restated: the header says something else, over the same body
    at: float
    before: str | None  # digests
    after: str | None
    seal_broken: bool = False


def list_changes(collection: Collection) -> list[Change]:
    """Broken seals first, then deletions, then the newest."""
    found = {}
    for ref, value in collection.ledger.marks(UNSEEN).items():
        unseen = Unseen(*json.loads(value))
        found[ref] = Change(
            ref, _kind(collection, ref, unseen.before, unseen.after), unseen.at, unseen.before, unseen.after
        )
    found |= {change.ref: change for change in broken_seals(collection)}
    return sorted(found.values(), key=lambda c: (not c.seal_broken, c.kind != "deleted", -c.at, c.ref))


def count_changes(collection: Collection) -> int:
    unseen = {ref for (ref,) in collection.ledger.rows("SELECT key FROM marks WHERE kind = ?", UNSEEN)}
    return len(unseen.union(change.ref for change in broken_seals(collection)))


def broken_seals(collection: Collection) -> list[Change]:
    broken = []
    for ref, value in collection.ledger.marks(SEAL).items():
        memory = collection.memories.get(ref)
        if memory is None or memory.seal == "broken":
            sealed, now = Sealed(*json.loads(value)).digest, (memory.digest or None) if memory else None
            kind = _kind(collection, ref, sealed, now)
            if kind == "restated" and memory and not memory.hot:
                kind = "unlocked"
            latest = versions.latest(collection.ledger, [ref]).get(ref)
            broken.append(Change(ref, kind, latest.at if latest else collection.settings.clock(), sealed, now, True))
    return broken


def _kind(collection: Collection, ref: str, before: str | None, after: str | None) -> ChangeKind:
    if before is None or after is None:
        return "deleted" if after is None else "added"
    query = "SELECT count(DISTINCT body) FROM versions WHERE ref = ? AND digest IN (?, ?)"
    return "edited" if collection.ledger.value(query, ref, before, after) > 1 else "restated"


def diff_of(collection: Collection, change: Change) -> FileChange:
    blob = collection.ledger.blob
    return FileChange(collection.layout.path_of(change.ref), blob(change.before), blob(change.after))


def mark_seen(collection: Collection, changes: Sequence[Change]) -> Plan:
    """Accept the files as they now are. A broken seal is set again on the new text."""
    verb = "Resealed" if all(change.seal_broken and change.after for change in changes) else "Marked as seen:"
    plan = Plan(collection, "seen", f"{verb} {actions.named([change.ref for change in changes])}")
    for change in changes:
        _expect(plan, change)
        plan.set_mark(UNSEEN, change.ref, None)
        if change.seal_broken and change.after:
            actions.add_lock(plan, change.ref)
        elif change.seal_broken:
            plan.set_mark(SEAL, change.ref, None)
    return plan.settle()


def revert(collection: Collection, changes: Sequence[Change]) -> Plan:
    """Bring back the earlier version. An added memory had none, so it is archived: nothing is deleted."""
    plan = Plan(collection, "revert", f"Restored the earlier {actions.named([c.ref for c in changes])}")
    if all(change.kind == "added" for change in changes):
        plan.summary = f"Archived the added {actions.named([c.ref for c in changes])}"
    for change in changes:
        _expect(plan, change)
        if change.before is None:
            actions.add_retirement(plan, change.ref, State.ARCHIVED, None)
        plan.set_mark(UNSEEN, change.ref, None)
    plan.settle()
    for change in changes:
        if change.before is not None:
            _write_version(plan, change.ref, change.before)
    return plan.checked()


def revert_to(collection: Collection, ref: str, digest: str, force: bool) -> Plan:
    """Bring back any stored version, byte for byte."""
    plan = Plan(collection, "revert", f"Restored version {digest[:8]} of {ref}")
    memory = collection.memories.get(ref)
    if memory:
        plan.expect(memory)
        actions.confirm_hot([memory], "replace", force)
    _write_version(plan, ref, digest)
    if memory and memory.seal == "intact":
        restored = plan.memory(ref)
        plan.set_mark(SEAL, ref, None)
        if restored and restored.hot:
            plan.seal(ref)
    return plan.checked()


def _write_version(plan: Plan, ref: str, digest: str) -> None:
    """The host's other files follow, but this one gets exactly the stored bytes."""
    path, data = plan.touch(ref), plan.collection.ledger.blob(digest)
    sealed, notes = plan.mark(SEAL, ref), list(plan.notes)
    plan.write(path, data)
    plan.settle()
    plan.write(path, data)
    plan.set_mark(SEAL, ref, sealed)
    plan.notes = notes


def _expect(plan: Plan, change: Change) -> None:
    """The person's own later operations do not make a change stale; another outside edit does."""
    path = plan.layout.path_of(change.ref)
    data = plan.read(path)
    found = None if data is None else digest_of(data)
    waiting = plan.mark(UNSEEN, change.ref)
    latest = versions.latest(plan.collection.ledger, [change.ref]).get(change.ref)
    still_listed = waiting and Unseen(*json.loads(waiting)).after == change.after
    if found != change.after and not (still_listed and latest and latest.digest == found):
        raise Stale(f"{path}: it has changed again, so nothing was written. Look at the new change.")
