"""The notice in a retired note's header, which warns an agent that opens the note or recalls it."""

from contextlib import suppress

from reviewer.disk.changeset import Changeset, naming
from reviewer.errors import Refused
from reviewer.markdown.splice import with_fields
from reviewer.memory.states import State
from reviewer.memory.summary import NOTICE_KEY, retired_description, without_retirement

_WHY = {
    State.DEPRECATED: "out of date",
    State.SUPERSEDED: "out of date",
    State.CONTRADICTED: "wrong",
    State.ARCHIVED: "out of use",
}


def set_notice(changes: Changeset, path: str, state: State, successor_files: list[str]) -> None:
    """Write the notice for a retired state into a note's header, or take it out for a current state."""
    document, why, files = changes.document(path), _WHY.get(state), " and ".join(successor_files)
    written = document.scalar(NOTICE_KEY)
    if not written or written.startswith("This note "):  # else the key is someone else's
        advice = f"Read {files} instead." if files else "Do not rely on it."
        with naming(path):
            document = with_fields(document, {NOTICE_KEY: why and f"This note is {why}. {advice}"})
    described = document.scalar("description")
    wanted = retired_description(without_retirement(described), why, files) if why else without_retirement(described)
    if wanted != described and isinstance(document.get("description"), str):
        with suppress(Refused):  # such as one with a YAML anchor. The other key says it too
            document = with_fields(document, {"description": wanted or None})
    changes.save(path, document)
