"""Whether two look-alike claims are about different things: staging and production, read and write."""

from collections.abc import Sequence

from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Statement, is_value, keys_of
from reviewer.text.tokens import CONTENT, Token, stem

CLASS_OF = {stem(word): group[0] for group in lexicon.SUBJECT_CLASSES for word in group}


def differ_by_class(a: frozenset[str], b: frozenset[str]) -> bool:
    """Tell whether the keys name two members of one class, such as staging and production."""
    classes_a = {CLASS_OF[key] for key in a - b if key in CLASS_OF}
    return any(CLASS_OF.get(key) in classes_a for key in b - a)


def differ_in_one_slot(a: Sequence[Token], b: Sequence[Token], ignored: frozenset[str]) -> bool:
    """Tell whether each side has a word of its own beside the same word, or a name of its own."""
    keys_a, keys_b = {token.key for token in a}, {token.key for token in b}
    own_a, own_b = _slots(a, keys_b | ignored), _slots(b, keys_a | ignored)
    return bool(own_a & own_b)


def _slots(tokens: Sequence[Token], known: set[str]) -> set[tuple[str, str]]:
    """Return the places of the words that are not `known`, each told by its neighbour."""
    slots = set()
    for position, token in enumerate(tokens):
        if token.kind not in CONTENT or token.key in known or token.key in FRAMING:
            continue
        following = tokens[position + 1] if position + 1 < len(tokens) else None
        before = tokens[position - 1] if position else None
        if token.kind in ("name", "code"):
            slots.add(("named", ""))
        if following and following.kind in ("word", "name", "code") and following.key not in FRAMING:
            slots.add(("before", following.key))
        if before and before.kind in CONTENT and token.kind != "word":
            slots.add(("after", before.key))
        if before and before.text in ("for", "of", "on", "in"):
            slots.add(("after", before.text))
    return slots


def fill_one_template(a: Statement, b: Statement, known_to_both: frozenset[str]) -> bool:
    """Tell whether two claims are one sentence about two things, each named in words of its own.

    An embedding cannot tell this, since two coined names look alike to it, as synonyms do.
    """
    from rapidfuzz.distance import Levenshtein  # here, since the hook loads this module and has no use for it

    steps = Levenshtein.opcodes([token.key for token in a.tokens], [token.key for token in b.tokens])
    kept = sum(step.src_end - step.src_start for step in steps if step.tag == "equal")
    changed = [step for step in steps if step.tag != "equal"]
    if len(changed) < 2 or any(step.tag != "replace" for step in changed) or kept * 2 < len(a.tokens):
        return False
    first = changed[0]
    names = (a.tokens[first.src_start : first.src_end], b.tokens[first.dest_start : first.dest_end])
    return all(
        len(keys_of(name) - known_to_both - FRAMING) == len(name) > 1 and not any(map(is_value, name)) for name in names
    )


def subject_of(statement: Statement) -> tuple[Token, ...]:
    return statement.tokens[: max(statement.verb, 0)]


def have_other_subjects(a: Statement, b: Statement, known_to_both: frozenset[str]) -> bool:
    """Tell whether two titles or opening claims are about different things, such as billing and search."""
    if differ_by_class(a.keys - known_to_both, b.keys - known_to_both):
        return True
    heads = [
        [t for t in (subject_of(claim) or claim.tokens) if t.kind != "number" and not t.sort.startswith("class")]
        for claim in (a, b)
    ]
    own_a, own_b = _slots(heads[0], set(known_to_both)), _slots(heads[1], set(known_to_both))
    if a.verb > 0 and b.verb > 0:
        return bool(own_a & own_b) or _swaps_whole_subject(a, b, known_to_both)
    return any(kind == "before" for kind, _ in own_a & own_b)


def _swaps_whole_subject(a: Statement, b: Statement, known_to_both: frozenset[str]) -> bool:
    own = [{t.key for t in subject_of(claim) if t.kind in CONTENT} - known_to_both for claim in (a, b)]
    rest_a, rest_b = ([t.key for t in claim.tokens[claim.verb :][:2]] for claim in (a, b))
    return all(own) and rest_a == rest_b
