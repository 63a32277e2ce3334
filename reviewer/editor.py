"""Hand a text to the person's editor, for both front ends. The editor gets a copy, never the file itself."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewer.errors import Refused, ReviewerError, cause_of
from reviewer.memory.model import Memory
from reviewer.review import Outcome, Review


def edit_memory(review: Review, memory: Memory, force: bool) -> Outcome:
    review.require_editable(memory, force)
    with edited(review, review.source(memory)) as content:
        return review.edit(memory, content, force=True)


@contextmanager
def edited(review: Review, content: bytes) -> Iterator[bytes]:
    """If what is done with the result fails, the copy is kept, and the error says where."""
    if review.read_only:
        raise Refused(f"An edit could not be saved: {review.read_only}.")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        descriptor, name = tempfile.mkstemp(".md", "unsaved-", review.state_folder)
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
    except OSError as error:
        raise Refused(f"{review.state_folder}: no copy to edit can be made: {cause_of(error)}.") from None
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
