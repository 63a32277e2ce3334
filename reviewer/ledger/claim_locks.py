"""Whether a claim's lock holds in a body. The hook, `run`, `check` and every write ask here.

A lock holds where its text is a whole claim, in its place, and neither commented out nor struck through.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from reviewer.ledger.marks import SealedClaim
from reviewer.markdown.claims import Claim, flat, split_once
from reviewer.markdown.sentences import sentences_in
from reviewer.markdown.structure import Block, Span, Structure, place_key, structure_of


def lock_for(claim: Claim, body: str, digest: str, at: float) -> SealedClaim:
    """Return a lock on this claim of `body`, where it stands now."""
    structure = structure_of(body)
    block = structure.block_at(claim.end - 1)
    lead = body[block.start : block.text_start] if block else ""
    if block and block.kind == "heading":
        lead = f"{'#' * block.level} "
    code = claim.text if claim.kind == "code" else ""
    return SealedClaim(flat(claim.text), digest, at, structure.place_at(claim.end - 1), claim.kind, lead, code)


def lock_key(lock: SealedClaim) -> tuple[str, ...]:
    """Return what tells this lock from the others of its note."""
    return (lock.text, *place_key(lock.place or ()))


def claims_holding(lock: SealedClaim, body: str) -> list[Claim]:
    """Return the claims of `body` in which this lock holds."""
    if lock.text not in _flat(body):  # no need to parse it
        return []
    structure = structure_of(body)
    same_text = _claims_by_text(body).get(lock.text, ())
    return [
        claim
        for claim in same_text
        if lock.kind in ("", claim.kind) and _is_in_place(lock, structure, (claim.start, claim.end))
    ]


def missing_from(body: str, locks: Iterable[SealedClaim]) -> list[SealedClaim]:
    """Return the locks that do not hold in `body`."""
    return [lock for lock in locks if not claims_holding(lock, body)]


def placed(lock: SealedClaim, body: str) -> SealedClaim:
    """Give an older release's lock, which knows no place, the one that its claim has in `body`."""
    holding = claims_holding(lock, body) if lock.place is None else []
    return lock_for(holding[0], body, lock.digest, lock.at) if holding else lock


def followed(lock: SealedClaim, before: str, after: str, digest: str) -> SealedClaim | None:
    """Return the lock in the place that its claim has moved to, or None if the claim was changed or cut."""
    anywhere = lock._replace(place=None)
    twins = {lock_key(lock_for(claim, before, "", 0)) for claim in claims_holding(anywhere, before)}
    moved = (lock_for(claim, after, digest, lock.at) for claim in claims_holding(anywhere, after))
    return next((new for new in moved if lock_key(new) not in twins), None)


def is_lost(lock: SealedClaim, old: str, new: str) -> bool:
    """Tell whether the change from `old` to `new` breaks this lock. The parser is loaded only in doubt."""
    before, after = structure_of(old), structure_of(new)
    was_at = spans_in_place(lock, old)
    if not was_at:
        return False
    if lock.place is None:
        lock = lock._replace(place=before.place_at(was_at[0][1] - 1)) if len(was_at) == 1 else placed(lock, old)
    is_at = spans_in_place(lock, new)
    if not is_at:
        return True
    if _surroundings(before, was_at) <= _surroundings(after, is_at):
        return False
    if lock.kind in ("", "sentence") and any(_is_plain_sentence(after, span) for span in is_at):
        return False
    return bool(claims_holding(lock, old)) and not claims_holding(lock, new)


def spans_in_place(lock: SealedClaim, body: str) -> list[Span]:
    """Return where the lock's words stand in its place, as a whole claim or not."""
    return [span for span in spans_of(lock.text, body) if _is_in_place(lock, structure_of(body), span)]


def spans_of(text: str, body: str) -> Iterator[Span]:
    """Yield each stretch of `body` that has these words, however they are wrapped."""
    words = text.split()
    start = body.find(words[0]) if words and text in _flat(body) else -1
    while start >= 0:
        end = start
        for word in words:
            while body[end : end + 1].isspace():
                end += 1
            if not body.startswith(word, end):
                break
            end += len(word)
        else:
            yield start, end
        start = body.find(words[0], start + 1)


def _is_in_place(lock: SealedClaim, structure: Structure, span: Span) -> bool:
    if structure.hidden_around(span[0]):
        return False
    return lock.place is None or place_key(structure.place_at(span[1] - 1)) == place_key(lock.place)


def _surroundings(structure: Structure, spans: list[Span]) -> set[tuple[object, ...]]:
    """Return the block around each span. Where that is the same, the span is as whole a claim as it was."""
    found: set[tuple[object, ...]] = set()
    for span in spans:
        block = structure.block_at(span[1] - 1) or Block("text", span, span[0], 0, None)
        lines = structure.body[min(block.start, span[0]) : max(block.end, span[1])]
        found.add((block.kind, lines, span[0] - block.start))
    return found


def _is_plain_sentence(structure: Structure, span: Span) -> bool:
    """Tell whether a span is a sentence of a one-line paragraph or item, which the parser splits as we do."""
    block = structure.block_at(span[0])
    if block is None or block.kind not in ("item", "text"):
        return False
    line = structure.body[block.text_start : block.end]
    is_plain = "\n" not in line and "|" not in line and (line[:1].isalpha() or line.startswith("**"))
    return is_plain and span in sentences_in(structure.body, block.text_start, block.text_start + len(line.rstrip()))


@lru_cache(maxsize=8)
def _claims_by_text(body: str) -> dict[str, list[Claim]]:
    claims: dict[str, list[Claim]] = {}
    for claim in split_once(body):
        claims.setdefault(flat(claim.text), []).append(claim)
    return claims


_flat = lru_cache(maxsize=4)(flat)
