"""The filter of the memory list: fuzzy words, and `key:value` terms."""

import shlex
from collections.abc import Callable, Sequence

from reviewer.memory.model import Memory

_SHORTEST_FUZZY = 3
_FUZZY_CUTOFF = 75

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
        if (exact := [row for row in rows if term in texts[row]]) or len(term) < _SHORTEST_FUZZY:
            return exact
        from rapidfuzz import fuzz, process

        found = process.extract(
            term, [texts[row] for row in rows], scorer=fuzz.partial_ratio, score_cutoff=_FUZZY_CUTOFF, limit=None
        )
        return sorted(rows[position] for _, score, position in found if score >= found[0][1] - 10)


def _terms(query: str) -> list[str]:
    lexer = shlex.shlex(query + '"' * (query.count('"') % 2), posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.quotes, lexer.escape = True, "", '"', ""
    return list(lexer)
