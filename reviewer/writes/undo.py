"""Undo and redo are operations too: they write stored bytes, and are logged."""

from reviewer.errors import Refused, Stale
from reviewer.ledger import operations
from reviewer.ledger.operations import DONE, UNDONE, Operation
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan

AKM_KINDS = ("akm accept", "akm reject")

_ORDINARY = "kind NOT IN ('undo', 'redo', 'purge')"
_UNDOABLE = f"{_ORDINARY} AND kind != 'akm reject' AND status = '{DONE}'"


def undo(stash: Stash, operation: int | None = None) -> Plan:
    found = operations.select(stash.ledger, f"{_UNDOABLE} AND id = coalesce(?, id)", operation, limit=1)
    if not found:
        raise Refused(
            "There is nothing to undo."
            if operation is None
            else f"Operation {operation} is not one that can be undone. `reviewer log` lists them."
        )
    return _reverse(stash, found[0], "undo")


def redo(stash: Stash) -> Plan:
    """The latest undo, unless something new has been done since."""
    ledger = stash.ledger
    target = ledger.value(
        f"""SELECT target FROM operations WHERE kind = 'undo' AND status = '{DONE}'
            AND target IN (SELECT id FROM operations WHERE status = '{UNDONE}')
            AND id > (SELECT max(id) FROM operations WHERE {_ORDINARY} AND status IN ('{DONE}', '{UNDONE}'))
            ORDER BY id DESC LIMIT 1"""
    )
    if target is None:
        raise Refused("There is nothing to redo.")
    return _reverse(stash, operations.select(ledger, "id = ?", target)[0], "redo")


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
    query = "SELECT kind, key, before, after FROM mark_changes WHERE operation = ?"
    for mark_kind, key, before, after in stash.ledger.rows(query, operation.id):
        if plan.mark(mark_kind, key) == (after if backwards else before):
            plan.set_mark(mark_kind, key, before if backwards else after)
    if operation.kind in AKM_KINDS and backwards:
        plan.notes.append("The file is back as it was. akm's own record still says accepted.")
    return plan.checked()
