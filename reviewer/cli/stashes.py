"""Every stash that this person has: those that discovery finds, and those that they have opened by name."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from reviewer.cli.config import load_config
from reviewer.review import Candidate, Waiting, find_candidates, waiting_in

_MOST_REMEMBERED = 30


class Stashes:
    """The stashes that the start screen and `check --all` list."""

    def __init__(self, flags: dict[str, Any]) -> None:
        self._flags = flags
        self._file = user_data_path("reviewer", appauthor=False) / "opened.json"

    def all(self) -> list[Candidate]:
        """Return each stash once, by its real path. The project's own come first."""
        found = [
            *find_candidates(os.environ, Path.home(), Path.cwd()),
            *(Candidate("Opened before", Path(opened)) for opened in sorted(self._opened()) if os.path.isdir(opened)),
        ]
        distinct: dict[Path, Candidate] = {}
        for candidate in found:
            distinct.setdefault(path := candidate.path.resolve(), candidate._replace(path=path))
        return list(distinct.values())

    def waiting_in(self, path: Path) -> Waiting | None:
        return waiting_in(path, load_config(path, **self._flags).settings)

    def remember(self, path: Path) -> None:
        self._store([str(path), *(opened for opened in self._opened() if opened != str(path))][:_MOST_REMEMBERED])

    def forget(self, path: Path) -> None:
        self._store([opened for opened in self._opened() if opened != str(path)])

    def _opened(self) -> list[str]:
        """Return the paths of the stashes that were opened before."""
        # The list is a convenience, so one that cannot be read or written stops nothing.
        with suppress(OSError, ValueError, TypeError):
            return [
                path for path in json.loads(self._file.read_bytes()) if isinstance(path, str) and os.path.isabs(path)
            ]
        return []

    def _store(self, paths: list[str]) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_text(json.dumps(paths), encoding="ascii")
