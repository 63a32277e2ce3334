"""Remember which claims a person takes back in an edit, a retirement or a lock, so that they do not return unseen."""

from collections.abc import Iterable
from contextlib import suppress

from reviewer.errors import ReviewerError
from reviewer.hosts.host import body_of
from reviewer.ledger import versions
from reviewer.ledger.decisions import CORRECTION, correction_key
from reviewer.markdown.claims import flat, split_once
from reviewer.text.likeness import rewording_of
from reviewer.writes.plan import Plan

_VERSIONS_SEARCHED = 10
_MOST_PAIRED = 200  # claims. An edit that drops more is a clear-out, and says nothing of single claims


def add_rewrite(plan: Plan, ref: str, old_body: str, new_body: str) -> None:
    """Record each claim that the person's rewrite drops, with the new claim that is most like it."""
    old, new = _claims(old_body), _claims(new_body)
    dropped, written = [text for text in old if text not in new], [text for text in new if text not in old]
    for text in written:
        plan.set_mark(CORRECTION, correction_key(text), None)
    for text in dropped if len(dropped) <= _MOST_PAIRED else ():
        plan.record_correction(ref, text, rewording_of(text, written))


def add_wrong_note(plan: Plan, ref: str, successor: str | None) -> None:
    """Record a correction for a note that is retired as wrong, if it has only one claim.

    Where it has several, nobody has said which of them is wrong.
    """
    old, new = _claims_of(plan, ref), _claims_of(plan, successor) if successor else {}
    if len(old) == 1 and not old.keys() & new.keys():
        text = next(iter(old))
        plan.record_correction(ref, text, next(iter(new)) if len(new) == 1 else rewording_of(text, new))


def add_restored_note(plan: Plan, ref: str) -> None:
    """Forget the corrections of a note's claims, since the person stands by them again."""
    for text in _claims_of(plan, ref):
        plan.set_mark(CORRECTION, correction_key(text), None)


def add_old_values(plan: Plan, ref: str, locked: Iterable[str] | None = None) -> None:
    """Record as corrected each earlier version of a newly locked claim that differs from it in one value."""
    current = _claims_of(plan, ref)
    by_frame = {frame: text for text in (current if locked is None else locked) for frame in _frames(text)}
    for digest in versions.recent_digests(plan.stash.ledger, ref, _VERSIONS_SEARCHED):
        with suppress(ReviewerError):  # erased by a purge
            earlier = [text for text in _claims(body_of(plan.stash.ledger.blob(digest) or b"")) if text not in current]
            for text in earlier:
                now = next((by_frame[frame] for frame in _frames(text) if frame in by_frame), None)
                if now and not plan.mark(CORRECTION, correction_key(text)):
                    plan.record_correction(ref, text, now)


def _frames(text: str) -> list[str]:
    """Return the claim once for each word that holds a digit or code, with that word left out."""
    words = text.split()
    values = (index for index, word in enumerate(words) if "`" in word or any(map(str.isdigit, word)))
    return [" ".join([*words[:index], "\0", *words[index + 1 :]]) for index in values] if 2 < len(words) < 80 else []


def _claims_of(plan: Plan, ref: str) -> dict[str, None]:
    return _claims(body_of(plan.read(plan.host.path_of(ref)) or b""))


def _claims(body: str) -> dict[str, None]:
    """Return a body's sentences and rows in order, each on one line. A heading or code states nothing by itself."""
    return dict.fromkeys(flat(claim.text) for claim in split_once(body) if claim.kind in ("sentence", "row"))
