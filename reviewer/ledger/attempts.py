"""What an agent wanted to make of sealed text, kept for the person to take or drop."""

import json
from typing import Literal, NamedTuple

from reviewer.ledger.marks import to_json


class Attempt(NamedTuple):
    """A change to sealed text that was put back or denied.

    It holds its texts itself, so that a purge blanks them like those of any other mark.
    """

    stopped: Literal["put back", "denied"]
    at: float
    kept: str  # the file's text with the seal intact
    wanted: str | None  # None: deleted or moved
    claims: list[str]  # the sealed ones that it changed; none for a seal on the whole memory
    moved_to: str = ""  # a ref
    times: int = 1

    @property
    def target(self) -> str:
        """What the attempt was aimed at. A later attempt with the same target replaces an earlier one."""
        return "\n".join(["file" if self.wanted is None else "text", *self.claims])


def attempts_in(value: str | None) -> list[Attempt]:
    return [Attempt(*fields) for fields in json.loads(value or "[]")]


def with_attempt(value: str | None, attempt: Attempt) -> str:
    earlier = {known.target: known for known in attempts_in(value)}
    if replaced := earlier.pop(attempt.target, None):
        attempt = attempt._replace(times=replaced.times + 1)
    return to_json([*earlier.values(), attempt])


def without_attempt(value: str | None, attempt: Attempt) -> str | None:
    left = [other for other in attempts_in(value) if other != attempt]
    return to_json(left) if left else None
