"""Hand a text to the person's editor, for both front ends. The editor gets a copy, never the file itself."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reviewer.errors import Refused, ReviewerError, cause_of
from reviewer.memory.model import Memory
from reviewer.review import Outcome, Review
from reviewer.text.visible import visible

_AT_ONCE_SECONDS = 3  # the launcher of a windowed editor can take two


def edit_memory(review: Review, memory: Memory, force: bool) -> Outcome:
    review.notes.require_editable(memory, force)
    with edited(review, review.notes.source(memory)) as content:
        return review.notes.edit(memory, content, force=True)


@contextmanager
def edited(review: Review, content: bytes) -> Iterator[bytes]:
    """Have the person edit a copy of `content`, and yield the result.

    If what is done with the result fails, the copy is kept, and the error says where.
    """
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
        words[:1] = [shutil.which(word) or word for word in words[:1]]  # Windows finds `code.cmd` only by its full name
        started = time.monotonic()
        status = subprocess.run([*words, name]).returncode
        may_be_open = not status and time.monotonic() - started < _AT_ONCE_SECONDS and copy.read_bytes() == content
        if may_be_open:
            may_be_open = not _wait_for_person(editor, copy)
        result = copy.read_bytes()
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
    if not may_be_open:
        copy.unlink()


def _wait_for_person(editor: str, copy: Path) -> bool:
    """Wait until the person says that the edit is saved. Return False if there is nobody to wait for."""
    # An editor with a window of its own returns before the edit is made.
    is_attended = sys.stdin.isatty()
    step = "Save your edit there, then press Enter here." if is_attended else f"What you save stays in {copy}."
    message = f"The editor `{editor}` returned at once. Have it wait, as in `code --wait`. {step}"
    print(visible(message), file=sys.stderr, flush=True)
    return is_attended and bool(sys.stdin.readline())
