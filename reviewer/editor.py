"""Hand a text to the person's editor, for both front ends. The editor gets a copy, never the file itself."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewer.errors import Refused, ReviewerError, cause_of
from reviewer.ledger.actions import confirm_hot
from reviewer.ledger.operations import Outcome
from reviewer.memory.model import Memory
from reviewer.review import Review


def edit_memory(review: Review, memory: Memory, force: bool) -> Outcome:
    confirm_hot([memory], "edit", force)
    with edited(review, review.collection.source(memory)) as content:
        return review.edit(memory, content, force=True)


@contextmanager
def edited(review: Review, content: bytes) -> Iterator[bytes]:
    """If what is done with the result fails, the copy is kept, and the error says where."""
    if review.collection.read_only:
        raise Refused(f"An edit could not be saved: {review.collection.read_only}.")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        descriptor, name = tempfile.mkstemp(".md", "unsaved-", review.collection.state_folder)
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
    except OSError as error:
        raise Refused(f"{review.collection.state_folder}: no copy to edit can be made: {cause_of(error)}.") from None
    copy = Path(name)
    try:
        words = [word.strip('"') for word in shlex.split(editor, posix=os.name != "nt")]
        status, result = subprocess.run([*words, name]).returncode, copy.read_bytes()
    except (OSError, ValueError) as error:
        copy.unlink(missing_ok=True)
        raise Refused(f"The editor `{editor}` could not run: {cause_of(error)}. Set EDITOR to one that does.") from None
    try:
        if status:
            raise Refused(f"The editor `{editor}` ended with status {status}, so nothing was saved.")
        yield result
    except ReviewerError as error:
        if result != content:
            raise Refused(f"{error} Your text is kept in {copy}.") from None
        copy.unlink()
        raise
    copy.unlink()
