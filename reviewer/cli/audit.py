"""Commands with which a reader checks claims against the code."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO, get_args

import click

from reviewer.cli.options import with_review
from reviewer.cli.output import Progress, emit, say, warn
from reviewer.errors import Refused, Unreadable
from reviewer.markdown.claims import flat
from reviewer.markdown.encoding import decode
from reviewer.review import Review
from reviewer.settings import JudgeChoice
from reviewer.text.visible import counted, one_line

if TYPE_CHECKING:
    from reviewer.review.audit import AuditReport, ClaimStatus

commands = click.Group()

_VERDICTS = ("unread", "holds", "wrong", "record", "uncheckable", "due")
_LARGEST_SUBMISSION = 32 * 2**20  # bytes
_SEARCH_RESULTS = 20


def _print_prompt(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from reviewer.review.audit import prompt

        say([prompt().rstrip()])
        context.exit()


@commands.command()
@click.argument("refs", metavar="[REF]...", nargs=-1)
@click.option("--model", help="The Ollama model that reads. Default: the best that is installed.")
@click.option("--host", help="The Ollama server. Default: OLLAMA_HOST, then the config file.")
@click.option("--judge", type=click.Choice(get_args(JudgeChoice)), help="With ollama, the model reads without a trial.")
@click.option("--agent", metavar="NAME", help="The coding agent that reads: claude, codex, or one from the config.")
@click.option("--yes", is_flag=True, help="Confirm that notes and code may go to that agent's provider.")
@click.option("--budget", type=click.FloatRange(min=0), metavar="SECONDS", help="Stop then. A later audit goes on.")
@click.option("--next", "count", type=click.IntRange(min=0), metavar="N", help="Print the next N notes to read.")
@click.option("--max-chars", type=click.IntRange(min=2000), metavar="N", help="With --next: only as much as fits.")
@click.option("--release", is_flag=True, help="Take back the notes that were handed out, for another reader.")
@click.option(
    "--prompt", is_flag=True, is_eager=True, expose_value=False, callback=_print_prompt, help="Print a reader's prompt."
)
@with_review
def audit(
    review: Review,
    as_json: bool,
    refs: tuple[str, ...],
    agent: str | None,
    yes: bool,
    budget: float | None,
    count: int | None,
    max_chars: int | None,
    release: bool,
) -> None:
    """Have a reader check every claim against the code. No memory is changed."""
    model = click.get_current_context().params["model"]
    if sum((bool(model), bool(agent), count is not None, release)) > 1:
        raise click.UsageError("Give only one of --model, --agent, --next and --release.")
    if (max_chars and count is None) or (budget is not None and (count is not None or release)):
        raise click.UsageError("--max-chars goes with --next, and --budget with a model or an agent.")
    if release:
        freed = review.audit.release(*refs)
        emit({"released": freed}) if as_json else say([f"Took back {counted(freed, 'note')}."])
    elif count is not None:
        batch = review.audit.next(count, *refs, max_chars=max_chars)
        emit(batch.record()) if as_json else say([batch.as_text()])
    else:
        notes = [review.memory(ref) for ref in refs]  # a wrong ref is refused before any reader starts
        reader = review.audit.reader(model or "", agent or "", (lambda question: True) if yes else _ask)
        with _ending_signals_as_interrupts():
            report = review.audit.run(reader, *notes, budget=budget)
        _print_report(report, as_json)


@contextmanager
def _ending_signals_as_interrupts() -> Iterator[None]:
    """Have `kill` and a closed terminal act as Ctrl-C, which ends the reader and frees its notes."""
    known = (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in known if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _ask(question: str) -> bool:
    if not sys.stdin.isatty():
        raise Refused(f"{question} Pass --yes to confirm.")
    Progress.clear()
    return click.confirm(question, err=True)


def _print_report(report: "AuditReport", as_json: bool) -> None:
    warn(*report.failures, *filter(None, [report.stopped and f"The audit ended early. {report.stopped}"]))
    if as_json:
        emit(report.record())
    else:
        say([one_line(str(report)), *(f"Look first at: {one_line(claim)}" for claim in report.look_first)])
        if report.wrong or report.spent:
            warn("`reviewer proposals --diff` shows what it proposes, and so does the app.")
    if report.failed:
        raise SystemExit(1)


@commands.command()
@click.argument("file", type=click.File("rb"))
@click.option("--by", metavar="NAME", default="a reader", help="Who read the claims. It is kept with each verdict.")
@with_review
def submit(review: Review, as_json: bool, file: BinaryIO, by: str) -> None:
    """Take a reader's verdicts from a JSON array or JSON Lines; - is stdin. It always prints JSON."""
    from reviewer.review.audit import parse_verdicts

    name, data = getattr(file, "name", "<stdin>"), file.read(_LARGEST_SUBMISSION + 1)
    if len(data) > _LARGEST_SUBMISSION:
        raise Refused(f"{name} is over {_LARGEST_SUBMISSION // 2**20} MB, so nothing was taken. Send it in parts.")
    try:
        verdicts = parse_verdicts(decode(data)[0])
    except (Refused, Unreadable) as error:
        raise Refused(f"{name}: {error}") from None
    receipt = review.audit.submit(verdicts, by)
    emit(receipt.record())
    warn(*filter(None, [receipt.reminder]))
    if receipt.refused:
        raise SystemExit(1)


@commands.command()
@click.argument("refs", metavar="[REF]...", nargs=-1)
@click.option("--verdict", "wanted", type=click.Choice(_VERDICTS), multiple=True, help="Only claims with this verdict.")
@click.option("--search", metavar="WORDS", help="Only the claims that match these words best, the best first.")
@with_review
def claims(review: Review, as_json: bool, refs: tuple[str, ...], wanted: tuple[str, ...], search: str | None) -> None:
    """List claims, each with its verdict and evidence."""
    if refs and search is not None:
        raise click.UsageError("--search goes through all notes, so name none.")
    found = review.audit.claims(*refs) if search is None else review.audit.search(search, _SEARCH_RESULTS)
    found = [claim for claim in found if not wanted or claim.verdict in wanted]
    if as_json:
        emit([claim.record() for claim in found])
    else:
        for claim in found:
            head = f"{claim.id}  {claim.verdict:<11}  {claim.ref}:{claim.line}  {flat(claim.text)}"
            say(map(one_line, [head, *([f"    {remark}"] if (remark := remark_on(claim)) else [])]))


def remark_on(claim: "ClaimStatus") -> str:
    """Say why a claim is wrong, or why it should be read again. Empty for any other."""
    if claim.due_because:
        return f"It needs reading, since {claim.due_because}."
    if claim.verdict != "wrong" or claim.reading is None:
        return ""
    proof = f"[{claim.reading.by}: {'; '.join(map(str, claim.evidence))}]"
    return " ".join(filter(None, (claim.reading.why, proof, "You kept it." if claim.kept else "")))
