"""The kinds of mark: state that lives in the ledger alone, and that undo turns back with the files."""

import json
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
PIN = "pin"  # by question: the ref that should answer it


class Sealed(NamedTuple):
    digest: str
    content_hash: str


class SealedClaim(NamedTuple):
    text: str  # on one line
    digest: str  # of a version that holds it
    at: float


class Unseen(NamedTuple):
    before: str | None
    before_content_hash: str
    after: str | None
    at: float
    renamed_from: str = ""
    never_seen: bool = False  # it was added and deleted since the person last looked


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def sealed_claims(value: str | None) -> list[SealedClaim]:
    return [SealedClaim(*each) for each in json.loads(value or "[]")]
