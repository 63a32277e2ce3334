"""Commands that make the memory smaller."""

from typing import TYPE_CHECKING

import click

from reviewer.cli.options import force_option, with_review
from reviewer.cli.output import emit, report_outcome, say
from reviewer.cli.records import offer_record
from reviewer.review import Proposal, Review, fact_of, verb_of
from reviewer.text.visible import counted, one_line

if TYPE_CHECKING:
    from reviewer.review.slimming import Saving

commands = click.Group()

_LONGEST_FACT = 60


@commands.command()
@with_review
def slim(review: Review, as_json: bool) -> None:
    """List what can go, with the tokens that it saves. It changes no memory."""
    review.findings.catch_up()
    offers = review.slimming.offers()
    if as_json:
        emit([offer_record(proposal, saving) for proposal, saving in offers])
        return
    lines = ["No proposal makes the memory smaller."]
    if offers:
        lines = [
            f"{'proposal':<12}  at start  in notes",
            *(_offer_line(proposal, saving) for proposal, saving in offers),
            "The figures are tokens saved. `reviewer proposals ID` shows a diff, and `reviewer accept ID` writes it.",
        ]
    if archived := review.slimming.archived_in_reach():
        notes = counted(len(archived), "archived note")
        lines.append(f"A search of the folder still finds {notes}. `reviewer archive --away REF...` moves them.")
    say([*lines, "Finished logs and plans are offered once `reviewer audit` has read them."])


def _offer_line(proposal: Proposal, saving: "Saving") -> str:
    fact = fact_of(proposal).subject
    if len(fact) > _LONGEST_FACT:
        fact = fact[: _LONGEST_FACT - 1] + "…"
    amounts = [f"{tokens:,}" if tokens > 0 else "" for tokens in saving]
    columns = "".join(amount.rjust(10) for amount in amounts)
    return one_line(f"{proposal.id}{columns}  {verb_of(proposal)} {proposal.refs[0]}: {fact}")


@commands.command()
@click.argument("ref")
@click.option("--line", type=click.IntRange(1), metavar="N", required=True, help="A line of the section.")
@force_option
@with_review
def split(review: Review, as_json: bool, ref: str, line: int, force: bool) -> None:
    """Move a section into a note of its own, and leave a pointer."""
    report_outcome(review.slimming.move_section(ref, line, force), as_json)
