"""What a finding means now, given each memory's present state."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from reviewer.findings.finding import Anchor, Evidence, Finding
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.text.visible import named

if TYPE_CHECKING:
    from reviewer.stash.stash import Stash

Kind = Literal[
    "retire", "merge", "supersede", "contradict", "revise", "archive", "revive", "promote", "rewrite", "deprecate",
    "repoint", "keep", "purge", "condense",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)
ID_STEM = 8  # characters of an id that name the finding; the rest say which way it is settled
_HARM = {"conflict": 4, "duplicate": 2, "overlap": 1, "none": 0}
_HARM |= {"secret": 6, "hidden_instruction": 6, "merge_markers": 5, "stale_citation": 3}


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
    in_place: bool = False  # one mend in several places, and not a choice between two sides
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
    def grounds(self) -> list[str]:
        """The evidence, less the claims that it edits. Where that is the project, the reason says it."""
        edited = {edit.anchor.text for edit in self.edits}
        quotes: Sequence[Anchor | Evidence] = self.winning or self.finding.evidence
        return [each.text for each in quotes if each.text not in edited] or [self.finding.reason]

    @property
    def detector(self) -> str:
        return self.finding.detector

    @property
    def fact(self) -> str:
        """What it is about in a few words, such as "src/net/ → src/transport/", where its detector says."""
        return self.finding.details.get("fact", "")

    @property
    def unsure(self) -> bool:
        return self.finding.unsure

    @property
    def warnings(self) -> list[str]:
        """Each keeps it out of a bulk accept."""
        from reviewer.findings.preview import preview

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
        if self.fact:
            return f"{self.kind} {self.fact} in {named(refs)}"
        if self.undecided:
            return " or ".join(refs) if len(refs) > 1 else f"two claims of {refs[0]}"
        if self.winner is None or len(refs) == 1:
            return f"{self.kind} {named(refs)}"
        joint = {"retire": "for", "merge": "into", "revise": "from"}.get(self.kind, "by")
        return f"{self.kind} {named([memory.ref for memory in self.losers])} {joint} {self.winner.ref}"

    def rank(self) -> tuple[object, ...]:
        """The surest and most harmful first: a wrong fact misleads an agent, a repeated one only costs room."""
        harm = _HARM.get(self.finding.kind, _HARM[self.finding.relation]) if self.kind != "keep" else -1
        confirmed = any(memory.hot for memory in self.memories) and self.finding.relation == "conflict"
        confidence = round(self.finding.confidence, 1)
        moved = self.kind == "repoint"
        return (
            self.unsure,
            -harm,
            not confirmed,
            -confidence,
            not moved,
            -len(self.memories),
            self.refs,
            self.finding.id,
        )
