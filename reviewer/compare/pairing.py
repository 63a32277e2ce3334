"""What every conflict rule takes and returns, and the tests of grammar that several of them use."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.text import lexicon
from reviewer.text.statement import Statement, ends_clause, is_verb
from reviewer.text.tokens import Token, stems

REWORDED = 0.72  # the cosine from which two claims may be one statement in other words
MOST_UNEXPLAINED = 6  # words that the shorter of two conflicting claims may have of its own
CHANGE = stems(lexicon.CHANGE_VERBS)


class Pairing(NamedTuple):
    """Two claims to compare, with their cosine and the word keys of their whole notes."""

    a: Statement
    b: Statement
    similarity: float
    note_a: frozenset[str]
    note_b: frozenset[str]

    def reversed(self) -> "Pairing":
        return Pairing(self.b, self.a, self.similarity, self.note_b, self.note_a)


class Dispute(NamedTuple):
    """Why two claims cannot both hold. `values` pairs what A says with what B says instead."""

    confidence: float
    reason: str
    values: tuple[tuple[str, str], ...] = ()
    rule: str = ""

    def reversed(self) -> "Dispute":
        return self._replace(values=tuple((b, a) for a, b in self.values))


def has_verb_ahead(tokens: Sequence[Token]) -> bool:
    """Tell whether a verb follows in this clause, so that what came before was still the subject."""
    for token in tokens:
        if ends_clause(token) or token.text in ("and", "that", "when", "if"):
            return False
        if token.text in lexicon.AUXILIARIES or token.text in (":", "="):
            return True
    return False


def is_event(tokens: Sequence[Token]) -> bool:
    """Tell whether the words report something that happened. Two test runs differ, and both are true."""
    return any(
        token.text in lexicon.EVENT_VERBS and not _is_adjective(tuple(tokens), position)
        for position, token in enumerate(tokens)
    )


def _is_adjective(tokens: tuple[Token, ...], position: int) -> bool:
    """Tell whether a past form describes a noun, as in "retries failed jobs"."""
    if position == 0:
        return has_verb_ahead(tokens[1:4])
    before = tokens[position - 1].text
    if before in lexicon.ARTICLES or before in lexicon.PREPOSITIONS:
        return True
    return is_verb(tokens, position - 1) and before not in ("has", "have", "had", ":")
