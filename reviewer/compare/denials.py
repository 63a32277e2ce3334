"""One claim denies what the other states."""

from itertools import dropwhile

from reviewer.compare.grammar import is_event
from reviewer.compare.pairing import REWORDED, Dispute, Pairing
from reviewer.text import lexicon
from reviewer.text.statement import FRAMING, Clause, Statement, keys_of
from reviewer.text.subjects import differ_by_class, differ_in_one_slot
from reviewer.text.tokens import CONTENT


def denied_by_first(pair: Pairing) -> Dispute | None:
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
            if _one_has_a_condition(pair.a, pair.b) or is_event(claim.tokens) or not stated & denied:
                continue
            ended = any(token.text in ("longer", "anymore", "stopped") for token in denial.tokens)
            missing, extra = denied - stated, stated - denied
            if denial.keys == claim.keys or not (missing or extra):
                rest_a, rest_b = pair.a.keys - pair.b.keys, pair.b.keys - pair.a.keys
                if len(denied) >= 3 or not (rest_a and rest_b) or pair.similarity >= REWORDED:
                    return Dispute(0.9, "One denies what the other states.")
            elif pair.similarity >= 0.65 and not differ_in_one_slot(denial.tokens, claim.tokens, frozenset()):
                close = len(missing) * 4 <= len(denied) and not missing & pair.a.values
                if close and _denied_word(denial) in pair.note_b and (ended or len(extra) * 2 <= len(denied)):
                    return Dispute(0.7, "One denies what the other states.")
    return None


def _denied_word(denial: Clause) -> str:
    """In "may not leave the EU" it is "leave", and a claim without that word is not denied."""
    after = dropwhile(lambda token: token.kind != "negation", denial.tokens)
    return next((token.key for token in after if token.kind in CONTENT), "")


def _one_has_a_condition(a: Statement, b: Statement) -> bool:
    """One that the other does not meet: "when the app starts" is no more than "at app start"."""
    conditions = [list(dropwhile(lambda token: token.text not in lexicon.CONDITIONS, each.tokens)) for each in (a, b)]
    if all(conditions) or not any(conditions):
        return False
    condition = conditions[0] or conditions[1]
    return condition[0].text not in ("when", "whenever") or not keys_of(condition) <= a.keys & b.keys
