"""Claims that share their rarest words, found by sorting and not by trying every pair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, repeat

import numpy as np

from reviewer.analysis.scope import Passage, Scope

_LEADS = 4  # a claim's rarest words. Twins have two of these in common
_MOST_ALIKE = 12  # texts with the same two words. More are a stock phrase
_COPIES_PAIRED = 3  # of a text that stands in many places, these few meet every copy of its twin


def twins(passages: Iterable[Passage], ranks: Mapping[str, int]) -> Iterator[tuple[Passage, Passage]]:
    """Yield each pair of claims that share two of their rarest words. `ranks` is `Scope.ranks`."""
    by_text: defaultdict[str, list[Passage]] = defaultdict(list)
    for passage in passages:
        by_text[passage.text].append(passage)
    copies = list(by_text.values())
    for x, y in _pairs([same[0] for same in copies], ranks) if len(copies) > 1 else ():
        for number, a in enumerate(copies[x]):
            yield from ((a, b) for b in (copies[y] if number < _COPIES_PAIRED else copies[y][:_COPIES_PAIRED]))


def possible_twins(passages: Iterable[Passage], scope: Scope) -> set[Passage]:
    """Return the claims that have two of the rarest words of one of these claims, and so all its twins."""
    ranks, found = scope.ranks, set[Passage]()
    holders = cache(lambda word: set(scope.holders[word]))
    for passage in passages:
        leads = sorted(filter(ranks.__contains__, passage.traits.words.split()), key=ranks.__getitem__)[:_LEADS]
        for one, other in combinations(leads, 2):
            found |= holders(one) & holders(other)
    return found


def _pairs(passages: Sequence[Passage], ranks: Mapping[str, int]) -> Iterator[tuple[int, int]]:
    """Yield the positions of each pair. Every two of a claim's leads form a key, and equal keys are sorted together."""
    absent, total = len(ranks), len(passages)
    leads = np.fromiter((_leads(passage, ranks, absent) for passage in passages), (np.int64, _LEADS), total)
    keys, rows = [], []
    for first, second in combinations(range(_LEADS), 2):
        holding = np.flatnonzero(leads[:, second] != absent)
        keys.append(leads[holding, first] * absent + leads[holding, second])
        rows.append(holding)
    key, row = np.concatenate(keys), np.concatenate(rows)
    _, group, sizes = np.unique(key, return_inverse=True, return_counts=True)
    telling = np.flatnonzero((sizes[group] > 1) & (sizes[group] <= _MOST_ALIKE))
    order = telling[np.lexsort((row[telling], key[telling]))]
    key, row, pairs = key[order], row[order], []
    for gap in range(1, _MOST_ALIKE):
        same = np.flatnonzero(key[gap:] == key[:-gap])
        pairs.append(row[same] * total + row[same + gap])
    return (divmod(int(pair), total) for pair in np.unique(np.concatenate(pairs)))


def _leads(passage: Passage, ranks: Mapping[str, int], absent: int) -> list[int]:
    """Return the ranks of a claim's rarest words, filled up with `absent`."""
    found = sorted(map(ranks.get, passage.traits.words.split(), repeat(absent)))
    return (found + [absent] * _LEADS)[:_LEADS]
