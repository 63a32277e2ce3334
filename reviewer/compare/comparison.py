"""The result of comparing two notes."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

Relation = Literal["duplicate", "overlap", "conflict", "none"]
BUILTIN = "builtin"


class Clash(NamedTuple):
    """Two claims that cannot both hold, and the stretches of each that differ, where they line up."""

    a: str
    b: str
    values: tuple[tuple[str, str], ...] = ()

    def reversed(self) -> "Clash":
        return Clash(self.b, self.a, tuple((b, a) for a, b in self.values))


@dataclass(frozen=True)
class Comparison:
    """How note A relates to note B, and which claims each has of its own."""

    relation: Relation
    confidence: float
    reason: str = ""
    only_a: tuple[str, ...] = ()  # claims that would be lost if A were retired for B
    only_b: tuple[str, ...] = ()
    clashes: tuple[Clash, ...] = ()
    shared: tuple[tuple[str, str], ...] = ()  # claims that say the same
    unsure: bool = True  # false only where it is provable
    rule: str = ""  # the id of the rule that decided

    def reversed(self) -> "Comparison":
        clashes, shared = tuple(clash.reversed() for clash in self.clashes), tuple((b, a) for a, b in self.shared)
        return replace(self, only_a=self.only_b, only_b=self.only_a, clashes=clashes, shared=shared)
