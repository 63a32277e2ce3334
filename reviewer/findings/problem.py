"""One line of `check`: what is wrong with a memory, and where to mend it."""

from typing import Literal, NamedTuple

Fix = Literal["edit", "changes", "proposal", "successor", "restore", "archive", "host", "ask", "none"]


class Problem(NamedTuple):
    kind: str
    ref: str
    message: str
    fix: Fix = "edit"
    target: str = ""  # what the fix needs: a proposal's id, a question, or another ref
    warning: bool = False  # it fails `check` only under `--strict`
