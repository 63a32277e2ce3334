"""Signs that a claim is not made by another, although that one has its words."""

from collections.abc import Sequence

from reviewer.compare.opposites import antonyms
from reviewer.compare.pairing import Pairing
from reviewer.compare.reading import Reading
from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Statement, frame_of
from reviewer.text.tokens import Token, stems

_OMISSIONS = stems(lexicon.OMISSIONS)


def says_otherwise(pair: Pairing, novel: Sequence[Token], own: Reading, other: Reading) -> bool:
    """`novel` are the words of the claim `pair.a` that the other note lacks."""
    claim, twin = pair.a, pair.b
    if (twin.keys & _OMISSIONS) - own.keys and not novel:
        return True
    if claim.verb == 1 and claim.tokens[0] in novel and any(t.kind == "name" for t in _lacking(twin, own)):
        return True  # its subject may be a name too: a capital at the start does not tell
    if _is_edited_copy(own, other) and (novel or _small_words(claim) - _small_words(twin)):
        return True
    return (
        bool(antonyms(claim, twin))
        or _trades_places(claim, twin)
        or _regroups_values(claim, twin)
        or _is_narrowed(claim, twin)
    )


def _trades_places(claim: Statement, twin: Statement) -> bool:
    """ "A overrides B" has all its words in "B overrides A"."""
    first, second = ([token.key for token in frame_of(each)] for each in (claim, twin))
    pivots = (n for n in range(1, len(first) - 1) if first[n] not in ("is", "and", "or"))
    return any([*first[n + 1 :], first[n], *first[:n]] == second for n in pivots)


def _lacking(statement: Statement, reading: Reading) -> list[Token]:
    return [token for token in statement.tokens if token.key not in reading.keys]


def _small_words(statement: Statement) -> set[str]:
    return {token.text for token in frame_of(statement) if token.kind == "stop"} - lexicon.PRONOUNS - lexicon.COPULAS


def _is_edited_copy(own: Reading, other: Reading) -> bool:
    """Who copies a note word for word, but for one claim, meant the change."""
    fewer = min(len(own.texts), len(other.texts))
    return fewer > 1 and len(own.texts & other.texts) >= fewer - 1


def _regroups_values(claim: Statement, twin: Statement) -> bool:
    """ "Tabs in Python" has all its words in "tabs in Go, and spaces in Python"."""
    sorts = {token.sort for token in claim.tokens if token.sort.startswith("class")}
    rivals = [each for each in twin.clauses if any(t.sort in sorts and t.key not in claim.keys for t in each.tokens)]
    others = frozenset().union(*(each.keys for each in twin.clauses if each not in rivals))
    return bool(others) and any((each.keys & claim.keys) - others - FRAMING for each in rivals)


def _is_narrowed(claim: Statement, twin: Statement) -> bool:
    """ "On every page" against "only on the pricing page"."""
    first, second = _small_words(claim), _small_words(twin)
    return bool((first - second) & {"every", "all", "always", "any"}) and "only" in second - first
