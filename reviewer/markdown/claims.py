"""Split a body into claims: sentences, list items, table rows and whole code blocks."""

from functools import lru_cache
from typing import Literal, NamedTuple

ClaimKind = Literal["sentence", "row", "code", "heading"]
Role = Literal["standing", "record", "pointer"]
CONTEXT_JOINT = " > "


class Claim(NamedTuple):
    text: str  # exactly body[start:end]
    start: int
    end: int
    context: str  # the headings, lead-in, parent items or table head that it stands under
    kind: ClaimKind = "sentence"
    line: int = 0
    heading: str = ""  # the nearest
    section: int = 0  # the line of that heading
    block: int = 0  # where its paragraph or item starts
    box: Literal["", "open", "done"] = ""  # of a task list item
    role: Role = "standing"  # `text.roles` tells

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def nearest_context(self) -> str:
        return self.context.rpartition(CONTEXT_JOINT)[2]


def split_claims(body: str, first_line: int = 1) -> list[Claim]:
    """`body` has `\\n` line ends, and starts on `first_line` of its file."""
    return list(_split(body, first_line))


@lru_cache(maxsize=64)
def _split(body: str, first_line: int) -> tuple[Claim, ...]:
    """A preview or an edit reads one body several times."""
    from reviewer.markdown.splitter import Splitter  # markdown-it is slow to load

    return tuple(Splitter(body, first_line).claims())


@lru_cache(maxsize=8)
def split_once(body: str) -> tuple[Claim, ...]:
    """For steps that each look at the same few versions of a file."""
    return tuple(split_claims(body))


def claims_on(claims: list[Claim], line: int) -> list[Claim]:
    """Those that start on a line, or else the one that runs through it."""
    starting = [claim for claim in claims if claim.line == line]
    return starting or [claim for claim in claims if claim.line <= line <= claim.last_line]


def flat(text: str) -> str:
    """The same however it is wrapped."""
    return " ".join(text.split())
