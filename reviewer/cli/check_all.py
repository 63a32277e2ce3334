"""`check --all`: the same check on every stash, with one exit code. It also reads `--format`."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from reviewer.cli.check_formats import FOR_TOOLS, FORMATS, print_problems
from reviewer.cli.config import load_config
from reviewer.cli.options import SETTING_FLAGS, Command
from reviewer.cli.output import Progress, emit, say, warn
from reviewer.cli.records import problem_line, problem_record
from reviewer.cli.stashes import Stashes
from reviewer.errors import BadSetting, ReviewerError
from reviewer.review import Problem, Review, title_of
from reviewer.text.visible import counted, one_line

if TYPE_CHECKING:
    from reviewer.review.audit import Tally

_GOES_WITH_ALL = {"all_stashes", "as_json", "style", "strict", "layout", "states"}


def with_all_and_format(check: Command) -> Command:
    """Add `--all` and `--format` to the `check` command."""

    @click.option("--all", "all_stashes", is_flag=True, help="Check every stash that the start screen lists.")
    @click.option("--format", "style", type=click.Choice(FORMATS), help="github: annotations. Default: text.")
    @functools.wraps(check)
    def run(all_stashes: bool, **given: Any) -> None:
        if given["as_json"] and given["style"] not in (None, "json"):
            raise click.UsageError(f"--json and --format {given['style']} ask for different output. Leave one out.")
        given["as_json"] |= given["style"] == "json"
        if not all_stashes:
            check(**given)
            return
        context = click.get_current_context()
        for option in (param for param in context.command.params if param.name not in _GOES_WITH_ALL):
            if context.get_parameter_source(option.name or "") == ParameterSource.COMMANDLINE:
                raise click.UsageError(f"{option.opts[0]} is for one stash. Leave it out, or leave out --all.")
        flags = {name: given.get(name) for name in SETTING_FLAGS}
        if given["style"] in FOR_TOOLS:
            _check_repository(flags, given["strict"], given["style"])
        else:
            _check_all(flags, given["strict"], given["as_json"])

    return run


def _check_repository(flags: dict[str, Any], strict: bool, style: str) -> None:
    """Check the stashes below the working folder. Others have no path that a tool could annotate."""
    here = Path.cwd().resolve()
    found = [stash.path for stash in Stashes(flags).all()]
    paths = [path for path in found if path.is_relative_to(here)]
    if not paths:
        raise ReviewerError(
            "No stash was found below this folder. Run it at the repository's root, or use --stash DIR."
        )
    warn(*(one_line(f"Left out, since it is not below this folder: {path}") for path in found if path not in paths))
    problems, has_failed = [], False
    for path in paths:
        try:
            with Review(path, load_config(path, **flags).settings, report=Progress()) as review:
                problems += review.sharing.placed(review.check(strict=True))
                warn(*review.notices())
        except BadSetting:
            raise
        except (ReviewerError, OSError) as error:
            has_failed = True
            warn(one_line(f"reviewer: {path} was not checked. {error}"))
    print_problems(style, problems, strict)
    if has_failed or any(strict or not problem.warning for problem in problems):
        raise SystemExit(1)


def _check_all(flags: dict[str, Any], strict: bool, as_json: bool) -> None:
    paths = [candidate.path for candidate in Stashes(flags).all()]
    if not paths:
        raise ReviewerError("No stash was found. Open one once with `reviewer DIR`, or check it with --stash DIR.")
    stashes: list[dict[str, Any]] = []
    records: dict[bool, list[dict[str, Any]]] = {False: [], True: []}  # by whether they are warnings
    for path in paths:
        found, claims, error = _check_one(path, flags)
        stashes.append(
            {
                "path": str(path),
                "ok": not error and not any(strict or not problem.warning for problem in found),
                "error": error,
                "unread": claims and claims.unread,
                "due": claims and claims.due,
            }
        )
        for problem in found:
            records[problem.warning].append(problem_record(problem) | {"stash": str(path)})
        if not as_json:
            lines = [f"  {problem_line(problem)}" for problem in found]
            lines = lines or [f"  {error or 'All clear.'}"]
            lines += [f"  {claims.unread_remark}"] if claims and claims.to_read else []
            say(map(one_line, [f"{title_of(path)}  {path}", *lines]))
    failing = sum(not stash["ok"] for stash in stashes)
    if as_json:
        emit({"ok": not failing, "findings": records[False], "warnings": records[True], "stashes": stashes})
    else:
        say([f"{len(paths) - failing} of {counted(len(paths), 'stash', 'stashes')} passed."])
    if failing:
        raise SystemExit(1)


def _check_one(path: Path, flags: dict[str, Any]) -> "tuple[list[Problem], Tally | None, str | None]":
    """Check one stash, and return its problems, its tally of claims, and the error if it cannot be opened.

    Such a stash fails the check, but hides none of the others.
    """
    try:
        with Review(path, load_config(path, **flags).settings, report=Progress()) as review:
            found = review.check(strict=True)
            warn(*review.notices())
            return found, review.audit.total(), None
    except BadSetting:
        raise
    except (ReviewerError, OSError) as error:
        return [], None, str(error)
