"""The rules that find another value for the same thing.

`same_frame` and `other_holder` take claims that are the same but for one stretch of words.
`other_value` takes claims that are worded differently, and so accepts only numbers, dates and code.
"""

from collections.abc import Sequence

from reviewer.compare.pairing import (
    CHANGE,
    MOST_UNEXPLAINED,
    REWORDED,
    Dispute,
    Pairing,
    has_verb_ahead,
    is_event,
)
from reviewer.text import lexicon
from reviewer.text.statement import (
    FRAMING,
    Clause,
    Statement,
    Tokens,
    differing_stretch,
    frame_of,
    is_value,
    is_verb,
    keys_of,
)
from reviewer.text.subjects import CLASS_OF, differ_by_class, differ_in_one_slot, subject_of
from reviewer.text.tokens import CONTENT, Token, stem, stems

_MANY_VALUED = stems(lexicon.MANY_VALUED)
_PROPERTY_NOUNS = stems(lexicon.PROPERTY_NOUNS)
_ALTERNATIVE_OF = {stem(word): group[0] for group in lexicon.ALTERNATIVES for word in group}
_QUALIFYING = lexicon.CONDITIONS | {"for", "during", "before", "after"}
_JOINING = lexicon.PREPOSITIONS | {",", "and"}
_BEING_AT = {stem("lives"), stem("resides"), stem("located")}  # they say no more than "is"
_LIMIT = {stem("limit")}  # often left unsaid, so on one side only it names no other property
_LONGEST_VALUE = 9  # tokens
_MOST_VALUES = 12  # of one claim, that are compared


def other_holder(a: Statement, b: Statement) -> Dispute | None:
    """Find one role given to two holders: "Ines owns billing" and "Noor owns billing"."""
    head, first, second, tail = differing_stretch(a, b)
    are_names = all(0 < len(holder) == len(keys_of(holder)) <= 3 for holder in (first, second))
    if head or a.negated or b.negated or not are_names:
        return None
    words = [token.text for token in tail]
    if words[:1] == ["team"]:
        words = words[1:]
    if len(words) < 2 or keys_of(first) <= b.keys or keys_of(second) <= a.keys:
        return None
    is_the = " is the " in a.text and " is the " in b.text and words[0] == "is"
    if words[0] in lexicon.ROLE_VERBS or (is_the and lexicon.ROLE_NOUNS.intersection(words[1:4])):
        old, new = a.written(first), b.written(second)
        reason = f"One gives this role to “{old}”, and the other to “{new}”."
        return Dispute(0.7, reason, ((old, new),))
    return None


def same_frame(pair: Pairing) -> Dispute | None:
    """Find two claims with the same words, in any order, but for the stretch that holds the value."""
    if pair.a.negated or pair.b.negated:
        return None
    if dispute := _rival_stretches(pair, *differing_stretch(pair.a, pair.b)):
        return dispute
    reordered = _reordered_stretch(pair.a, pair.b)
    return reordered and _rival_stretches(pair, *reordered)


def _reordered_stretch(a: Statement, b: Statement) -> tuple[Tokens, Tokens, Tokens, Tokens] | None:
    """Cut two claims as `differing_stretch` does, where each has one run of its own after the same lead."""
    cuts = []
    for claim, other in ((a, b), (b, a)):
        tokens = frame_of(claim)
        own = [n for n, token in enumerate(tokens) if token.kind in CONTENT and token.key not in other.keys]
        if not own or own[0] < 2 or own[-1] - own[0] >= len(own):
            return None
        start, end = own[0], own[-1] + 1
        cuts.append((tokens[:start], tokens[start:end], tokens[end:]))
    (head, value_a, tail), (other_head, value_b, other_tail) = cuts
    lead = 1 if head[-1].text in lexicon.COPULAS else 2
    if head[-1].kind != "stop" or [t.key for t in head[-lead:]] != [t.key for t in other_head[-lead:]]:
        return None
    value_goes_on = any(rest and (rest[0].kind in CONTENT or rest[0].text == "of") for rest in (tail, other_tail))
    return None if value_goes_on or has_verb_ahead(other_tail) else (head, value_a, value_b, tail)


def _rival_stretches(pair: Pairing, head: Tokens, value_a: Tokens, value_b: Tokens, tail: Tokens) -> Dispute | None:
    """Return a dispute if the two stretches between `head` and `tail` exclude each other."""
    values = (value_a, value_b)
    if not all(map(_could_be_value, values)) or keys_of(value_a) == keys_of(value_b):
        return None
    verbs = [n for n in range(len(head)) if is_verb(head + value_a, n) or is_verb(head + value_b, n)]
    if not verbs or has_verb_ahead(tail) or is_event(head) or not keys_of(head + tail) - FRAMING:
        return None
    if all(token.kind == "number" for token in value_a + value_b):
        return None  # `other_value` takes these, since it minds units
    predicate = head[verbs[-1] :]
    one_class = _are_of_one_class(*values) and (predicate[0].key not in _MANY_VALUED or bool(value_a[0].sort))
    if not (one_class or _takes_one_value(head, predicate, tail)) or _only_qualifies(predicate, *values):
        return None
    named = all(any(t.kind != "word" or t.sort for t in value if t.kind in CONTENT) for value in values)
    use_for = predicate == head and head[0].text == "use" and bool(tail) and tail[0].text == "for"
    if not (named or one_class or use_for or _names_a_property(head, verbs[-1])):
        return None
    old, new = pair.a.written(value_a), pair.b.written(value_b)
    reason = f"The same statement has “{old}” in one and “{new}” in the other."
    return Dispute(0.9 if named else 0.8, reason, ((old, new),))


def _are_of_one_class(a: Sequence[Token], b: Sequence[Token]) -> bool:
    """Tell whether two single words are known alternatives, such as two weekdays or two shells."""
    classes = {
        token.sort if token.sort.startswith("class") else _ALTERNATIVE_OF.get(token.key) for token in (a[0], b[0])
    }
    return len(a) == len(b) == len(classes) == 1 and None not in classes


def _could_be_value(tokens: Sequence[Token]) -> bool:
    if not keys_of(tokens) or len(tokens) > _LONGEST_VALUE or tokens[0].text in lexicon.PREPOSITIONS:
        return False
    if any(token.kind == "number" for token in tokens) and any(token.text in _JOINING for token in tokens):
        return False  # an amount, and another fact
    for token, following in zip(tokens, tokens[1:], strict=False):
        # In "sorted by" and "404 for", the property differs too.
        if token.kind == "word" and following.text in lexicon.PREPOSITIONS:
            return False
        if is_value(token) and following.text == "for":
            return False
    return not any(token.text in lexicon.AUXILIARIES or token.text in lexicon.JOINTS for token in tokens)


def _takes_one_value(head: Tokens, predicate: Tokens, tail: Tokens) -> bool:
    """Tell whether a second value would exclude the first. After "supports" it would not."""
    if predicate == head:  # the claim is an order
        return predicate[0].text in lexicon.SETTING_VERBS and len(keys_of(head + tail)) > 1
    if predicate[0].key == stem("use") and not keys_of(predicate[1:] + tail):
        return bool(keys_of(head) & _PROPERTY_NOUNS) or len(keys_of(head)) > 2
    return bool(tail) or not any(t.key in _MANY_VALUED or t.text in _MANY_VALUED for t in predicate[:2])


def _only_qualifies(predicate: Tokens, a: Tokens, b: Tokens) -> bool:
    """Tell whether the stretches name two cases, as in "30 s in staging" and "30 s in production"."""
    after_preposition = predicate[-1].text in lexicon.PREPOSITIONS
    both_count = all(any(token.kind == "number" for token in stretch) for stretch in (a, b))
    if differ_by_class(keys_of(a), keys_of(b)) and (both_count or after_preposition):
        return True
    has_its_value = any(token.kind in ("number", "code") for token in predicate[:-1])
    return (has_its_value and after_preposition) or predicate[-1].text in _QUALIFYING


def _names_a_property(head: Tokens, verb: int) -> bool:
    """Tell whether `head` asks for one value, as "the default branch is" and "sorted by" do."""
    last = head[-1].text
    if last in (":", "=", "|") or (last == "of" and head[-2].kind == "word"):
        return True
    if last in lexicon.PREPOSITIONS and head[-2].text in lexicon.ONE_VALUED:
        return True
    subject = head[:verb]
    ends_in_copula = verb == len(head) - 1 and last in lexicon.COPULAS
    return ends_in_copula and (bool(keys_of(subject) & _PROPERTY_NOUNS) or any(t.text == "of" for t in subject))


def other_value(pair: Pairing) -> Dispute | None:
    """Find another number, date or identifier for the same thing, however the rest is worded."""
    a, b = pair.a, pair.b
    if differ_by_class(a.keys, b.keys):
        return None
    own_b = _own_values(b, a)
    rivals = [(x, y) for x in _own_values(a, b) for y in own_b if _are_rivals(a, x, b, y)]
    rival_keys = frozenset(token.key for x, y in rivals for token in (a.tokens[x], b.tokens[y]))
    # In a dense sentence, some number or name stands beside a common word by chance.
    unexplained = min(len(own - rival_keys - FRAMING) for own in (a.keys - b.keys, b.keys - a.keys))
    several_values = min(len(a.values - b.keys), len(b.values - a.keys)) > 1
    if unexplained > (1 if several_values else MOST_UNEXPLAINED):
        return None
    paired: dict[int, int] = {}
    best = 0.0
    for x, y in rivals:
        if x not in paired and y not in paired.values() and (confidence := _same_property(pair, x, y, rival_keys)):
            paired[x], best = y, max(best, confidence)
    if not paired:
        return None
    values = tuple((a.written([a.tokens[x]]), b.written([b.tokens[y]])) for x, y in paired.items())
    said = "; ".join(f"“{old}” in one and “{new}” in the other" for old, new in values[:2])
    return Dispute(best, f"The same thing has {said}.", values)


def _own_values(claim: Statement, other: Statement) -> list[int]:
    """Return the positions of the values that `other` lacks, or has in another place of the same sentence."""
    shapes = [["" if is_value(token) else token.key for token in side.tokens] for side in (claim, other)]
    values = [(position, token.key) for position, token in enumerate(claim.tokens) if is_value(token)]
    if shapes[0] == shapes[1]:
        return [position for position, key in values if key != other.tokens[position].key][:_MOST_VALUES]
    return [position for position, key in values if key not in other.keys][:_MOST_VALUES]


def _are_rivals(a: Statement, x: int, b: Statement, y: int) -> bool:
    """Tell whether the values at `x` and `y` are of one sort, and stand in like places."""
    first, second = a.tokens[x], b.tokens[y]
    same_otherwise = a.keys - {first.key} == b.keys - {second.key}
    if first.sort == "locator" and not same_otherwise:
        return False
    if first.key == second.key or first.sort != second.sort or (first.kind == "code") != (second.kind == "code"):
        return False
    if _is_in_subject(a, x) or _is_in_subject(b, y):
        return False
    if first.sort and first.kind != "code":
        return True
    if first.sort in ("path", "url") and len((a.keys ^ b.keys) - FRAMING) <= 3:
        return True  # they differ in these two, and in one word at most
    return bool(_neighbours(a, x) & _neighbours(b, y)) or (first.kind == "number" and same_otherwise)


def _neighbours(claim: Statement, position: int) -> set[str]:
    """Return the keys of the two nearest content words on each side."""
    sides = (reversed(claim.tokens[max(position - 4, 0) : position]), claim.tokens[position + 1 :][:3])
    nearest = ([token.key for token in side if token.kind in CONTENT][:2] for side in sides)
    return {key for keys in nearest for key in keys}


def _is_in_subject(claim: Statement, position: int) -> bool:
    """Tell whether a value says which thing is meant: "node 2 is in Paris", but not "3 retries are allowed"."""
    token = claim.tokens[position]
    if position > claim.verb and not has_verb_ahead(claim.tokens[position + 1 :][:3]):
        return claim.verb < 0 and token.sort == "date"
    counts = token.kind == "number" and token.sort != "date"
    return not (counts and (position == 0 or claim.tokens[position - 1].kind == "stop"))


def _same_property(pair: Pairing, x: int, y: int, rival_keys: frozenset[str]) -> float:
    """Return how surely the values at `x` and `y` belong to one property; 0 if they do not."""
    first, second = _clause_around(pair.a, x), _clause_around(pair.b, y)
    if is_event(first.tokens) or is_event(second.tokens) or _is_denied(first, second) != _is_denied(second, first):
        return 0
    about_a, about_b = (clause.keys - rival_keys - FRAMING - CHANGE - _BEING_AT for clause in (first, second))
    shared = (about_a & pair.b.keys) | (about_b & pair.a.keys)
    own_a, own_b = about_a - pair.b.keys, about_b - pair.a.keys
    if not shared or differ_in_one_slot(subject_of(pair.a), subject_of(pair.b), rival_keys):
        return 0
    is_identifier = pair.a.tokens[x].kind == "code"
    if is_identifier and (len(shared) < 2 or not _states_setting(pair.a, x) or first.negated):
        return 0
    if not own_a and not own_b:
        return 0.85 if is_identifier else 0.95
    if differ_in_one_slot(first.tokens, second.tokens, rival_keys | (pair.a.keys & pair.b.keys)):
        return 0
    unknown_a, unknown_b = own_a - pair.note_b - _LIMIT, own_b - pair.note_a - _LIMIT
    if any(key in CLASS_OF for key in unknown_a | unknown_b):
        return 0
    own_count = len(own_a) + len(own_b)
    if not pair.a.tokens[x].sort and own_count > 2 * len(shared):
        return 0  # a bare number has no unit to vouch for it
    if is_identifier:
        return 0.7 if pair.similarity >= 0.8 and len(shared) >= own_count else 0
    if (not own_a or not own_b) and len(shared) >= 2:
        return 0.8
    nearly_reworded = len(shared) >= 2 and pair.similarity >= 0.55 and not (unknown_a and unknown_b)
    return 0.7 if pair.similarity >= REWORDED or nearly_reworded else 0


def _is_denied(clause: Clause, other: Clause) -> bool:
    """Tell whether a clause denies its value. "Over 25 MB is rejected" states it, unless `other` accepts."""
    denials = sum(t.kind == "negation" or (t.flipped and t.key in other.keys) for t in clause.tokens)
    return denials % 2 == 1


def _states_setting(claim: Statement, position: int) -> bool:
    verbs = [n for n in range(position) if is_verb(claim.tokens, n)]
    return bool(verbs) and claim.tokens[verbs[-1]].key not in _MANY_VALUED


def _clause_around(claim: Statement, position: int) -> Clause:
    """Return a value's clause without a closing "to ...", or the whole claim if that says too little."""
    token = claim.tokens[position]
    clause = next(clause for clause in claim.clauses if token in clause.tokens)
    after, length = clause.tokens.index(token) + 2, len(clause.tokens)
    end = next((n for n in range(after, length) if clause.tokens[n].text == "to"), length)
    tokens = clause.tokens[:end]
    if len(keys_of(tokens) - FRAMING) < 3:
        tokens = claim.tokens
    return Clause(tokens, keys_of(tokens), clause.negated)
