"""Accepting or reverting what others changed."""

import json
from collections.abc import Sequence
from contextlib import suppress

from reviewer.disk.changeset import naming
from reviewer.errors import Refused, ReviewerError, Stale
from reviewer.hosts.host import body_of
from reviewer.ledger import versions
from reviewer.ledger.attempts import without_attempt
from reviewer.ledger.claim_locks import followed
from reviewer.ledger.marks import ATTEMPT, CLAIM_SEAL, SEAL, UNSEEN, Unseen, sealed_claims
from reviewer.markdown.document import parse_document
from reviewer.markdown.encoding import as_text, with_newline
from reviewer.markdown.merge import reapply
from reviewer.memory.digests import digest_of
from reviewer.memory.states import State
from reviewer.stash.changes import Change
from reviewer.stash.stash import Stash
from reviewer.text.visible import named
from reviewer.writes import actions, lifted
from reviewer.writes.plan import Plan
from reviewer.writes.put_back import with_locks_restored


def mark_seen(stash: Stash, changes: Sequence[Change]) -> Plan:
    """Accept the files as they now are. A broken seal is set again on the new text."""
    reseals = all(change.seal_broken and change.after and not change.claims for change in changes)
    verb = "Resealed" if reseals else "Marked as seen:"
    plan = Plan(stash, "seen", f"{verb} {named([change.ref for change in changes])}")
    for change in _drop_attempts(plan, changes):
        if change.lifted:
            lifted.add_let_go(plan, change.ref)
            continue
        _expect(plan, change)
        plan.set_mark(UNSEEN, change.ref, None)
        if change.claims:
            _let_go(plan, change)
        elif change.seal_broken and change.after:
            actions.add_lock(plan, change.ref)
        elif change.seal_broken:
            plan.set_mark(SEAL, change.ref, None)
    return plan.settle()


def _let_go(plan: Plan, change: Change) -> None:
    """End the broken locks of a change that the person accepts. A claim that was only moved stays locked there."""
    before = ""
    with suppress(ReviewerError):  # erased by a purge
        before = body_of(plan.stash.ledger.blob(change.before) or b"")
    after = body_of(plan.read(plan.host.path_of(change.ref)) or b"")
    sealed = sealed_claims(plan.mark(CLAIM_SEAL, change.ref))
    kept = (followed(lock, before, after, change.after or "") if lock in change.claims else lock for lock in sealed)
    plan.set_claim_seals(change.ref, list(filter(None, kept)))


def revert(stash: Stash, changes: Sequence[Change]) -> Plan:
    """Bring back the earlier version. An added memory had none, so it is archived: nothing is deleted."""
    names = named([change.ref for change in changes])
    plan = Plan(stash, "revert", f"Restored the earlier {names}")
    if all(change.kind == "added" for change in changes):
        plan.summary = f"Archived the added {names}"
    elif all(change.renamed_from for change in changes):
        plan.summary = f"Gave {names} the earlier name"
    elif all(change.attempt for change in changes):
        plan.summary = f"Kept {names} as locked"
    elif all(change.lifted for change in changes):
        plan.summary = f"Locked {names} again"
    unlocked = [change.ref for change in changes if change.lifted]
    changes = [change for change in _drop_attempts(plan, changes) if not change.lifted]
    for change in changes:
        _expect(plan, change)
        if change.before is None:
            actions.add_retirement(plan, change.ref, State.ARCHIVED, None)
        if change.claims and change.after:
            add_put_back(plan, change)  # the rest of the edit still waits to be seen
        else:
            plan.set_mark(UNSEEN, change.ref, None)
    plan.settle()
    for change in changes:
        if change.renamed_from:
            _rename_back(plan, change)
        elif change.before is not None and not (change.claims and change.after):
            _write_version(plan, change.ref, change.before)
    for ref in unlocked:
        lifted.add_lock_again(plan, ref)
    return plan.settle() if plan.has_touched else plan.checked()


def take(stash: Stash, change: Change) -> Plan:
    """Let a change that was put back or denied happen after all. A memory that was to be deleted is archived."""
    attempt, ref = change.attempt, change.ref
    if attempt is None:
        raise Refused(f"{ref}: this change was not put back or denied, so the file has it already.")
    plan = Plan(stash, "take", f"Took the agent's version of {ref}")
    memory = plan.expect(stash.find(ref))
    _drop_attempts(plan, [change])
    if attempt.moved_to:
        plan.move(ref, attempt.moved_to)
        stash.host.follow_move(plan, ref, attempt.moved_to, stash.memories)
        return plan.checked()
    if attempt.wanted is None:
        plan.summary = f"Archived {ref}, which the agent had deleted"
        actions.add_unlock(plan, memory)
        actions.add_retirement(plan, ref, State.ARCHIVED, None)
        return plan.settle()
    path = plan.touch(ref)
    document = plan.document(path)
    merged = reapply(attempt.kept.encode(), attempt.wanted.encode(), as_text(plan.read(path)).encode())
    if merged is None:
        raise Stale(f"{path}: those lines have changed since, so nothing was written. Edit it by hand.")
    with naming(path):
        plan.save(path, parse_document(with_newline(merged.decode(), document.newline), document.encoding))
    if change.kind == "unlocked":
        plan.set_mark(SEAL, ref, None)
    elif memory.seal:
        actions.add_lock(plan, ref)
    return plan.settle()


def _drop_attempts(plan: Plan, changes: Sequence[Change]) -> list[Change]:
    """Forget the changes that are attempts on sealed text, and return the other changes."""
    for change in changes:
        if change.attempt:
            plan.set_mark(ATTEMPT, change.ref, without_attempt(plan.mark(ATTEMPT, change.ref), change.attempt))
    return [change for change in changes if not change.attempt]


def add_put_back(plan: Plan, change: Change) -> None:
    """Bring back the sealed claims alone, and keep the other edits to the file."""
    path = plan.touch(change.ref)
    sealed = sealed_claims(plan.mark(CLAIM_SEAL, change.ref))
    plan.write(path, with_locks_restored(plan.stash, change.ref, plan.read(path) or b"", sealed))


def revert_to(stash: Stash, ref: str, digest: str, force: bool) -> Plan:
    """Bring back any stored version, byte for byte."""
    plan = Plan(stash, "revert", f"Restored version {digest[:8]} of {ref}")
    memory = stash.memories.get(ref)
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


def _rename_back(plan: Plan, change: Change) -> None:
    """Give a renamed memory its earlier name."""
    now, earlier = plan.host.path_of(change.ref), plan.host.path_of(change.renamed_from)
    if plan.read(earlier) is not None:
        raise Refused(f"{earlier} is there again, and is not overwritten. Move it, or mark this change as seen.")
    # Our own later marks on it stay, unless its text was changed along with its name.
    plan.write(earlier, plan.read(now) if change.before == change.after else plan.stash.ledger.blob(change.before))
    plan.write(now, None)
    plan.may_rename.append((now, earlier))


def _write_version(plan: Plan, ref: str, digest: str) -> None:
    """Give a memory's file exactly the bytes of a stored version, and let the host's other files follow."""
    path, data = plan.touch(ref), plan.stash.ledger.blob(digest)
    sealed, notes = plan.mark(SEAL, ref), list(plan.notes)
    plan.write(path, data)
    plan.settle()
    plan.write(path, data)
    plan.set_mark(SEAL, ref, sealed)
    plan.notes = notes


def _expect(plan: Plan, change: Change) -> None:
    """Raise `Stale` if someone else has edited the file again. The person's own later operations are fine."""
    path = plan.host.path_of(change.ref)
    data = plan.read(path)
    found = None if data is None else digest_of(data)
    waiting = plan.mark(UNSEEN, change.ref)
    latest = versions.latest(plan.stash.ledger, [change.ref]).get(change.ref)
    still_listed = waiting and Unseen(*json.loads(waiting)).after == change.after
    if found != change.after and not (still_listed and latest and latest.digest == found):
        raise Stale(f"{path}: it has changed again, so nothing was written. Look at the new change.")
