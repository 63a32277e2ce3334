"""What the `install` and `remove` commands of `hooks`, `mcp` and `skill` share."""

import os
import shutil
import sys
from collections.abc import Callable

import click

from reviewer.cli.options import json_option, stack
from reviewer.cli.output import say_diff
from reviewer.markdown.diff import FileChange, unified

change_options = stack(
    click.option("--dry-run", is_flag=True, help="Only show the change."),
    click.option("--force", "--yes", is_flag=True, help="Do not ask. In a script, it never does."),
    json_option,
)


def own_program(search_path: bool = False) -> list[str]:
    """Return the words that start this program by its full path, since an agent may not have it on its PATH."""
    script = shutil.which("reviewer", path=os.path.dirname(sys.executable))
    if script is None and search_path:
        script = shutil.which("reviewer")
    words = [script] if script else [sys.executable, "-P", "-m", "reviewer"]
    return [word.replace(os.sep, "/") for word in words]


def show_and_write(
    change: FileChange, write: Callable[[FileChange], None], dry_run: bool, force: bool, as_json: bool
) -> dict[str, object]:
    """Show a change to an agent's settings, ask, and write it. Return what the command prints as JSON."""
    from reviewer.text.secrets import masked

    differs = change.before != change.after
    diff = masked(unified(change)) if differs else ""  # the lines around ours may hold a key
    if not as_json:
        say_diff(diff)
    if differs and not dry_run:
        if sys.stdin.isatty() and not (force or as_json):
            click.confirm("Write this?", abort=True, err=True)
        write(change)
    return {"path": change.path, "changed": differs and not dry_run, "diff": diff}
