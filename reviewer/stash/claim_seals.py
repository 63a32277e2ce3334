"""Claims that a person sealed one by one, and those of them that are no longer there."""

from contextlib import suppress

from reviewer.errors import Refused
from reviewer.ledger.marks import CLAIM_SEAL, SealedClaim, sealed_claims
from reviewer.markdown.claims import flat, split_once
from reviewer.stash.stash import Stash


def missing_from(body: str, sealed: list[SealedClaim]) -> list[SealedClaim]:
    """A sealed text counts only as a whole claim: "Never" put before it changes it."""
    present = {flat(claim.text) for claim in split_once(body)} if sealed else set()
    return [claim for claim in sealed if claim.text not in present]


def broken_claim_seals(stash: Stash) -> dict[str, list[SealedClaim]]:
    broken = {}
    for ref, value in stash.ledger.marks(CLAIM_SEAL).items():
        body = ""
        with suppress(KeyError, Refused):
            body = stash.document(stash.memories[ref]).body
        if missing := missing_from(body, sealed_claims(value)):
            broken[ref] = missing
    return broken
