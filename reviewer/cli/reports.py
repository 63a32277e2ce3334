"""Commands that report on the whole stash."""

import sys
from dataclasses import asdict

import click

from reviewer.cli.check_all import with_all_and_format
from reviewer.cli.check_formats import FOR_TOOLS, print_problems
from reviewer.cli.options import model_options, with_review
from reviewer.cli.output import emit, say, warn
from reviewer.cli.records import citation_record, problem_line, problem_record
from reviewer.review import Review
from reviewer.text.visible import counted, one_line

commands = click.Group()


@commands.command()
@click.option("--mend", is_flag=True, help="First fix the index lines and headers that the host misreads.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--since", metavar="REV", help="Also hold the locks that there were at this commit.")
@with_all_and_format
@with_review
def check(review: Review, as_json: bool, style: str, mend: bool, strict: bool, since: str | None) -> None:
    """List what to settle before a long run. Exits 1 if there is anything."""
    problems = review.check(strict=True, since=since)
    if mend and (mendable := [problem for problem in problems if problem.fix == "host"]):
        outcome = review.reports.mend(*mendable)
        warn(outcome.summary, *outcome.notes)
        problems = review.check(strict=True, since=since)
    warn(*filter(None, [review.locks.caution_on_locks()]))
    findings = [problem for problem in problems if not problem.warning]
    warnings = [problem for problem in problems if problem.warning]
    ok = not (problems if strict else findings)
    claims = review.audit.total()
    if style in FOR_TOOLS:
        print_problems(style, review.sharing.placed(problems), strict)
        if claims.to_read:
            warn(claims.unread_remark)
    elif as_json:
        emit(
            {
                "ok": ok,
                "unread": claims.unread,
                "due": claims.due,
                "findings": list(map(problem_record, findings)),
                "warnings": list(map(problem_record, warnings)),
            }
        )
    else:
        say(one_line(problem_line(problem)) for problem in problems)
        counts = [counted(len(some), noun) for some, noun in ((findings, "finding"), (warnings, "warning")) if some]
        say([f"{' and '.join(counts)}. The app's Check tab leads to each fix." if counts else "All clear."])
        if claims.to_read:
            say([claims.unread_remark])
    if not ok:
        raise SystemExit(1)


@commands.command()
@with_review
def verify(review: Review, as_json: bool) -> None:
    """List the names and values that memories cite, and that have moved, changed or are gone. Exits 1 on any."""
    stale = review.verify()
    if as_json:
        emit(list(map(citation_record, stale)))
    else:
        say(
            one_line(f"{citation.ref}:{citation.line}  {citation.name} {citation.fate}  ({citation.proof})")
            for citation in stale
        )
        notes = counted(len({citation.ref for citation in stale}), "memory", "memories")
        found = f"{counted(len(stale), 'stale citation')} in {notes}. `reviewer scan` proposes the mends."
        say([found if stale else "No stale citation was found."])
    if stale:
        raise SystemExit(1)


@commands.command()
@with_review
def health(review: Review, as_json: bool) -> None:
    """Show memories by state and age, and how each judge has done."""
    report = review.reports.health()
    if as_json:
        emit(asdict(report))
    else:
        say(map(one_line, report.lines()))


@commands.command()
@model_options
@click.option("--again", is_flag=True, help="Test the model even if it has a result.")
@click.option("--pull", is_flag=True, help="Download the model if Ollama lacks it.")
@with_review
def doctor(review: Review, as_json: bool, again: bool, pull: bool) -> None:
    """Check the set-up, and test which tasks the model may do."""
    found = review.reports.doctor(again)
    may_ask = not as_json and sys.stdin.isatty() and sys.stderr.isatty()
    offer = one_line(f"Ollama lacks {found.to_pull}, which is several GB. Download it now?")
    if found.to_pull and (pull or (may_ask and click.confirm(offer, err=True))):
        review.drafts.pull(found.to_pull)
        found = review.reports.doctor(again)
    if as_json:
        trial = found.trial and found.trial.record()
        emit({"ok": found.ok, "checks": [item._asdict() for item in found.items], "trial": trial})
    else:
        say(one_line(f"{'ok' if item.ok else 'FAIL':<5}{item.name:<12}{item.detail}").rstrip() for item in found.items)
    if not found.ok:
        raise SystemExit(1)
