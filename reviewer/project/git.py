"""Running the `git` program so that it only reads, and runs no helper that a repository configures."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

_TIMEOUT_SECONDS = 60
_NO_HELPERS = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--no-pager", "--literal-pathspecs")
# A partial clone would fetch what it lacks, through whichever program its remote names.
_ONLY_READ = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")  # they would name another repository


def repository_of(folder: Path) -> Path | None:
    return next((place for place in (folder, *folder.parents) if os.path.exists(place / ".git")), None)


def head_of(folder: Path, warn: Callable[[str], None] | None = None) -> str:
    """Return the id of the checked-out commit, or an empty text where there is none."""
    if repository_of(folder) is None:
        return ""
    return (git(folder, "rev-parse", "--verify", "--quiet", "HEAD^{commit}", warn=warn) or b"").decode().strip()


def git(folder: Path, *words: str, warn: Callable[[str], None] | None = None) -> bytes | None:
    """Run git and return what it printed. None where it failed, took too long, or is not installed."""
    try:
        done = subprocess.run(
            ["git", *_NO_HELPERS, *words],
            cwd=folder,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        if warn and isinstance(error, subprocess.TimeoutExpired):
            warn(f"`git {words[0]}` took over {_TIMEOUT_SECONDS} s and was stopped, so its evidence is missing.")
        return None
    return None if done.returncode else done.stdout


@contextmanager
def answers(folder: Path, words: Sequence[str], questions: bytes) -> Iterator[IO[bytes]]:
    """Run a command with `questions` as its input, and stream its output, which may not fit in memory."""
    with tempfile.TemporaryFile() as asked:
        asked.write(questions)
        asked.seek(0)
        command = ["git", *_NO_HELPERS, *words]
        with subprocess.Popen(
            command, cwd=folder, env=_environment(), stdin=asked, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as running:
            assert running.stdout
            yield running.stdout


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _SET_BY_HOOKS} | _ONLY_READ
