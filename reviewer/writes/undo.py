"""Undo and redo are operations too: they write stored bytes, and are logged."""

from reviewer.errors import Refused, Stale
from reviewer.hosts.host import body_of
from reviewer.ledger import operations, renames
from reviewer.ledger.marks import SEAL
from reviewer.ledger.operations import Operation
from reviewer.markdown.diff import FileChange
from reviewer.markdown.merge import reapply
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan

AKM_KINDS = ("akm accept", "akm reject")


def undo(stash: Stash, operation: int | None = None) -> Plan:
    """Plan to undo the operation with this number, or else the last one."""
    found = operations.undoable(stash.ledger, operation)
    if not found:
        raise Refused(
            "There is nothing to undo."
            if operation is None
            else f"Operation {operation} is not one that can be undone. `reviewer log` lists them."
        )
    return _reverse(stash, found, "undo")


def redo(stash: Stash) -> Plan:
    """Plan to redo what was last undone, unless something new has been done since."""
    found = operations.redoable(stash.ledger)
    if not found:
        raise Refused("There is nothing to redo.")
    return _reverse(stash, found, "redo")


def _reverse(stash: Stash, operation: Operation, kind: str) -> Plan:
    """Plan to undo or redo an operation. Later edits to its files are kept; if they overlap, it raises `Stale`."""
    backwards = kind == "undo"
    plan = Plan(stash, kind, f"{'Undid' if backwards else 'Redid'}: {operation.summary}")
    plan.target = operation.id
    merged_under_seal = []
    for path, before, after in _writes_now(plan, operation):
        expected, wanted = (after, before) if backwards else (before, after)
        found = plan.read(path)
        if found not in (expected, wanted):
            is_index = found is not None and stash.host.is_index_file(path)
            if is_index:
                wanted = reapply(expected or b"", wanted or b"", found or b"")
            else:
                wanted = _merged_edit(expected, wanted, found)
            if wanted is None:
                advice = "Put its line back as it was" if is_index else "Restore the earlier version from Changes"
                raise Stale(
                    f"{path}: it was changed after operation {operation.id} ({operation.summary}), and {kind} would "
                    f"overwrite that. {advice} first, or pick another operation from the log."
                )
            if (ref := stash.host.ref_of(path)) and (memory := plan.memory(ref)) and memory.seal == "intact":
                merged_under_seal.append(ref)
        plan.write(path, wanted)
    for mark in operations.mark_changes_of(stash.ledger, operation.id):
        if plan.mark(mark.kind, mark.key) == (mark.after if backwards else mark.before):
            plan.set_mark(mark.kind, mark.key, mark.before if backwards else mark.after)
    for ref in merged_under_seal:  # no stored seal fits a merged text
        if plan.mark(SEAL, ref):
            plan.seal(ref)
    if operation.kind in AKM_KINDS and backwards:
        plan.notes.append("The file is back as it was. akm's own record still says accepted.")
    return plan.checked()


def _merged_edit(expected: bytes | None, wanted: bytes | None, found: bytes | None) -> bytes | None:
    """Return a note with one edit undone or redone, and all later edits kept. Return None if they overlap."""
    if expected is None or wanted is None or found is None or body_of(expected) == body_of(wanted):
        return None
    return reapply(expected, wanted, found)


def _writes_now(plan: Plan, operation: Operation) -> list[FileChange]:
    """Return what an operation wrote, under the names that those files have now."""
    ledger = plan.stash.ledger
    writes = {write.path: write for write in operations.writes_of(ledger, operation.id)}
    for rename in renames.every(ledger):
        if rename.last_operation >= operation.id:
            old, new = plan.host.path_of(rename.old), plan.host.path_of(rename.new)
            if old in writes and new in writes:  # the operation was itself this rename
                plan.may_rename += [pair for pair in ((old, new), (new, old)) if pair not in plan.may_rename]
            elif old in writes:
                writes[new] = writes.pop(old)._replace(path=new)
    return list(writes.values())
