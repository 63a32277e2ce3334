"""Whether a claim says again what a person cut or corrected. It compares words alone, so the hook can afford it."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

_WORD = r"\w+(?:[./-]\w+)*(?:'t)?"
_UNSPACED = "\u3040", "\u9fff"  # Chinese and Japanese, in which each character counts as a word
_FILLERS = frozenset(
    """a also an and are as at be by do does for from has have in is it its note now of on our so still that the
    their these this to we which with you your""".split()
)
# With one of these more or less, a claim denies the other, or tells of the past.
_TURNING = frozenset("formerly instead longer never no not old outdated previously until was were without".split())
_FEWEST_WORDS = 3  # a shorter claim means something only in its own note
_NEAR = 0.75  # the share of words that two claims have in common
_MOST_SWAPPED = 2  # words. A correction that changes more is no change of a value
_DISTINCT_VALUE = 4  # characters


class TakenBack(Protocol):
    """A correction: the note, the claim that the person took back, and what they put in its place."""

    @property
    def ref(self) -> str: ...

    @property
    def old(self) -> str: ...

    @property
    def new(self) -> str: ...


T = TypeVar("T", bound=TakenBack)


class Return(NamedTuple, Generic[T]):
    """A claim that a person took back, as it has been written again."""

    correction: T
    likeness: Literal["same", "near", "old value"]
    mended: str  # the claim as it should read; empty to cut it


class TakenBackClaims(Generic[T]):
    """An index of the person's corrections, which finds the one that a claim undoes.

    `locked` holds the texts, each on one line, that are locked now. Their old values count in any wording.
    """

    def __init__(self, corrections: Iterable[T], locked: Container[str]) -> None:
        self._locked = locked
        self._by_word: dict[str, list[T]] = {}
        for correction in corrections:
            for word in _telling_words(correction):
                self._by_word.setdefault(word, []).append(correction)

    def returned_in(self, claim: str, ref: str) -> Return[T] | None:
        """Return the correction that this claim of this note undoes, the closest if there are several."""
        candidates = dict.fromkeys(found for word in _words(claim) for found in self._by_word.get(word, ()))
        found = filter(None, (self._compare(claim, ref, correction) for correction in candidates))
        return min(found, key=lambda match: ("same", "near", "old value").index(match.likeness), default=None)

    def _compare(self, claim: str, ref: str, correction: T) -> Return[T] | None:
        said, old, new = _words(claim), _words(correction.old), _words(correction.new)
        if next(iter(old)) not in said and next(iter(new), "") not in said:  # it has another subject
            return None
        if list(said) == list(new):
            return None
        if list(said) == list(old):
            is_meaningful = len(old) >= _FEWEST_WORDS or ref == correction.ref
            return Return(correction, "same", correction.new) if is_meaningful else None
        dropped, added = [word for word in old if word not in new], [word for word in new if word not in old]
        if _turns(said) != _turns(old) or any(word in said for word in added) or len(old) < _FEWEST_WORDS:
            return None
        is_swap = len(dropped) == len(added) == 1 and dropped[0] in said
        mended = _swapped(claim, said[dropped[0]], new[added[0]]) if is_swap else correction.new
        if _is_near(said, old, dropped if new else None):
            return Return(correction, "near", mended)
        if added and _gives_old_value(said, new, dropped) and " ".join(correction.new.split()) in self._locked:
            return Return(correction, "old value", mended)
        return None


def _telling_words(correction: TakenBack) -> set[str]:
    """Return a few words, of which a claim must have one to be worth comparing."""
    old, new = _words(correction.old), _words(correction.new)
    dropped = [word for word in old if word not in new]
    return set(sorted(dropped or old, key=len)[-3:])


def _is_near(said: dict[str, str], old: dict[str, str], dropped: list[str] | None) -> bool:
    """Tell whether a claim has nearly the old words, with their subject, values, and what a correction dropped."""
    missing, extra = old.keys() - said.keys(), said.keys() - old.keys()
    if 2 * (len(old) - len(missing)) < _NEAR * (len(old) + len(said)) or next(iter(old)) in missing:
        return False
    if any(map(_is_value, missing)) or dropped == []:  # a correction that only added words holds in any rewording
        return False
    if dropped and len(dropped) <= _MOST_SWAPPED:
        return missing.isdisjoint(dropped)
    if dropped and 2 * len(missing.intersection(dropped)) >= len(dropped):
        return False
    # One word for another may be its opposite, unless a value shows that the fact is the same.
    return not (missing and extra) or any(map(_is_value, old))


def _gives_old_value(said: dict[str, str], locked: dict[str, str], dropped: list[str]) -> bool:
    if not 0 < len(dropped) <= _MOST_SWAPPED or any(word not in said for word in dropped):
        return False
    is_distinct = any(_is_value(word) and len(word) >= _DISTINCT_VALUE for word in dropped)
    return next(iter(locked)) in said and len(said.keys() & locked.keys()) >= (1 if is_distinct else 2)


def _swapped(claim: str, old: str, new: str) -> str:
    return _pattern_for(claim).sub(lambda word: new if word[0] == old else word[0], claim)


def _turns(words: dict[str, str]) -> set[str]:
    return {"not" if word.endswith("'t") else word for word in words if word in _TURNING or word.endswith("'t")}


def _is_value(word: str) -> bool:
    return not word.replace("-", "").isalpha()


def _pattern_for(text: str) -> re.Pattern[str]:
    """Return the pattern that splits this text into words."""
    # The wider pattern takes milliseconds to compile, which the hook spends only where it must.
    first, last = _UNSPACED
    is_unspaced = not text.isascii() and any(first <= char <= last for char in text)
    return re.compile(rf"[{first}-{last}]|[^\W{first}-{last}]+" if is_unspaced else _WORD)


@lru_cache(maxsize=4096)
def _words(text: str) -> dict[str, str]:
    """Return a claim's words in order, each without its case and ending, with how it is spelled."""
    found: dict[str, str] = {}
    for spelled in _pattern_for(text).findall(text.replace("’", "'")):
        word = spelled.casefold()
        if word not in _FILLERS:
            found.setdefault(_stem(word), spelled)
    return found


def _stem(word: str) -> str:
    if word in _TURNING or not word.isalpha():
        return word
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word
