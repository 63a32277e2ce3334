"""The one write path: check, store the old bytes, replace the files, log. All of it, or none."""

from contextlib import nullcontext, suppress

from reviewer.disk import files
from reviewer.disk.overwrite import keeping_late_writes, make_durable, overwrite
from reviewer.errors import Refused, ReviewerError, Stale, cause_of
from reviewer.ledger import file_attributes, operations, renames, versions
from reviewer.ledger.operations import MarkChange, Outcome
from reviewer.markdown.diff import FileChange
from reviewer.markdown.limits import MAX_FILE_BYTES
from reviewer.stash import recovery
from reviewer.writes.plan import Plan


def commit(plan: Plan) -> Outcome:
    """Write a plan as one operation. Raise `Refused`, with nothing written, if that cannot be done."""
    stash, changes = plan.stash, plan.changes()
    if stash.read_only:
        raise Refused(f"Nothing was written: {stash.read_only}. Make it writable, or review a copy.")
    if not changes and not plan.mark_changes() and plan.target is None and not plan.logged_if_empty:
        return Outcome(None, "Nothing to change: it is so already.", (), _notes(plan))
    for change in changes:
        if len(change.after or b"") > MAX_FILE_BYTES:
            raise Refused(f"{change.path}: it would be over {MAX_FILE_BYTES // 2**20} MB. Split it.")
    refs = plan.refs()
    try:
        with stash.write_lock(), stash.host.writing() if changes else nullcontext():
            _verify(plan)
            _record_outside_edits(plan, changes)
            operation = _begin(plan, changes)
            written: list[FileChange] = []
            try:
                _write(plan, changes, written)
                if changes and plan.kind != "purge" and not plan.beside_writer:  # no host may refuse those
                    stash.host.record([change.path for change in changes])
                _finish(plan, operation, written)
            except BaseException:
                _abandon(plan, operation, changes, written)
                raise
            files.tidy(plan.folder, [change.path for change in changes])
    except OSError as error:
        where = changes[0].path if len(changes) == 1 else plan.folder.root
        raise Refused(
            f"{where}: it cannot be written: {cause_of(error)}. Nothing is lost. "
            "Check the free space and the permissions, then try again."
        ) from None
    stash.reload(refs)
    return Outcome(operation, plan.summary, tuple(change.path for change in changes), _notes(plan))


def _notes(plan: Plan) -> tuple[str, ...]:
    return tuple(dict.fromkeys(plan.notes))


def _verify(plan: Plan) -> None:
    """Raise `Stale` if a file or a mark has changed since the plan read it."""
    for path, data in () if plan.beside_writer else plan.seen.items():  # `_write` checks those instead
        files.require_unchanged(plan.folder, path, data)
    for (kind, key), value in plan.marks_seen.items():
        if plan.stash.ledger.mark(kind, key) != value:
            raise Stale(f"{key}: another reviewer has just acted on it, so nothing was written. Look again.")


def _record_outside_edits(plan: Plan, changes: list[FileChange]) -> None:
    """Record the files that are about to be replaced: one may hold an edit that no refresh has seen yet."""
    _record(plan, [(change.path, change.before) for change in changes], None)
    found = {change.path: plan.folder.attributes(change.path) for change in changes}
    file_attributes.remember(plan.stash.ledger, found)


def _begin(plan: Plan, changes: list[FileChange]) -> int:
    """Log the operation as pending, with the bytes that a roll-back needs, and return its number."""
    ledger, settings = plan.stash.ledger, plan.stash.settings
    with ledger.transaction():
        operation = operations.begin(
            ledger, settings.clock(), settings.actor, plan.kind, plan.summary, plan.reason, plan.evidence, plan.target
        )
        # What a delegate wrote is not ours to roll back: it would show as an outside change.
        ours = [change._replace(after=change.before) for change in changes] if plan.delegate else changes
        operations.log_writes(ledger, operation, ours)
    return operation


def _write(plan: Plan, changes: list[FileChange], written: list[FileChange]) -> None:
    """Write the files, and add each change to `written` once it is made, so that a failure knows how far it got."""
    if plan.delegate:
        plan.delegate()
        written += [change._replace(after=plan.folder.read(change.path)) for change in changes]
        return
    for change in changes if plan.beside_writer else ():
        if overwrite(plan.folder, change):
            written.append(change)
    in_place = {change.path for change in written}
    _replace(plan, [change for change in changes if change.path not in in_place], written)
    make_durable(plan.folder, in_place)


def _replace(plan: Plan, changes: list[FileChange], written: list[FileChange]) -> None:
    files.tidy(plan.folder, [change.path for change in changes])
    for change in changes:
        if change.before is not None and files.is_hard_linked(plan.folder, change.path):
            plan.notes.append(f"{change.path} was a hard link. Its other name keeps the old text, as a separate file.")
        files.stage(plan.folder, change, file_attributes.recall(plan.stash.ledger, change.path))
    for change in changes:
        with keeping_late_writes(plan.folder, change) if plan.beside_writer else nullcontext():
            files.swap(plan.folder, change)
            written.append(change)
    files.flush(plan.folder, changes)


def _finish(plan: Plan, operation: int, written: list[FileChange]) -> None:
    """Store the marks and the new versions, and log the operation as done, in one transaction."""
    ledger = plan.stash.ledger
    with ledger.transaction():
        if plan.delegate:
            operations.log_writes(ledger, operation, written)
        for (kind, key), value in plan.mark_changes().items():
            operations.change_mark(ledger, operation, MarkChange(kind, key, plan.marks_seen[kind, key], value))
        for (kind, key), value in plan.unlogged_marks.items():
            ledger.set_mark(kind, key, value)
        _record(plan, [(change.path, change.after) for change in written], operation)
        for old, new in plan.renames():
            renames.carry(ledger, old, new)
        if plan.target is not None:
            status = operations.UNDONE if plan.kind == "undo" else operations.DONE
            if not operations.set_status(ledger, plan.target, status):
                raise Stale(f"Operation {plan.target} was just turned by another reviewer. Look again.")
        operations.set_status(ledger, operation, operations.DONE)


def _abandon(plan: Plan, operation: int, changes: list[FileChange], written: list[FileChange]) -> None:
    """Roll back an operation that failed.

    If that fails too, it stays pending, and whoever next takes the write lock rolls it back.
    """
    ledger = plan.stash.ledger
    with suppress(OSError, ReviewerError):
        # An interrupt can arrive after the ledger has committed.
        if operations.status_of(ledger, operation) == operations.DONE:
            return
        if plan.beside_writer:
            files.tidy(plan.folder, [change.path for change in changes])
            _turn_back_beside_writer(plan, written)
        recovery.roll_back(ledger, plan.folder, operation, [] if plan.delegate or plan.beside_writer else changes)


def _turn_back_beside_writer(plan: Plan, written: list[FileChange]) -> None:
    """Undo these changes with the same care as they were written. The usual roll-back renames, and loses appends.

    A file that cannot be turned back safely keeps its locked text. The agent's version is in its history.
    """
    for path, before, after in reversed(written):
        with suppress(OSError, ReviewerError):
            _write(plan, [FileChange(path, after, before)], [])
        files.tidy(plan.folder, [path])


def _record(plan: Plan, contents: list[tuple[str, bytes | None]], operation: int | None) -> None:
    files = [
        versions.FileState(ref, None if data is None else plan.summary_of(ref, data), data)
        for path, data in contents
        if (ref := plan.host.ref_of(path))
    ]
    versions.record(plan.stash.ledger, files, plan.stash.settings.clock(), operation, lambda _: None)
