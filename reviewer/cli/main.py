"""The `reviewer` command: it finds the subcommand, and turns every failure into a message and an exit code."""

import io
import os
import sys
from typing import Any

import click

from reviewer import __version__
from reviewer.cli import (
    agents,
    asking,
    audit,
    drafts,
    history,
    launch,
    loads,
    locks,
    memories,
    proposals,
    reports,
    sharing,
    slimming,
)
from reviewer.cli.output import warn
from reviewer.errors import BadSetting, NeedsConfirmation, ReviewerError, cause_of

_SECTIONS = {
    "The app": launch,
    "Memories": memories,
    "Proposals": proposals,
    "Audit": audit,
    "Slimming": slimming,
    "Coding agents": agents,
    "Drafts by a model": drafts,
    "History": history,
    "Questions": asking,
    "Reports": reports,
    "What agents are given": loads,
    "Locks that hold": locks,
    "Teams": sharing,
}


class _Main(click.Group):
    """The top command. It opens the app if no command is named, and lists the commands by section."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if self._opens_app(args):
            self._refuse_options_before_command(ctx, args)
            if not ctx.resilient_parsing:  # as in shell completion
                args = ["open", *args]
        return super().parse_args(ctx, args)

    def _opens_app(self, args: list[str]) -> bool:
        """Tell whether the arguments name no command: there are none, or they start with a folder or an option."""
        first = args[0] if args else ""
        if first in self.commands or first in ("--help", "-h", "--version"):
            return False
        return not first or first.startswith(("-", ".", "~")) or "/" in first or os.path.exists(first)

    def _refuse_options_before_command(self, ctx: click.Context, args: list[str]) -> None:
        command = next((word for word in args if word in self.commands), None)
        if command and args[0].startswith("-") and not os.path.exists(command):
            ctx.fail(f"Options go after the command's name: reviewer {command} --stash DIR")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, module in _SECTIONS.items():
            if rows := [(name, command.get_short_help_str(90)) for name, command in module.commands.commands.items()]:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except ReviewerError as error:
            is_question = isinstance(error, NeedsConfirmation) and str(error).endswith("?")
            warn(f"reviewer: {error}{' Then pass --force.' if is_question else ''}")
            raise SystemExit(2 if isinstance(error, BadSetting) else 1) from None
        except KeyboardInterrupt:
            warn("reviewer: interrupted. What was finished is kept.")
        except OSError as error:
            warn(f"reviewer: {error.filename or 'a file'}: {cause_of(error)}. Check its permissions.")
        except Exception as error:
            if os.environ.get("REVIEWER_DEBUG"):
                raise
            warn(
                f"reviewer: an unexpected fault ({type(error).__name__}: {error}). No operation is left half done. "
                "Run it again with REVIEWER_DEBUG=1, and report the output."
            )
        raise SystemExit(1)


@click.group("reviewer", cls=_Main, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="reviewer")
def cli() -> None:
    """Review an AI agent's memory. `reviewer [DIR]` opens the app, and `reviewer demo` a sample."""


for _module in _SECTIONS.values():
    cli.commands.update(_module.commands.commands)


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace" if stream is sys.stdin else "backslashreplace")
    cli(prog_name="reviewer")
