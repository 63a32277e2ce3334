"""Commands that ask the stash a question."""

import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from reviewer.cli.options import model_options, time_options, with_review
from reviewer.cli.output import emit, report_outcome, say, warn
from reviewer.cli.records import answer_row_record
from reviewer.review import VIEWS, Review, View
from reviewer.text.visible import one_line, visible

if TYPE_CHECKING:
    from reviewer.review import Reply

commands = click.Group()


@commands.command()
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@click.option("--view", type=click.Choice(VIEWS), help="The time asked about, in place of what the rules read.")
@click.option("--scope", multiple=True, metavar="KEY=VALUE", help="Leave out other scopes, as in user=ines.")
@click.option("--answer", is_flag=True, help="Have Ollama word an answer from the rows.")
@click.option("--expect", metavar="REF", help="Say which layer is at fault if this memory does not come first.")
@time_options
@model_options
@with_review
def ask(
    review: Review,
    as_json: bool,
    words: tuple[str, ...],
    view: View | None,
    scope: tuple[str, ...],
    answer: bool,
    expect: str | None,
    as_of: float | None,
    known_at: float | None,
) -> None:
    """Show which memories answer a question, and in what state.

    With - as the QUESTION, it reads one a line and prints a JSON object a line.
    """
    if not all(re.match(r"(user|agent|run|channel|store)=.", term) for term in scope):
        raise click.UsageError("--scope takes user=, agent=, run=, channel= or store=, and a value.")
    piped = words == ("-",)
    as_json, at_fault = as_json or piped, False
    questions = (line.strip() for line in sys.stdin) if piped else [" ".join(words)]
    for question in questions:
        reply, text = review.ask(question, view, scope, as_of, known_at), None
        if answer and reply.rows:
            reply, parts = review.search.answer(reply)
        record = {"question": question, "view": reply.view, "rows": list(map(answer_row_record, reply.rows))}
        if not as_json:
            _print_rows(reply)
        if answer and reply.rows:
            text = "".join(parts) if as_json else _print_as_written(parts)
            warnings = review.search.answer_warnings(text, reply)
            warn(*warnings)
            record |= {"answer": text, "warnings": warnings}
        if expect:
            diagnosis = review.search.diagnose(reply, expect, text)
            record["diagnosis"] = diagnosis._asdict()
            at_fault |= diagnosis.layer != "none"
            if not as_json:
                say([one_line(f"Fault: {diagnosis.place}. {diagnosis.message}")])
        if as_json:
            emit(record)
    if at_fault:
        raise SystemExit(1)


def _print_rows(reply: "Reply") -> None:
    say([f"View: {reply.view}"])
    if not reply.rows:
        say(["No memory answers this."])
    for row in reply.rows:
        disputed = f"  (disputed by {', '.join(row.disputed_by)})" if row.disputed_by else ""
        say([one_line(f"{row.label:<18}{row.ref}{disputed}"), f"    {one_line(' '.join(row.text.split()))}"])
        say(one_line(f"    {doubt.kind.capitalize()}: {doubt.reason}") for doubt in row.doubts)


def _print_as_written(parts: Iterable[str]) -> str:
    """Print a model's answer piece by piece, and return the whole of it."""
    text = ""
    for part in parts:
        text += part
        click.echo(visible(part), nl=False)
    click.echo()
    return text


@commands.command()
@click.argument("question", required=False)
@click.argument("ref", required=False)
@click.option("--remove", is_flag=True, help="Take the pin off this question.")
@with_review
def pin(review: Review, as_json: bool, question: str | None, ref: str | None, remove: bool) -> None:
    """Have `check` ask a question and expect a memory. Alone, list the pins."""
    if (question is None and remove) or (question is not None and remove == bool(ref)):
        raise click.UsageError("Give a QUESTION and the REF that should answer it, or a QUESTION and --remove.")
    if question is not None:
        report_outcome(review.search.pin(question, ref), as_json)
    elif as_json:
        emit([{"question": pinned, "ref": expected} for pinned, expected in review.search.pins().items()])
    else:
        say(
            [one_line(f"{pinned} -> {expected}") for pinned, expected in review.search.pins().items()]
            or ["No question is pinned."]
        )
