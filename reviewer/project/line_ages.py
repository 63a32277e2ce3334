"""When a line of a note first cited a name."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from reviewer.text.plain_words import plain_words

When = TypeVar("When")


class LineAges(Generic[When]):
    """A line keeps its age while its words stay: mending one name on it, or its layout, does not renew the others."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._versions: list[tuple[str, When]] = []  # the lines that each brought

    def add(self, text: str, when: When) -> None:
        """Add a version of the note. They must come oldest first."""
        new = set(text.splitlines()) - self._seen
        self._seen |= new
        self._versions.append(("\n".join(new), when))

    @property
    def is_empty(self) -> bool:
        return not self._versions

    def is_first(self, when: When | None) -> bool:
        return not self.is_empty and when == self._versions[0][1]

    def of(self, line: str, name: str) -> When | None:
        """Return when a line with these words first had this name."""
        for text, when in self._versions:
            if any(other == line or plain_words(other) == plain_words(line) for other in _lines_with(name, text)):
                return when
        return None


def _lines_with(name: str, text: str) -> Iterator[str]:
    end = 0
    while (found := text.find(name, end)) >= 0:
        end = text.find("\n", found) % (len(text) + 1)
        yield text[text.rfind("\n", 0, found) + 1 : end]
