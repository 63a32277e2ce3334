"""How any reviewer tells that a `run` is holding the seals of its stash. The system frees the lock of a killed one."""

from contextlib import suppress
from pathlib import Path


class RunLock:
    def __init__(self, state_folder: Path) -> None:
        import filelock

        self._path = state_folder / "run.lock"
        self._lock = filelock.FileLock(self._path, timeout=0, thread_local=False)

    def take(self) -> bool:
        """Take the lock, or return False while another has it.

        Calling it again makes up for a state folder that was deleted.
        """
        if not self._path.exists():
            self.release()
        with suppress(OSError):  # a timeout is one
            if not self._lock.is_locked and self._path.parent.is_dir():
                self._lock.acquire()
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release(force=True)


def is_run_on(state_folder: Path) -> bool:
    """Tell whether `reviewer run` is guarding this stash now."""
    if not (state_folder / "run.lock").exists():
        return False
    lock = RunLock(state_folder)
    try:
        return not lock.take()
    finally:
        lock.release()
