"""The notes that may be compared with each other, with a cheap index of their claims' words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reviewer.analysis.traits import LONGEST_CLAIM, NO_TRAITS, Traits, description_of
from reviewer.markdown.claims import Claim
from reviewer.memory.model import Memory
from reviewer.stash.notes import Note


@dataclass(slots=True, eq=False)  # a frozen one takes twice as long to make
class Passage:
    """A claim in its note."""

    note: Note
    claim: Claim
    traits: Traits = NO_TRAITS

    @property
    def words(self) -> frozenset[str]:
        """Its word stems. The set is made on demand, since all of them at once take too much memory."""
        return _word_set(self.traits.words)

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
    """The notes that may be compared with each other."""

    def __init__(self, notes: list[Note], traits: Mapping[str, list[Traits]]) -> None:
        self.notes = notes
        self._traits = traits

    @cached_property
    def by_ref(self) -> dict[str, Note]:
        return {note.ref: note for note in self.notes}

    @cached_property
    def of_note(self) -> dict[str, list[Passage]]:
        """The prose of current notes, each one's description first."""
        return {note.ref: _passages(note, self._traits[note.ref]) for note in self.notes if note.memory.current}

    @cached_property
    def passages(self) -> list[Passage]:
        return [passage for passages in self.of_note.values() for passage in passages]

    @cached_property
    def holders(self) -> dict[str, list[Passage]]:
        """The claims that have each word."""
        found = defaultdict(list)
        for passage in self.passages:
            for word in passage.traits.words.split():
                found[word].append(passage)
        return dict(found)

    def with_words(self, words: Iterable[str]) -> list[Passage]:
        """Return the claims that have the rarest of these words, and so all that have every one of them."""
        return min((self.holders.get(word, []) for word in sorted(words)), key=len, default=[])

    @cached_property
    def ranks(self) -> dict[str, int]:
        """The place of each word that several claims have, counted from the rarest."""
        shared = sorted((len(holders), word) for word, holders in self.holders.items() if len(holders) > 1)
        return {word: rank for rank, (_, word) in enumerate(shared)}


@lru_cache(maxsize=8192)
def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _passages(note: Note, traits: list[Traits]) -> list[Passage]:
    claims = list(zip(note.claims, traits[:-1], strict=True))
    if note.title and note.claims[0].end:
        claims.insert(0, (description_of(note), traits[-1]))
    return [
        Passage(note, claim, claim_traits)
        for claim, claim_traits in claims
        if claim.kind != "code" and len(claim.text) <= LONGEST_CLAIM
    ]


def mend_group_of(memory: Memory) -> tuple[str, bool]:
    """Return what two memories must have in common for their mends to be one row.

    Each scope is decided by itself. Instruction files stand apart, since they are never accepted in bulk.
    """
    return memory.shared_scope, memory.is_instructions
