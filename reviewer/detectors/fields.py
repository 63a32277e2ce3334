"""Per-note fields. A label or a sentence that many notes fill differently says nothing of the others."""

import re
from collections import defaultdict
from collections.abc import Sequence

from reviewer.markdown.claims import Claim, flat
from reviewer.stash.notes import Note
from reviewer.text.roles import label_of

_FIELD_FROM = 3  # notes, and different fillings
_LONGEST_FIELD = 3  # words in a label. A longer one names a fact of its own
_AMOUNT = re.compile(r"\S*\d\S*")


def mark_fields(notes: Sequence[Note]) -> None:
    """Give each such claim the role of a record. A note of one claim is that fact, and has no fields."""
    places: defaultdict[str, list[tuple[Note, int]]] = defaultdict(list)
    for note in notes:
        for position, claim in enumerate(note.claims if len(note.claims) > 1 else ()):
            if claim.role == "standing" and claim.kind != "code" and (form := _form_of(claim)):
                places[form].append((note, position))
    for filled in places.values():
        fillings = {note.claims[position].text for note, position in filled}
        holders = {note.ref for note, _ in filled}
        if len(fillings) >= _FIELD_FROM and len(holders) >= _FIELD_FROM:
            for note, position in filled:
                note.claims[position] = note.claims[position]._replace(role="record")


def _form_of(claim: Claim) -> str:
    labelled = label_of(claim)
    if labelled and len(labelled[0].split()) <= _LONGEST_FIELD and _is_a_value(labelled[1]):
        return labelled[0].casefold()
    form, amounts = _AMOUNT.subn("\0", claim.text)
    return flat(form) if amounts else ""


def _is_a_value(text: str) -> bool:
    """After "Why:" comes a sentence, which is a claim like any other."""
    return len(text.split()) <= 6
