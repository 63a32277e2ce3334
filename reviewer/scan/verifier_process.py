"""Check a large stash against its project in a second process, while the scan compares the notes."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

from reviewer.progress import Report
from reviewer.stash.stash import Stash
from reviewer.stash.verifier import Verifier

_REPORT_EVERY_SECONDS = 0.5  # a report is also where the caller can stop the scan


@contextmanager
def verifying_meanwhile(stash: Stash, report: Report) -> Iterator[Callable[[], None]]:
    """Start the process, and yield a function that waits for its end.

    The process only fills the cache. If it fails, the scan does that work itself, and reports the fault.
    """
    process = _start(stash)

    def wait() -> None:
        while process and process.poll() is None:
            report("Checking against the code", 0, 0)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_REPORT_EVERY_SECONDS)

    try:
        yield wait
    finally:
        if process:
            process.kill()
            process.communicate()


def _start(stash: Stash) -> "subprocess.Popen[bytes] | None":
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __spec__.name],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # the cache serves only the very same source
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    except OSError:
        return None
    assert process.stdin
    with suppress(OSError):  # it has ended already
        process.stdin.write(pickle.dumps((stash.folder.root, replace(stash.settings, clock=time.time))))
    return process


def _verify() -> None:
    root, settings = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_scan, daemon=True).start()
    with closing(Stash(root, settings)) as stash:
        stash.refresh()
        Verifier(stash).of_current()


def _end_with_the_scan() -> None:
    """End this process if the scan is killed, which closes the pipe between them."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    _verify()
