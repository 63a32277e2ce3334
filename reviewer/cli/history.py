"""Commands about the past: undo, the log, and what others changed."""

import click

from reviewer.cli.options import force_option, with_review
from reviewer.cli.output import emit, report_outcome, say, say_diff, warn
from reviewer.cli.records import Record, change_record, event_record
from reviewer.review import Review
from reviewer.text.visible import one_line

commands = click.Group()


@commands.command()
@click.argument("operation", type=click.IntRange(1, 2**62), required=False)
@with_review
def undo(review: Review, as_json: bool, operation: int | None) -> None:
    """Undo the last operation, or the one with this number, byte for byte."""
    report_outcome(review.undo(operation), as_json)


@commands.command()
@with_review
def redo(review: Review, as_json: bool) -> None:
    """Redo what was last undone."""
    report_outcome(review.redo(), as_json)


@commands.command()
@click.argument("ref", default="")
@click.option("--limit", type=click.IntRange(1, 2**62), help="Only the newest so many.")
@with_review
def log(review: Review, as_json: bool, ref: str, limit: int | None) -> None:
    """Show the operations, or one memory's timeline with its diffs, newest first."""
    records = [event_record(review, event) for event in review.history.log(ref, limit or -1)[:limit]]
    if as_json:
        emit(records)
        return
    for record in records:
        tags = (
            record["operation"] and f"operation {record['operation']}",
            record["version"] and f"version {record['version']}",
            record["status"] != "done" and record["status"],
        )
        say([one_line(f"{record['at']}  {record['who']}  {record['summary']}  ({', '.join(filter(None, tags))})")])
        if ref:
            say(
                f"    {one_line(text)}"
                for text in (record["why"], *(f"{quote['ref']}: {quote['text']}" for quote in record["evidence"]))
                if text
            )
            say_diff(record["diff"])
    if not records:
        warn("Nothing has been done in this stash yet.")


@commands.command()
@click.argument("refs", metavar="[REF]...", nargs=-1)
@click.option("--seen", is_flag=True, help="Mark them as seen. A broken lock takes the new text only if it is named.")
@click.option("--take", is_flag=True, help="Write the agent's latest version of REF, which was put back or denied.")
@with_review
def changes(review: Review, as_json: bool, refs: tuple[str, ...], seen: bool, take: bool) -> None:
    """Show what others added, edited, renamed or deleted since you last looked."""
    if take and (seen or len(refs) != 1):
        raise click.UsageError("--take needs one REF, and no --seen.")
    found = review.history.changes(*refs)
    if take:
        report_outcome(review.history.take_latest(refs[0]), as_json)
    elif seen:
        report_outcome(review.history.mark_seen(*found) if refs else review.history.mark_all_seen(), as_json)
    elif as_json:
        emit([change_record(review, change) for change in found])
    else:
        for record in (change_record(review, change) for change in found):
            origin = f"{record['renamed_from']} to " if record["renamed_from"] else ""
            line = f"{record['kind']} {origin}{record['ref']}  (noticed {record['at']})  {_lock_label(record)}"
            say([one_line(line.rstrip())])
            say_diff(record["diff"])
        if not found:
            warn("Nothing has changed since you last looked.")


def _lock_label(change: Record) -> str:
    """Return what a change did to a lock, or "" if it touched none."""
    if change["lock_removed"]:
        return "LOCK REMOVED"
    return "LOCK BROKEN" if change["seal_broken"] else (change["stopped"] or "").upper()


@commands.command()
@click.argument("refs", metavar="REF...", nargs=-1, required=True)
@click.option("--to", "version", metavar="VERSION", help="A version from `reviewer log REF`.")
@force_option
@with_review
def revert(review: Review, as_json: bool, refs: tuple[str, ...], version: str | None, force: bool) -> None:
    """Bring back what others changed or deleted, or any stored version."""
    if version is None:
        report_outcome(review.history.revert(*review.history.changes(*refs)), as_json)
        return
    if len(refs) > 1:
        raise click.UsageError("--to takes one REF.")
    report_outcome(review.history.revert_to_version(refs[0], version, force), as_json)
