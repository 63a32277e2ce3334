"""The claims that a person locked one by one, and that no longer stand as they were locked."""

from contextlib import suppress

from reviewer.errors import Refused
from reviewer.ledger.claim_locks import missing_from
from reviewer.ledger.marks import CLAIM_SEAL, SealedClaim, sealed_claims
from reviewer.stash.stash import Stash


def broken_claim_seals(stash: Stash) -> dict[str, list[SealedClaim]]:
    """Return the locks that do not hold, by ref."""
    broken = {}
    for ref, value in stash.ledger.marks(CLAIM_SEAL).items():
        body = ""
        with suppress(KeyError, Refused):
            body = stash.document(stash.memories[ref]).body
        if missing := missing_from(body, sealed_claims(value)):
            broken[ref] = missing
    return broken
