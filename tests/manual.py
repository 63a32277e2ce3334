"""The generated parts of the docs. `python -m tests.manual` writes them; a test fails when the text drifts."""

import asyncio
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import click

from reviewer import Review, Settings
from reviewer.cli.demo import add_sample_audit, build_demo
from reviewer.cli.main import cli
from reviewer.ui.actions import ACTIONS, EVERYWHERE, Keymap
from reviewer.ui.app import ReviewerApp

DOCS = Path(__file__).parent.parent / "docs"
COMMON_OPTIONS = {"stash", "as_json", "layout", "states", "project"}
TAB_NAMES = {"reader": "An open note"}


def keys_page():
    lines = [
        "# Keys",
        "",
        "The id names an action in the [config file](config.md). Tabs and the footer also take clicks.",
    ]
    tabs_of = defaultdict(list)
    for tab in EVERYWHERE:
        for action in Keymap({}).in_tab(tab):
            keys = " ".join(f"`{key}`" for key in action.keys.split())
            tabs_of[f"| {keys} | {action.help} | `{action.id}` |"].append(TAB_NAMES.get(tab, tab.capitalize()))
    everywhere = {f"| {action.help} | `{action.id}` |" for action in ACTIONS if action.tabs == EVERYWHERE}
    sections = defaultdict(list, {"Everywhere": [], "In several places": []})
    for row, tabs in tabs_of.items():
        if row.endswith(tuple(everywhere)):
            sections["Everywhere"].append(row)
        elif len(tabs) == 1:
            sections[tabs[0]].append(row)
        else:
            sections["In several places"].append(f"{row} {', '.join(tabs)} |")
    for title, rows in sections.items():
        columns = ["Key", "Action", "Id", *["Where"] * (title == "In several places")]
        lines += ["", f"## {title}", "", f"| {' | '.join(columns)} |", "|---" * len(columns) + "|", *rows]
    return "\n".join(lines) + "\n"


def commands_page():
    lines = ["| Command | Options | What it does |", "|---|---|---|"]
    for name, command in cli.commands.items():
        usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))[1:]])
        own = (each for each in command.params if isinstance(each, click.Option) and each.name not in COMMON_OPTIONS)
        lines.append(
            f"| `{usage}` | {' '.join(f'`{each.opts[0]}`' for each in own)} | {command.help.splitlines()[0]} |"
        )
    page = (DOCS / "commands.md").read_text(encoding="utf-8")
    return re.sub(r"(?<=<!-- usage -->\n).*(?=<!-- /usage -->)", lambda _: "\n".join(lines) + "\n", page, flags=re.S)


def help_text():
    return cli.get_help(cli.make_context("reviewer", [], resilient_parsing=True, terminal_width=80)) + "\n"


PAGES = {"../reviewer/cli/help.txt": help_text, "keys.md": keys_page, "commands.md": commands_page}


async def screenshot():
    with tempfile.TemporaryDirectory() as scratch:
        root, project = build_demo(Path(scratch))
        with Review(root, Settings(judge="builtin", akm="", project=str(project))) as review:
            review.scan()
            add_sample_audit(review)
            # Rich's export misplaces wide characters, so the Korean conflict is left out.
            review.reject(*(proposal.id for proposal in review.proposals() if "busan/log-retention" in proposal.refs))
            async with (app := ReviewerApp(review)).run_test(size=(124, 26)) as pilot:
                while not app.main.controller.loaded:
                    await pilot.pause(0.05)
                of_readers = (proposal for proposal in review.proposals() if proposal.is_from_reader)
                shown = next(proposal for proposal in of_readers if "log/checkout" in proposal.refs)
                app.main.go_to("proposals", shown.finding.id)
                await pilot.pause(0.5)
                # Without the web font that the export links to, so that the picture loads nothing.
                return re.sub(r"@font-face \{.*?\}\s*", "", app.export_screenshot(), flags=re.S)


if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), encoding="utf-8")
    (DOCS / "screenshot.svg").write_text(asyncio.run(screenshot()), encoding="utf-8")
