"""A proposal's hunks on the command line: shown, named, and taken or left one by one."""

import re
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from reviewer.cli.output import say, say_diff
from reviewer.review import PlacedHunk
from reviewer.text.visible import one_line

if TYPE_CHECKING:
    from reviewer.review.audit import Verdict

_LINES_QUOTED = 8
_LONGEST_DROP = 60


def say_hunk(placed: PlacedHunk) -> None:
    """Print a hunk, with the reader's reason and evidence if it has them, and what the guard says."""
    old, new = placed.hunk.old, placed.hunk.new
    sides = (("-", old), ("+", new)) if placed.has_edit else ((" ", old),)
    state = "" if placed.taken else ", left" if placed.has_edit else ", no wording given"
    lines = (sign + line for sign, text in sides for line in text.splitlines())
    place = one_line(f"{placed.ref} line {placed.line}".lstrip())
    say_diff("\n".join((f"@@ hunk {placed.number}, {place}{state} @@", *lines)))
    if verdict := placed.verdict:
        say(map(one_line, _reasons(verdict)))
    say(map(one_line, _flag_lines(placed)))


def _reasons(verdict: "Verdict") -> Iterator[str]:
    from reviewer.review.audit import FileLines, NoteLine

    if verdict.why or not verdict.sure:
        yield "  " + f"{verdict.why}{'' if verdict.sure else ' It is a close call.'}".strip()
    for item in verdict.evidence:
        yield f"  > {item}"
        if isinstance(item, FileLines | NoteLine):
            quoted = textwrap.dedent(item.text.expandtabs(4)).split("\n")
            yield from (f"  | {line}" for line in quoted[:_LINES_QUOTED])
            if len(quoted) > _LINES_QUOTED:
                yield "  | …"


def _flag_lines(placed: PlacedHunk) -> Iterator[str]:
    """Yield the guard's flags. A correction is meant to drop something, so all that it drops shares one line."""
    flags = placed.flags
    if placed.verdict:
        dropped = [
            f"“{textwrap.shorten(flag.text, _LONGEST_DROP, placeholder='…')}”"
            for flag in flags
            if flag.change == "drops"
        ]
        if dropped:
            yield f"  · It drops {', '.join(dropped)}."
        flags = [flag for flag in flags if flag.change != "drops"]
    yield from (f"  {'·' if flag.of_record else '!'} {flag}" for flag in flags)


def hunk_numbers(text: str, hunks: list[PlacedHunk]) -> set[int]:
    """Return the numbers of the hunks that a value of `--leave` names."""
    if text == "flagged":
        return {placed.number for placed in hunks if not placed.is_safe}
    if not re.fullmatch(r"[0-9]{1,6}(?:[, ]+[0-9]{1,6})*", text.strip()):
        raise click.BadParameter(f"{text!r} is neither numbers such as 2,5 nor `flagged`.", param_hint="--leave")
    return set(map(int, re.findall(r"\d+", text)))


def ask_which_to_leave(hunks: list[PlacedHunk]) -> set[int]:
    """Ask whether to take each hunk, and return the numbers of those that the person leaves."""
    left: set[int] = set()
    for place, placed in enumerate(hunks):
        say_hunk(placed)
        question = f"({place + 1}/{len(hunks)}) Take this hunk? Yes, no, or quit and leave the rest"
        answer = click.prompt(question, type=click.Choice(["y", "n", "q"], case_sensitive=False), err=True)
        if answer == "q":
            return left | {rest.number for rest in hunks[place:]}
        if answer == "n":
            left.add(placed.number)
    return left
