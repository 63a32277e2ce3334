"""Filter the list of memories by words and `key:value` terms, as a person types.

A word matches any part of a word, from its first letter on. That is why this reads the texts
themselves, and not the full-text index that Ask uses.
"""

import re
import shlex
import string
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, reduce
from itertools import compress, count, filterfalse, repeat
from operator import contains, or_
from typing import Self

from reviewer.errors import ReviewerError
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash

_HEADER = re.compile(r"\s*--- *\n.*?^--- *$", re.S | re.M)  # parsing each header would take most of the time
_KEPT_AS_WRITTEN = 100
_EMPHASIS = re.compile(r"[*`]")
_SHORTEST_FUZZY = 3
_FUZZY_CUTOFF = 72
_SPELLINGS = 5
_TERMS_KEPT = 16
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation, " "))

_FIELDS: dict[str, Callable[[Memory, str], bool]] = {
    "beliefstate": lambda memory, value: memory.state.startswith(value) or (value == "current" and memory.current),
    "capturemode": lambda memory, value: ("hot" if memory.hot else "background").startswith(value),
    "tag": lambda memory, value: not value or any(tag.casefold() == value for tag in memory.tags),
    "scope": lambda memory, value: value in memory.scope.casefold(),
    "seal": lambda memory, value: bool(memory.seal) and memory.seal.startswith(value),
}
_FIELDS |= {"locked": lambda memory, value: (memory.hot or bool(memory.sealed_claims)) != (value == "no")}
_FIELDS |= {"state": _FIELDS["beliefstate"], "tags": _FIELDS["tag"]}


class Bodies:
    """Holds the text of every memory. It is empty until `catch_up` is called."""

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._lock = threading.Lock()
        self._digests: dict[str, str] = {}
        self.revision = 0
        self.of = lru_cache(maxsize=_KEPT_AS_WRITTEN)(self._read)  # for the rows on screen
        self.searched: dict[str, str] = {}  # by ref, as `_searchable` gives them

    def catch_up(self, may_continue: Callable[[], bool] = lambda: True) -> None:
        """Read the memories that have changed since the last call, for as long as `may_continue` allows."""
        with self._lock:
            memories = dict(self._stash.memories)
            changed = [memory for ref, memory in memories.items() if self._digests.get(ref) != memory.digest]
            for ref in self._digests.keys() - memories.keys():
                del self._digests[ref], self.searched[ref]
            for memory in changed:
                if not may_continue():
                    break
                self.searched[memory.ref], self._digests[memory.ref] = _searchable(self.of(memory)), memory.digest
            self.revision += bool(changed)

    def _read(self, memory: Memory) -> str:
        with suppress(ReviewerError):
            text = as_text(self._stash.source(memory)) if memory.digest else ""
            header = _HEADER.match(text)
            return text[header.end() :] if header else text
        return ""


class Filter:
    """Filters one fixed list, so that its text is prepared once and not at each keystroke."""

    def __init__(
        self,
        memories: Sequence[Memory],
        known_texts: dict[str, str] | None = None,
        bodies: Mapping[str, str] | None = None,
    ) -> None:
        """Make a filter over these memories.

        `known_texts` is a cache by ref, from which the caller drops a memory that changes.
        With `bodies`, as `Bodies.searched` has them, a word is also found in the text of a note.
        """
        self._memories = memories
        self._known_texts = {} if known_texts is None else known_texts
        self._bodies = bodies or {}
        self._hits: dict[str, list[int]] = {}

    def apply(self, query: str) -> list[Memory]:
        """Return the memories that match a query."""
        return [self._memories[row] for row in self.rows(query)]

    def rows(self, query: str) -> Sequence[int]:
        """Return the indexes of the memories that match a query."""
        rows: Sequence[int] = range(len(self._memories))
        for term in _terms(query.casefold()):
            if _is_field(term):
                key, _, value = term.partition(":")
                fits, memories = _FIELDS[key], self._memories
                rows = _union([row for row in rows if fits(memories[row], choice)] for choice in value.split(","))
            else:
                rows = _intersection(rows, self._matching(term))
        return rows

    @staticmethod
    def pattern(query: str) -> re.Pattern[str] | None:
        """Return a pattern that finds the query's words in a note, or None if it has only terms."""
        return _pattern_of([term for term in _terms(query) if not _is_field(term.casefold())])

    @staticmethod
    def phrase(text: str) -> re.Pattern[str] | None:
        """Return a pattern that finds this whole text in a note, or None if it is blank."""
        return _pattern_of([text])

    def prepared(self) -> Self:
        """Build the texts to search now, so that the first keystroke is quick."""
        self._containing("")
        return self

    @cached_property
    def _texts(self) -> list[str]:
        known = self._known_texts
        return [
            known.get(m.ref) or known.setdefault(m.ref, f"{m.ref} {m.description} {' '.join(m.tags)}".casefold())
            for m in self._memories
        ]

    @cached_property
    def _body_texts(self) -> list[str]:
        return [self._bodies.get(memory.ref, "") for memory in self._memories]

    @cached_property
    def _words(self) -> list[str]:
        words = set(" ".join(self._texts).translate(_PUNCTUATION).split())
        return sorted(filterfalse(str.isdigit, words))

    def _matching(self, term: str) -> Sequence[int]:
        """Return the rows that hold the term. Only if none does is it taken for a typo of a name."""
        exact = self._containing(term)
        if exact or len(term) < _SHORTEST_FUZZY:
            return exact
        if len(parts := term.translate(_PUNCTUATION).split()) > 1:
            return reduce(_intersection, map(self._matching, parts))
        from rapidfuzz import fuzz, process

        beginnings = sorted({word[: len(term) + extra] for word in self._words for extra in (0, 1)})
        close = process.extract(term, beginnings, scorer=fuzz.ratio, score_cutoff=_FUZZY_CUTOFF, limit=_SPELLINGS)
        return _union(self._containing(word) for word, score, _ in close if score == close[0][1])

    def _containing(self, term: str) -> list[int]:
        """Return the rows that hold the term as typed. One more letter only narrows the last result."""
        if term not in self._hits:
            texts, known = self._texts, self._hits.get(term[:-1])
            if len(self._hits) >= _TERMS_KEPT:
                del self._hits[next(iter(self._hits))]
            bodies, body_term = self._body_texts, _searchable(term) or term
            if known is None or not _searchable(term[:-1]):
                in_name, in_body = map(contains, texts, repeat(term)), map(contains, bodies, repeat(body_term))
                self._hits[term] = list(compress(count(), map(or_, in_name, in_body)))
            else:
                self._hits[term] = [row for row in known if term in texts[row] or body_term in bodies[row]]
        return self._hits[term]


def filtered(memories: Sequence[Memory], query: str, bodies: Bodies | None) -> list[Memory]:
    """Return the memories that fit a query. Their text is read only if the query has words."""
    if bodies and Filter.pattern(query):
        bodies.catch_up()
    return Filter(memories, bodies=bodies.searched if bodies else None).apply(query)


def _is_field(term: str) -> bool:
    key, colon, _ = term.partition(":")
    return bool(colon) and key in _FIELDS


def _searchable(text: str) -> str:
    """Return a text in lower case, on one line, and without the marks of emphasis and code."""
    return " ".join(_EMPHASIS.sub("", text).casefold().split())


def _pattern_of(phrases: list[str]) -> re.Pattern[str] | None:
    """Return a pattern that finds any of these phrases in a file's own text."""
    patterns = (r"[\s*`]+".join(map(_word_pattern, _EMPHASIS.sub("", phrase).split())) for phrase in phrases)
    source = "|".join(sorted(filter(None, patterns), key=len, reverse=True))
    return re.compile(source, re.I) if source else None


def _word_pattern(word: str) -> str:
    """Return a pattern for one word. Emphasis may end before its punctuation, as in `**Port**:`."""
    return "[*`]*".join(map(re.escape, re.findall(r"\w+|\W", word)))


def _intersection(a: Sequence[int], b: Sequence[int]) -> Sequence[int]:
    return b if isinstance(a, range) else list(filter(set(b).__contains__, a))


def _union(results: Iterable[list[int]]) -> list[int]:
    found = list(results)
    return found[0] if len(found) == 1 else sorted(set().union(*found))


def _terms(query: str) -> list[str]:
    """Split a query at its spaces. Double quotes keep a phrase together, even before they are closed."""
    lexer = shlex.shlex(query + '"' * (query.count('"') % 2), posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.quotes, lexer.escape = True, "", '"', ""
    return list(lexer)
