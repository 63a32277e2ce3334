"""Starts and ends an agent's process. It is ended with its batch, and also if this process dies."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

_GRACE_SECONDS = 2
# `read` returns once our end of its pipe closes, which happens even if we are killed.
_WATCHDOG = 'read -r line; kill -s KILL -- "-$1"; rm -rf -- "$2"'


class AgentProcess:
    """A running agent. Its input and output are nameless temporary files: no pipe fills up, and no text is left."""

    def __init__(self, process: subprocess.Popen[bytes], stdout: IO[bytes], stderr: IO[bytes]) -> None:
        self._process, self._streams = process, (stdout, stderr)
        self._descendants: set[psutil.Process] = set()
        self._is_ended = False

    def poll(self) -> int | None:
        """Return the exit code, or None while it runs."""
        if self._process.poll() is None:
            # A child may start a process group of its own, and cannot be traced to its parent once that is gone.
            with suppress(psutil.Error):
                self._descendants.update(psutil.Process(self._process.pid).children(recursive=True))
        return self._process.returncode

    def bytes_printed(self) -> int:
        return sum(os.fstat(stream.fileno()).st_size for stream in self._streams)

    def output(self, most_bytes: int) -> tuple[str, str]:
        """Return stdout and stderr. The process must have ended, since it shares the files' positions."""
        for stream in self._streams:
            stream.seek(0)
        stdout, stderr = (stream.read(most_bytes).decode("utf-8-sig", "replace") for stream in self._streams)
        return stdout, stderr

    def end(self) -> None:
        """End the process and all that it started: politely first, then by force."""
        if self._is_ended:
            return
        try:
            if self.poll() is None:
                self._process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_GRACE_SECONDS)
        finally:
            if os.name == "posix":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            while self._descendants:
                with suppress(psutil.Error):  # psutil also makes sure that the id has not been reused
                    self._descendants.pop().kill()
            self._process.wait()
            self._is_ended = True


@contextmanager
def start(words: Sequence[str], stdin: str, folder: Path, scratch: Path) -> Iterator[AgentProcess]:
    """Start a command away from our terminal, and end it on the way out. Raises OSError if it cannot start."""
    with ExitStack() as stack:
        given, stdout, stderr = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        process = subprocess.Popen(words, cwd=folder, stdin=given, stdout=stdout, stderr=stderr, start_new_session=True)
        agent = AgentProcess(process, stdout, stderr)
        try:
            if os.name == "posix":
                stack.enter_context(_watchdog(process.pid, scratch))
            yield agent
        finally:
            agent.end()


@contextmanager
def _watchdog(group: int, scratch: Path) -> Iterator[None]:
    """If we die, have the process group killed and the scratch folder deleted. No agent goes on spending unwatched."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, "reviewer-watchdog", str(group), str(scratch)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()
