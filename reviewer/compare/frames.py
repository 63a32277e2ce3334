"""Two claims that are word for word the same, but for their value."""

from collections.abc import Sequence

from reviewer.compare.grammar import MANY_VALUED, has_verb_ahead, is_event
from reviewer.compare.pairing import Dispute, Pairing
from reviewer.text import lexicon
from reviewer.text.statement import (
    FRAMING,
    Statement,
    Tokens,
    differing_stretch,
    frame_of,
    is_value,
    is_verb,
    keys_of,
)
from reviewer.text.subjects import differ_by_class
from reviewer.text.tokens import CONTENT, Token, stem, stems

_PROPERTY_NOUNS = stems(lexicon.PROPERTY_NOUNS)
_ALTERNATIVE_OF = {stem(word): group[0] for group in lexicon.ALTERNATIVES for word in group}
_QUALIFYING = lexicon.CONDITIONS | {"for", "during", "before", "after"}
_LONGEST_VALUE = 9


def other_holder(a: Statement, b: Statement) -> Dispute | None:
    """ "Ines owns billing" and "Noor owns billing": here the value stands first."""
    head, first, second, tail = differing_stretch(a, b)
    if head or a.negated or b.negated or not all(0 < len(each) == len(keys_of(each)) <= 3 for each in (first, second)):
        return None
    texts = [token.text for token in tail[1:]] if tail and tail[0].text == "team" else [token.text for token in tail]
    if len(texts) < 2 or keys_of(first) <= b.keys or keys_of(second) <= a.keys:
        return None
    is_the = all(" is the " in each.text for each in (a, b)) and texts[0] == "is"
    if texts[0] not in lexicon.ROLE_VERBS and not (is_the and lexicon.ROLE_NOUNS.intersection(texts[1:4])):
        return None
    old, new = a.written(first), b.written(second)
    return Dispute(0.7, f"One gives this role to “{old}”, and the other to “{new}”.", ((old, new),))


def same_frame(pair: Pairing) -> Dispute | None:
    """The same words, in the same order or not, but for one stretch where the value stands."""
    if pair.a.negated or pair.b.negated:
        return None
    if found := _rival_values(pair, *differing_stretch(pair.a, pair.b)):
        return found
    reordered = _reordered_stretch(pair.a, pair.b)
    return reordered and _rival_values(pair, *reordered)


def _reordered_stretch(a: Statement, b: Statement) -> tuple[Tokens, Tokens, Tokens, Tokens] | None:
    """As `differing_stretch`, where all that each alone says is one run of words after the same lead."""
    cuts = []
    for one, other in ((a, b), (b, a)):
        tokens = frame_of(one)
        own = [n for n, token in enumerate(tokens) if token.kind in CONTENT and token.key not in other.keys]
        if not own or own[0] < 2 or own[-1] - own[0] >= len(own):
            return None
        cuts.append((tokens[: own[0]], tokens[own[0] : own[-1] + 1], tokens[own[-1] + 1 :]))
    (head, value_a, tail), (other_head, value_b, other_tail) = cuts
    lead = 1 if head[-1].text in lexicon.COPULAS else 2
    if head[-1].kind != "stop" or [t.key for t in head[-lead:]] != [t.key for t in other_head[-lead:]]:
        return None
    cut_short = any(rest and (rest[0].kind in CONTENT or rest[0].text == "of") for rest in (tail, other_tail))
    return None if cut_short or has_verb_ahead(other_tail) else (head, value_a, value_b, tail)


def _rival_values(pair: Pairing, head: Tokens, value_a: Tokens, value_b: Tokens, tail: Tokens) -> Dispute | None:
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
        if (token.kind == "word" and following.text in lexicon.PREPOSITIONS) or (
            is_value(token) and following.text == "for"
        ):
            return False  # "married to", "404 for": the property differs too
    return not any(token.text in lexicon.AUXILIARIES or token.text in lexicon.JOINTS for token in tokens)


def _takes_one_value(head: Sequence[Token], predicate: Sequence[Token], tail: Sequence[Token]) -> bool:
    if len(predicate) == len(head):  # an order
        return predicate[0].text in lexicon.SETTING_VERBS and len(keys_of((*head, *tail))) > 1
    if predicate[0].key == stem("use") and not keys_of((*predicate[1:], *tail)):
        return len(keys_of(head) & _PROPERTY_NOUNS) > 0 or len(keys_of(head)) > 2
    return not any(t.key in MANY_VALUED or t.text in MANY_VALUED for t in predicate[:2]) or bool(tail)


def _only_qualifies(predicate: Sequence[Token], a: Sequence[Token], b: Sequence[Token]) -> bool:
    """ "30 s in staging" and "30 s in production" are two facts, and so are "at least 1" and "up to 50"."""
    counted = all(any(token.kind == "number" for token in each) for each in (a, b))
    if differ_by_class(keys_of(a), keys_of(b)) and (counted or predicate[-1].text in lexicon.PREPOSITIONS):
        return True
    stated = any(token.kind in ("number", "code") for token in predicate[:-1])
    return (stated and predicate[-1].text in lexicon.PREPOSITIONS) or predicate[-1].text in _QUALIFYING


def _names_a_property(head: Sequence[Token], verb: int) -> bool:
    if head[-1].text in (":", "=", "|") or (head[-1].text == "of" and head[-2].kind == "word"):
        return True
    if head[-1].text in lexicon.PREPOSITIONS and head[-2].text in lexicon.ONE_VALUED:
        return True
    subject = head[:verb]
    is_last = verb == len(head) - 1 and head[verb].text in lexicon.COPULAS
    return is_last and (bool(keys_of(subject) & _PROPERTY_NOUNS) or any(t.text == "of" for t in subject))
