"""A scan in a process of its own."""

import math
import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from reviewer.review import Review
from reviewer.settings import Settings
from reviewer.ui.child_process import ChildProcess, Record, serve

_HOLD_SECONDS = 1.5
_STAGES_WITH_MODEL = ("Asking", "Testing", "Drafting")


class ScanProcess(ChildProcess):
    def __init__(self, root: Path, settings: Settings, in_depth: bool = True) -> None:
        """Start a scan.

        Without `in_depth` it only catches up, with the rules alone, and has no report if nothing changed.
        """
        super().__init__(__spec__.name, "scan", root, settings, in_depth)
        self.in_depth = in_depth
        self._held_at = -math.inf

    def hold(self) -> None:
        """Have the scan ask its model nothing more for a moment.

        A local model takes every core, and the person is busy.
        """
        if time.monotonic() - self._held_at > _HOLD_SECONDS / 3:
            self._held_at = time.monotonic()
            with suppress(OSError, ValueError):  # it has ended
                os.write(self._stdin.fileno(), b".")


class _Scan:
    """Runs the scan in the child process."""

    def __init__(self) -> None:
        self._held_until = -math.inf

    def run(self, review: Review, in_depth: bool) -> Record | None:
        threading.Thread(target=self._listen, daemon=True).start()
        report = review.scan() if in_depth else review.findings.catch_up()
        return asdict(replace(report, notices=[*report.notices, *review.notices()])) if report else None

    def wait_while_held(self, stage: str, done: int, total: int) -> None:
        while stage.startswith(_STAGES_WITH_MODEL) and (left := self._held_until - time.monotonic()) > 0:
            time.sleep(left)

    def _listen(self) -> None:
        while os.read(sys.stdin.fileno(), 1024):
            self._held_until = time.monotonic() + _HOLD_SECONDS


if __name__ == "__main__":
    scan = _Scan()
    serve(scan.run, scan.wait_while_held)
