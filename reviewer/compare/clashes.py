"""Whether two claims cannot both hold. The rules for changed values are in `values.py`; the others are here."""

from collections.abc import Callable, Sequence
from itertools import dropwhile

from reviewer.compare.pairing import CHANGE, MOST_UNEXPLAINED, REWORDED, Dispute, Pairing, is_event
from reviewer.compare.values import other_holder, other_value, same_frame
from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Clause, Statement, differing_stretch, is_value, keys_of
from reviewer.text.subjects import CLASS_OF, differ_by_class, differ_in_one_slot, subject_of
from reviewer.text.tokens import CONTENT, Token, stem

Rule = Callable[[Pairing], Dispute | None]
# For each word of the first list, its cosine with the nearest word of the second.
WordLikeness = Callable[[Sequence[str], Sequence[str]], list[float]]

SYNONYM = 0.55  # the cosine from which two words count as one
_DENIAL = "One denies what the other states."
_ANTONYMS = frozenset(
    frozenset((stem(word), stem(opposite)))
    for group in lexicon.ANTONYMS
    for word in group[: group.index("/")]
    for opposite in group[group.index("/") + 1 :]
)
_OPPOSED_SMALL_WORDS = [
    set(pair)
    for pair in lexicon.groups(
        "to from; on off; with without; over under; above below; up down; and or; < >; <= >=; == !="
    )
]


def find_clash(pair: Pairing) -> Dispute | None:
    """Return the dispute of the first rule that fits, with that rule's id."""
    if not (pair.a.keys or pair.a.past) or not (pair.b.keys or pair.b.past):
        return None
    if dispute := other_holder(pair.a, pair.b):
        return dispute._replace(rule="other-owner")
    if _leads_into_list(pair.a) or _leads_into_list(pair.b) or _name_other_code(pair):
        return None
    rules: dict[str, Rule] = {
        "withdrawn": _either_way(_withdrawn),
        "rival-value": same_frame,
        "rival-number": other_value,
        "denial": _either_way(_denial),
        "opposite": _opposite_word,
    }
    for name, rule in rules.items():
        if dispute := rule(pair):
            return dispute._replace(rule=name)
    return None


def _either_way(rule: Rule) -> Rule:
    def in_both_orders(pair: Pairing) -> Dispute | None:
        if dispute := rule(pair):
            return dispute
        backwards = rule(pair.reversed())
        return backwards and backwards.reversed()

    return in_both_orders


def _leads_into_list(claim: Statement) -> bool:
    return claim.text.rstrip("* ").endswith(":") and len(claim.keys) < 4


def _name_other_code(pair: Pairing) -> bool:
    """Tell whether the subjects are two different identifiers."""
    named_a, named_b = ({t.key for t in subject_of(claim) if t.kind == "code"} for claim in (pair.a, pair.b))
    shared = named_a & named_b or named_a & keys_of(pair.b.past) or named_b & keys_of(pair.a.past)
    return bool(named_a and named_b and not shared)


def _withdrawn(pair: Pairing) -> Dispute | None:
    """Find that B calls something changed, renamed or removed, which A still states."""
    a, b = pair.a, pair.b
    removal = next((n for n, token in enumerate(b.tokens) if token.text in lexicon.REMOVAL_WORDS), 0)
    if removal and b.tokens[removal - 1].text in lexicon.COPULAS and not b.negated:
        past, present = [t for t in b.tokens[:removal] if t.kind in CONTENT], frozenset[str]()
        if any(token.text in lexicon.REMOVAL_WORDS for token in a.tokens) or not keys_of(past) <= a.keys:
            return None
    else:
        past, present = list(b.past), b.keys
    specific = [token for token in past if is_value(token) or token.kind == "name"]
    old = [token for token in specific or past if token.key not in present | FRAMING]
    if not old or not keys_of(old) <= a.keys or a.negated or keys_of(a.past) & present:
        return None
    new = [t for t in b.tokens if t.kind in CONTENT and t.key not in a.keys | CHANGE | FRAMING]
    rivals = [t for t in new if (t.kind, t.sort) == (old[0].kind, old[0].sort)] if present else []
    if present and specific and keys_of(rivals) <= pair.note_a:
        return None  # A's note knows of the new value already
    if len(a.keys - b.keys - keys_of(past) - FRAMING) > MOST_UNEXPLAINED:
        return None
    if differ_by_class(a.keys, b.keys | keys_of(past)) or is_event(a.tokens):
        return None
    distinctive = (old[0].kind == "code" and not old[0].text.isalpha()) or (bool(specific) and not b.keys)
    shared = (a.keys & b.keys) - FRAMING - keys_of(old)
    if not distinctive and pair.similarity < (0.55 if shared else 0.65):
        return None
    was = a.written(token for token in a.tokens if token.key == old[0].key)
    values = ((was, b.written(rivals)),) if len(old) == len(rivals) == 1 else ()
    return Dispute(0.85 if specific else 0.7, f"One says that “{b.written(old)}” no longer holds.", values)


def _denial(pair: Pairing) -> Dispute | None:
    """Find that A denies what B states."""
    a, b = pair.a, pair.b
    if not a.negated or differ_by_class(a.keys, b.keys) or _one_has_a_condition(a, b):
        return None
    for denial in (clause for clause in a.clauses if clause.negated):
        denied = denial.keys - FRAMING
        b_denies_it = any(c.negated and len(c.keys & denied) * 2 >= len(denied) for c in b.clauses)
        a_states_it = any(not c.negated and len(c.keys & denied) * 2 > len(denied) for c in a.clauses)
        if len(denied) < 2 or b_denies_it or a_states_it:
            continue
        for clause in b.clauses:
            if not clause.negated and (confidence := _denial_confidence(pair, denial, clause)):
                return Dispute(confidence, _DENIAL)
    return None


def _denial_confidence(pair: Pairing, denial: Clause, clause: Clause) -> float:
    """Return how surely `denial` is the negation of `clause`; 0 if it is not."""
    denied, stated = denial.keys - FRAMING, clause.keys - FRAMING
    if is_event(clause.tokens) or not stated & denied:
        return 0
    if denied == stated:
        both_say_more = pair.a.keys - pair.b.keys and pair.b.keys - pair.a.keys
        return 0.9 if len(denied) >= 3 or not both_say_more or pair.similarity >= REWORDED else 0
    if pair.similarity < 0.65 or differ_in_one_slot(denial.tokens, clause.tokens, frozenset()):
        return 0
    missing, extra = denied - stated, stated - denied
    if len(missing) * 4 > len(denied) or missing & pair.a.values or _denied_word(denial) not in pair.note_b:
        return 0
    has_ended = any(token.text in ("longer", "anymore", "stopped") for token in denial.tokens)
    return 0.7 if has_ended or len(extra) * 2 <= len(denied) else 0


def _denied_word(denial: Clause) -> str:
    """Return the key of the first content word after the negation: "leave" in "may not leave the EU"."""
    after = dropwhile(lambda token: token.kind != "negation", denial.tokens)
    return next((token.key for token in after if token.kind in CONTENT), "")


def _one_has_a_condition(a: Statement, b: Statement) -> bool:
    """Tell whether only one claim is conditional. "When the app starts" is no more than "at app start"."""
    conditions = [list(dropwhile(lambda t: t.text not in lexicon.CONDITIONS, claim.tokens)) for claim in (a, b)]
    if all(conditions) or not any(conditions):
        return False
    condition = conditions[0] or conditions[1]
    return condition[0].text not in ("when", "whenever") or not keys_of(condition) <= a.keys & b.keys


def antonyms(a: Statement, b: Statement) -> tuple[Token, Token] | None:
    """Return a word of each claim that the other lacks and excludes."""
    # "Kept for 30 days" agrees with "deleted after 30 days".
    if a.negated != b.negated or any(token.sort == "time" and token.key in b.keys for token in a.tokens):
        return None
    own_a = [token for token in a.tokens if token.kind == "word" and token.key not in b.keys]
    own_b = [token for token in b.tokens if token.kind == "word" and token.key not in a.keys]
    return next(((x, y) for x in own_a for y in own_b if frozenset((x.key, y.key)) in _ANTONYMS), None)


def _opposite_word(pair: Pairing) -> Dispute | None:
    """Find two claims that say the same but for a pair of antonyms."""
    a, b = pair.a, pair.b
    opposed = antonyms(a, b)
    if not opposed or is_event(a.tokens) or is_event(b.tokens) or differ_by_class(a.keys, b.keys):
        return None
    word_a, word_b = opposed
    rest = [own - FRAMING - {word_a.key, word_b.key} for own in (a.keys - b.keys, b.keys - a.keys)]
    if all(rest) or max(map(len, rest)) > 2 or len((a.keys & b.keys) - FRAMING) < 2:
        return None
    if _names_a_case(a, word_a) or _names_a_case(b, word_b):
        return None
    old, new = a.written([word_a]), b.written([word_b])
    reason = f"One has “{old}” where the other has “{new}”."
    return Dispute(0.7 if any(rest) else 0.85, reason, ((old, new),))


def _names_a_case(claim: Statement, word: Token) -> bool:
    """Tell whether a word says which case is meant, as in "shared runners" and "on failure"."""
    position = claim.tokens.index(word)
    before = claim.tokens[position - 1].text if position else "the"
    in_subject = position < claim.verb and not word.text.endswith("s")
    return in_subject or before in lexicon.ARTICLES | {"on", "for", "of", "if", "when", "after"}


def swapped_words(a: Statement, b: Statement) -> tuple[Sequence[Token], Sequence[Token]] | None:
    """Return what each claim says in the one short stretch where they differ, if there is one."""
    head, first, second, tail = differing_stretch(a, b)
    if not first or not second or not keys_of(head + tail) | (keys_of(first) & keys_of(second)):
        return None
    if len(first) == len(second):
        changed = [(x, y) for x, y in zip(first, second, strict=True) if x.key != y.key]
        if len(changed) <= 2 and any({x.text, y.text} in _OPPOSED_SMALL_WORDS for x, y in changed):
            return first, second
        if len(changed) == 2 and all(x.kind in CONTENT for x, _ in changed) and keys_of(first) == keys_of(second):
            is_list = any(token.text in ("and", "or") for token in first)
            return None if is_list else (first, second)
    if any(token.text in lexicon.PRONOUNS for token in first + second):
        return None
    own = [keys_of(first) - keys_of(second) - FRAMING, keys_of(second) - keys_of(first) - FRAMING]
    return (first, second) if all(own) and max(len(first), len(second)) <= 3 else None


def near_copy_clash(pair: Pairing, likeness: WordLikeness) -> Dispute | None:
    """Find a clash on weaker signs than `find_clash` needs. Use it only on notes that otherwise agree."""
    a, b = pair.a, pair.b
    subject_a, subject_b = keys_of(subject_of(a)), keys_of(subject_of(b))
    if is_event(a.tokens) or is_event(b.tokens) or differ_by_class(subject_a, subject_b):
        return None
    if not (a.keys & b.keys) - FRAMING or pair.similarity < 0.5:
        return None
    own_a = [token for token in a.tokens if token.kind in CONTENT and token.key not in pair.note_b]
    own_b = [token for token in b.tokens if token.kind in CONTENT and token.key not in pair.note_a]
    swap = swapped_words(a, b)
    if not swap and any(token.key in CLASS_OF for token in own_a + own_b):
        return None
    if rivals := next(((x, y) for x in own_a for y in own_b if _fill_one_place(pair, x, y)), None):
        return _near_copy(a.written(rivals[:1]), b.written(rivals[1:]))
    if (opposed := antonyms(a, b)) and subject_a and subject_a == subject_b:
        return _near_copy(a.written(opposed[:1]), b.written(opposed[1:]))
    if swap and not differ_by_class(a.keys, b.keys):
        in_predicate = 0 <= a.verb <= a.tokens.index(swap[0][0]) and 0 <= b.verb <= b.tokens.index(swap[1][0])
        if in_predicate and not _are_synonyms(*swap, likeness):
            return _near_copy(a.written(swap[0]), b.written(swap[1]))
    return None


def _fill_one_place(pair: Pairing, x: Token, y: Token) -> bool:
    """Tell whether `x` of claim A and `y` of claim B are values or names of one sort, for one subject."""
    a, b = pair.a, pair.b
    if (x.kind, x.sort) != (y.kind, y.sort) or not (is_value(x) or x.kind == "name") or a.negated != b.negated:
        return False
    if pair.similarity < (0.55 if x.kind == "number" or x.sort else 0.68):
        return False
    around = (a.tokens, b.tokens) if x.kind == "number" else (subject_of(a), subject_of(b))
    return not differ_in_one_slot(*around, (pair.note_a & pair.note_b) | {x.key, y.key})


def _are_synonyms(first: Sequence[Token], second: Sequence[Token], likeness: WordLikeness) -> bool:
    sides = [[token for token in side if token.kind in CONTENT] for side in (first, second)]
    if not all(sides) or keys_of(first) == keys_of(second):
        return False
    if any(token.kind != "word" or token.sort for side in sides for token in side):
        return False
    return max(likeness(*([token.text for token in side] for side in sides))) >= SYNONYM


def _near_copy(old: str, new: str) -> Dispute:
    reason = f"They agree otherwise, but one has “{old}” where the other has “{new}”."
    return Dispute(0.65, reason, ((old, new),), "near-copy")
