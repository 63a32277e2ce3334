"""Commands that let a coding agent audit: the MCP server, the skill, and the consent to each agent."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from reviewer.cli.config import consent_folder, load_config
from reviewer.cli.installing import change_options, own_program, show_and_write
from reviewer.cli.options import FOLDER, ignored_stash_option, json_option, layout_options, stack
from reviewer.cli.output import emit, say, warn
from reviewer.markdown.diff import FileChange
from reviewer.review import Review, find_akm_stash, find_project_stashes
from reviewer.review.agents import INSTALLABLE_AGENTS, Consents, Installer, connect_to_audit
from reviewer.text.visible import counted, one_line

commands = click.Group()

WorkOutChange = Callable[[Installer, Sequence[str] | None, Sequence[str]], FileChange]


@commands.group(invoke_without_command=True)
@click.option("--stash", type=FOLDER, envvar="REVIEWER_STASH", help="Default: REVIEWER_STASH, else the project's.")
@click.option("--relay", type=click.Path(path_type=Path), hidden=True)  # how `audit --agent` has it started
@layout_options
@click.pass_context
def mcp(context: click.Context, /, stash: Path | None, relay: Path | None, **flags: str | None) -> None:
    """Serve an agent the tools of an audit, over MCP on stdio."""
    if context.invoked_subcommand:
        if any(flags.values()) or context.get_parameter_source("stash") is click.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"Options go after `{context.invoked_subcommand}`.")
    elif relay:
        from reviewer.mcp.relay import serve as serve_relay

        serve_relay(connect_to_audit(relay))
    else:
        from reviewer.mcp.server import Stashes, serve

        def open_review(path: Path) -> Review:
            return Review(path, load_config(path, **flags).settings)

        if sys.stdin.isatty():
            warn("This server waits for an agent, and ctrl+c ends it. `reviewer mcp install` has your agent start it.")
        serve(Stashes(lambda: [stash.absolute()] if stash else _discovered_stashes(), open_review))


def _discovered_stashes() -> list[Path]:
    """Return the project's memory folders, or else the akm stash."""
    here = Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
    found = find_project_stashes(os.environ, Path.home(), here)
    return found or list(filter(None, [find_akm_stash(os.environ, Path.home())]))


@commands.group()
def skill() -> None:
    """Install or remove a skill that audits through the command line."""


_install_options = stack(
    click.option("--agent", type=click.Choice(list(INSTALLABLE_AGENTS)), default="claude", help="Default: claude."),
    click.option(
        "--scope",
        type=click.Choice(["user", "project"]),
        default="user",
        help="Whose files: yours (the default), or this project's.",
    ),
    change_options,
)


def _add_install_and_remove(group: click.Group, what: str, work_out_change: WorkOutChange) -> None:
    @group.command(help=f"Give an agent {what}, after showing the change.")
    @click.option("--stash", type=FOLDER, help="Always use this stash. Default: that of the agent's project.")
    @_install_options
    def install(agent: str, scope: str, stash: Path | None, **flags: bool) -> None:
        installer = Installer(agent, scope, os.environ, Path.home(), Path.cwd())
        program = ["reviewer"] if scope == "project" else own_program()
        options = ["--stash", installer.spell(stash)] if stash else []
        _apply(installer, work_out_change(installer, program, options), **flags)

    @group.command(help=f"Take {what} away from an agent.")
    @ignored_stash_option
    @_install_options
    def remove(agent: str, scope: str, **flags: bool) -> None:
        installer = Installer(agent, scope, os.environ, Path.home(), Path.cwd())
        _apply(installer, work_out_change(installer, None, []), **flags)


_add_install_and_remove(mcp, "the MCP server", Installer.server_change)
_add_install_and_remove(skill, "the skill", Installer.skill_change)


def _apply(installer: Installer, change: FileChange, dry_run: bool, force: bool, as_json: bool) -> None:
    record = show_and_write(change, installer.write, dry_run, force, as_json)
    if as_json:
        emit(record)
    elif change.before == change.after:
        say([f"Nothing to change in {change.path}."])
    elif record["changed"]:
        done = "Removed" if change.after is None else "Wrote"
        say([f"{done} {change.path}. It holds from {installer.title}'s next session."])


@commands.command()
@click.option("--withdraw", metavar="AGENT", help="Have `audit --agent` ask again before it starts this agent.")
@json_option
@ignored_stash_option
def consents(withdraw: str | None, as_json: bool) -> None:
    """List the agents that you have let read a project, or withdraw that."""
    kept = Consents(consent_folder())
    listed = kept.withdraw(withdraw) if withdraw else kept.all()
    if as_json:
        emit([consent._asdict() for consent in listed])
    elif withdraw:
        say([one_line(f"Withdrew {counted(len(listed), 'consent')} to {withdraw}.")])
    else:
        lines = [one_line(f"{consent.agent}  {consent.project}  ({shlex.join(consent.command)})") for consent in listed]
        say(lines or ["You have let no agent read a project."])
