"""A scan in a process of its own: it never competes with the screen, and cancelling stops even a model call."""

import json
import math
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.review import Review, ScanReport
from reviewer.settings import Settings

Step = tuple[str, int, int]

_HOLD_SECONDS = 1.5
_WITH_MODEL = ("Asking", "Testing", "Drafting")  # stages


class ScanProcess:
    def __init__(self, root: Path, settings: Settings, in_depth: bool = True) -> None:
        """Without `in_depth` it only catches up, with the rules alone, and has no report if nothing changed."""
        self.in_depth, self.cancelled = in_depth, False
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115  (a pipe that nobody reads would fill up)
        # -P keeps the current folder, which may be a stash, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __spec__.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
        )
        assert self._process.stdin
        self._stdin, self._held_at = self._process.stdin, -math.inf
        pickle.dump((root, replace(settings, clock=time.time), in_depth), self._stdin)
        self._stdin.flush()

    def hold(self) -> None:
        """A local model takes every core, so it is asked nothing more while the person is busy."""
        if time.monotonic() - self._held_at > _HOLD_SECONDS / 3:
            self._held_at = time.monotonic()
            with suppress(OSError, ValueError):  # it has ended
                os.write(self._stdin.fileno(), b".")

    def events(self) -> Iterator[Step | ScanReport]:
        """Progress, then the report. A cancelled scan just ends."""
        assert self._process.stdout
        with self._stderr:
            with self._process as process:
                for line in self._process.stdout:
                    event = json.loads(line) if line.endswith(b"\n") else {}
                    if "error" in event:
                        raise ReviewerError(event["error"])
                    if event:
                        yield ScanReport(**event["report"]) if "report" in event else tuple(event["step"])
            if process.returncode and not self.cancelled:
                raise ReviewerError(f"The scan stopped with status {process.returncode}. {self._last_words()}")

    def cancel(self) -> None:
        self.cancelled = True
        self._process.kill()

    def _last_words(self) -> str:
        self._stderr.seek(0)
        lines = self._stderr.read().decode(errors="replace").strip().splitlines()
        return f"It said: {lines[-1][:300]}" if lines else "Run `reviewer scan` to see why."


class _Holds:
    def __init__(self) -> None:
        self._until = -math.inf
        threading.Thread(target=self._listen, daemon=True).start()

    def wait(self) -> None:
        while (left := self._until - time.monotonic()) > 0:
            time.sleep(left)

    def _listen(self) -> None:
        while os.read(sys.stdin.fileno(), 1024):
            self._until = time.monotonic() + _HOLD_SECONDS


def _serve() -> None:
    def send(**event: object) -> None:
        print(json.dumps(event), flush=True)

    def step(stage: str, done: int, total: int) -> None:
        send(step=(stage, done, total))
        if stage.startswith(_WITH_MODEL):
            holds.wait()

    if hasattr(os, "nice"):
        os.nice(10)
    root, settings, in_depth = pickle.load(sys.stdin.buffer)
    holds = _Holds()
    try:
        with Review(root, settings, report=step) as review:
            if report := review.scan() if in_depth else review.findings.catch_up():
                send(report=asdict(replace(report, notices=[*report.notices, *review.notices()])))
    except ReviewerError as error:
        send(error=str(error))


if __name__ == "__main__":
    _serve()
