"""Commands that open the app."""

import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from reviewer.cli.config import Config, load_config
from reviewer.cli.options import FOLDER, layout_options, model_options
from reviewer.cli.output import say, warn
from reviewer.cli.stashes import Stashes
from reviewer.errors import BadSetting, ReviewerError
from reviewer.resources import SAMPLE_STASH
from reviewer.review import Review, find_akm_stash, find_project_stashes
from reviewer.text.visible import counted, one_line

commands = click.Group()


@commands.command("open")
@click.argument("folder", metavar="[DIR]", type=FOLDER, required=False)
@click.option("--stash", type=FOLDER, envvar="REVIEWER_STASH", help="The same as DIR.")
@model_options
@layout_options
def open_app(folder: Path | None, stash: Path | None, **flags: Any) -> None:
    """Open the app. `reviewer [DIR]` does the same."""
    _require_terminal()
    folder = folder or stash
    if folder is None and not find_project_stashes(os.environ, Path.home(), Path.cwd()):
        folder = find_akm_stash(os.environ, Path.home())
    if folder is None:
        from reviewer.ui.chooser import Chooser

        folder = Chooser(Stashes(flags), load_config(Path.cwd(), **flags).theme).run()
    _open_in_turn(folder, flags)


@commands.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@model_options
def demo(folder: Path | None, **flags: Any) -> None:
    """Open the app on a throwaway sample project, or write that project to a new DIR."""
    if folder:
        from reviewer.cli.demo import write_demo

        write_demo(folder)
        say([f"Wrote the sample project to {folder}. Run `reviewer` in it."])
        return
    _require_terminal()
    _open_in_turn(SAMPLE_STASH, flags)


def _open_in_turn(folder: Path | None, flags: dict[str, Any]) -> None:
    """Open the app on a folder, and then on each stash that the person switches to."""
    others = flags | {"project": None}  # `--project` was meant for the first
    while folder:
        is_demo = folder == SAMPLE_STASH
        folder = _demo(flags) if is_demo else _run(folder, load_config(folder, **flags), Stashes(others), is_demo)
        flags = others


def _demo(flags: dict[str, Any]) -> Path | None:
    """Run the app on a throwaway sample. Return the stash that the person switches to, if any."""
    from reviewer.cli.demo import add_sample_audit, build_demo

    with tempfile.TemporaryDirectory(prefix="reviewer-", ignore_cleanup_errors=True) as scratch:
        stash, project = build_demo(Path(scratch))
        config = load_config(stash, **flags)
        # akm keeps one index per user, which the demo must not replace.
        settings = replace(config.settings, akm="", layout="auto", states="header", project=str(project))
        with Review(stash, settings) as review:
            add_sample_audit(review)
        following = _run(stash, replace(config, settings=settings), Stashes(flags), is_demo=True)
    say(["The demo's copy is gone. Open your own memory with: reviewer DIR"])
    return following


def _run(folder: Path, config: Config, stashes: Stashes, is_demo: bool) -> Path | None:
    """Run the app on one stash, and print a tally. Return the stash that the person switches to, if any."""
    from reviewer.ui.app import ReviewerApp

    with Review(folder, config.settings, background=True) as review:
        try:
            app = ReviewerApp(review, config.theme, config.keys, "scan" if is_demo else "catch up", stashes, is_demo)
        except BadSetting as error:
            raise BadSetting(f"{config.path}: {error}") from None
        if not is_demo:
            stashes.remember(review.root)
        review.slimming.watch_start_costs()
        following = app.run()
        kinds = Counter(kind for kind, _ in review.done)
        if kinds:
            tally = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
            pending = counted(len(review.proposals()), "proposal")
            say([f"{counted(kinds.total(), 'decision')}: {tally}. {pending} still pending."])
            say(map(one_line, review.slimming.start_costs()))
    warn(*review.notices())
    if app.failure:
        raise app.failure
    if app.return_code:
        raise SystemExit(app.return_code)
    return following


def _require_terminal() -> None:
    if not sys.stdin.isatty():
        raise ReviewerError("The app needs a terminal. In a script, use a command such as `reviewer list`.")
