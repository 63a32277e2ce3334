"""Commands that make and decide proposals."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from reviewer.cli.options import force_option, model_options, reason_option, with_review
from reviewer.cli.output import emit, report_outcome, say, say_diff, warn
from reviewer.cli.records import proposal_record
from reviewer.markdown.encoding import as_text
from reviewer.review import KINDS, Proposal, Review
from reviewer.text.visible import counted, one_line

commands = click.Group()


def _print(review: Review, proposals: Sequence[Proposal], as_json: bool, diffs: bool = True) -> None:
    records = map(proposal_record, proposals, review.listings(proposals))
    if as_json:
        emit(list(records))
        return
    for proposal, record in zip(proposals, records, strict=True):
        details = (f"{record['reason']} {record['policy']}", *(f"! {warning}" for warning in record["warnings"]))
        say(
            [
                one_line(f"{proposal.id}  {proposal.headline}  [{record['judge']}: {proposal.detector}]"),
                *(f"    {one_line(d)}" for d in details),
            ]
        )
        if diffs:
            say_diff(record["diff"])


@commands.command()
@model_options
@with_review
def scan(review: Review, as_json: bool) -> None:
    """Look for duplicates, overlaps and conflicts. No memory is changed."""
    report = review.scan()
    warn(*report.notices, *report.failures)
    if as_json:
        emit(asdict(report))
    else:
        say([str(report)])
    if report.failed:
        raise SystemExit(1)


@commands.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--diff", is_flag=True, help="Show what accepting would write. Implied by an ID.")
@with_review
def proposals(review: Review, as_json: bool, ids: tuple[str, ...], diff: bool) -> None:
    """List the pending proposals, the surest and most harmful first."""
    review.fetch_host_proposals()
    found = list(map(review.proposal, ids)) or review.proposals()
    _print(review, found, as_json, diff or bool(ids))
    if not found and not as_json:
        warn("No proposal is pending. `reviewer scan` looks for more.")


@commands.command()
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every pending proposal that has no warning.")
@click.option("--kind", type=click.Choice(KINDS), help="With --all: only this kind.")
@click.option("--lock", is_flag=True, help="Also lock the memory that stays.")
@click.option(
    "--winner", metavar="REF", help="The memory that wins, in place of the suggestion. REF:LINE names a claim."
)
@click.option("--plain", is_flag=True, help="Write the plain union in place of a model's draft.")
@click.option(
    "--draft", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A file with the body to write."
)
@force_option
@with_review
def accept(
    review: Review,
    as_json: bool,
    ids: tuple[str, ...],
    everything: bool,
    kind: str | None,
    lock: bool,
    winner: str | None,
    plain: bool,
    draft: Path | None,
    force: bool,
) -> None:
    """Accept proposals, as one operation."""
    if everything == bool(ids) or (kind and not everything):
        raise click.UsageError("Name proposals by ID, or pass --all; --kind goes with --all.")
    if (winner or plain or draft) and len(ids) != 1:
        raise click.UsageError("--winner, --plain and --draft go with one ID.")
    if everything:
        report_outcome(review.accept_all(kind, lock), as_json)
        return
    chosen = list(map(review.proposal, ids))
    chosen[0] = review.adjusted(chosen[0], winner, plain, as_text(draft.read_bytes()) if draft else None)
    outcome = review.accept(*chosen, lock=lock, force=force)
    report_outcome(outcome, as_json)
    if outcome.skipped:
        raise SystemExit(1)


@commands.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--both-true", is_flag=True, help="Record that the memories can stand side by side.")
@reason_option
@force_option
@with_review
def reject(review: Review, as_json: bool, ids: tuple[str, ...], both_true: bool, reason: str, force: bool) -> None:
    """Reject proposals. They stay away until one of their texts changes."""
    report_outcome(review.reject(*ids, both_true=both_true, force=force, reason=reason), as_json)


@commands.command("both-true")
@click.argument("refs", metavar="REF REF", nargs=2)
@with_review
def both_true(review: Review, as_json: bool, refs: tuple[str, str]) -> None:
    """Record that two memories do not conflict, such as two hot ones that `check` names."""
    report_outcome(review.both_true(*refs), as_json)


@commands.command()
@click.argument("ref")
@model_options
@with_review
def rewrite(review: Review, as_json: bool, ref: str) -> None:
    """Have Ollama propose a clearer wording of one memory."""
    _print(review, [review.rewrite(ref)], as_json)


@commands.command()
@click.argument("ref")
@with_review
def promote(review: Review, as_json: bool, ref: str) -> None:
    """Propose copying a stable memory to knowledge/."""
    _print(review, [review.promote(ref)], as_json)


@commands.command()
@click.argument("text", nargs=-1, required=True)
@with_review
def forget(review: Review, as_json: bool, text: tuple[str, ...]) -> None:
    """Propose archiving, or cutting out, all that is about TEXT. Nothing is applied."""
    found, notes = review.forget(" ".join(text))
    _print(review, found, as_json)
    warn(
        *notes,
        f"{counted(len(found), 'proposal')}. Decide with `reviewer accept ID`." if found else "Nothing to propose.",
    )


@commands.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@with_review
def import_plan(review: Review, as_json: bool, file: Path) -> None:
    """Turn the output of `akm improve --json-to-stdout` into proposals."""
    imported, skipped = review.import_plan(file)
    if as_json:
        emit({"imported": imported, "skipped": skipped})
    else:
        say([f"Imported {counted(imported, 'proposal')}."])
    warn(*skipped)
    if skipped:
        raise SystemExit(1)
