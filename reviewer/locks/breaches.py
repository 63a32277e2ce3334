"""Which seals of a stash do not hold just now. It is asked ten times a second, so it reads only what has changed."""

from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.ledger.claim_locks import is_lost, missing_from, placed
from reviewer.ledger.marks import CLAIM_SEAL, SEAL, SealedClaim, sealed_claims
from reviewer.stash.stash import Stash


class Breach(NamedTuple):
    """A memory whose seal, or some of whose locked claims, do not hold."""

    digest: str  # of the file as it is now; empty where it is gone
    lost: frozenset[SealedClaim | None]  # None stands for the seal on the whole memory


class _Reading(NamedTuple):
    """The last look at a memory that has locked claims."""

    digest: str
    mark: str
    locks: list[SealedClaim]
    lost: list[SealedClaim]
    intact_body: str | None  # the last in which all its locks held


class Breaches:
    """Finds the broken seals of a stash, and parses a file again only when it has changed."""

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._readings: dict[str, _Reading] = {}

    def find(self) -> dict[str, Breach]:
        """Return the breaches by ref, as far as the stash has read the files."""
        memories, ledger = self._stash.memories, self._stash.ledger
        lost: dict[str, frozenset[SealedClaim | None]] = {}
        for ref, mark in ledger.marks(CLAIM_SEAL).items():
            if claims := self._read(ref, mark).lost:
                lost[ref] = frozenset(claims)
        for ref in ledger.mark_keys(SEAL):
            if ref not in memories or memories[ref].seal == "broken":
                lost[ref] = frozenset([None])
        return {ref: Breach(memories[ref].digest if ref in memories else "", lost[ref]) for ref in sorted(lost)}

    def locks_of(self, ref: str) -> list[SealedClaim]:
        """Return a memory's locks. One of an older release has the place in which this run first found it."""
        return self._readings[ref].locks if ref in self._readings else []

    def _read(self, ref: str, mark: str) -> _Reading:
        memory, last = self._stash.memories.get(ref), self._readings.get(ref)
        digest = memory.digest if memory else ""
        if last and (last.digest, last.mark) == (digest, mark):
            return last
        try:
            body = self._stash.document(memory).body if memory else ""
        except Refused:
            body = ""
        if last is None or last.mark != mark:
            locks, intact_body = [placed(lock, body) for lock in sealed_claims(mark)], None
        else:
            locks, intact_body = last.locks, last.intact_body
        if intact_body is None:
            lost = missing_from(body, locks)
        else:  # a long log is not parsed again for each line that is added
            lost = missing_from(body, [lock for lock in locks if is_lost(lock, intact_body, body)])
        self._readings[ref] = _Reading(digest, mark, locks, lost, intact_body if lost else body)
        return self._readings[ref]
