"""What kind of thing a stretch of a claim is: a subject, an event, a property with many values."""

from collections.abc import Sequence

from reviewer.text import lexicon
from reviewer.text.statement import ends_clause, is_verb
from reviewer.text.tokens import Token, stems

MANY_VALUED = stems(lexicon.MANY_VALUED)
CHANGE = stems(lexicon.CHANGE_VERBS)


def has_verb_ahead(tokens: Sequence[Token]) -> bool:
    """Then what came before was still the subject."""
    for token in tokens:
        if ends_clause(token) or token.text in ("and", "that", "when", "if"):
            return False
        if token.text in lexicon.AUXILIARIES or token.text in (":", "="):
            return True
    return False


def is_event(tokens: Sequence[Token]) -> bool:
    """Two purchases or two test runs differ, and both happened. In "retries failed jobs" nothing did."""
    return any(
        token.text in lexicon.EVENT_VERBS
        and not (_leads_to_adjective(tuple(tokens), position - 1) if position else has_verb_ahead(tokens[1:4]))
        for position, token in enumerate(tokens)
    )


def _leads_to_adjective(tokens: tuple[Token, ...], position: int) -> bool:
    word = tokens[position].text
    return word in lexicon.ARTICLES | lexicon.PREPOSITIONS or (
        is_verb(tokens, position) and word not in ("has", "have", "had", ":")
    )
