"""When git last saw each file's content change, following renames, in one pass over the log."""

import hashlib
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from reviewer.memory.refs import ENDINGS

_TIMEOUT_SECONDS = 60


class GitDates:
    def __init__(self, root: Path, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._root = root
        self._by_blob: dict[str, float] | None = None

    def date_of(self, data: bytes) -> float | None:
        """When these exact bytes were first committed. A rename keeps a blob, so it keeps its date."""
        if self._by_blob is None:
            self._by_blob = {}
            for blob, moment in self._log():
                self._by_blob[blob] = min(moment, self._by_blob.get(blob, moment))
        if not self._by_blob:
            return None
        algorithm = "sha1" if len(next(iter(self._by_blob))) == 40 else "sha256"
        # git may have turned CRLF into LF on the way in.
        for content in (data, data.replace(b"\r\n", b"\n")):
            blob = hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()
            if blob in self._by_blob:
                return self._by_blob[blob]
        return None

    def _log(self) -> Iterator[tuple[str, float]]:
        if not any((folder / ".git").exists() for folder in (self._root, *self._root.parents)):
            return
        # The whole repository's Markdown, since a note may have been moved in from another folder.
        command = ["git", "-c", "log.showSignature=false", "-c", "core.fsmonitor=false", "log", "--raw",
                   "--root", "--no-abbrev", "--no-renames", "--no-relative", "--no-color", "--format=@%at",
                   "--", *(f":(top,icase)*{ending}" for ending in ENDINGS)]  # fmt: skip
        try:
            done = subprocess.run(command, cwd=self._root, capture_output=True, timeout=_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self._warn(f"git took over {_TIMEOUT_SECONDS} s, so new memories are dated by their files, not by commits.")
            return
        except OSError:  # no git
            return
        moment = 0.0
        for line in done.stdout.splitlines():
            if line.startswith(b"@"):
                moment = float(line[1:])
            elif line.startswith(b":"):
                yield line.split()[3].decode(), moment
