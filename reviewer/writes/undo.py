"""Undo and redo are operations too: they write stored bytes, and are logged."""

from reviewer.errors import Refused, Stale
from reviewer.ledger import operations
from reviewer.ledger.operations import Operation
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan

AKM_KINDS = ("akm accept", "akm reject")


def undo(stash: Stash, operation: int | None = None) -> Plan:
    found = operations.undoable(stash.ledger, operation)
    if not found:
        raise Refused(
            "There is nothing to undo."
            if operation is None
            else f"Operation {operation} is not one that can be undone. `reviewer log` lists them."
        )
    return _reverse(stash, found, "undo")


def redo(stash: Stash) -> Plan:
    """The latest undo, unless something new has been done since."""
    found = operations.redoable(stash.ledger)
    if not found:
        raise Refused("There is nothing to redo.")
    return _reverse(stash, found, "redo")


def _reverse(stash: Stash, operation: Operation, kind: str) -> Plan:
    backwards = kind == "undo"
    plan = Plan(stash, kind, f"{'Undid' if backwards else 'Redid'}: {operation.summary}")
    plan.target = operation.id
    for path, before, after in operations.writes_of(stash.ledger, operation.id):
        expected, wanted = (after, before) if backwards else (before, after)
        if plan.read(path) not in (expected, wanted):
            raise Stale(
                f"{path}: it was changed after operation {operation.id} ({operation.summary}), and {kind} would "
                "overwrite that. Restore the earlier version from Changes first, or pick another operation "
                "from the log."
            )
        plan.write(path, wanted)
    for mark in operations.mark_changes_of(stash.ledger, operation.id):
        if plan.mark(mark.kind, mark.key) == (mark.after if backwards else mark.before):
            plan.set_mark(mark.kind, mark.key, mark.before if backwards else mark.after)
    if operation.kind in AKM_KINDS and backwards:
        plan.notes.append("The file is back as it was. akm's own record still says accepted.")
    return plan.checked()
