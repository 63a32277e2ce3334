"""Running the `git` program so that it only reads, and runs no helper that a repository configures."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

_TIMEOUT_SECONDS = 60
_NO_HELPERS = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--no-pager", "--literal-pathspecs")


def repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def git(folder: Path, *words: str, warn: Callable[[str], None] | None = None) -> bytes | None:
    """What it printed. None where it failed, took too long, or is not installed."""
    environment = os.environ | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
    try:
        done = subprocess.run(
            ["git", *_NO_HELPERS, *words],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        if warn and isinstance(error, subprocess.TimeoutExpired):
            warn(f"`git {words[0]}` took over {_TIMEOUT_SECONDS} s and was stopped, so its evidence is missing.")
        return None
    return None if done.returncode else done.stdout
