"""The commits that a project stood on when a note's line was written, and when the person confirmed it."""

import json
import os
import re
from contextlib import suppress

from reviewer.errors import Refused
from reviewer.ledger import versions
from reviewer.ledger.database import LedgerError
from reviewer.ledger.marks import CONFIRMED, FILE_TIME
from reviewer.markdown.claims import flat
from reviewer.markdown.encoding import as_text
from reviewer.memory.dates import DAY
from reviewer.memory.model import Memory
from reviewer.project.history import History
from reviewer.project.line_ages import LineAges
from reviewer.stash.stash import Stash

_UNTIL_COMMITTED = 3600  # seconds. An agent writes of its work, and commits that work afterwards
_PLANS = re.compile(r"\b(?:will|shall|should|plan(?:s|ned)?\b(?![./])|to-?do|create|add)\b|\[ \]", re.I)


class LineCommits:
    """Finds the commits behind the lines of one note. A commit is given by its place in the history."""

    def __init__(self, stash: Stash, memory: Memory, history: History, committed: LineAges[int] | None) -> None:
        self._stash = stash
        self._memory = memory
        self._history = history
        self._committed = committed or LineAges()
        self._seen: LineAges[float] | None = None
        self._confirmed: dict[str, str] = json.loads(stash.ledger.mark(CONFIRMED, memory.ref) or "{}")

    def written(self, line: str, name: str) -> list[int]:
        """Return the commits at which a line may have been written, the latest first.

        Git dates the line, or else the ledger and the file do. A note that is older than either says so
        itself.
        """
        place, following = self._committed.of(line, name), None
        is_original = self._committed.is_first(place)
        if place is None:
            self._seen = self._seen or self._ages_by_ledger()
            moment = self._seen.of(line, name)
            is_original = self._committed.is_empty and self._seen.is_first(moment)
            if moment is not None:
                place = self._history.place_at(moment)
                following = None if _PLANS.search(line) else self._history.place_soon_after(moment, _UNTIL_COMMITTED)
        stated = self._stated() if is_original else None
        is_older = stated is not None and (place is None or stated < place)
        return [commit for commit in (following, place, stated if is_older else None) if commit is not None]

    def confirmed(self, claim: str) -> int | None:
        """Return the commit at which the person locked this claim or its whole note, if they did."""
        memory, text = self._memory, flat(claim)
        key = text if text in memory.sealed_claims else "" if memory.seal == "intact" else None
        return None if key is None else self._history.place_of(self._confirmed.get(key, ""))

    def _stated(self) -> int | None:
        since = self._memory.since
        if since is None or self._memory.dated_by not in ("header", "name"):
            return None
        # A date without a time may mean the evening, when the name had already gone.
        return self._history.place_at(since if since % DAY else since + DAY - 1)

    def _ages_by_ledger(self) -> LineAges[float]:
        ledger, ages = self._stash.ledger, LineAges[float]()
        known = [version for version in versions.of_ref(ledger, self._memory.ref) if version.digest]
        digests = [version.digest or "" for version in known]
        times = {digest: float(at) for digest, at in ledger.marks(FILE_TIME, digests).items()}
        if self._memory.digest not in times:
            times[self._memory.digest] = self._file_time()
        for version in known:
            committed = version.since if version.dated_by == "git" else version.at
            with suppress(Refused, LedgerError):
                text = as_text(ledger.blob(version.digest) or b"")
                ages.add(text, min(version.at, committed, times.get(version.digest or "", version.at)))
        ages.add(as_text(self._stash.source(self._memory)), times[self._memory.digest])
        return ages

    def _file_time(self) -> float:
        """Return the file's modification time, and keep it, since the next edit to any line overwrites it."""
        moment = self._stash.settings.clock()
        with suppress(OSError, LedgerError):
            moment = os.lstat(self._stash.file_of(self._memory)).st_mtime
            self._stash.ledger.set_mark(FILE_TIME, self._memory.digest, str(moment))
        return moment
