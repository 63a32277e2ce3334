"""Locks that someone else took out of the shared file. Each waits in Changes until the person has seen that."""

import json
from typing import NamedTuple

from reviewer.ledger.marks import Sealed, SealedClaim, sealed_claims

LIFTED = "lifted"  # a mark, by ref


class Lifted(NamedTuple):
    """The locks of one note that someone else removed, and when that was noticed."""

    at: float
    seal: Sealed | None  # the lock on the whole note
    claims: list[SealedClaim]


def lifted_in(value: str | None) -> Lifted | None:
    if not value:
        return None
    at, seal, claims = json.loads(value)
    return Lifted(at, seal and Sealed(*seal), sealed_claims(json.dumps(claims)))
