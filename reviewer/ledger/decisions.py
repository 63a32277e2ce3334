"""What the person has decided: locks, rejections and corrections.

Each is a mark in the ledger, written by a plan, so undo turns it back together with the files.
Locks are kept by ref, and laid over each `Memory` by `marked.py`. The others are kept by text.
"""

import json
from typing import TYPE_CHECKING, NamedTuple

from reviewer.ledger.marks import DECISION
from reviewer.markdown.claims import flat
from reviewer.memory.digests import fingerprint

if TYPE_CHECKING:  # the hook reads corrections too, and has no time to load the rest
    from reviewer.ledger.database import Ledger

CORRECTION = "correction"  # by `correction_key`: a claim that the person cut or corrected


class Correction(NamedTuple):
    ref: str
    old: str
    new: str  # empty where the claim was cut
    at: float


def correction_key(text: str) -> str:
    return fingerprint(CORRECTION, flat(text))


def return_key(text: str) -> str:
    """Return the key of the decision that a claim which was taken back may stand again, in these words."""
    return fingerprint("returned", flat(text))


def corrections(ledger: "Ledger") -> list[Correction]:
    """Return every claim that the person cut or corrected, in any note."""
    return [Correction(*json.loads(value)) for value in ledger.marks(CORRECTION).values()]


def decided(ledger: "Ledger") -> dict[str, str]:
    """Return "accepted", "rejected" or "both true", by the keys of `findings/keys.py`."""
    return ledger.marks(DECISION)
