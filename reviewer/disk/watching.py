"""Follow the disk while an agent, or another reviewer, writes to it."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path

from reviewer.memory.refs import is_markdown

_TICK_MS = 1000
_POLL_SECONDS = 2.0


def watch(root: Path, ours: Path, stop: threading.Event) -> Iterator[set[str] | None]:
    """Yield the Markdown paths that changed, which is none on a quiet tick, or None to look at all.

    The first yield comes once the watch is in place, so nothing falls between it and the first read.
    """
    while not stop.is_set():
        try:
            for paths in _events(root, stop):
                if not os.path.isdir(ours):  # putting it back at once would get in the way of whatever deletes it
                    stop.wait(_POLL_SECONDS)
                yield paths
        except (OSError, RuntimeError):  # the folder is gone, or there are no watches or events to be had
            if not stop.wait(_POLL_SECONDS):
                yield None


def _events(root: Path, stop: threading.Event) -> Iterator[set[str] | None]:
    """Yield what changed until the folder is deleted or replaced, since a watch stays with the old one."""
    import watchfiles

    watched = root.stat()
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
        if (watchfiles.Change.deleted, str(root)) in batch or not os.path.samestat(watched, root.stat()):
            return
        paths = {os.path.relpath(path, root).replace(os.sep, "/") for _, path in batch}
        if number == 0 or any(_may_be_folder(root, path) for path in paths):
            yield None
        else:
            yield set(filter(is_markdown, paths))


def _may_be_folder(root: Path, path: str) -> bool:
    """Tell whether an event may be about a folder. A moved folder is one event for all the files in it."""
    if path.startswith(".") or "/." in path or is_markdown(path):
        return False
    return (root / path).is_dir() or not (root / path).exists()
