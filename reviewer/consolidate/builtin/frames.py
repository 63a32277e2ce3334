"""Two claims that are word for word the same, but for their value."""

from collections.abc import Sequence

from reviewer.consolidate.builtin.grammar import MANY_VALUED, has_verb_ahead, is_event
from reviewer.consolidate.builtin.pairing import Dispute, Pairing
from reviewer.consolidate.builtin.statement import FRAMING, Statement, differing_stretch, is_verb, keys_of
from reviewer.consolidate.builtin.subjects import differ_by_class
from reviewer.memory import lexicon
from reviewer.memory.tokens import CONTENT, Token, stem, stems

_PROPERTY_NOUNS = stems(lexicon.PROPERTY_NOUNS)
_ALTERNATIVE_OF = {stem(word): group[0] for group in lexicon.ALTERNATIVES for word in group}
_QUALIFYING = lexicon.CONDITIONS | {"for", "during", "before", "after"}
_LONGEST_VALUE = 9
_LONG_CLAIM = 7  # content words


def one_number_apart(a: Statement, b: Statement) -> Dispute | None:
    """Two long claims that match in all but one number are two tellings of one thing, wherever it stands."""
    if len(a.said) != len(b.said) or len(a.keys) < _LONG_CLAIM:
        return None
    differing = [(x, y) for x, y in zip(a.said, b.said, strict=True) if x.key != y.key]
    if len(differing) != 1 or not all(token.kind == "number" and token.sort != "date" for token in differing[0]):
        return None
    old, new = a.written([differing[0][0]]), b.written([differing[0][1]])
    return Dispute(0.8, f"The same sentence has “{old}” in one and “{new}” in the other.", ((old, new),))


def same_frame(pair: Pairing) -> Dispute | None:
    """Word for word the same, but for one stretch where the value stands."""
    if pair.a.negated or pair.b.negated:
        return None
    head, value_a, value_b, tail = differing_stretch(pair.a, pair.b)
    if not (_could_be_value(value_a) and _could_be_value(value_b)) or keys_of(value_a) == keys_of(value_b):
        return None
    verbs = [n for n in range(len(head)) if is_verb(head + value_a, n) or is_verb(head + value_b, n)]
    if not verbs or has_verb_ahead(tail) or is_event(head) or not (keys_of(head) | keys_of(tail)) - FRAMING:
        return None
    if all(t.kind == "number" for t in (*value_a, *value_b)):
        return None  # numbers have a rule of their own, which minds units
    predicate = head[verbs[-1] :]
    one_class = _are_of_one_class(value_a, value_b) and (predicate[0].key not in MANY_VALUED or bool(value_a[0].sort))
    if not (one_class or _takes_one_value(head, predicate, tail)) or _only_qualifies(predicate, value_a, value_b):
        return None
    named = all(any(t.kind != "word" or t.sort for t in value if t.kind in CONTENT) for value in (value_a, value_b))
    ordered = len(predicate) == len(head) and predicate[0].text == "use" and bool(tail) and tail[0].text == "for"
    if not (named or one_class or ordered) and not _names_a_property(head, verbs[-1]):
        return None
    old, new = pair.a.written(value_a), pair.b.written(value_b)
    return Dispute(
        0.9 if named else 0.8, f"The same statement has “{old}” in one and “{new}” in the other.", ((old, new),)
    )


def _are_of_one_class(a: Sequence[Token], b: Sequence[Token]) -> bool:
    classes = {
        each[0].sort if each[0].sort.startswith("class") else _ALTERNATIVE_OF.get(each[0].key) for each in (a, b)
    }
    return len(a) == len(b) == len(classes) == 1 and None not in classes


def _could_be_value(tokens: Sequence[Token]) -> bool:
    if not keys_of(tokens) or len(tokens) > _LONGEST_VALUE or tokens[0].text in lexicon.PREPOSITIONS:
        return False
    for token, following in zip(tokens, tokens[1:], strict=False):
        if token.kind == "word" and following.text in lexicon.PREPOSITIONS:
            return False  # "married to", "citizen of": the property differs too
    return not any(token.text in lexicon.AUXILIARIES or token.text in lexicon.JOINTS for token in tokens)


def _takes_one_value(head: Sequence[Token], predicate: Sequence[Token], tail: Sequence[Token]) -> bool:
    if len(predicate) == len(head):  # an order
        return predicate[0].text in lexicon.SETTING_VERBS and len(keys_of((*head, *tail))) > 1
    if predicate[0].key == stem("use") and not keys_of((*predicate[1:], *tail)):
        return len(keys_of(head) & _PROPERTY_NOUNS) > 0 or len(keys_of(head)) > 2
    return not any(t.key in MANY_VALUED or t.text in MANY_VALUED for t in predicate[:2]) or bool(tail)


def _only_qualifies(predicate: Sequence[Token], a: Sequence[Token], b: Sequence[Token]) -> bool:
    """ "30 s in staging" and "30 s in production" are two facts."""
    if differ_by_class(keys_of(a), keys_of(b)) and predicate[-1].text in lexicon.PREPOSITIONS:
        return True
    stated = any(token.kind in ("number", "code") for token in predicate[:-1])
    return (stated and predicate[-1].text in lexicon.PREPOSITIONS) or predicate[-1].text in _QUALIFYING


def _names_a_property(head: Sequence[Token], verb: int) -> bool:
    if head[-1].text in (":", "=", "|") or (head[-1].text == "of" and head[-2].kind == "word"):
        return True
    subject = head[:verb]
    is_last = verb == len(head) - 1 and head[verb].text in lexicon.COPULAS
    return is_last and (bool(keys_of(subject) & _PROPERTY_NOUNS) or any(t.text == "of" for t in subject))
