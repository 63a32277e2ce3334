"""Two claims as the rules take them, and what a rule finds."""

from typing import NamedTuple

from reviewer.text.statement import Statement

REWORDED = 0.72  # cosine from which two claims may be one statement in other words
MOST_UNEXPLAINED = 6  # words that the shorter claim may have of its own


class Pairing(NamedTuple):
    a: Statement
    b: Statement
    similarity: float
    note_a: frozenset[str]  # every key of each whole note
    note_b: frozenset[str]

    def reversed(self) -> "Pairing":
        return Pairing(self.b, self.a, self.similarity, self.note_b, self.note_a)


class Dispute(NamedTuple):
    confidence: float
    reason: str
    values: tuple[tuple[str, str], ...] = ()
    rule: str = ""

    def reversed(self) -> "Dispute":
        return self._replace(values=tuple((b, a) for a, b in self.values))
