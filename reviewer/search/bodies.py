"""The text of every memory, held for searching as a person types."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from reviewer.errors import ReviewerError
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash

_HEADER = re.compile(r"\s*--- *\n.*?^--- *$", re.S | re.M)  # parsing each header would take most of the time
_KEPT_AS_WRITTEN = 100
_EMPHASIS = re.compile(r"[*`]")


class Bodies:
    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._lock = threading.Lock()
        self._digests: dict[str, str] = {}
        self.revision = 0
        self.of = lru_cache(maxsize=_KEPT_AS_WRITTEN)(self._of)  # for the rows on screen
        self.searched: dict[str, str] = {}  # by ref, as `searchable` gives them

    def catch_up(self, go_on: Callable[[], bool] = lambda: True) -> None:
        """Read what has changed since the last time."""
        with self._lock:
            memories = dict(self._stash.memories)
            behind = [each for each in memories.values() if self._digests.get(each.ref) != each.digest]
            for ref in self._digests.keys() - memories.keys():
                del self._digests[ref], self.searched[ref]
            for memory in behind:
                if not go_on():
                    break
                self.searched[memory.ref], self._digests[memory.ref] = searchable(self.of(memory)), memory.digest
            self.revision += bool(behind)

    def _of(self, memory: Memory) -> str:
        with suppress(ReviewerError):
            text = as_text(self._stash.source(memory)) if memory.digest else ""
            header = _HEADER.match(text)
            return text[header.end() :] if header else text
        return ""


def searchable(text: str) -> str:
    """A phrase is found as it is read: across line ends, and without the marks of emphasis and code."""
    return " ".join(_EMPHASIS.sub("", text).casefold().split())


def pattern_of(phrases: list[str]) -> re.Pattern[str] | None:
    """What finds any of these in a file's own text."""
    spelled = (r"[\s*`]+".join(map(_spelled, _EMPHASIS.sub("", phrase).split())) for phrase in phrases)
    source = "|".join(sorted(filter(None, spelled), key=len, reverse=True))
    return re.compile(source, re.I) if source else None


def _spelled(word: str) -> str:
    """Emphasis may end before the punctuation, as in `**Port**:`."""
    return "[*`]*".join(map(re.escape, re.findall(r"\w+|\W", word)))
