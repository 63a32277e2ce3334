"""Per-note fields. A label or a sentence that many notes fill differently says nothing of the others."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from reviewer.analysis.traits import Traits
from reviewer.stash.notes import Note

_FIELD_FROM = 3  # notes, and different fillings


def mark_fields(notes: Sequence[Note], traits: Mapping[str, list[Traits]]) -> None:
    """Give each such claim the role of a record. A note of one claim is that fact, and has no fields."""
    places: defaultdict[str, list[tuple[Note, int]]] = defaultdict(list)
    for note in notes:
        for position, claim in enumerate(note.claims if len(note.claims) > 1 else ()):
            if claim.role == "standing" and (form := traits[note.ref][position].form):
                places[form].append((note, position))
    for filled in places.values():
        fillings = {note.claims[position].text for note, position in filled}
        holders = {note.ref for note, _ in filled}
        if len(fillings) >= _FIELD_FROM and len(holders) >= _FIELD_FROM:
            for note, position in filled:
                note.claims[position] = note.claims[position]._replace(role="record")
