"""What a finding means now, given each memory's present state."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from reviewer.detectors.finding import Anchor, Finding
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.text.visible import named

if TYPE_CHECKING:
    from reviewer.stash.stash import Stash

Kind = Literal[
    "retire", "merge", "supersede", "contradict", "revise", "archive", "revive", "promote", "rewrite", "deprecate"
]
KINDS: tuple[Kind, ...] = get_args(Kind)
ID_STEM = 8  # characters of an id that name the finding; the rest say which way it is settled
_HARM = {"conflict": 3, "duplicate": 2, "overlap": 1, "none": 0}


class Edit(NamedTuple):
    anchor: Anchor
    text: str  # empty: the claim is cut
    replaced: tuple[tuple[str, str], ...] = ()  # values that a description or an index line may repeat


@dataclass(frozen=True)
class Proposal:
    finding: Finding
    kind: Kind
    memories: tuple[Memory, ...]  # the winner comes last
    winner: Memory | None = None
    losers: tuple[Memory, ...] = ()
    policy: str = ""  # who wins and why
    edits: tuple[Edit, ...] = ()
    retirements: tuple[tuple[str, State], ...] = ()
    winning: tuple[Anchor, ...] = ()  # the claims that hold
    keys: tuple[str, ...] = ()  # under which a rejection is kept; without any, the finding's id
    cautions: tuple[str, ...] = ()
    stash: "Stash | None" = field(default=None, compare=False, repr=False)

    @cached_property
    def id(self) -> str:
        """It changes with what accepting would do, so an id from an old listing cannot do something else."""
        within = [each.text for each in self.winning] if self.winner in self.losers else []
        way = fingerprint(self.kind, self.winner.ref if self.winner else "", *(m.ref for m in self.losers), *within)
        return self.finding.id[:ID_STEM] + way[:4]

    @property
    def refs(self) -> list[str]:
        return [memory.ref for memory in self.memories]

    @property
    def retires(self) -> list[str]:
        leaving = {ref for ref, _ in self.retirements}
        return [memory.ref for memory in self.losers if memory.current and memory.ref in leaving]

    @property
    def detector(self) -> str:
        return self.finding.detector

    @property
    def unsure(self) -> bool:
        return self.finding.unsure

    @property
    def warnings(self) -> list[str]:
        """Each keeps it out of a bulk accept."""
        from reviewer.proposals.preview import preview

        assert self.stash
        return preview(self, self.stash).warnings

    @property
    def undecided(self) -> bool:
        return self.finding.relation == "conflict" and self.winner is None

    @property
    def decision_keys(self) -> tuple[str, ...]:
        return self.keys or (self.finding.id,)

    @property
    def headline(self) -> str:
        if self.finding.external:
            return f"{self.kind} {self.finding.external['path']}"
        refs = list(dict.fromkeys(self.refs))
        if self.undecided:
            return " or ".join(refs) if len(refs) > 1 else f"two claims of {refs[0]}"
        if self.winner is None or len(refs) == 1:
            return f"{self.kind} {named(refs)}"
        joint = {"retire": "for", "merge": "into", "revise": "from"}.get(self.kind, "by")
        return f"{self.kind} {named([memory.ref for memory in self.losers])} {joint} {self.winner.ref}"

    def rank(self) -> tuple[object, ...]:
        """The surest and most harmful first: a wrong fact misleads an agent, a repeated one only costs room."""
        harm = _HARM[self.finding.relation]
        confirmed = any(memory.hot for memory in self.memories) and self.finding.relation == "conflict"
        confidence = round(self.finding.confidence, 1)
        return (self.unsure, -harm, not confirmed, -confidence, -len(self.memories), self.refs, self.finding.id)
