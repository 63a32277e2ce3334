"""What the detectors need to know of every claim. It is worked out once per version of a note, and cached."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.disk.cache import Cache
from reviewer.findings.finding import RULES_VERSION
from reviewer.markdown.claims import Claim, flat
from reviewer.stash.notes import Note
from reviewer.text import absence, status
from reviewer.text.roles import label_of
from reviewer.text.words import words_of

LONGEST_CLAIM = 1500  # characters; beyond that it is data, not a statement
_CACHE_KIND = f"traits {RULES_VERSION}"
_AMOUNT = re.compile(r"\S*\d\S*")
_LONGEST_LABEL, _LONGEST_FILLING = 3, 6  # words. A longer label names a fact, and after "Why:" comes a sentence


class Traits(NamedTuple):
    words: str = ""  # sorted, with spaces between
    form: str = ""  # what stays when a field is filled differently
    is_open: bool = False
    is_settled: bool = False
    announces_change: bool = False
    may_rename: bool = False
    may_lack: bool = False


NO_TRAITS = Traits()


def traits_of(claim: Claim) -> Traits:
    text, heading = claim.text, claim.heading
    if claim.kind == "code" or len(text) > LONGEST_CLAIM:
        return NO_TRAITS
    words, form = " ".join(sorted(words_of(text))), _form_of(claim)
    if status.is_marked(text):  # it is out of date itself, so its mark overtakes no other claim
        return Traits(words, form)
    return Traits(
        words,
        form,
        status.is_open(text, heading),
        claim.box == "done" or status.is_settled(text, heading),
        status.announces_change(text),
        status.may_rename(f"{heading} {text}"),
        absence.may_lack(text),
    )


def load_traits(cache: Cache, notes: Sequence[Note]) -> dict[str, list[Traits]]:
    """By ref: one for each claim, and a last one for the description."""
    cached = dict(cache.get(_CACHE_KIND, [note.memory.digest for note in notes]))
    found, fresh = {}, []
    for note in notes:
        traits = _unpacked(cached.get(note.memory.digest))
        if len(traits) != len(note.claims) + 1:
            traits = list(map(traits_of, (*note.claims, description_of(note))))
            fresh.append((note.memory.digest, json.dumps(traits).encode()))
        found[note.ref] = traits
    cache.put(_CACHE_KIND, fresh)
    return found


def description_of(note: Note) -> Claim:
    return Claim(note.title, 0, 0, "")


def _form_of(claim: Claim) -> str:
    labelled = label_of(claim)
    if labelled and len(labelled[0].split()) <= _LONGEST_LABEL and len(labelled[1].split()) <= _LONGEST_FILLING:
        return labelled[0].casefold()
    form, amounts = _AMOUNT.subn("\0", claim.text)
    return flat(form) if amounts else ""


def _unpacked(data: bytes | None) -> list[Traits]:
    try:
        return list(map(Traits._make, json.loads(data or "[]")))
    except (ValueError, TypeError):
        return []
