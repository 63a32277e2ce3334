"""A condensed note's hunks on the command line: shown, named, and taken or left one by one."""

import re

import click

from reviewer.cli.output import say, say_diff
from reviewer.review import PlacedHunk
from reviewer.text.visible import one_line


def say_hunk(placed: PlacedHunk) -> None:
    number, hunk, _, line, taken = placed
    lines = (sign + each for sign, text in (("-", hunk.old), ("+", hunk.new)) for each in text.splitlines())
    say_diff("\n".join((f"@@ hunk {number}, line {line}{'' if taken else ', left'} @@", *lines)))
    say(f"  {'·' if flag.of_record else '!'} {one_line(str(flag))}" for flag in placed.flags)


def hunk_numbers(text: str, hunks: list[PlacedHunk]) -> set[int]:
    if text == "flagged":
        return {each.number for each in hunks if not each.is_safe}
    if not re.fullmatch(r"[0-9]{1,6}(?:[, ]+[0-9]{1,6})*", text.strip()):
        raise click.BadParameter(f"{text!r} is neither numbers such as 2,5 nor `flagged`.", param_hint="--leave")
    return set(map(int, re.findall(r"\d+", text)))


def ask_for_each(hunks: list[PlacedHunk]) -> set[int]:
    """The numbers of those that the person leaves."""
    left: set[int] = set()
    for place, each in enumerate(hunks):
        say_hunk(each)
        question = f"({place + 1}/{len(hunks)}) Take this hunk? Yes, no, or quit and leave the rest"
        answer = click.prompt(question, type=click.Choice(["y", "n", "q"], case_sensitive=False), err=True)
        if answer == "q":
            return left | {rest.number for rest in hunks[place:]}
        if answer == "n":
            left.add(each.number)
    return left
