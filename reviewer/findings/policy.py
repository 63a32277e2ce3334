"""Suggests the winner of a conflict from the configured policy. No model is asked."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from reviewer.memory.model import Memory, newer_of
from reviewer.memory.states import State
from reviewer.settings import Operator, Policy


class Suggestion(NamedTuple):
    operator: Operator
    winner: Memory | None
    why: str


def suggest(policy: Policy, a: Memory, b: Memory, support: tuple[int, int] = (0, 0)) -> Suggestion:
    """Suggest which of two memories wins. `support` counts the notes that agree with each."""
    fitting = (op for matcher, op in policy.overrides.items() if matches(matcher, a) or matches(matcher, b))
    operator = next(fitting, policy.default)
    if operator == "ask":
        return Suggestion(operator, None, "The choice is yours.")
    if a.hot != b.hot:
        hot, other = (a, b) if a.hot else (b, a)
        disputed = ", but a newer note disputes it" if newer_of(a, b) is other else ""
        return Suggestion(operator, hot, f"{hot.ref} is locked{disputed}.")
    if operator == "rules":
        for matcher in policy.prefer:
            if matches(matcher, a) != matches(matcher, b):
                winner = a if matches(matcher, a) else b
                return Suggestion(operator, winner, f"{winner.ref} fits the rule {matcher}.")
        return Suggestion(operator, None, "No rule tells the two apart.")
    if operator == "evidence":
        for what, of_a, of_b in (
            ("was locked by you", a.seal == "intact", b.seal == "intact"),
            ("was confirmed", a.state == State.ASSERTED, b.state == State.ASSERTED),
            ("is repeated by more notes", *support),
        ):
            if of_a != of_b:
                winner = a if of_a > of_b else b
                return Suggestion(operator, winner, f"{winner.ref} {what}.")
    newer = newer_of(a, b)
    if newer is None:
        return Suggestion(operator, None, "Their dates are equal or unknown.")
    return Suggestion(operator, newer, f"{newer.ref} is newer.")


def matches(matcher: str, memory: Memory) -> bool:
    """Tell whether a memory fits a policy's matcher, which names a tag or a pattern of refs."""
    kind, _, pattern = matcher.partition(":")
    return pattern in memory.tags if kind == "tag" else fnmatchcase(memory.ref, pattern)
