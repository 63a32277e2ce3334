"""Whether two claims cannot both hold: same subject, same property, values that exclude each other."""

from collections.abc import Callable

from reviewer.compare.announcements import withdrawn
from reviewer.compare.denials import denied_by_first
from reviewer.compare.frames import other_holder, same_frame
from reviewer.compare.opposites import opposite_word
from reviewer.compare.pairing import Dispute, Pairing
from reviewer.compare.values import other_value
from reviewer.text.statement import keys_of
from reviewer.text.subjects import subject_of

Rule = Callable[[Pairing], Dispute | None]


def _either_way(rule: Rule) -> Rule:
    def both_orders(pair: Pairing) -> Dispute | None:
        if found := rule(pair):
            return found
        backwards = rule(pair.reversed())
        return backwards and backwards.reversed()

    return both_orders


_RULES: dict[str, Rule] = {
    "withdrawn": _either_way(withdrawn),
    "rival-value": same_frame,
    "rival-number": other_value,
    "denial": _either_way(denied_by_first),
    "opposite": opposite_word,
}


def find_clash(pair: Pairing) -> Dispute | None:
    """The first rule that fits, with its id."""
    if not (pair.a.keys or pair.a.past) or not (pair.b.keys or pair.b.past):
        return None
    if holder := other_holder(pair.a, pair.b):
        return holder._replace(rule="other-owner")
    if any(each.text.rstrip("* ").endswith(":") and len(each.keys) < 4 for each in (pair.a, pair.b)):
        return None  # it only leads into a list
    if _name_other_things(pair):
        return None
    return next((found._replace(rule=name) for name, rule in _RULES.items() if (found := rule(pair))), None)


def _name_other_things(pair: Pairing) -> bool:
    named_a, named_b = ({t.key for t in subject_of(each) if t.kind == "code"} for each in (pair.a, pair.b))
    shared = named_a & named_b or named_a & keys_of(pair.b.past) or named_b & keys_of(pair.a.past)
    return bool(named_a and named_b and not shared)
