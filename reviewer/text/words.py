"""The words of a text that carry its meaning, as stems, for cheap comparisons."""

import re
from functools import lru_cache

from reviewer.text import lexicon
from reviewer.text.tokens import stem

_WORD = re.compile(r"[\u4e00-\u9fff]+|[^\W\u4e00-\u9fff]+(?:[./-][^\W\u4e00-\u9fff]+)*")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_SMALL_WORDS = lexicon.STOP_WORDS | lexicon.NEGATIONS


def words_of(text: str) -> frozenset[str]:
    """Return the stems of a text, without stop words and link targets."""
    return frozenset(key for word in _WORD.findall(_LINK_TARGET.sub("]", text)) for key in _keys(word))


@lru_cache(maxsize=100_000)
def _keys(word: str) -> tuple[str, ...]:
    word = word.lower()
    if "\u4e00" <= word[0] <= "\u9fff":  # no spaces divide these words
        return tuple(word[start : start + 2] for start in range(max(1, len(word) - 1)))
    if word in _SMALL_WORDS or (len(word) == 1 and not word.isdigit()):
        return ()
    return (stem(word) if word.isalpha() else word,)
