"""The command that shows what each agent is given."""

from collections.abc import Iterator
from itertools import groupby

import click

from reviewer.cli.options import with_project_review
from reviewer.cli.output import emit, say
from reviewer.review import Review
from reviewer.review.loads import LABELS, LoadedFile, LoadGroup
from reviewer.text.visible import one_line

commands = click.Group()

_BAR_WIDTH = 20
_FILES_SHOWN = 5  # of those that are not loaded at the start
_WIDEST_PATH = 56


@commands.command()
@click.option("--full", is_flag=True, help="List every file, not only the largest of those outside the start.")
@with_project_review
def loads(review: Review, as_json: bool, full: bool) -> None:
    """Show what each agent is given at the start, on demand or never."""
    groups = review.loads.groups()
    if as_json:
        emit([file.record() for group in groups for file in group.files])
        return
    lines = []
    for agent, its_groups in groupby(groups, lambda group: group.agent):
        lines.append(agent)
        for group in its_groups:
            lines += _group_lines(group, full)
        lines.append("")
    lines.append("A token counts as four bytes." if groups else "No agent is given any file here.")
    say(map(one_line, lines))


def _group_lines(group: LoadGroup, full: bool) -> Iterator[str]:
    """Yield a group's heading and files. Outside the start, only the largest and those over a limit are listed."""
    yield f"  {LABELS[group.when]}: {group}"
    lists_all = full or group.when == "start"
    shown = [file for rank, file in enumerate(group.files) if lists_all or rank < _FILES_SHOWN or file.is_over]
    width = min(max(len(file.load.path) for file in shown), _WIDEST_PATH)
    for file in shown:
        yield from _file_lines(file, width)
    if rest := len(group.files) - len(shown):
        yield f"    {'':>7}  and {rest:,} more, which --full lists"


def _file_lines(file: LoadedFile, width: int) -> Iterator[str]:
    """Yield a file's line, and below it a bar for its limit if it has one."""
    load = file.load
    remark = load.why if load.when == "never" else file.verdicts or ""
    yield f"    {load.tokens:>7,}  {load.path:<{width}}  {remark}".rstrip()
    if load.budget:
        bar = "".join(file.bar(_BAR_WIDTH))
        usage = "; ".join(filter(None, (load.budget.used, file.cut)))
        yield f"    {'':>7}  {bar} {usage}"
