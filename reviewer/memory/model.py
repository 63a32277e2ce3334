"""The summary of a memory that lists, rules and scans work from. It holds no body."""

from typing import Literal, NamedTuple

from reviewer.memory.states import CURRENT, State

DatedBy = Literal["header", "git", "first seen", "baseline", ""]
Seal = Literal["", "intact", "broken"]


class Memory(NamedTuple):
    ref: str
    digest: str  # of the bytes; empty where the file could not be read at all
    content_hash: str  # of all that it says, however the header is laid out
    text_hash: str  # of description and body: what a judge sees
    body_digest: str
    state: State
    hot: bool = False
    description: str = ""
    name: str = ""
    scope: str = ""
    parent: str = ""  # the memory that an akm twin, or a promoted copy, was made from
    since: float | None = None  # when it became true
    expires: float | None = None
    tags: tuple[str, ...] = ()
    contradicted_by: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    misread: tuple[str, ...] = ()  # what the agent's own tool reads differently from us
    dated_by: DatedBy = ""
    seal: Seal = ""

    @property
    def current(self) -> bool:
        return self.state in CURRENT

    @property
    def successors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.contradicted_by + self.superseded_by))

    def expired(self, now: float) -> bool:
        return self.expires is not None and self.expires < now


class Problem(NamedTuple):
    """Something to settle before a long run, and the action that settles it."""

    kind: str
    ref: str
    message: str
    fix: Literal["edit", "changes", "proposal", "successor", "restore", "archive", "host", "ask", "none"] = "edit"
    detail: str = ""  # what the fix needs: a proposal's id, a question, another ref


def newer_of(a: Memory, b: Memory) -> Memory | None:
    """None where the dates are equal or unknown.

    A baseline date only says that the memory existed by then, so it can prove "older" but never "newer".
    """
    if a.since is None or b.since is None or a.since == b.since:
        return None
    newer = a if a.since > b.since else b
    return None if newer.dated_by == "baseline" else newer
