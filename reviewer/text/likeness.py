"""Finds the claim that an edit wrote in place of another."""

from collections.abc import Iterable
from functools import lru_cache

_SHARE_KEPT = 0.75  # of the old claim's words, in a claim that extends it


def rewording_of(old: str, written: Iterable[str], alike_from: int = 70) -> str:
    """Return the one of the `written` claims that rewords `old`, or "" if none does.

    That is the most similar one, from `alike_from` percent of their characters. Failing that, it is one that keeps
    the old words and says more, as a claim with a new exception does.
    """
    from rapidfuzz import fuzz, process

    own = _words(old)
    for text, likeness, _ in process.extract(old, list(written), scorer=fuzz.ratio, limit=None):
        if likeness >= alike_from or (len(own) > 1 and len(own & _words(text)) >= len(own) * _SHARE_KEPT):
            return text
    return ""


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    from reviewer.text.words import words_of

    return words_of(text)
