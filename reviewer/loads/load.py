"""One file, as one agent gets it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reviewer.hosts.budget import Budget, When
from reviewer.markdown.limits import MAX_FILE_BYTES

ORDER: tuple[When, ...] = ("start", "on demand", "never")


class Load(NamedTuple):
    """A file that an agent may be given: when, why, and at what cost."""

    agent: str
    file: Path
    when: When
    why: str
    bytes: int  # of the whole file
    tokens: int  # of what the agent gets. For a file that it never gets: of what it would
    budget: Budget | None = None  # where a limit applies
    path: str = ""  # from the project if it lies there, else from `~`
    ref: str = ""  # empty unless the open stash holds it
    rename_to: str = ""  # the name under which it would be loaded, if only its ending is wrong

    @property
    def cut_lines(self) -> range:
        return self.budget.cut_lines if self.budget else range(0)

    @property
    def cut_at_line(self) -> int | None:
        """The first line that the agent is not given whole."""
        return self.budget.cut_at_line if self.budget else None

    def record(self) -> dict[str, object]:
        return {
            "agent": self.agent,
            "path": self.path,
            "when": self.when,
            "bytes": self.bytes,
            "tokens": self.tokens,
            "cut_at_line": self.cut_at_line,
            "why": self.why,
            "cut_to_line": self.cut_lines[-1] if self.cut_lines else None,
            "limit": self.budget and self.budget.used,
            "share": self.budget and round(self.budget.share, 3),
            "ref": self.ref or None,
        }


def read_file(file: Path) -> bytes | None:
    """Return the bytes of an ordinary file, through symlinks as an agent reads it. None if there is none."""
    with suppress(OSError, ValueError):
        if os.path.isfile(file) and os.path.getsize(file) <= MAX_FILE_BYTES:
            return file.read_bytes()
    return None
