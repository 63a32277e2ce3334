"""What a judge says of two notes, and what a judge must offer."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

from reviewer.stash.notes import Note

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
    relation: Relation
    confidence: float
    reason: str = ""
    only_a: tuple[str, ...] = ()  # claims that the other note lacks, clashing ones aside
    only_b: tuple[str, ...] = ()
    clashes: tuple[Clash, ...] = ()
    shared: tuple[tuple[str, str], ...] = ()  # claims that say the same
    unsure: bool = True  # false only where it is provable
    rule: str = ""  # the id of the rule that decided

    def reversed(self) -> "Comparison":
        clashes, shared = tuple(clash.reversed() for clash in self.clashes), tuple((b, a) for a, b in self.shared)
        return replace(self, only_a=self.only_b, only_b=self.only_a, clashes=clashes, shared=shared)


class Judge(Protocol):
    @property
    def name(self) -> str:
        """What a proposal shows as its judge."""

    def judge(self, a: Note, b: Note) -> Comparison:
        """Both notes have their vectors. Quote claims exactly, and raise `ModelError` rather than guess."""
