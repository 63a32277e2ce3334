"""Whether two claims cannot both hold: same subject, same property, values that exclude each other."""

from collections.abc import Callable

from reviewer.judges.rules.announcements import moved_to, withdrawn
from reviewer.judges.rules.denials import denied_by_first
from reviewer.judges.rules.frames import one_number_apart, other_holder, same_frame
from reviewer.judges.rules.opposites import opposite_word, turned_round
from reviewer.judges.rules.pairing import Dispute, Pairing
from reviewer.judges.rules.statement import keys_of
from reviewer.judges.rules.subjects import subject_of
from reviewer.judges.rules.values import other_value


def find_clash(pair: Pairing) -> Dispute | None:
    if not (pair.a.keys or pair.a.past) or not (pair.b.keys or pair.b.past):
        return None
    if digit := one_number_apart(pair.a, pair.b):
        return digit
    if holder := other_holder(pair.a, pair.b):
        return holder
    if any(each.text.rstrip("* ").endswith(":") and len(each.keys) < 4 for each in (pair.a, pair.b)):
        return None  # it only leads into a list
    named_a, named_b = ({t.key for t in subject_of(each) if t.kind == "code"} for each in (pair.a, pair.b))
    if (
        named_a
        and named_b
        and not (named_a & named_b or named_a & keys_of(pair.b.past) or named_b & keys_of(pair.a.past))
    ):
        return None
    return (
        _either_way(withdrawn, pair)
        or same_frame(pair)
        or other_value(pair)
        or _either_way(denied_by_first, pair)
        or opposite_word(pair)
        or turned_round(pair)
        or _either_way(moved_to, pair)
    )


def _either_way(rule: Callable[[Pairing], Dispute | None], pair: Pairing) -> Dispute | None:
    if found := rule(pair):
        return found
    backwards = rule(pair.reversed())
    return backwards and backwards.reversed()
