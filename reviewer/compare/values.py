"""Another number, date or identifier for the same thing, in claims that are worded differently."""

from reviewer.compare.grammar import CHANGE, MANY_VALUED, has_verb_ahead, is_event
from reviewer.compare.pairing import MOST_UNEXPLAINED, REWORDED, Dispute, Pairing
from reviewer.text.statement import FRAMING, Clause, Statement, is_value, is_verb, keys_of
from reviewer.text.subjects import CLASS_OF, differ_by_class, differ_in_one_slot, subject_of
from reviewer.text.tokens import CONTENT, stem

_BEING_AT = {stem("lives"), stem("resides"), stem("located")}  # they say no more than "is"
_LIMIT = {stem("limit")}  # often left unsaid, so on one side only it names no other property


def other_value(pair: Pairing) -> Dispute | None:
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
    if unexplained > MOST_UNEXPLAINED or min(len(a.values - b.keys), len(b.values - a.keys)) > 1 and unexplained > 1:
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
    if first.sort in ("path", "url") and len((a.keys ^ b.keys) - FRAMING) <= 3:
        return True  # these two, and one word
    before, after = _neighbours(a, x), _neighbours(b, y)
    return bool(before & after) or (first.kind == "number" and a.keys - {first.key} == b.keys - {second.key})


def _neighbours(statement: Statement, position: int) -> set[str]:
    sides = (reversed(statement.tokens[max(position - 4, 0) : position]), statement.tokens[position + 1 :][:3])
    nearest = ([token.key for token in side if token.kind in CONTENT][:2] for side in sides)
    return {key for keys in nearest for key in keys}


def _is_in_subject(statement: Statement, position: int) -> bool:
    """In "node 2 is in Paris" the number says which node. In "3 retries are allowed" it is the value."""
    token = statement.tokens[position]
    if position > statement.verb and not has_verb_ahead(statement.tokens[position + 1 :][:3]):
        return statement.verb < 0 and token.sort == "date"
    counts = token.kind == "number" and token.sort != "date"
    return not (counts and (position == 0 or statement.tokens[position - 1].kind == "stop"))


def _same_property(pair: Pairing, x: int, y: int, ignored: frozenset[str]) -> float:
    first, second = _around(pair.a, x), _around(pair.b, y)
    if is_event(first.tokens) or is_event(second.tokens) or _is_denied(first, second) != _is_denied(second, first):
        return 0
    about_a, about_b = (clause.keys - ignored - FRAMING - CHANGE - _BEING_AT for clause in (first, second))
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
    unknown_a, unknown_b = own_a - pair.note_b - _LIMIT, own_b - pair.note_a - _LIMIT
    if any(key in CLASS_OF for key in unknown_a | unknown_b):
        return 0
    if not pair.a.tokens[x].sort and len(own_a) + len(own_b) > 2 * len(shared):
        return 0  # a bare number has no unit to vouch for it
    if identifier:
        return 0.7 if pair.similarity >= 0.8 and len(shared) >= len(own_a) + len(own_b) else 0
    if (not own_a or not own_b) and len(shared) >= 2:
        return 0.8
    if pair.similarity >= REWORDED or (len(shared) >= 2 and pair.similarity >= 0.55 and not (unknown_a and unknown_b)):
        return 0.7
    return 0


def _is_denied(clause: Clause, other: Clause) -> bool:
    """ "Over 25 MB is rejected" states its number, although "rejected" reads as "not accepted"."""
    return sum(t.kind == "negation" or (t.flipped and t.key in other.keys) for t in clause.tokens) % 2 == 1


def _states_setting(statement: Statement, position: int) -> bool:
    verbs = [n for n in range(position) if is_verb(statement.tokens, n)]
    return bool(verbs) and statement.tokens[verbs[-1]].key not in MANY_VALUED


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
