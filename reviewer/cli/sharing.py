"""The command that shares decisions with a team."""

import click

from reviewer.cli.options import with_review
from reviewer.cli.output import report_outcome
from reviewer.review import Review

commands = click.Group()


@commands.command()
@click.option("--stop", is_flag=True, help="Delete the file. Its decisions still hold on this machine.")
@with_review
def share(review: Review, as_json: bool, stop: bool) -> None:
    """Keep locks, rejections, corrections, pins and verdicts in a file to commit."""
    report_outcome(review.sharing.stop() if stop else review.sharing.start(), as_json)
