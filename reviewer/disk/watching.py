"""Follow the disk while an agent, or another reviewer, writes to it."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path

from reviewer.memory.refs import is_markdown

_TICK_MS = 1000
_POLL_SECONDS = 2.0


def watch(root: Path, stop: threading.Event) -> Iterator[set[str] | None]:
    """Yield the Markdown paths that changed, which is none on a quiet tick, or None to look at all.

    The first yield comes once the watch is in place, so nothing falls between it and the first read.
    """
    import watchfiles

    try:
        events = watchfiles.watch(
            root,
            watch_filter=None,
            stop_event=stop,
            debounce=400,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            raise_interrupt=False,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(events):
            paths = {os.path.relpath(path, root).replace(os.sep, "/") for _, path in batch}
            yield (
                None
                if number == 0 or any(_may_be_folder(root, path) for path in paths)
                else {path for path in paths if is_markdown(path)}
            )
    except (OSError, RuntimeError):  # out of watches, or a file system without events
        while not stop.wait(_POLL_SECONDS):
            yield None


def _may_be_folder(root: Path, path: str) -> bool:
    """A moved folder is one event for all the files in it."""
    if path.startswith(".") or "/." in path or is_markdown(path):
        return False
    return (root / path).is_dir() or not (root / path).exists()
