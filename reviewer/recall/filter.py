"""The filter of the memory list: fuzzy words, and `key:value` terms."""

import shlex
import string
from collections.abc import Callable, Sequence

from reviewer.memory.model import Memory

_SHORTEST_FUZZY = 3
_FUZZY_CUTOFF = 72
_SPELLINGS = 5
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation, " "))

_FIELDS: dict[str, Callable[[Memory, str], bool]] = {
    "beliefstate": lambda memory, value: memory.state.startswith(value) or (value == "current" and memory.current),
    "capturemode": lambda memory, value: ("hot" if memory.hot else "background").startswith(value),
    "tag": lambda memory, value: not value or any(tag.casefold() == value for tag in memory.tags),
    "scope": lambda memory, value: value in memory.scope.casefold(),
    "seal": lambda memory, value: bool(memory.seal) and memory.seal.startswith(value),
}
_FIELDS |= {"state": _FIELDS["beliefstate"], "tags": _FIELDS["tag"]}


class Filter:
    """Over a fixed list, so that the text to search is prepared once and not at each keystroke."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        self._memories = memories
        self._texts: list[str] = []
        self._words: list[str] = []

    def apply(self, query: str) -> list[Memory]:
        rows: Sequence[int] = range(len(self._memories))
        for term in _terms(query.casefold()):
            key, colon, value = term.partition(":")
            if colon and key in _FIELDS:
                fits, wanted = _FIELDS[key], value.split(",")
                rows = [row for row in rows if any(fits(self._memories[row], each) for each in wanted)]
            else:
                rows = self._matching(term, rows)
        return [self._memories[row] for row in rows]

    def _matching(self, term: str, rows: Sequence[int]) -> list[int]:
        """A word that is there as typed matches only as typed, so a selection holds no surprises."""
        if not self._texts:
            self._texts = [f"{m.ref} {m.description} {' '.join(m.tags)}".casefold() for m in self._memories]
        texts = self._texts
        exact = [row for row in rows if term in texts[row]]
        if exact or len(term) < _SHORTEST_FUZZY or any(term in text for text in texts):
            return exact
        if len(parts := term.translate(_PUNCTUATION).split()) > 1:
            for part in parts:
                rows = self._matching(part, rows)
            return list(rows)
        from rapidfuzz import fuzz, process

        self._words = self._words or sorted(set(" ".join(set(" ".join(texts).split())).translate(_PUNCTUATION).split()))
        beginnings = list({word[: len(term) + extra] for word in self._words for extra in (0, 1)})
        close = process.extract(term, beginnings, scorer=fuzz.ratio, score_cutoff=_FUZZY_CUTOFF, limit=_SPELLINGS)
        meant = [word for word, score, _ in close if score == close[0][1]]
        return sorted({row for word in meant for row in rows if word in texts[row]})


def _terms(query: str) -> list[str]:
    lexer = shlex.shlex(query + '"' * (query.count('"') % 2), posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.quotes, lexer.escape = True, "", '"', ""
    return list(lexer)
