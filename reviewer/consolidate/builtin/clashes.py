"""Rules for two claims that cannot both hold: same subject, same property, values that exclude each other."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.consolidate.builtin.statement import (
    FRAMING,
    Clause,
    Statement,
    differing_stretch,
    ends_clause,
    is_value,
    is_verb,
    keys_of,
)
from reviewer.consolidate.builtin.subjects import CLASS_OF, differ_by_class, differ_in_one_slot, subject_of
from reviewer.memory import lexicon
from reviewer.memory.tokens import CONTENT, Token, stem, stems

_MANY_VALUED = stems(lexicon.MANY_VALUED)
_PROPERTY_NOUNS = stems(lexicon.PROPERTY_NOUNS)
_ALTERNATIVE_OF = {stem(word): group[0] for group in lexicon.ALTERNATIVES for word in group}
_MOVES = lexicon.CHANGE_VERBS - {"went", "up", "down"}
_CHANGE = stems(lexicon.CHANGE_VERBS)
_QUALIFYING = lexicon.CONDITIONS | {"for", "during", "before", "after"}
_REWORDED = 0.72  # cosine from which two claims may be one statement in other words
_LONGEST_VALUE = 9
_LONG_CLAIM = 7  # content words
_MOST_UNEXPLAINED = 6  # words that the shorter claim may have of its own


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

    def reversed(self) -> "Dispute":
        return self._replace(values=tuple((b, a) for a, b in self.values))


def find_clash(pair: Pairing) -> Dispute | None:
    if not pair.a.keys or not pair.b.keys:
        return None
    if digit := _one_number_apart(pair.a, pair.b):
        return digit
    if any(each.text.rstrip("* ").endswith(":") and len(each.keys) < 4 for each in (pair.a, pair.b)):
        return None  # it only leads into a list
    named_a, named_b = ({t.key for t in subject_of(each) if t.kind == "code"} for each in (pair.a, pair.b))
    if (
        named_a
        and named_b
        and not (named_a & named_b or named_a & keys_of(pair.b.past) or named_b & keys_of(pair.a.past))
    ):
        return None
    backwards = _withdrawn(pair.reversed())
    found = _withdrawn(pair) or (backwards and backwards.reversed())
    found = found or _same_frame(pair) or _other_value(pair) or _negated(pair) or _negated(pair.reversed())
    backwards = None if found else _moved_to(pair.reversed())
    return found or _moved_to(pair) or (backwards and backwards.reversed())


def _one_number_apart(a: Statement, b: Statement) -> Dispute | None:
    """Two long claims that match in all but one number are two tellings of one thing, wherever it stands."""
    if len(a.said) != len(b.said) or len(a.keys) < _LONG_CLAIM:
        return None
    differing = [(x, y) for x, y in zip(a.said, b.said, strict=True) if x.key != y.key]
    if len(differing) != 1 or not all(token.kind == "number" and token.sort != "date" for token in differing[0]):
        return None
    old, new = a.written([differing[0][0]]), b.written([differing[0][1]])
    return Dispute(0.8, f"The same sentence has “{old}” in one and “{new}” in the other.", ((old, new),))


def _withdrawn(pair: Pairing) -> Dispute | None:
    """B says that what A still states has been changed, renamed or removed."""
    a, b = pair.a, pair.b
    removed = next((n for n, t in enumerate(b.tokens) if t.text in lexicon.REMOVAL_WORDS), 0)
    if removed and b.tokens[removed - 1].text in lexicon.COPULAS and not b.negated:
        past, present = [t for t in b.tokens[:removed] if t.kind in CONTENT], frozenset[str]()
        if any(t.text in lexicon.REMOVAL_WORDS for t in a.tokens) or not keys_of(past) <= a.keys:
            return None
    else:
        past, present = list(b.past), b.keys
    marked = [token for token in past if is_value(token) or token.kind == "name"]
    old = [t for t in marked or past if t.key not in present and t.key not in FRAMING]
    if not old or not keys_of(old) <= a.keys or a.negated or keys_of(a.past) & present:
        return None
    new = [t for t in b.tokens if t.kind in CONTENT and t.key not in a.keys and t.key not in _CHANGE | FRAMING]
    rivals = [t for t in new if (t.kind, t.sort) == (old[0].kind, old[0].sort)] if present else []
    if present and (not rivals or keys_of(rivals) <= pair.note_a) and marked:
        return None
    shared = (a.keys & b.keys) - FRAMING - keys_of(old)
    if len(a.keys - b.keys - keys_of(past) - FRAMING) > _MOST_UNEXPLAINED:
        return None
    distinctive = old[0].kind == "code" and not old[0].text.isalpha()
    if differ_by_class(a.keys, b.keys | keys_of(past)) or is_event(a.tokens):
        return None
    if not (distinctive or (shared and pair.similarity >= 0.55) or pair.similarity >= 0.65):
        return None
    was = a.written(t for t in a.tokens if t.key == old[0].key)
    values = ((was, b.written(rivals[:1])),) if len(old) == 1 and len(rivals) == 1 else ()
    return Dispute(0.85 if marked else 0.7, f"One says that “{b.written(old)}” no longer holds.", values)


def _moved_to(pair: Pairing) -> Dispute | None:
    """B says that its subject "moved to" a value, and A still gives that subject another of the same sort."""
    a, b = pair.a, pair.b
    texts = [token.text for token in b.tokens]
    verb = next((n for n, text in enumerate(texts[:-2]) if text in _MOVES and texts[n + 1] == "to"), 0)
    subject = keys_of(b.tokens[:verb])
    new = next((token for token in b.tokens[verb + 2 :][:2] if token.kind in CONTENT), None)
    if not subject or subject != keys_of(subject_of(a)) or a.negated or b.negated or is_event(a.tokens):
        return None
    if new is None or new.key in pair.note_a or not (new.sort or new.kind == "name"):
        return None
    for before, old in zip(a.tokens[a.verb :], a.tokens[a.verb + 1 :], strict=False):
        if (old.kind, old.sort) == (new.kind, new.sort) and old.key not in b.keys and (old.sort or before.text == "in"):
            was, now = a.written([old]), b.written([new])
            return Dispute(0.7, f"One has “{was}”, and the other says that it changed to “{now}”.", ((was, now),))
    return None


def _same_frame(pair: Pairing) -> Dispute | None:
    """Word for word the same, but for one stretch where the value stands."""
    if pair.a.negated or pair.b.negated:
        return None
    head, value_a, value_b, tail = differing_stretch(pair.a, pair.b)
    if not (_could_be_value(value_a) and _could_be_value(value_b)) or keys_of(value_a) == keys_of(value_b):
        return None
    verbs = [n for n in range(len(head)) if is_verb(head + value_a, n) or is_verb(head + value_b, n)]
    if not verbs or _has_verb_ahead(tail) or is_event(head) or not (keys_of(head) | keys_of(tail)) - FRAMING:
        return None
    if all(t.kind == "number" for t in (*value_a, *value_b)):
        return None  # numbers have a rule of their own, which minds units
    predicate = head[verbs[-1] :]
    one_class = _are_of_one_class(value_a, value_b) and (predicate[0].key not in _MANY_VALUED or bool(value_a[0].sort))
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


def _has_verb_ahead(tokens: Sequence[Token]) -> bool:
    """Then what came before was still the subject."""
    for token in tokens:
        if ends_clause(token) or token.text in ("and", "that", "when", "if"):
            return False
        if token.text in lexicon.AUXILIARIES or token.text in (":", "="):
            return True
    return False


def _takes_one_value(head: Sequence[Token], predicate: Sequence[Token], tail: Sequence[Token]) -> bool:
    if len(predicate) == len(head):  # an order
        return predicate[0].text in lexicon.SETTING_VERBS and len(keys_of((*head, *tail))) > 1
    if predicate[0].key == stem("use") and not keys_of((*predicate[1:], *tail)):
        return len(keys_of(head) & _PROPERTY_NOUNS) > 0 or len(keys_of(head)) > 2
    return not any(t.key in _MANY_VALUED or t.text in _MANY_VALUED for t in predicate[:2]) or bool(tail)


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


def is_event(tokens: Sequence[Token]) -> bool:
    """Two purchases or two test runs differ, and both happened. In "retries failed jobs" nothing did."""
    return any(
        token.text in lexicon.EVENT_VERBS and not (position and _leads_to_adjective(tuple(tokens), position - 1))
        for position, token in enumerate(tokens)
    )


def _leads_to_adjective(tokens: tuple[Token, ...], position: int) -> bool:
    word = tokens[position].text
    return word in lexicon.ARTICLES | lexicon.PREPOSITIONS or (
        is_verb(tokens, position) and word not in ("has", "have", "had", ":")
    )


def _other_value(pair: Pairing) -> Dispute | None:
    """Another number, date or identifier for the same thing, however the rest is worded."""
    a, b = pair.a, pair.b
    if differ_by_class(a.keys, b.keys):
        return None
    own_a, own_b = _own_values(a, b), _own_values(b, a)
    found: list[tuple[float, str, str]] = []
    rivals = [(x, y) for x in own_a for y in own_b if _are_rivals(a, x, b, y)]
    ignored = frozenset(t.key for x, y in rivals for t in (a.tokens[x], b.tokens[y]))
    # In a dense sentence, some number or name stands beside a common word by chance.
    unexplained = min(len(each.keys - other.keys - ignored - FRAMING) for each, other in ((a, b), (b, a)))
    if unexplained > _MOST_UNEXPLAINED or min(len(a.values - b.keys), len(b.values - a.keys)) > 1 and unexplained > 1:
        return None
    taken: set[tuple[str, int]] = set()
    for x, y in rivals:
        if not {("a", x), ("b", y)} & taken and (confidence := _same_property(pair, x, y, ignored)):
            taken |= {("a", x), ("b", y)}
            found.append((confidence, a.written([a.tokens[x]]), b.written([b.tokens[y]])))
    if not found:
        return None
    said = "; ".join(f"“{old}” in one and “{new}” in the other" for _, old, new in found[:2])
    return Dispute(max(each[0] for each in found), f"The same thing has {said}.", tuple(each[1:] for each in found))


def _own_values(statement: Statement, other: Statement) -> list[int]:
    same_shape = [t.key if not is_value(t) else "" for t in statement.tokens] == [
        t.key if not is_value(t) else "" for t in other.tokens
    ]
    return [
        position
        for position, token in enumerate(statement.tokens)
        if is_value(token) and (token.key != other.tokens[position].key if same_shape else token.key not in other.keys)
    ][:12]


def _are_rivals(a: Statement, x: int, b: Statement, y: int) -> bool:
    first, second = a.tokens[x], b.tokens[y]
    if first.sort == "locator" and a.keys - {first.key} != b.keys - {second.key}:
        return False
    if first.key == second.key or first.sort != second.sort or (first.kind == "code") != (second.kind == "code"):
        return False
    if _is_in_subject(a, x) or _is_in_subject(b, y):
        return False
    if first.sort and first.kind != "code":
        return True
    before, after = _neighbours(a, x), _neighbours(b, y)
    return bool(before & after) or (first.kind == "number" and a.keys - {first.key} == b.keys - {second.key})


def _neighbours(statement: Statement, position: int) -> set[str]:
    sides = (reversed(statement.tokens[max(position - 4, 0) : position]), statement.tokens[position + 1 :][:3])
    nearest = ([token.key for token in side if token.kind in CONTENT][:2] for side in sides)
    return {key for keys in nearest for key in keys}


def _is_in_subject(statement: Statement, position: int) -> bool:
    """In "node 2 is in Paris" the number says which node. In "3 retries are allowed" it is the value."""
    token = statement.tokens[position]
    if position > statement.verb and not _has_verb_ahead(statement.tokens[position + 1 :][:3]):
        return statement.verb < 0 and token.sort == "date"
    counts = token.kind == "number" and token.sort != "date"
    return not (counts and (position == 0 or statement.tokens[position - 1].kind == "stop"))


def _same_property(pair: Pairing, x: int, y: int, ignored: frozenset[str]) -> float:
    first, second = _around(pair.a, x), _around(pair.b, y)
    if is_event(first.tokens) or is_event(second.tokens) or first.negated != second.negated:
        return 0
    about_a, about_b = (clause.keys - ignored - FRAMING - _CHANGE for clause in (first, second))
    shared = (about_a & pair.b.keys) | (about_b & pair.a.keys)
    own_a, own_b = about_a - pair.b.keys, about_b - pair.a.keys
    if not shared or differ_in_one_slot(subject_of(pair.a), subject_of(pair.b), ignored):
        return 0
    identifier = pair.a.tokens[x].kind == "code"
    if identifier and (len(shared) < 2 or not _states_setting(pair.a, x) or first.negated):
        return 0
    if not own_a and not own_b:
        return 0.95 if not identifier else 0.85
    if differ_in_one_slot(first.tokens, second.tokens, ignored | (pair.a.keys & pair.b.keys)):
        return 0
    unknown_a, unknown_b = own_a - pair.note_b, own_b - pair.note_a
    if any(key in CLASS_OF for key in unknown_a | unknown_b):
        return 0
    if not pair.a.tokens[x].sort and len(own_a) + len(own_b) > 2 * len(shared):
        return 0  # a bare number has no unit to vouch for it
    if identifier:
        return 0.7 if pair.similarity >= 0.8 and len(shared) >= len(own_a) + len(own_b) else 0
    if (not own_a or not own_b) and len(shared) >= 2:
        return 0.8
    if pair.similarity >= _REWORDED or (len(shared) >= 2 and pair.similarity >= 0.55 and not (unknown_a and unknown_b)):
        return 0.7
    return 0


def _states_setting(statement: Statement, position: int) -> bool:
    verbs = [n for n in range(position) if is_verb(statement.tokens, n)]
    return bool(verbs) and statement.tokens[verbs[-1]].key not in _MANY_VALUED


def _around(statement: Statement, position: int) -> Clause:
    """The value's clause, less a closing "in order to"; the whole claim where the clause says too little."""
    token = statement.tokens[position]
    clause = next(clause for clause in statement.clauses if token in clause.tokens)
    after = clause.tokens.index(token) + 2
    end = next((n for n in range(after, len(clause.tokens)) if clause.tokens[n].text == "to"), len(clause.tokens))
    tokens = clause.tokens[:end]
    if len(keys_of(tokens) - FRAMING) < 3:
        tokens = statement.tokens
    return Clause(tokens, keys_of(tokens), clause.negated)


def _negated(pair: Pairing) -> Dispute | None:
    """A denies what B states."""
    if differ_by_class(pair.a.keys, pair.b.keys):
        return None
    for denial in (clause for clause in pair.a.clauses if clause.negated):
        denied = denial.keys - FRAMING
        if len(denied) < 2 or any(c.negated and len(c.keys & denied) * 2 >= len(denied) for c in pair.b.clauses):
            continue
        if any(not c.negated and len(c.keys & denied) * 2 > len(denied) for c in pair.a.clauses):
            continue
        for claim in (clause for clause in pair.b.clauses if not clause.negated):
            stated = claim.keys - FRAMING
            if _conditions(pair.a) != _conditions(pair.b) or is_event(claim.tokens) or not stated & denied:
                continue
            ended = any(token.text in ("longer", "anymore", "stopped") for token in denial.tokens)
            missing, extra = denied - stated, stated - denied
            if denial.keys == claim.keys or not (missing or extra):
                rest_a, rest_b = pair.a.keys - pair.b.keys, pair.b.keys - pair.a.keys
                if len(denied) >= 3 or not (rest_a and rest_b) or pair.similarity >= _REWORDED:
                    return Dispute(0.9, "One denies what the other states.")
            elif pair.similarity >= 0.65 and not differ_in_one_slot(denial.tokens, claim.tokens, frozenset()):
                close = len(missing) * 4 <= len(denied) and not missing & pair.a.values
                if close and (ended or len(extra) * 2 <= len(denied)):
                    return Dispute(0.7, "One denies what the other states.")
    return None


def _conditions(statement: Statement) -> bool:
    return any(token.text in lexicon.CONDITIONS for token in statement.tokens)
