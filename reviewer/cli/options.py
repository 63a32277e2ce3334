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
    return lambda command: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def _moment(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else end_of(text)
    except ValueError as error:
        raise click.BadParameter(f"{text!r} {error}. Write YYYY-MM-DD.") from None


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
    click.option("--as-of", metavar="DATE", callback=_moment, help="What was true on that date."),
    click.option("--known-at", metavar="DATE", callback=_moment, help="What the stash believed on that date."),
)


def _require_text(arguments: Iterable[object]) -> None:
    """Python keeps the bytes that it cannot decode as lone surrogates. A path may hold those, but no text may."""
    for argument in arguments:
        if isinstance(argument, tuple):
            _require_text(argument)
        elif isinstance(argument, str) and any("\ud800" <= char <= "\udfff" for char in argument):
            raise Refused(f"The argument {argument[:80]!a} is not valid UTF-8. Check the terminal's encoding.")


def _stash_of_project() -> Path:
    found = find_project_stashes(os.environ, Path.home(), Path.cwd())
    if len(found) == 1:
        return found[0]
    cause = f"this project has several: {', '.join(map(str, found))}" if found else "no akm stash was found"
    raise click.UsageError(f"No stash was named and {one_line(cause)}. Pass --stash DIR, or set REVIEWER_STASH.")


def with_any_review(command: Command) -> Command:
    """As `with_review`, for a command on the whole project, which any of its memory folders leads to."""
    return with_review(command, whole_project=True)


def with_review(command: Command, whole_project: bool = False) -> Command:
    """Call the command with the open stash and `as_json`, then pass on what the core has to say."""

    @click.option("--stash", type=FOLDER, envvar="REVIEWER_STASH", help="Default: REVIEWER_STASH, else discovered.")
    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    @layout_options
    @functools.wraps(command)
    def run(stash: Path | None, **given: Any) -> None:
        _require_text(given.values())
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
