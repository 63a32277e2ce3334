"""The kinds of mark: state that lives in the ledger alone, and that undo turns back with the files."""

import json
from typing import NamedTuple

from reviewer.memory.model import Memory
from reviewer.memory.refs import ref_of_link
from reviewer.memory.states import CAPTURE_KEY, LINK_KEYS, STATE_KEY, STATES, State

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


def with_marks(memory: Memory, sealed: str | None, held: str | None, claims: str | None = None) -> Memory:
    """The memory as the person sees it: the file, plus what the ledger alone knows."""
    if sealed:
        seal = Sealed(*json.loads(sealed))
        # The digest counts too, since an earlier release may have read the same bytes differently.
        intact = seal.content_hash == memory.content_hash or seal.digest == memory.digest
        memory = memory._replace(seal="intact" if intact else "broken")
    if claims:
        memory = memory._replace(sealed_claims=tuple(claim.text for claim in sealed_claims(claims)))
    if held:
        fields = json.loads(held)
        if STATE_KEY in fields:
            memory = memory._replace(state=STATES[fields[STATE_KEY]])
        if CAPTURE_KEY in fields:
            memory = memory._replace(hot=fields[CAPTURE_KEY] == "hot")
        links = {s: tuple(map(ref_of_link, fields[key] or ())) for s, key in LINK_KEYS.items() if key in fields}
        memory = memory._replace(
            contradicted_by=links.get(State.CONTRADICTED, memory.contradicted_by),
            superseded_by=links.get(State.SUPERSEDED, memory.superseded_by),
        )
    return memory
