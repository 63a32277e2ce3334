"""Results go to stdout, progress and errors to stderr, and no text can steer the terminal."""

import json
import sys
import time
from collections.abc import Iterable

import click

from reviewer.review import Outcome
from reviewer.text.visible import one_line, visible

_LOG_PROGRESS_EVERY_SECONDS = 10
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def say(lines: Iterable[str]) -> None:
    """Print lines to stdout."""
    Progress.clear()
    if text := "\n".join(lines):
        click.echo(visible(text))


def warn(*lines: str) -> None:
    """Print lines to stderr."""
    Progress.clear()
    for line in lines:
        click.echo(visible(line), err=True)


def emit(value: object) -> None:
    """Print a value as JSON.

    It is one line of ASCII, so that it is the same in every locale and holds no raw control character.
    """
    Progress.clear()
    click.echo(json.dumps(value, check_circular=False).replace("\x7f", "\\u007f"))


def say_diff(diff: str) -> None:
    for line in visible(diff).splitlines():
        click.secho(line, fg=_DIFF_COLOURS.get(line[:1]))


def report_outcome(outcome: Outcome, as_json: bool) -> None:
    """Print what an operation wrote, with its notes on stderr."""
    if as_json:
        emit(outcome._asdict())
    else:
        number = f" (operation {outcome.operation})" if outcome.operation else ""
        say([one_line(outcome.summary) + number, *(f"  {one_line(path)}" for path in outcome.changed)])
    warn(*outcome.notes, *outcome.skipped)


class Progress:
    """Shows progress: on a terminal as a line that rewrites itself, and elsewhere as a line now and then."""

    _showing = False
    mid_line = False  # a draft is being echoed

    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if not stage:
            self.clear()
            return
        self._end_line()
        text = one_line(f"{stage}: {done:,} of {total:,}" if total else f"{stage}…")
        waited = time.monotonic() - self._last
        waits_long = stage.startswith(("Loading", "Downloading")) and not total
        if sys.stderr.isatty() and (waited > 0.2 or waits_long):
            Progress._showing = not (total and done == total)
            click.echo(f"\r\x1b[K{text[:79] if Progress._showing else ''}", err=True, nl=False)
        elif waited > _LOG_PROGRESS_EVERY_SECONDS or waits_long:
            click.echo(text, err=True)
        else:
            return
        self._last = time.monotonic()

    @classmethod
    def _end_line(cls) -> None:
        if cls.mid_line:
            click.echo(err=True)
            cls.mid_line = False

    @classmethod
    def clear(cls) -> None:
        cls._end_line()
        if cls._showing:
            click.echo("\r\x1b[K", err=True, nl=False)
            cls._showing = False
