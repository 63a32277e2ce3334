"""The locks and corrections that the hook must honour: the ledger's, and those of a shared file that it lacks.

In a fresh clone there is no ledger yet, and after a pull the file is ahead of it.
"""

import os
import zlib
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from reviewer.ledger.attempts import Attempt
from reviewer.ledger.decisions import Correction, return_key
from reviewer.ledger.marks import Sealed, SealedClaim
from reviewer.ledger.seal_reader import SealReader
from reviewer.markdown.encoding import as_text
from reviewer.markdown.limits import MAX_FILE_BYTES

if TYPE_CHECKING:  # the hook loads the parser only where the file has news
    from reviewer.ledger.shared_file import Record

READ_WHOLE = "shared: read whole"  # a fact: the checksum of the last shared file that the ledger has all of
_IN_ITS_FILE = "file:"  # starts the digest of a version that only the note itself can give


class Sources(NamedTuple):
    """Where one stash keeps its locks. Either file may be missing."""

    ledger: str
    shared: str
    notes: str  # the folder that refs start below


def checksum(data: bytes) -> str:
    """Return a quick check that a file is the same, whatever its line ends. It guards against no forger."""
    return f"{zlib.crc32(as_text(data).encode(errors='replace')):08x}"


def claim_lock(record: "Record", at: float) -> SealedClaim:
    fields = record.fields
    place = tuple(fields["under"]) if "under" in fields else None
    return SealedClaim(fields["text"], "", at, place, *(fields.get(name, "") for name in ("is", "lead", "code")))


class SharedSeals:
    """Reads locks from the ledger and the shared file, with the methods of a `SealReader`.

    A lock that either source has holds, so editing the file lifts none.
    """

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._ledger = SealReader(sources.ledger) if os.path.isfile(sources.ledger) else None
        self._data = _read(sources.shared)
        if self._data and self._ledger and self._ledger.fact(READ_WHOLE) == checksum(self._data):
            self._data = b""

    def close(self) -> None:
        if self._ledger:
            self._ledger.close()

    def seals(self, ref: str | None = None) -> dict[str, Sealed]:
        seals = self._ledger.seals(ref) if self._ledger else {}
        for record in self._shared("lock-note", ref):
            known = seals.get(record.ref)
            is_known = known and known.digest and known.content_hash == record.fields["hash"]
            if not is_known and self._is_intact(record):
                seals[record.ref] = Sealed(_IN_ITS_FILE + record.ref, record.fields["hash"])
        return seals

    def claim_seals(self, ref: str | None = None) -> dict[str, list[SealedClaim]]:
        locks = self._ledger.claim_seals(ref) if self._ledger else {}
        known = {(key, lock.text, lock.place) for key, some in locks.items() for lock in some}
        for record in (record for record in self._shared("lock", ref) if "text" in record.fields):
            lock = claim_lock(record, _moment(record.fields["on"]))._replace(digest=_IN_ITS_FILE + record.ref)
            if (record.ref, lock.text, lock.place) not in known:
                locks.setdefault(record.ref, []).append(lock)
        return locks

    def corrections(self) -> list[Correction]:
        shared = ((record.ref, record.fields) for record in self._shared("correction"))
        corrections = [Correction(ref, fields["old"], fields["new"], _moment(fields["at"])) for ref, fields in shared]
        corrections += self._ledger.corrections() if self._ledger else []
        return list({correction.old: correction for correction in corrections}.values())

    def is_allowed_back(self, claim: str) -> bool:
        if self._ledger and self._ledger.is_allowed_back(claim):
            return True
        return bool(self._data) and return_key(claim) in {record.id for record in self._shared("rejected")}

    def sealed_at(self, ref: str) -> float | None:
        moments = (_moment(record.fields["on"]) for record in self._shared("lock-note", ref))
        return next(moments, None) or (self._ledger.sealed_at(ref) if self._ledger else None)

    def content(self, digest: str) -> bytes | None:
        if not digest.startswith(_IN_ITS_FILE):
            return self._ledger.content(digest) if self._ledger else None
        path = os.path.join(self._sources.notes, digest.removeprefix(_IN_ITS_FILE))
        return _read(f"{path}.md") or _read(path)

    def add_attempt(self, ref: str, attempt: Attempt) -> bool:
        """Record an attempt on sealed text. Return False if there is no ledger to keep it in."""
        if self._ledger:
            self._ledger.add_attempt(ref, attempt)
        return self._ledger is not None

    def _is_intact(self, lock: "Record") -> bool:
        data = self.content(_IN_ITS_FILE + lock.ref) or b""
        if checksum(data) == lock.fields.get("crc"):
            return True
        from reviewer.memory.summary import summarise  # its header may only be laid out anew

        return bool(summarise(lock.ref, data).content_hash == lock.fields["hash"])

    def _shared(self, kind: str, ref: str | None = None) -> "list[Record]":
        if not self._data:
            return []
        from reviewer.ledger.shared_file import REMOVED, parse

        return list(parse(self._data, (kind, REMOVED), ref).decisions.values())


def _read(path: str) -> bytes:
    if not os.path.isfile(path) or os.path.islink(path):
        return b""
    with open(path, "rb") as file:
        return file.read(MAX_FILE_BYTES)


def _moment(text: str) -> float:
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()
