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
        """Read the memories that have changed since the last call, for as long as `go_on` allows."""
        with self._lock:
            memories = dict(self._stash.memories)
            behind = [memory for ref, memory in memories.items() if self._digests.get(ref) != memory.digest]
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
    """Return a text in lower case, on one line, and without the marks of emphasis and code."""
    return " ".join(_EMPHASIS.sub("", text).casefold().split())


def pattern_of(phrases: list[str]) -> re.Pattern[str] | None:
    """Return a pattern that finds any of these phrases in a file's own text."""
    patterns = (r"[\s*`]+".join(map(_word_pattern, _EMPHASIS.sub("", phrase).split())) for phrase in phrases)
    source = "|".join(sorted(filter(None, patterns), key=len, reverse=True))
    return re.compile(source, re.I) if source else None


def _word_pattern(word: str) -> str:
    """Return a pattern for one word. Emphasis may end before its punctuation, as in `**Port**:`."""
    return "[*`]*".join(map(re.escape, re.findall(r"\w+|\W", word)))
