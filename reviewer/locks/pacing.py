"""When a file may be put back again. A writer that answers each time with another write is not fought."""

from dataclasses import dataclass

_ANSWER_SECONDS = 2.0  # a change this soon after a put-back may be an answer to it
_AT_ONCE = 5  # answers in a row
_SLOWED_SECONDS = 0.5
_MOST_ALIKE, _MOST_OF_ANY = 10, 60  # answers in a row, before it is a fight
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 5.0, 1800.0


@dataclass
class Pace:
    """Decides when one file may be put back again. Times are in seconds, on any one clock."""

    fought: bool = False
    _put_back_at: float = float("-inf")
    _version: str = ""
    _answers: int = 0
    _alike: int = 0
    _pause: float = 0.0
    _due: float | None = None

    def is_due(self, version: str, now: float) -> bool:
        """Tell whether to put the file back now.

        Call it whenever the file is seen broken, with the digest of what is there.
        """
        if self._due is None:
            is_answer = now - self._put_back_at < _ANSWER_SECONDS
            self._answers = self._answers + 1 if is_answer else 0
            self._alike = self._alike + 1 if is_answer and version == self._version else 0
            self._due = self._put_back_at + self._wait()
        return now >= self._due

    def put_back(self, version: str, now: float) -> None:
        """Record that this version of the file has just been put back."""
        self._put_back_at, self._version, self._due = now, version, None

    def _wait(self) -> float:
        """Return how long after the last put-back the next is due."""
        if self._alike < _MOST_ALIKE and self._answers < _MOST_OF_ANY:
            self._pause = 0.0
            return _SLOWED_SECONDS if self._answers >= _AT_ONCE else 0.0
        self.fought = True
        self._pause = min(self._pause * 2 or _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
        return self._pause
