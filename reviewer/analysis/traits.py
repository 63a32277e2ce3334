"""The words and form of every claim, cached by note, and the per-note fields that those forms show."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reviewer.disk.cache import Cache
from reviewer.markdown.claims import Claim, flat
from reviewer.stash.notes import Note
from reviewer.text.roles import label_of
from reviewer.text.words import words_of

LONGEST_CLAIM = 1500  # characters; beyond that it is data, not a statement
_CACHE_KIND = "traits"
_FIELD_FROM = 3  # notes, and different fillings
_AMOUNT = re.compile(r"\S*\d\S*")
_LONGEST_LABEL, _LONGEST_FILLING = 3, 6  # words. A longer label names a fact, and after "Why:" comes a sentence


class Traits(NamedTuple):
    """What a claim is indexed by: its word stems and its form."""

    words: str = ""  # sorted, with spaces between
    form: str = ""  # what stays when a field is filled differently


NO_TRAITS = Traits()


def traits_of(claim: Claim) -> Traits:
    if claim.kind == "code" or len(claim.text) > LONGEST_CLAIM:
        return NO_TRAITS
    return Traits(" ".join(sorted(words_of(claim.text))), _form_of(claim))


def load_traits(cache: Cache, notes: Sequence[Note]) -> dict[str, list[Traits]]:
    """Return each note's traits by ref: one for each claim, and a last one for the description."""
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


def mark_fields(notes: Sequence[Note], traits: Mapping[str, list[Traits]]) -> None:
    """Give the role of a record to each label or sentence that many notes fill differently, such as "Score: 9"."""
    places: defaultdict[str, list[tuple[Note, int]]] = defaultdict(list)
    for note in notes:
        if len(note.claims) > 1:  # a note of one claim is that fact, and has no fields
            for position, (claim, (_, form)) in enumerate(zip(note.claims, traits[note.ref], strict=False)):
                if form and claim.role == "standing":
                    places[form].append((note, position))
    for filled in (filled for filled in places.values() if len(filled) >= _FIELD_FROM):
        fillings = {note.claims[position].text for note, position in filled}
        holders = {note.ref for note, _ in filled}
        if len(fillings) >= _FIELD_FROM and len(holders) >= _FIELD_FROM:
            for note, position in filled:
                note.claims[position] = note.claims[position].with_role("record")


def description_of(note: Note) -> Claim:
    return Claim(note.title, 0, 0, "")


def _form_of(claim: Claim) -> str:
    """Return a short label, or else the sentence with gaps for its numbers; nothing if it has neither."""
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
