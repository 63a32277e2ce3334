"""Long work in a process of its own, where it never competes with the screen and even a model call can be ended."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from reviewer.errors import ModelMissing, ReviewerError
from reviewer.progress import Report
from reviewer.review import Review
from reviewer.settings import Settings

Step = tuple[str, int, int]  # the stage, how much is done, and of how much
Record = dict[str, Any]


class ChildProcess:
    """Starts and follows a child: a module that calls `serve`, and sends one JSON object a line."""

    def __init__(self, module: str, command: str, root: Path, settings: Settings, request: object) -> None:
        """Start the child. `command` is the one that does the same work on the command line."""
        self.cancelled = False
        self._command = command
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115  (a pipe that nobody reads would fill up)
        # -P keeps the current folder, which may be a stash, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr
        )
        assert self._process.stdin
        self._stdin = self._process.stdin
        pickle.dump((root, replace(settings, clock=time.time), request), self._stdin)
        self._stdin.flush()

    def follow(self, on_step: Callable[[Step], object]) -> Record | None:
        """Pass on the progress until the child has ended, and return its report if it made one."""
        report = None
        with self._stderr:
            with self._process as process:
                for event in self._events():
                    if event.get("missing"):
                        raise ModelMissing(event["error"], event["missing"])
                    if "error" in event:
                        raise ReviewerError(event["error"])
                    if "step" in event:
                        on_step(tuple(event["step"]))
                    report = event.get("report", report)
            if process.returncode and not self.cancelled:
                ending = f"The {self._command} stopped with status {process.returncode}."
                raise ReviewerError(f"{ending} {self._last_error()}")
        return report

    def cancel(self) -> None:
        self.cancelled = True
        self._process.kill()

    def _events(self) -> Iterator[Record]:
        assert self._process.stdout
        return (json.loads(line) for line in self._process.stdout if line.endswith(b"\n"))

    def _last_error(self) -> str:
        self._stderr.seek(0)
        lines = self._stderr.read().decode(errors="replace").strip().splitlines()
        return f"It said: {lines[-1][:300]}" if lines else f"Run `reviewer {self._command}` to see why."


def serve(work: Callable[[Review, Any], Record | None], on_step: Report | None = None) -> None:
    """Act as the child: open the stash, do the work that was requested, and send its report."""

    def step(stage: str, done: int, total: int) -> None:
        _send(step=(stage, done, total))
        if on_step:
            on_step(stage, done, total)

    if hasattr(os, "nice"):
        os.nice(10)
    root, settings, request = pickle.load(sys.stdin.buffer)
    try:
        with Review(root, settings, report=step) as review:
            _send(report=work(review, request))
    except ReviewerError as error:
        _send(error=str(error), missing=error.model if isinstance(error, ModelMissing) else "")


def _send(**event: object) -> None:
    with suppress(OSError):  # the app is gone, and the work must still end in good order
        print(json.dumps(event), flush=True)
