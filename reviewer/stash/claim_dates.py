"""How old a claim is: as old as its line, not as its file."""

import json
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.ledger import versions
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.encoding import as_text
from reviewer.memory.dates import DAY, date_in
from reviewer.memory.model import DatedBy
from reviewer.project.git import head_of
from reviewer.project.git_dates import line_dates
from reviewer.project.history import History
from reviewer.stash.notes import Note
from reviewer.stash.stash import Stash
from reviewer.text.roles import DATE

_VERSIONS_KEPT = 32
# A date that says when the claim was made, unlike the one in "the freeze ends on 2026-04-01".
_STAMPED = "as of|updated?|correct(?:ed|ion)|closed|decided|decision|resolved|fixed|done"
_STAMP = re.compile(rf"(?:^\W*|[(\[]|\b(?:{_STAMPED})\W+(?:on )?){DATE}", re.I)


class Dated(NamedTuple):
    since: float | None
    dated_by: DatedBy


class ClaimDates:
    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._blamed: dict[str, dict[str, float]] = {}
        self._flat_text = lru_cache(_VERSIONS_KEPT)(self._read_flat_text)
        self._changed: dict[str, set[str] | None] = {}  # by an earlier head

    def of(self, note: Note, claim: Claim) -> Dated:
        """Return a claim's date: one written at it or its heading, else when its line was added, else its note's."""
        memory = note.memory
        added = self._by_git(note, claim) or self._by_ledger(note, claim)
        if (written := self._written(claim)) is not None:
            same_day = added and added.since and 0 <= added.since - written < DAY
            return added if added and same_day else Dated(written, "text")
        return added or Dated(memory.since, memory.dated_by)

    def _written(self, claim: Claim) -> float | None:
        stamp = _STAMP.search(claim.text)
        moment = date_in(stamp[0] if stamp else claim.heading)
        return moment if moment is not None and moment <= self._stash.settings.clock() + DAY else None

    def _by_git(self, note: Note, claim: Claim) -> Dated | None:
        blamed = self._blame(note)
        start, end = note.body.rfind("\n", 0, claim.start) + 1, note.body.find("\n", claim.end) % (len(note.body) + 1)
        moments = [blamed.get(line.strip()) for line in note.body[start:end].split("\n") if line.strip()]
        if not moments or None in moments:
            return None
        moment, stated = max(filter(None, moments), default=0.0), note.memory.since
        # A note that is older than its first commit says so itself.
        came_with_note = moment == min(blamed.values()) and note.memory.dated_by in ("header", "name")
        return None if came_with_note and stated is not None and stated < moment else Dated(moment, "git")

    def _by_ledger(self, note: Note, claim: Claim) -> Dated | None:
        """Date a claim by the stored versions, if others have edited its note.

        What a review wrote never makes a claim newer.
        """
        known = [version for version in versions.of_ref(self._stash.ledger, note.ref) if version.digest]
        if len({version.body for version in known}) < 2:
            return None
        first, low, high = known[0], 0, len(known) - 1
        if self._holds(first, claim):
            stated = note.memory.dated_by in ("header", "name") and (note.memory.since or 0) < first.since
            return None if stated else Dated(first.since, first.dated_by)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self._holds(known[middle], claim) else (middle, high)
        return None if known[high].operation else Dated(known[high].at, "first seen")

    def _holds(self, version: versions.Version, claim: Claim) -> bool:
        return flat(claim.text) in self._flat_text(version.digest)

    def _read_flat_text(self, digest: str | None) -> str:
        with suppress(Refused):
            return flat(as_text(self._stash.ledger.blob(digest)))
        return ""

    def _blame(self, note: Note) -> dict[str, float]:
        if note.ref not in self._blamed:
            self._blamed[note.ref] = self._cached_blame(note) if self._head else {}
        return self._blamed[note.ref]

    def _cached_blame(self, note: Note) -> dict[str, float]:
        """Return the dates of a note's lines. They are cached until a commit changes a file of its name."""
        stash, file = self._stash, self._stash.file_of(note.memory)
        head, dates = json.loads(dict(stash.cache.get("blame", [note.ref])).get(note.ref, b'["", {}]'))
        if head != self._head:
            changed = self._names_changed_since(head)
            if changed is None or file.name in changed:
                dates = line_dates(file, stash.ledger.notices.append)
            stash.cache.put("blame", [(note.ref, json.dumps([self._head, dates]).encode())])
        return dict(dates)

    def _names_changed_since(self, head: str) -> set[str] | None:
        """Return the names of the files that later commits changed, or None if that is not known."""
        if head not in self._changed:
            later = History.since(self._stash.folder.root, head)
            self._changed[head] = {path.rpartition("/")[2] for path in later.by_path} if later else None
        return self._changed[head]

    @cached_property
    def _head(self) -> str:
        return head_of(self._stash.folder.root, self._stash.ledger.notices.append)
