"""What an agent wanted to make of sealed text, kept for the person to take or drop."""

import json
from typing import Literal, NamedTuple

from reviewer.ledger.marks import to_json


class Attempt(NamedTuple):
    """It holds its texts itself, so that a purge blanks them like those of any other mark."""

    stopped: Literal["put back", "denied"]
    at: float
    kept: str  # the file's text with the seal intact
    wanted: str | None  # None: deleted or moved
    claims: list[str]  # the sealed ones that it changed; none for a seal on the whole memory
    moved_to: str = ""  # a ref
    times: int = 1

    @property
    def target(self) -> str:
        """A later attempt at the same thing replaces an earlier one."""
        return "\n".join(["file" if self.wanted is None else "text", *self.claims])


def attempts_in(value: str | None) -> list[Attempt]:
    return [Attempt(*each) for each in json.loads(value or "[]")]


def with_attempt(value: str | None, attempt: Attempt) -> str:
    earlier = {each.target: each for each in attempts_in(value)}
    if replaced := earlier.pop(attempt.target, None):
        attempt = attempt._replace(times=replaced.times + 1)
    return to_json([*earlier.values(), attempt])


def without_attempt(value: str | None, attempt: Attempt) -> str | None:
    left = [each for each in attempts_in(value) if each != attempt]
    return to_json(left) if left else None
