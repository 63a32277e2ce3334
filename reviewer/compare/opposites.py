"""Two claims that say the same but for an opposite word."""

from reviewer.compare.grammar import is_event
from reviewer.compare.pairing import Dispute, Pairing
from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Statement
from reviewer.text.subjects import differ_by_class
from reviewer.text.tokens import Token, stem

_OPPOSED = frozenset(
    frozenset((stem(one), stem(other)))
    for group in lexicon.ANTONYMS
    for one in group[: group.index("/")]
    for other in group[group.index("/") + 1 :]
)


def antonyms(a: Statement, b: Statement) -> tuple[Token, Token] | None:
    """A word of each that the other lacks and excludes. "Kept for 30 days" agrees with "deleted after 30 days"."""
    if a.negated != b.negated or any(token.sort == "time" and token.key in b.keys for token in a.tokens):
        return None
    own_a, own_b = ([t for t in one.tokens if t.kind == "word" and t.key not in o.keys] for one, o in ((a, b), (b, a)))
    return next(((x, y) for x in own_a for y in own_b if frozenset((x.key, y.key)) in _OPPOSED), None)


def opposite_word(pair: Pairing) -> Dispute | None:
    a, b = pair.a, pair.b
    if not (found := antonyms(a, b)) or is_event(a.tokens) or is_event(b.tokens) or differ_by_class(a.keys, b.keys):
        return None
    rest = [one.keys - other.keys - FRAMING - {word.key} for one, other, word in ((a, b, found[0]), (b, a, found[1]))]
    if all(rest) or max(map(len, rest)) > 2 or len((a.keys & b.keys) - FRAMING) < 2:
        return None
    if not (_is_said_of_the_subject(a, found[0]) and _is_said_of_the_subject(b, found[1])):
        return None
    old, new = a.written(found[:1]), b.written(found[1:])
    return Dispute(0.7 if any(rest) else 0.85, f"One has “{old}” where the other has “{new}”.", ((old, new),))


def _is_said_of_the_subject(statement: Statement, word: Token) -> bool:
    """In "shared runners" and "on failure" the word says which case is meant."""
    position = statement.tokens.index(word)
    before = statement.tokens[position - 1].text if position else "the"
    in_subject = position < statement.verb and not word.text.endswith("s")
    return not in_subject and before not in lexicon.ARTICLES | {"on", "for", "of", "if", "when", "after"}
