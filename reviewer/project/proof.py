"""The question that is asked about a cited name, and the answer that git gives."""

from typing import Literal, NamedTuple

from reviewer.project.history import Commit

CitationKind = Literal["path", "symbol", "script", "package", "dependency", "value", "line", "count", "pull request"]
Status = Literal["holds", "moved", "gone", "changed"]

# The kinds that are only ever reported as wrong. That one is not reported does not show that it holds.
VALUE_KINDS = ("dependency", "value", "line", "count", "pull request")


class Question(NamedTuple):
    kind: CitationKind
    name: str
    owner: str  # see `Citation.owner`
    written: int | None  # the commit that the project stood on when the line was written, by its place in history
    beside: tuple[str, ...] = ()  # see `Citation.beside`
    files: tuple[str, ...] = ()  # see `Citation.files`


class Proof(NamedTuple):
    status: Status
    files: tuple[str, ...] = ()  # where it is, or else where it was
    commit: Commit | None = None  # that took it away. None: that is not committed yet, or there is no history
    now: str = ""  # its new path from the root, its new name, or its new value
    replacement: str = ""  # the same, spelled as the line would spell it. Empty where no swap is plainly right
    folder: tuple[str, str] | None = None  # old and new, where it moved with its folder or its package scope
    sure: bool = True
    parts: tuple[str, ...] = ()  # the files that it was split into, or the one of them that is meant
    late: bool = False  # it had already left when its line was committed
    intact: bool = False  # the file has moved, and holds what it held when the line was written
    code: tuple[int, str] | None = None  # the number and text of the line of `files[0]` that has the new value


Answers = dict[Question, Proof | None]  # None: there is no proof either way
