"""One version of a body, with each claim known by its text and its place."""

from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from reviewer.ledger.claim_locks import claims_holding
from reviewer.ledger.marks import SealedClaim
from reviewer.markdown.claims import Claim, flat, split_once
from reviewer.markdown.diff import LineMatcher
from reviewer.markdown.structure import place_key, structure_of

ClaimKey = tuple[str, ...]  # a claim's text, then what its place says


class BodyVersion:
    def __init__(self, body: str) -> None:
        self.body = body
        self.structure = structure_of(body)

    @cached_property
    def claims(self) -> list[Claim]:
        """The claims of the body, without those that are commented out or struck through."""
        return [claim for claim in split_once(self.body) if not self.structure.hidden_around(claim.start)]

    @cached_property
    def keys(self) -> list[ClaimKey]:
        return [(flat(claim.text), *place_key(self.structure.place_at(claim.end - 1))) for claim in self.claims]

    @cached_property
    def key_counts(self) -> Counter[ClaimKey]:
        return Counter(self.keys)

    @cached_property
    def text_counts(self) -> Counter[str]:
        return Counter(key[0] for key in self.keys)

    def index_of(self, lock: SealedClaim) -> int | None:
        """Return the number of the claim in which this lock holds."""
        holding = claims_holding(lock, self.body)
        return self.claims.index(holding[0]) if holding else None


class Gap(NamedTuple):
    """A run of claims that an edit took out, and the run that stands there now. Both count claims."""

    lost: range
    written: range


def gap_around(index: int, earlier: BodyVersion, now: BodyVersion) -> Gap:
    """Return the gap that the earlier claim with this number has left."""
    gaps = (gap for gap in _alignment(earlier, now) if index in gap.lost)
    return next(gaps)


@lru_cache(maxsize=2)
def _alignment(earlier: BodyVersion, now: BodyVersion) -> list[Gap]:
    old, new = (["\n".join(key) for key in version.keys] for version in (earlier, now))
    steps = LineMatcher(old, new).get_opcodes()
    return [Gap(range(old_start, old_end), range(start, end)) for _, old_start, old_end, start, end in steps]
