"""What every command shares: finding and opening the stash, and the common flags."""

import functools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, get_args

import click

from reviewer.cli.config import load_config
from reviewer.cli.output import Progress, warn
from reviewer.errors import Refused
from reviewer.memory.dates import end_of
from reviewer.review import Review, find_akm_stash, find_project_stashes
from reviewer.review.loads import project_unless_known
from reviewer.settings import JudgeChoice, LayoutChoice, StateStore
from reviewer.text.visible import one_line

Command = Callable[..., None]
SETTING_FLAGS = ("judge", "model", "host", "layout", "states", "project")
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def stack(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combine several decorators into one, in the order in which they would be written."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _parse_date(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else end_of(text)
    except ValueError as error:
        raise click.BadParameter(f"{text!r} {error}. Write YYYY-MM-DD.") from None


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
# For commands that open no stash, so that a script can pass --stash to every command.
ignored_stash_option = click.option("--stash", hidden=True, expose_value=False)
force_option = click.option(
    "--force", is_flag=True, help="Go ahead where a confirmation is needed, as on a locked memory."
)
reason_option = click.option("--reason", default="", help="Why; kept in the log.")
model_options = stack(
    click.option("--judge", type=click.Choice(get_args(JudgeChoice)), help="Who judges pairs. Default: auto."),
    click.option("--model", help="The Ollama model. Default: the best that is installed."),
    click.option("--host", help="The Ollama server. Default: OLLAMA_HOST, then the config file."),
)
layout_options = stack(
    click.option("--layout", type=click.Choice(get_args(LayoutChoice)), help="The host's conventions. Default: auto."),
    click.option("--project", type=click.Path(exists=True, file_okay=False), help="The code that it describes."),
    click.option("--states", type=click.Choice(get_args(StateStore)), help="Where marks are written. Default: auto."),
)
time_options = stack(
    click.option("--as-of", metavar="DATE", callback=_parse_date, help="What was true on that date."),
    click.option("--known-at", metavar="DATE", callback=_parse_date, help="What the stash believed on that date."),
)


def _require_utf8(arguments: Iterable[object]) -> None:
    """Refuse a text argument that is not valid UTF-8.

    Python keeps the bytes that it cannot decode as lone surrogates. A path may hold those, but no text may.
    """
    for argument in arguments:
        if isinstance(argument, tuple):
            _require_utf8(argument)
        elif isinstance(argument, str) and any("\ud800" <= char <= "\udfff" for char in argument):
            raise Refused(f"The argument {argument[:80]!a} is not valid UTF-8. Check the terminal's encoding.")


def _stash_of_project() -> Path:
    """Return the one memory folder of the project around the working folder. Fail if there are none or several."""
    found = find_project_stashes(os.environ, Path.home(), Path.cwd())
    if len(found) == 1:
        return found[0]
    cause = f"this project has several: {', '.join(map(str, found))}" if found else "no akm stash was found"
    raise click.UsageError(f"No stash was named and {one_line(cause)}. Pass --stash DIR, or set REVIEWER_STASH.")


def with_project_review(command: Command) -> Command:
    """Like `with_review`, for a command on the whole project. Any of the project's memory folders will do."""
    return with_review(command, whole_project=True)


def with_review(command: Command, whole_project: bool = False) -> Command:
    """Add the common flags to a command, and call it with the open stash and `as_json`. Print the core's notices."""

    @click.option("--stash", type=FOLDER, envvar="REVIEWER_STASH", help="Default: REVIEWER_STASH, else discovered.")
    @json_option
    @layout_options
    @functools.wraps(command)
    def run(stash: Path | None, **given: Any) -> None:
        _require_utf8(given.values())
        if whole_project and not stash and (found := find_project_stashes(os.environ, Path.home(), Path.cwd())):
            stash = found[0]
            given["project"] = given["project"] or project_unless_known(stash, Path.home(), Path.cwd())
        stash = stash or find_akm_stash(os.environ, Path.home()) or _stash_of_project()
        config = load_config(stash, **{name: given.pop(name, None) for name in SETTING_FLAGS})
        review = Review(stash, config.settings, report=Progress())
        try:
            warn(*review.notices())
            command(review, **given)
        finally:
            review.close()
            warn(*review.notices())

    return run
