"""The kinds of mark: state that lives in the ledger alone, and that undo turns back with the files."""

import json
from collections.abc import Callable
from typing import NamedTuple

SEAL = "seal"  # by ref: the version that a person locked
CLAIM_SEAL = "claim seal"  # by ref: the claims that a person locked one by one
CONFIRMED = "confirmed"  # by ref: the project's commit at each lock, by the claim's text or "" for the whole
FILE_TIME = "file time"  # by digest: when a version that is not committed was written
UNSEEN = "unseen"  # by ref: an outside change that nobody has looked at
ATTEMPT = "attempt"  # by ref: changes to sealed text that were put back or denied
HELD = "held"  # by ref: header keys kept here instead of in the file
DECISION = "decision"  # by the claims or texts in question: accepted, rejected or both true
TALLY = "tally"  # by finding: its judge and what the person decided
KEPT = "kept"  # a layout's own
ACKNOWLEDGED = "acknowledged"  # by problem: one that no longer stops a run
PIN = "pin"  # by question: the ref that should answer it


class Sealed(NamedTuple):
    """The lock on a whole note, which names the version that was locked."""

    digest: str
    content_hash: str


class SealedClaim(NamedTuple):
    """The lock on one claim or heading. It holds all that is needed to check the claim and to write it again."""

    text: str  # on one line
    digest: str  # of a stored version that holds it, if there is one
    at: float
    place: tuple[str, ...] | None = None  # the Markdown lines that it stands under. None in an older release's lock
    kind: str = ""  # that of its claim
    lead: str = ""  # the indent and marker of its paragraph, item or heading
    code: str = ""  # a block of code, with its line ends

    def reworded(self, reword: Callable[[str], str | None]) -> "SealedClaim | None":
        """Return the lock with `reword` applied to each of its texts, or None where nothing is left of the claim."""
        text = reword(self.text)
        if not text:
            return None
        place = self.place and tuple(reword(step) or "" for step in self.place)
        if place and not all(place):
            place = None
        return self._replace(text=text, place=place, code=self.code and (reword(self.code) or ""))


class Unseen(NamedTuple):
    """An outside change that the person has not looked at. `before` and `after` are digests."""

    before: str | None
    before_content_hash: str
    after: str | None
    at: float
    renamed_from: str = ""
    never_seen: bool = False  # it was added and deleted since the person last looked


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def sealed_claims(value: str | None) -> list[SealedClaim]:
    locks = (SealedClaim(*fields) for fields in json.loads(value or "[]"))
    return [lock if lock.place is None else lock._replace(place=tuple(lock.place)) for lock in locks]
