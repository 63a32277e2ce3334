"""How one note stands against its project."""

import json
from typing import Any, Literal, NamedTuple

from reviewer.memory.dates import day
from reviewer.project.history import Commit
from reviewer.project.proof import CitationKind
from reviewer.text.visible import counted


class StaleCitation(NamedTuple):
    ref: str
    line: int
    name: str
    kind: CitationKind
    status: Literal["moved", "gone"]
    now: str | None  # the new path from the project's root, or the new name
    commit: Commit | None  # None: the change is not committed, or there is no history
    was: str  # the file that it was, or that defined it
    replacement: str  # for `name`, on this line
    folder: str  # "old → new", where it moved with its folder
    sure: bool
    claim: str
    among_live: bool  # its claim also cites something that is still there
    confirmed: Commit | None  # where the project stood when the person locked it

    @property
    def fate(self) -> str:
        return f"is now {self.now}" if self.now else "is gone"

    @property
    def proof(self) -> str:
        if self.commit is None:
            return "not committed yet" if self.sure or self.kind != "path" else "there is no history to prove it"
        return format_commit(self.commit)


class OpenClaim(NamedTuple):
    """A to-do or a known bug, which later commits may have settled."""

    line: int
    text: str
    commits: tuple[Commit, ...]  # the newest few
    in_all: int


class Freshness(NamedTuple):
    holding: int = 0
    cited: int = 0  # distinct names that are or were the project's
    commits: int = 0  # that touched them since their lines were written
    stale: tuple[StaleCitation, ...] = ()
    to_reread: tuple[OpenClaim, ...] = ()

    def __str__(self) -> str:
        if not self.cited:
            return "cites nothing of the project"
        verb = "holds" if self.cited == 1 else "hold"
        return f"{self.holding} of {counted(self.cited, 'citation')} {verb}; {counted(self.commits, 'commit')} since"

    def lines(self) -> list[str]:
        """What is stale, and what to reread."""
        found = [f"Line {each.line}: {each.name} {each.fate} ({each.proof})" for each in self.stale]
        for claim in self.to_reread:
            later = counted(claim.in_all, "later commit")
            found.append(f"Line {claim.line} is open, and {later} touched what it cites:")
            found += [f"  {format_commit(commit)}" for commit in claim.commits]
        return found

    @property
    def rank(self) -> tuple[bool, float, int, int]:
        """The stalest sorts first, and a note that cites nothing last."""
        return not self.cited, self.holding / (self.cited or 1), self.holding - self.cited, -self.commits


def format_commit(commit: Commit) -> str:
    return f"{commit.id[:7]}, {day(commit.at)}: {commit.subject[:120]}"


def pack(stamp: str, freshness: Freshness) -> bytes:
    return json.dumps([stamp, *freshness]).encode()


def unpack(stamp: str, data: bytes | None) -> Freshness | None:
    try:
        known, holding, cited, commits, stale, to_reread = json.loads(data or b"")
        if known != stamp:
            return None
        return Freshness(holding, cited, commits, tuple(map(_stale, stale)), tuple(map(_open, to_reread)))
    except (ValueError, TypeError):
        return None


def _stale(stored: list[Any]) -> StaleCitation:
    found = StaleCitation(*stored)
    commit, confirmed = (each and Commit(*each) for each in (found.commit, found.confirmed))
    return found._replace(commit=commit, confirmed=confirmed)


def _open(stored: list[Any]) -> OpenClaim:
    line, text, commits, count = stored
    return OpenClaim(line, text, tuple(Commit(*each) for each in commits), count)
