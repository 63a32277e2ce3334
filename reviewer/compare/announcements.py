"""One claim announces a change, and the other still states what was changed."""

from reviewer.compare.grammar import CHANGE, is_event
from reviewer.compare.pairing import MOST_UNEXPLAINED, Dispute, Pairing
from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, is_value, keys_of
from reviewer.text.subjects import differ_by_class
from reviewer.text.tokens import CONTENT


def withdrawn(pair: Pairing) -> Dispute | None:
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
    new = [t for t in b.tokens if t.kind in CONTENT and t.key not in a.keys and t.key not in CHANGE | FRAMING]
    rivals = [t for t in new if (t.kind, t.sort) == (old[0].kind, old[0].sort)] if present else []
    if present and (not rivals or keys_of(rivals) <= pair.note_a) and marked:
        return None
    shared = (a.keys & b.keys) - FRAMING - keys_of(old)
    if len(a.keys - b.keys - keys_of(past) - FRAMING) > MOST_UNEXPLAINED:
        return None
    distinctive = (old[0].kind == "code" and not old[0].text.isalpha()) or (bool(marked) and not b.keys)
    if differ_by_class(a.keys, b.keys | keys_of(past)) or is_event(a.tokens):
        return None
    if not (distinctive or (shared and pair.similarity >= 0.55) or pair.similarity >= 0.65):
        return None
    was = a.written(t for t in a.tokens if t.key == old[0].key)
    values = ((was, b.written(rivals[:1])),) if len(old) == 1 and len(rivals) == 1 else ()
    return Dispute(0.85 if marked else 0.7, f"One says that “{b.written(old)}” no longer holds.", values)
