"""A ledger's seals, read without opening its stash, for a process that has only milliseconds."""

import json
import sqlite3

from reviewer.ledger import blobs
from reviewer.ledger.attempts import Attempt, with_attempt
from reviewer.ledger.decisions import CORRECTION, Correction, return_key
from reviewer.ledger.marks import ATTEMPT, CLAIM_SEAL, DECISION, SEAL, Sealed, SealedClaim, sealed_claims

_WAIT_SECONDS = 2


class SealReader:
    """Reads the locks from a ledger, which it never creates, migrates or repairs.

    Any fault is raised as it comes.
    """

    def __init__(self, path: str) -> None:
        self._connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)

    def close(self) -> None:
        self._connection.close()

    def seals(self, ref: str | None = None) -> dict[str, Sealed]:
        """Return the locks on whole notes, by ref: that of one memory, or of all."""
        return {key: Sealed(*json.loads(value)) for key, value in self._marks(SEAL, ref).items()}

    def claim_seals(self, ref: str | None = None) -> dict[str, list[SealedClaim]]:
        return {key: sealed_claims(value) for key, value in self._marks(CLAIM_SEAL, ref).items()}

    def corrections(self) -> list[Correction]:
        return [Correction(*json.loads(value)) for value in self._marks(CORRECTION, None).values()]

    def is_allowed_back(self, claim: str) -> bool:
        """Tell whether the person has let a claim stand that they had taken back."""
        return bool(self._marks(DECISION, return_key(claim)))

    def sealed_at(self, ref: str) -> float | None:
        query = """SELECT max(at) FROM operations JOIN mark_changes ON id = operation
                   WHERE mark_changes.kind = ? AND key = ? AND after IS NOT NULL AND status = 'done'"""
        moment: float | None = self._connection.execute(query, [SEAL, ref]).fetchone()[0]
        return moment

    def content(self, digest: str) -> bytes | None:
        if self._connection.execute("PRAGMA user_version").fetchone()[0] > 1:
            return blobs.read_unchecked(self._connection, digest)
        found = self._connection.execute("SELECT CAST(content AS BLOB) FROM blobs WHERE digest = ?", [digest])
        return next((content for (content,) in found), None)

    def add_attempt(self, ref: str, attempt: Attempt) -> None:
        self._connection.execute("PRAGMA secure_delete = ON")
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            value = with_attempt(self._marks(ATTEMPT, ref).get(ref), attempt)
            self._connection.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", [ATTEMPT, ref, value])

    def fact(self, key: str) -> object:
        row = self._connection.execute("SELECT value FROM facts WHERE key = ?", [key]).fetchone()
        return row and json.loads(row[0])

    def _marks(self, kind: str, ref: str | None) -> dict[str, str]:
        query = "SELECT key, value FROM marks WHERE kind = ? AND key = coalesce(?, key)"
        return dict(self._connection.execute(query, [kind, ref]))
