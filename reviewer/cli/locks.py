"""Commands that make a lock hold while an agent works."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewer.cli.child import Child
from reviewer.cli.installing import change_options, own_program, show_and_write
from reviewer.cli.options import ignored_stash_option, stack, with_review
from reviewer.cli.output import emit, report_outcome, say, warn
from reviewer.cli.records import change_record, problem_line, problem_record
from reviewer.errors import ReviewerError
from reviewer.review import HOOK_SCOPES, HookSettings, Review, answer_hook
from reviewer.text.visible import counted, one_line

if TYPE_CHECKING:
    from reviewer.review import RunReport
    from reviewer.review.locks import RunProblems

commands = click.Group()
_MOST_LISTED = 10


@commands.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--force", is_flag=True, help="Run it even if `check` finds something.")
@click.option("--acknowledge", "acknowledges", is_flag=True, help="First acknowledge what `check` finds now.")
@with_review
def run(review: Review, as_json: bool, words: tuple[str, ...], force: bool, acknowledges: bool) -> None:
    """Run a command, and put back any locked text that it changes."""
    child = Child(words, dict(os.environ))  # before a library adds to it
    if acknowledges:
        warn(f"reviewer: {review.locks.acknowledge(review.check()).summary}")
    before = review.locks.sort_for_run(review.check())
    warn(*(one_line(problem_line(problem)) for problem in before.stopping))
    if not force:
        before.require_clear()
    warn(*(one_line(f"reviewer: {line}") for line in review.locks.before_a_run()))
    with child.taking_signals():
        keeper = review.locks.keep_seals()
        try:
            status = child.run(keeper.tick, keeper.TICK_SECONDS)
        finally:
            report = keeper.finish()
    if child.failure:
        warn(f"reviewer: {child.failure}")
    else:
        with suppress(OSError):  # the terminal may be gone
            _report(review, report, before, None if child.was_stopped else _check_again(review), as_json)
    raise SystemExit(status)


def _check_again(review: Review) -> "RunProblems | None":
    """Run `check` after the command, or return None if that fails."""
    # Nothing that happens here may change the command's exit code.
    try:
        return review.locks.sort_for_run(review.check())
    except (ReviewerError, KeyboardInterrupt) as error:
        warn(f"reviewer: the last check did not finish. {error}")
        return None


def _report(
    review: Review, report: "RunReport", before: "RunProblems", after: "RunProblems | None", as_json: bool
) -> None:
    warn(*review.notices())  # now, so that the report is the last thing said
    if not as_json:
        warn(*(one_line(f"reviewer: {line}") for line in _report_lines(report, before, after)))
        return
    record = report._asdict() | {
        "changes": [change_record(review, change) for change in report.changes],
        "findings": after and list(map(problem_record, after.stopping)),
        "new_findings": after and list(map(problem_record, after.new_since(before))),
    }
    click.echo(json.dumps(record), err=True)


def _report_lines(report: "RunReport", before: "RunProblems", after: "RunProblems | None") -> Iterator[str]:
    by_kind = defaultdict(list)
    for change in report.changes:
        if change.stopped != "put back":
            by_kind[change.stopped or change.kind].append(change.ref)
    yield from (f"{kind}: {_first_names(refs)}" for kind, refs in by_kind.items())
    if report.put_back:
        refs = [ref if count == 1 else f"{ref} ({count:,} times)" for ref, count in report.put_back.items()]
        yield f"put back: {_first_names(refs)}"
    if report.fought:
        yield f"left alone for a while, since a writer kept changing it back: {_first_names(report.fought)}"
    if report.by_git:
        yield f"changed by git, and NOT put back: {_first_names(report.by_git)}. See `reviewer changes`."
    yield from (f"NOT put back: {ref}. {cause}" for ref, cause in report.broken.items())
    new = after.new_since(before) if after else []
    yield from (f"needs review: {problem_line(problem)}" for problem in new[:_MOST_LISTED])
    if after and (older := len(after.keys) - len(new)):
        yield f"not listed: {counted(older, 'finding')} from before the run."
    if after is None or len(new) > _MOST_LISTED:
        yield "`reviewer check` lists all that needs review."
    if report.changes:
        yield "`reviewer changes` shows each change, and what the agent wanted in place of locked text."
    elif not report.put_back and not report.broken and not report.by_git:
        yield "no memory changed."


def _first_names(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


@commands.command()
@click.option("--clear", is_flag=True, help="Let every finding stop a run again.")
@with_review
def acknowledge(review: Review, as_json: bool, clear: bool) -> None:
    """Accept what `check` finds now as known, so that only new findings stop a run."""
    report_outcome(review.locks.acknowledge([] if clear else review.check()), as_json)


@commands.command()
@click.option("--lock-suggested", is_flag=True, help="Lock every claim that is suggested.")
@with_review
def locks(review: Review, as_json: bool, lock_suggested: bool) -> None:
    """List what is locked and whether it still holds, and what is worth locking."""
    if lock_suggested:
        report_outcome(review.locks.lock_suggested(), as_json)
        return
    held, suggested = review.locks.listed(), review.locks.suggestions()
    if as_json:
        emit({"locks": [lock._asdict() for lock in held], "suggested": [lock._asdict() for lock in suggested]})
        return
    say(one_line(f"{lock.state:<10}{lock}") for lock in (*held, *suggested))
    if suggested:
        say(["`reviewer locks --lock-suggested` locks these, and `reviewer lock REF --line N` one of them."])
    elif not held:
        say(["Nothing is locked. `reviewer lock REF` locks a memory, and with `--line N` one claim."])


@commands.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
def hook() -> None:
    """Answer one Claude Code hook event, read from stdin."""
    answer_hook()


@commands.group()
def hooks() -> None:
    """Register `reviewer hook` with Claude Code, or remove it."""


_hooks_options = stack(
    click.option(
        "--scope",
        type=click.Choice(HOOK_SCOPES),
        default="user",
        help="Whose settings: yours (the default), this project's, or yours for this project.",
    ),
    change_options,
    ignored_stash_option,  # the hook serves every stash
)


@hooks.command()
@_hooks_options
def install(scope: str, **flags: Any) -> None:
    """Have Claude Code deny a Write or Edit of locked text."""
    settings = HookSettings(scope, os.environ, Path.home(), Path.cwd())
    program = ["reviewer"] if scope == "project" else own_program(search_path=True)
    # On Windows a hook may run in PowerShell, which takes a quoted path for a string.
    wanted = settings.with_hook([*program, "hook"], without_shell=os.name == "nt" and scope != "project")
    _apply(settings, wanted, list(filter(None, [settings.why_hooks_are_off()])), is_install=True, **flags)


@hooks.command()
@_hooks_options
def remove(scope: str, **flags: Any) -> None:
    """Take the hook out of Claude Code's settings."""
    settings = HookSettings(scope, os.environ, Path.home(), Path.cwd())
    own = settings.own_commands_that_call_us()
    warnings = [f"Your own command `{command}` runs the hook too. It is left as it is." for command in own]
    _apply(settings, settings.without_hook(), warnings, is_install=False, **flags)


def _apply(
    settings: HookSettings,
    wanted: bytes | None,
    warnings: list[str],
    is_install: bool,
    dry_run: bool,
    force: bool,
    as_json: bool,
) -> None:
    change = settings.change_to(wanted)
    record = show_and_write(change, settings.write, dry_run, force, as_json)
    notes = list(filter(None, [settings.keep_out_of_git()])) if is_install and not dry_run else []
    if as_json:
        emit(record | {"notes": notes + warnings})
        return
    if change.before == change.after:
        say([f"Nothing to change in {settings.path}."])
    elif record["changed"]:
        say([f"Wrote {settings.path}." + ("" if warnings else " It holds from Claude Code's next session.")])
    warn(*map(one_line, notes + warnings))
