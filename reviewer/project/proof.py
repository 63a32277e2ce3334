"""What became of a cited name."""

from typing import Literal, NamedTuple

from reviewer.project.history import Commit

CitationKind = Literal["path", "symbol", "script"]
Status = Literal["holds", "moved", "gone"]


class Question(NamedTuple):
    kind: CitationKind
    name: str
    owner: str
    written: int | None  # the commit that the project stood on when the line was written, by its place in history


class Proof(NamedTuple):
    status: Status
    files: tuple[str, ...] = ()  # where it is, or else where it was
    commit: Commit | None = None  # that took it away. None: that is not committed yet, or there is no history
    now: str = ""  # its new path from the root, or its new name
    replacement: str = ""  # the same, spelled as the line would spell it
    folder: tuple[str, str] | None = None  # old and new, where it moved with its folder
    sure: bool = True
