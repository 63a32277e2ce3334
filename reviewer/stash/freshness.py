"""How one note stands against its project."""

import json
from typing import Any, Literal, NamedTuple

from reviewer.memory.dates import day
from reviewer.project.history import Commit
from reviewer.project.proof import CitationKind
from reviewer.text.visible import counted

_PARTS_SHOWN = 3


class StaleCitation(NamedTuple):
    """A name or a value in a note that the project no longer has."""

    ref: str
    line: int
    name: str
    kind: CitationKind
    status: Literal["moved", "gone", "changed"]
    now: str | None  # the new path from the project's root, the new name, or the new value
    commit: Commit | None  # None: the change is not committed, or there is no history
    was: str  # the file that it was, or that defined it
    replacement: str  # for `name`, on this line. Empty where no swap is plainly right
    folder: str  # "old → new", where it moved with its folder
    sure: bool
    claim: str
    among_live: bool  # its claim also cites something that is still there
    confirmed: Commit | None  # where the project stood when the person locked it
    parts: tuple[str, ...] = ()  # the files that it was split into, or the one of them that is meant
    doubtful: bool = False  # the line may be an example, or of the past
    code: tuple[int, str] | None = None  # the number and text of the line of `was` that has the new value

    @property
    def fate(self) -> str:
        if len(self.parts) > 1:
            more = f" and {len(self.parts) - _PARTS_SHOWN} more" * (len(self.parts) > _PARTS_SHOWN)
            return f"was split into {', '.join(self.parts[:_PARTS_SHOWN])}{more}"
        where = f" in {self.was}" if self.kind in ("value", "count") else ""
        return f"is now {self.now}{where}" if self.now else "is gone"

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
        names = f"{counted(self.cited, 'cited name')} still {'exists' if self.cited == 1 else 'exist'}"
        return f"{self.holding} of {names}; {counted(self.commits, 'commit')} since"

    def lines(self) -> list[str]:
        """Return lines that say what is stale, and what to reread."""
        found = [f"Line {stale.line}: {stale.name} {stale.fate} ({stale.proof})" for stale in self.stale]
        for claim in self.to_reread:
            later = counted(claim.in_all, "later commit")
            found.append(f"Line {claim.line} is open, and {later} touched what it cites:")
            found += [f"  {format_commit(commit)}" for commit in claim.commits]
        return found

    @property
    def rank(self) -> tuple[bool, float, int, int]:
        """A key by which the stalest sorts first, and a note that cites nothing last."""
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
    commit, confirmed = (fields and Commit(*fields) for fields in (found.commit, found.confirmed))
    code = (found.code[0], found.code[1]) if found.code else None
    return found._replace(commit=commit, confirmed=confirmed, parts=tuple(found.parts), code=code)


def _open(stored: list[Any]) -> OpenClaim:
    line, text, commits, count = stored
    return OpenClaim(line, text, tuple(Commit(*fields) for fields in commits), count)
