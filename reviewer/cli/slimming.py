"""Commands that make the memory smaller."""

import click

from reviewer.cli.options import force_option, with_review
from reviewer.cli.output import emit, report_outcome, say
from reviewer.review import Review, fact_of
from reviewer.text.visible import counted, one_line

commands = click.Group()

_LONGEST_FACT = 60


@commands.command()
@with_review
def slim(review: Review, as_json: bool) -> None:
    """List what can go, with the tokens that it saves. It changes no memory."""
    review.findings.catch_up()
    offers = review.slimming.offers()
    if as_json:
        emit(
            [
                {"id": proposal.id, "kind": proposal.kind, "refs": proposal.refs, "reason": proposal.finding.reason}
                | {"tokens_at_start": saving.at_start, "tokens_on_demand": saving.on_demand}
                for proposal, saving in offers
            ]
        )
        return
    lines = [f"{'proposal':<12}  at start  in notes"] if offers else ["No proposal makes the memory smaller."]
    for proposal, saving in offers:
        fact = fact_of(proposal).subject
        if len(fact) > _LONGEST_FACT:
            fact = fact[: _LONGEST_FACT - 1] + "…"
        amounts = "".join(f"{f'{tokens:,}' if tokens > 0 else '':>10}" for tokens in saving)
        lines.append(one_line(f"{proposal.id}{amounts}  {proposal.kind} {proposal.refs[0]}: {fact}"))
    if offers:
        lines.append(
            "The figures are tokens saved. `reviewer proposals ID` shows a diff, and `reviewer accept ID` writes it."
        )
    if archived := review.slimming.archived_in_reach():
        notes = counted(len(archived), "archived note")
        lines.append(f"A search of the folder still finds {notes}. `reviewer archive --away REF...` moves them.")
    say([*lines, "Finished logs and plans are offered once `reviewer audit` has read them."])


@commands.command()
@click.argument("ref")
@click.option("--line", type=click.IntRange(1), metavar="N", required=True, help="A line of the section.")
@force_option
@with_review
def split(review: Review, as_json: bool, ref: str, line: int, force: bool) -> None:
    """Move a section into a note of its own, and leave a pointer."""
    report_outcome(review.slimming.move_section(ref, line, force), as_json)
