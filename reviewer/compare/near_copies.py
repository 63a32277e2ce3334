"""A near-copy is a suspect, not a duplicate. In notes that otherwise agree, less proof of a clash is needed."""

from collections.abc import Callable, Sequence

from reviewer.compare.grammar import is_event
from reviewer.compare.opposites import antonyms
from reviewer.compare.pairing import Dispute, Pairing
from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Statement, differing_stretch, is_value, keys_of
from reviewer.text.subjects import CLASS_OF, differ_by_class, differ_in_one_slot, subject_of
from reviewer.text.tokens import CONTENT, Token

WordLikeness = Callable[[Sequence[str], Sequence[str]], list[float]]  # of each word, to the nearest of the others

_CONFIDENCE = 0.65
_SYNONYM = 0.55
_OPPOSED_SMALL_WORDS = ({"to", "from"}, {"on", "off"}, {"with", "without"}, {"over", "under"}, {"above", "below"},
                        {"up", "down"}, {"<", ">"}, {"<=", ">="}, {"==", "!="}, {"and", "or"})  # fmt: skip


def swapped_words(a: Statement, b: Statement) -> tuple[Sequence[Token], Sequence[Token]] | None:
    """What each says in the one short stretch where they differ, or two words that changed places."""
    head, first, second, tail = differing_stretch(a, b)
    if not first or not second or not keys_of((*head, *tail)) | (keys_of(first) & keys_of(second)):
        return None
    if len(first) == len(second):
        pairs = [(x, y) for x, y in zip(first, second, strict=True) if x.key != y.key]
        if any({x.text, y.text} in _OPPOSED_SMALL_WORDS for x, y in pairs) and len(pairs) <= 2:
            return first, second
        if len(pairs) == 2 and all(x.kind in CONTENT for x, _ in pairs) and keys_of(first) == keys_of(second):
            joined = any(token.text in ("and", "or") for token in first)
            return None if joined else (first, second)
    if any(token.text in lexicon.PRONOUNS for token in (*first, *second)):
        return None
    own = [keys_of(first) - keys_of(second) - FRAMING, keys_of(second) - keys_of(first) - FRAMING]
    return (first, second) if all(own) and max(len(first), len(second)) <= 3 else None


def suspect(pair: Pairing, likeness: WordLikeness) -> Dispute | None:
    a, b = pair.a, pair.b
    if is_event(a.tokens) or is_event(b.tokens) or differ_by_class(keys_of(subject_of(a)), keys_of(subject_of(b))):
        return None
    if not (a.keys & b.keys) - FRAMING or pair.similarity < 0.5:
        return None
    own_a, own_b = (
        [t for t in s.tokens if t.kind in CONTENT and t.key not in o] for s, o in ((a, pair.note_b), (b, pair.note_a))
    )
    if any(token.key in CLASS_OF for token in own_a + own_b) and not swapped_words(a, b):
        return None
    for x in own_a:
        for y in own_b:
            alike = (x.kind, x.sort) == (y.kind, y.sort) and (is_value(x) or x.kind == "name")
            close = pair.similarity >= (0.55 if x.kind == "number" or x.sort else 0.68)
            known = (pair.note_a & pair.note_b) | {x.key, y.key}
            rest = (a.tokens, b.tokens) if x.kind == "number" else (subject_of(a), subject_of(b))
            if alike and close and a.negated == b.negated and not differ_in_one_slot(*rest, known):
                return _dispute(a.written([x]), b.written([y]))
    if (opposed := antonyms(a, b)) and keys_of(subject_of(a)) == keys_of(subject_of(b)) != frozenset():
        return _dispute(a.written(opposed[:1]), b.written(opposed[1:]))
    if (swap := swapped_words(a, b)) and not differ_by_class(a.keys, b.keys):
        words = [[token.text for token in side if token.kind in CONTENT] for side in swap]
        in_predicate = all(0 <= s.verb <= s.tokens.index(side[0]) for s, side in zip((a, b), swap, strict=True))
        synonyms = all(t.kind == "word" and not t.sort for side in swap for t in side if t.kind in CONTENT)
        synonyms = synonyms and keys_of(swap[0]) != keys_of(swap[1]) and all(words)
        if in_predicate and not (synonyms and max(likeness(*words)) >= _SYNONYM):
            return _dispute(a.written(swap[0]), b.written(swap[1]))
    conditional = any(token.text in lexicon.CONDITIONS for token in (*a.tokens, *b.tokens))
    if a.negated != b.negated and not conditional and pair.similarity >= 0.7:
        denial, claim = (a, b) if a.negated else (b, a)
        denied = frozenset().union(*(clause.keys for clause in denial.clauses if clause.negated))
        if len(denied & claim.keys) * 3 >= len(denied) * 2 and len(denied & claim.keys) >= 2:
            return Dispute(_CONFIDENCE, "They agree otherwise, but one denies what the other states.", rule="near-copy")
    return None


def _dispute(old: str, new: str) -> Dispute:
    reason = f"They agree otherwise, but one has “{old}” where the other has “{new}”."
    return Dispute(_CONFIDENCE, reason, ((old, new),), "near-copy")
