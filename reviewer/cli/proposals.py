"""Commands that make and decide proposals."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from reviewer.cli.hunks import hunk_numbers, say_hunk
from reviewer.cli.options import force_option, model_options, reason_option, with_review
from reviewer.cli.output import emit, report_outcome, say, say_diff, warn
from reviewer.cli.records import Record, hunk_record, proposal_record
from reviewer.markdown.claims import flat
from reviewer.markdown.encoding import as_text
from reviewer.review import KINDS, Proposal, Review, hunks_summary, verb_of
from reviewer.text.visible import counted, named, one_line

commands = click.Group()


def print_proposals(review: Review, proposals: Sequence[Proposal], as_json: bool, diffs: bool = True) -> None:
    records = map(proposal_record, proposals, review.findings.listings(proposals))
    if as_json:
        hunks = (list(map(hunk_record, review.drafts.hunks(proposal))) for proposal in proposals)
        emit([record | {"hunks": its_hunks} for record, its_hunks in zip(records, hunks, strict=True)])
        return
    for proposal, record in zip(proposals, records, strict=True):
        _print_proposal(review, proposal, record, diffs)


def _print_proposal(review: Review, proposal: Proposal, record: Record, with_diff: bool) -> None:
    hunks = review.drafts.hunks(proposal) if proposal.case.body is None else []
    if any(placed.ref for placed in hunks):  # a rule's mend reads best as one diff
        hunks = []
    warnings = [hunks_summary(hunks)] if hunks else record["warnings"]
    details = [f"{record['reason']} {record['policy']}", *(f"! {warning}" for warning in warnings)]
    say([one_line(f"{proposal.id}  {_headline(proposal)}  [{record['judge']}: {proposal.detector}]")])
    say(f"    {one_line(detail)}" for detail in details)
    if not with_diff:
        return
    for placed in hunks:
        say_hunk(placed)
    if not hunks:
        say_diff(record["diff"])


def _headline(proposal: Proposal) -> str:
    """Return a proposal's headline with the app's verb, which says "mark" or "cut" where the kind is `revise`."""
    verb = verb_of(proposal)
    if verb == proposal.kind:
        return proposal.headline
    subject = proposal.fact if proposal.fact not in ("", *proposal.refs) else counted(len(proposal.edits), "claim")
    refs = list(dict.fromkeys(edit.anchor.ref for edit in proposal.edits))
    winner = f", in favour of {proposal.winner.ref}" if proposal.winner and proposal.winner.ref not in refs else ""
    return f"{verb} {subject} in {named(refs)}{winner}"


@commands.command()
@model_options
@click.option(
    "--budget",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Stop asking the model then. A later scan goes on.",
)
@click.option("--dry-run", is_flag=True, help="Print what a model would be asked, best first. No text is sent.")
@with_review
def scan(review: Review, as_json: bool, budget: float | None, dry_run: bool) -> None:
    """Look for duplicates, overlaps and conflicts. No memory is changed."""
    if dry_run:
        _print_questions(review, as_json)
        return
    report = review.scan(budget)
    warn(*report.notices, *report.failures)
    if as_json:
        emit(asdict(report))
    else:
        say([str(report)])
    if report.failed:
        raise SystemExit(1)


def _print_questions(review: Review, as_json: bool) -> None:
    questions = review.findings.questions()
    if as_json:
        emit({"questions": [question.record() for question in questions]})
        return
    for question in questions:
        claims = (
            f"{passage.note.ref}:{passage.claim.line or 1}  {flat(passage.text)}" for passage in question.passages
        )
        say([f"{question.kind}?", *(f"    {one_line(claim)}" for claim in claims)])
    warn(f"{counted(len(questions), 'question')}. No text was sent.")


@commands.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--diff", is_flag=True, help="Show what accepting would write. Implied by an ID.")
@with_review
def proposals(review: Review, as_json: bool, ids: tuple[str, ...], diff: bool) -> None:
    """List the pending proposals, the surest and most harmful first."""
    review.findings.fetch_host_proposals()
    found = list(map(review.findings.proposal, ids)) or review.proposals()
    print_proposals(review, found, as_json, diff or bool(ids))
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
@click.option("--plain", is_flag=True, help="Write the plain edit in place of a model's draft.")
@click.option(
    "--draft", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A file with the body to write."
)
@click.option("--leave", metavar="N,N|flagged", help="The hunks to leave. The others are taken.")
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
    leave: str | None,
    force: bool,
) -> None:
    """Accept proposals, as one operation."""
    if everything == bool(ids) or (kind and not everything):
        raise click.UsageError("Name proposals by ID, or pass --all; --kind goes with --all.")
    if (winner or plain or draft or leave) and len(ids) != 1:
        raise click.UsageError("--winner, --plain, --draft and --leave go with one ID.")
    if everything:
        report_outcome(review.findings.accept_all(kind, lock), as_json)
        return
    chosen = list(map(review.findings.proposal, ids))
    if leave is not None:
        chosen[0] = review.drafts.leave_hunks(chosen[0], hunk_numbers(leave, review.drafts.hunks(chosen[0])))
    chosen[0] = review.findings.adjusted(chosen[0], winner, plain, as_text(draft.read_bytes()) if draft else None)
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
    """Record that two memories do not conflict, such as two locked ones that `check` names."""
    report_outcome(review.findings.both_true(*refs), as_json)


@commands.command()
@click.argument("ref")
@with_review
def promote(review: Review, as_json: bool, ref: str) -> None:
    """Propose copying a stable memory to knowledge/."""
    print_proposals(review, [review.findings.promote(ref)], as_json)


@commands.command()
@click.argument("text", nargs=-1, required=True)
@with_review
def forget(review: Review, as_json: bool, text: tuple[str, ...]) -> None:
    """Propose archiving, or cutting out, all that is about TEXT. Nothing is applied."""
    found, notes = review.search.forget(" ".join(text))
    print_proposals(review, found, as_json)
    warn(
        *notes,
        f"{counted(len(found), 'proposal')}. Decide with `reviewer accept ID`." if found else "Nothing to propose.",
    )


@commands.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@with_review
def import_plan(review: Review, as_json: bool, file: Path) -> None:
    """Turn the output of `akm improve --json-to-stdout` into proposals."""
    imported, skipped = review.findings.import_plan(file)
    if as_json:
        emit({"imported": imported, "skipped": skipped})
    else:
        say([f"Imported {counted(imported, 'proposal')}."])
    warn(*skipped)
    if skipped:
        raise SystemExit(1)
