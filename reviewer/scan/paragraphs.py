"""A scope's paragraphs and items, with an index of their words. A correction often repeats the sentence beside."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from reviewer.analysis.scope import Passage, Scope
from reviewer.text.words import words_of

_MOST_CLAIMS = 3  # of a paragraph. A longer one is read in parts
_LEADS = 12  # its rarest words, by which others on its matter are looked up
_MOST_HOLDERS = 40  # paragraphs that may hold a word for it to lead from one to another
_SMALLEST_SAMPLE = 200  # paragraphs. Among fewer, no word is known to be common
_ENOUGH_SHARED = 3.0  # words, weighted by rarity. Fewer are shared by chance
_LABEL = re.compile(r"\W*([^\W\d][\w ]{1,30})[*_]*:")
_JOINT = re.compile(r"[._/-]")

Words = frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class Paragraph:
    passages: tuple[Passage, ...]
    words: Words


class Paragraphs:
    def __init__(self, scope: Scope) -> None:
        self.all = list(_paragraphs(scope))
        self._holders: defaultdict[str, list[Paragraph]] = defaultdict(list)
        for paragraph in self.all:
            for word in paragraph.words:
                self._holders[word].append(paragraph)
        total = max(len(self.all), _SMALLEST_SAMPLE)
        self._rarity = {
            word: math.log(total / max(2, len(holders))) / math.log(total / 2)
            for word, holders in self._holders.items()
        }
        self._weight = cache(self._weigh)

    def near(self, paragraph: Paragraph, count: int) -> list[Paragraph]:
        """The others that have the most of its rarest words."""
        ranked = sorted((len(self._holders[word]), word) for word in paragraph.words if len(self._holders[word]) > 1)
        met = Counter(other for _, word in ranked[:_LEADS] for other in self._holders[word][:_MOST_HOLDERS])
        return [other for other, _ in met.most_common(count + 1) if other is not paragraph]

    def below(self, number: int, count: int) -> list[Paragraph]:
        """Those that follow it in its note."""
        first, *following = self.all[number : number + count + 1]
        return [each for each in following if each.passages[0].note is first.passages[0].note]

    def namesakes(self) -> Iterator[tuple[Paragraph, Paragraph]]:
        """The only two that list one note, or that have one label under one heading."""
        named: defaultdict[object, list[Paragraph]] = defaultdict(list)
        for paragraph in self.all:
            first = paragraph.passages[0]
            label = _LABEL.match(first.text) if first.claim.start == first.claim.block else None
            if first.lists or label:
                place = first.lists or (first.claim.heading, label and label[1].lower())
                named[first.note.ref, place].append(paragraph)
        return ((group[0], group[1]) for group in named.values() if len(group) == 2)

    def likeness(self, a: Words, b: Words) -> float:
        """Halfway between the cosine and the share of the shorter, since a correction often says much more."""
        shared = self._weigh(a & b)
        if not shared:
            return 0
        first, second = self._weight(a), self._weight(b)
        share = (shared / math.sqrt(first * second) + shared / min(first, second)) / 2
        return share * math.sqrt(min(1, shared / _ENOUGH_SHARED))

    def _weigh(self, words: Words) -> float:
        return math.fsum(map(self._rarity.__getitem__, words))


@lru_cache(maxsize=50_000)
def with_parts(words: Words) -> Words:
    """A moved path or a renamed name keeps some of its parts."""
    return words | words_of(" ".join(_JOINT.sub(" ", word) for word in words if not word.isalnum()))


def _paragraphs(scope: Scope) -> Iterator[Paragraph]:
    for passages in scope.of_note.values():
        for _, block in groupby(passages, lambda each: (each.is_description, each.claim.block)):
            claims = [each for each in block if each.claim.role != "pointer" or each.lists]
            for start in range(0, len(claims), _MOST_CLAIMS):
                part = tuple(claims[start : start + _MOST_CLAIMS])
                yield Paragraph(part, with_parts(frozenset().union(*(each.words for each in part))))
