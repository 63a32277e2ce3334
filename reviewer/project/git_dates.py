"""When git first saw each version of a note, and each of its lines."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from reviewer.disk.cache import Cache
from reviewer.memory.refs import is_markdown
from reviewer.project.git import git, head_of
from reviewer.project.history import cached_log

_LOG = ("log", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-relative", "--no-color", "--format=@%at")


class GitDates:
    def __init__(self, root: Path, cache: Cache, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._root = root
        self._cache = cache
        self._by_blob: dict[str, float] | None = None

    def date_of(self, data: bytes) -> float | None:
        """Return when these exact bytes were first committed. A rename keeps a blob, so it keeps its date."""
        if self._by_blob is None:
            self._by_blob = self._dates()
        if not self._by_blob:
            return None
        algorithm = "sha1" if len(next(iter(self._by_blob))) == 40 else "sha256"
        # git may have turned CRLF into LF on the way in.
        for content in (data, data.replace(b"\r\n", b"\n")):
            blob = hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()
            if blob in self._by_blob:
                return self._by_blob[blob]
        return None

    def _dates(self) -> dict[str, float]:
        head = head_of(self._root, self._warn)
        stored = cached_log(self._cache, "dates", head, self._read) if head else None
        return dict(json.loads(stored or "{}"))

    def _read(self) -> bytes | None:
        """Read the log of the whole repository, since a note may have been moved in. A pathspec is 3 times slower."""
        if (log := git(self._root, *_LOG, warn=self._warn)) is None:
            return None
        by_blob: dict[str, float] = {}
        moment = 0.0
        for line in log.decode("ascii", "replace").splitlines():
            if line.startswith("@"):
                moment = float(line[1:])
            elif line.startswith(":") and is_markdown(line.rstrip('"')):
                blob = line.split()[3]
                by_blob[blob] = min(moment, by_blob.get(blob, moment))
        return json.dumps(by_blob).encode()


def line_dates(file: Path, warn: Callable[[str], None]) -> dict[str, float]:
    """Return the date of each line, by its text without indentation, so that it holds for an edited copy too."""
    printed = git(
        file.parent,
        "blame",
        "--line-porcelain",
        "--no-textconv",
        "--no-ignore-revs-file",
        "-w",
        "-M",
        "HEAD",
        "--",
        file.name,
        warn=warn,
    )
    dates: dict[str, float] = {}
    moment = 0.0
    for line in (printed or b"").split(b"\n"):
        if line.startswith(b"author-time "):
            moment = float(line.split()[1])
        elif line.startswith(b"\t") and (text := line.decode("utf-8", "replace").strip()):
            dates[text] = min(moment, dates.get(text, moment))
    return dates
