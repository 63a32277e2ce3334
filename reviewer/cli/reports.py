"""Commands that report on the whole stash."""

from dataclasses import asdict

import click

from reviewer.cli.options import model_options, with_review
from reviewer.cli.output import emit, say, warn
from reviewer.review import Review
from reviewer.text.visible import counted, one_line

commands = click.Group()


@commands.command()
@click.option("--mend", is_flag=True, help="First fix the index lines and headers that the host misreads.")
@with_review
def check(review: Review, as_json: bool, mend: bool) -> None:
    """List what to settle before a long run. Exits 1 if there is anything."""
    problems = review.check()
    if mend and (mendable := [problem for problem in problems if problem.fix == "host"]):
        outcome = review.mend(*mendable)
        warn(outcome.summary, *outcome.notes)
        problems = review.check()
    if review.last_scan() is None:
        warn("This stash has not been scanned, so conflicts between background memories are not known yet.")
    if as_json:
        emit({"ok": not problems, "findings": [{"kind": p.kind, "ref": p.ref, "message": p.message} for p in problems]})
    else:
        say(one_line(f"{problem.kind}  {problem.ref}: {problem.message}") for problem in problems)
        say(
            [
                f"{counted(len(problems), 'finding')}. The app's Check tab leads to each fix."
                if problems
                else "All clear."
            ]
        )
    if problems:
        raise SystemExit(1)


@commands.command()
@with_review
def health(review: Review, as_json: bool) -> None:
    """Show memories by state and age, and how each judge has done."""
    report = review.health()
    if as_json:
        emit(asdict(report))
    else:
        say(map(one_line, report.lines()))


@commands.command()
@model_options
@click.option("--again", is_flag=True, help="Test the model even if it has a result.")
@with_review
def doctor(review: Review, as_json: bool, again: bool) -> None:
    """Check the set-up, and test whether the model may judge."""
    found = review.doctor(again)
    if as_json:
        trial = found.trial and asdict(found.trial) | {"trusted": found.trial.trusted}
        emit({"ok": found.ok, "checks": [item._asdict() for item in found.items], "trial": trial})
    else:
        say(one_line(f"{'ok' if item.ok else 'FAIL':<5}{item.name:<12}{item.detail}").rstrip() for item in found.items)
    if not found.ok:
        raise SystemExit(1)
