"""The notes that may be compared with each other, with a cheap index of their claims' words."""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reviewer.markdown.claims import Claim
from reviewer.stash.notes import Note
from reviewer.text import lexicon
from reviewer.text.tokens import stem

_WORD = re.compile(r"[\u4e00-\u9fff]+|[^\W\u4e00-\u9fff]+(?:[./-][^\W\u4e00-\u9fff]+)*")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_SMALL_WORDS = lexicon.STOP_WORDS | lexicon.NEGATIONS
_LONGEST_CLAIM = 1500  # characters; beyond that it is data, not a statement
_MOST_HOLDERS = 60  # claims that may hold a word for it to lead from one to another
_SMALLEST_SAMPLE = 200  # claims. Among fewer, no word is known to be common


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """A claim in its note."""

    note: Note
    claim: Claim
    words: frozenset[str]

    @property
    def text(self) -> str:
        return self.claim.text

    @property
    def is_description(self) -> bool:
        return not self.claim.end

    @property
    def lists(self) -> str:
        """The ref of the note that it describes, if it is part of an index line."""
        entry = None if self.is_description else self.note.entry_of(self.claim)
        return entry[0] if entry else ""


class Scope:
    def __init__(self, notes: list[Note]) -> None:
        self.notes = notes

    @cached_property
    def by_ref(self) -> dict[str, Note]:
        return {note.ref: note for note in self.notes}

    @cached_property
    def of_note(self) -> dict[str, list[Passage]]:
        """The prose of current notes, each one's description first."""
        return {note.ref: list(_passages(note)) for note in self.notes if note.memory.current}

    @cached_property
    def passages(self) -> list[Passage]:
        return [passage for each in self.of_note.values() for passage in each]

    @cached_property
    def holders(self) -> dict[str, list[Passage]]:
        found = defaultdict(list)
        for passage in self.passages:
            for word in passage.words:
                found[word].append(passage)
        return dict(found)

    def weight(self, words: Iterable[str]) -> float:
        """A word that two claims alone have counts 1, and a common one less."""
        total = max(len(self.passages), _SMALLEST_SAMPLE)
        rarities = (math.log(total / max(2, len(self.holders.get(word, ())))) for word in words)
        return sum(rarities) / math.log(total / 2)

    def near(self, passage: Passage, leads: int, shared: int = 1) -> list[Passage]:
        """The other claims that have `shared` of its `leads` rarest words."""
        counts = sorted((len(self.holders.get(word, ())), word) for word in passage.words)
        telling = [word for count, word in counts if count > 1][:leads]
        met = Counter(other for word in telling for other in self.holders[word][:_MOST_HOLDERS])
        return [other for other, count in met.items() if count >= shared and other is not passage]


def words_of(text: str) -> frozenset[str]:
    return frozenset(key for word in _WORD.findall(_LINK_TARGET.sub("]", text)) for key in _keys(word))


@lru_cache(maxsize=100_000)
def _keys(word: str) -> tuple[str, ...]:
    word = word.lower()
    if "\u4e00" <= word[0] <= "\u9fff":  # no spaces divide these words
        return tuple(word[start : start + 2] for start in range(max(1, len(word) - 1)))
    if word in _SMALL_WORDS or (len(word) == 1 and not word.isdigit()):
        return ()
    return (sys.intern(stem(word) if word.isalpha() else word),)


def _passages(note: Note) -> Iterator[Passage]:
    described = [Claim(note.title, 0, 0, "")] if note.title and note.claims[0].end else []
    for claim in (*described, *note.claims):
        if claim.kind != "code" and len(claim.text) <= _LONGEST_CLAIM:
            yield Passage(note, claim, words_of(claim.text))
