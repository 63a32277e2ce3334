"""Commands that have a model write."""

import sys

import click

from reviewer.cli.hunks import ask_which_to_leave
from reviewer.cli.options import model_options, with_review
from reviewer.cli.output import Progress, report_outcome, warn
from reviewer.cli.proposals import print_proposals
from reviewer.review import Review
from reviewer.text.visible import visible

commands = click.Group()
guidance_option = click.option(
    "--guidance", default="", metavar="TEXT", help="A line that tells the model what you want."
)


class _Echo:
    """Shows each draft as it is written, where a person is watching."""

    def __init__(self) -> None:
        self._shown = ""

    def __call__(self, text: str) -> None:
        if sys.stderr.isatty():
            if not (Progress.mid_line and text.startswith(self._shown)):
                Progress.clear()
                self._shown = ""
            click.secho(visible(text.removeprefix(self._shown)), dim=True, err=True, nl=False)
            Progress.mid_line = True
            self._shown = text


@commands.command()
@click.argument("ref")
@click.option("-p", "--patch", is_flag=True, help="Take or leave each hunk now, and write the result.")
@guidance_option
@model_options
@with_review
def condense(review: Review, as_json: bool, ref: str, patch: bool, guidance: str) -> None:
    """Have Ollama cut one memory down to what holds now, in hunks to take or leave."""
    if patch and as_json:
        raise click.UsageError("--patch asks questions, so it does not go with --json. Use `accept ID --leave N,N`.")
    proposal = review.drafts.condense(ref, guidance, _Echo())
    if not patch:
        print_proposals(review, [proposal], as_json)
        warn(f"Nothing is written yet. Decide with `reviewer accept {proposal.id}`, and --leave N,N for hunks.")
        return
    hunks = review.drafts.hunks(proposal)
    left = ask_which_to_leave(hunks)
    proposal = review.drafts.leave_hunks(proposal, left)
    if len(left) == len(hunks):
        warn("No hunk was taken, so nothing is written.")
    else:
        report_outcome(review.accept(proposal), as_json)


@commands.command()
@click.argument("ref")
@guidance_option
@model_options
@with_review
def rewrite(review: Review, as_json: bool, ref: str, guidance: str) -> None:
    """Have Ollama propose a clearer wording of one memory."""
    print_proposals(review, [review.drafts.rewrite(ref, guidance, _Echo())], as_json)


@commands.command()
@click.argument("proposal_id", metavar="ID")
@click.option("--hunk", type=int, metavar="N", help="Of a condensed note: only this hunk.")
@guidance_option
@model_options
@with_review
def draft(review: Review, as_json: bool, proposal_id: str, hunk: int | None, guidance: str) -> None:
    """Have Ollama word a proposal's edit, or word it again."""
    print_proposals(review, [review.drafts.redraft(proposal_id, guidance, _Echo(), hunk)], as_json)
