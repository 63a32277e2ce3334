"""A scan in a process of its own: it never competes with the screen, and cancelling stops even a model call."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.review import Review, ScanReport
from reviewer.settings import Settings

Step = tuple[str, int, int]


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
        with self._process.stdin as pipe:
            pickle.dump((root, replace(settings, clock=time.time), in_depth), pipe)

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


def _serve() -> None:
    def send(**event: object) -> None:
        print(json.dumps(event), flush=True)

    if hasattr(os, "nice"):
        os.nice(10)
    root, settings, in_depth = pickle.load(sys.stdin.buffer)
    try:
        with Review(root, settings, report=lambda *step: send(step=step)) as review:
            if report := review.scan() if in_depth else review.catch_up():
                send(report=asdict(replace(report, notices=[*report.notices, *review.notices()])))
    except ReviewerError as error:
        send(error=str(error))


if __name__ == "__main__":
    _serve()
