"""Which notes and claims a check has to look at. The answers are cached, so a rescan asks only about what changed."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from reviewer.disk.cache import Cache
from reviewer.markdown.claims import Claim
from reviewer.memory.digests import fingerprint
from reviewer.stash.notes import Note


class Screening:
    """Tests notes one at a time. A test may depend on nothing but its note, and on what its `name` says."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._stamps: dict[str, str] = {}

    def stamp(self, note: Note) -> str:
        """Return a digest of a note, with the roles of its claims, which other notes can change."""
        if note.ref not in self._stamps:
            roles = " ".join([claim.role for claim in note.claims])
            self._stamps[note.ref] = fingerprint(repr(note.memory), roles)
        return self._stamps[note.ref]

    def notes(self, name: str, notes: Sequence[Note], test: Callable[[Note], object]) -> list[Note]:
        """Return the notes that pass a test."""
        return [note for note, passes in self._answers(name, notes, lambda note: bool(test(note))) if passes]

    def claims(self, name: str, notes: Sequence[Note], test: Callable[[Claim], object]) -> dict[str, list[Claim]]:
        """Return the claims that pass a test, by the ref of their note."""

        def positions(note: Note) -> list[int]:
            return [position for position, claim in enumerate(note.claims) if test(claim)]

        return {
            note.ref: note.claims if found is True else [note.claims[position] for position in found]
            for note, found in self._answers(name, notes, positions)
        }

    def _answers(self, name: str, notes: Sequence[Note], ask: Callable[[Note], Any]) -> Iterator[tuple[Note, Any]]:
        """Yield each note with its answer. If asking fails the answer is True, and the check then reports the fault."""
        stored, fresh = dict(self._cache.get(name, [note.ref for note in notes])), []
        for note in notes:
            stamp, answer = _unpacked(stored.get(note.ref))
            if stamp != self.stamp(note):
                answer = True
                with suppress(Exception):
                    answer = ask(note)
                    fresh.append((note.ref, json.dumps([self.stamp(note), answer]).encode()))
            yield note, answer
        self._cache.put(name, fresh)


def _unpacked(data: bytes | None) -> tuple[str, Any]:
    try:
        stamp, answer = json.loads(data or b"")
        return stamp, answer
    except (ValueError, TypeError):
        return "", None
