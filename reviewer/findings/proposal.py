"""A proposal: the change that a finding calls for, given each memory's current state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from reviewer.findings.case import Case
from reviewer.findings.finding import Anchor, Finding, NoteQuote
from reviewer.findings.hunks import PlacedHunk
from reviewer.markdown.claims import Claim, flat
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.text.visible import named

Kind = Literal[
    "retire", "merge", "supersede", "contradict", "revise", "archive", "revive", "promote", "rewrite", "deprecate",
    "repoint", "keep", "purge", "condense", "shorten", "split",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)
ID_STEM = 8  # characters of an id that name the finding; the rest say which way it is settled


class Edit(NamedTuple):
    anchor: Anchor
    text: str  # empty: the claim is cut
    replaced: tuple[tuple[str, str], ...] = ()  # values that a description or an index line may repeat


@dataclass(frozen=True)
class Proposal:
    case: Case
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
    hunks: tuple[PlacedHunk, ...] = ()  # a reader's corrections, or the places of a rule's mend
    variant: str = ""  # what its edit is worked out from, where nothing else in it says so
    find_warnings: Callable[["Proposal"], list[str]] | None = field(default=None, compare=False, repr=False)

    @property
    def finding(self) -> Finding:
        return self.case.finding

    @cached_property
    def id(self) -> str:
        """An id that changes with the kind, the sides and the hunks, so that an old listing cannot swap them."""
        within = [anchor.text for anchor in self.winning] if self.winner in self.losers else []
        within += [text for placed in self.hunks if placed.passage for text in (placed.hunk.old, placed.hunk.new)]
        within += filter(None, [self.variant])
        way = fingerprint(self.kind, self.winner.ref if self.winner else "", *(m.ref for m in self.losers), *within)
        return self.finding.id[:ID_STEM] + way[:4]

    @property
    def refs(self) -> list[str]:
        return [memory.ref for memory in self.memories]

    @property
    def retires(self) -> list[str]:
        """The refs of the current memories that accepting retires."""
        leaving = {ref for ref, _ in self.retirements}
        return [memory.ref for memory in self.losers if memory.current and memory.ref in leaving]

    @property
    def grounds(self) -> list[str]:
        """The texts that justify the edit: the other quotes, or the reason if there are none."""
        edited = {edit.anchor.text for edit in self.edits}
        quotes: Sequence[Anchor | NoteQuote] = self.winning or self.finding.quotes
        return [quote.text for quote in quotes if quote.text not in edited] or [self.finding.reason]

    @property
    def detector(self) -> str:
        """The name of the rule that found it. The attribute's name is part of the released API."""
        return self.finding.origin.rule

    @property
    def fact(self) -> str:
        """What it is about in a few words, such as "src/net/ → src/transport/", where its check says."""
        return " → ".join(filter(None, (self.finding.subject, self.finding.now))) if self.finding.subject else ""

    @property
    def is_from_reader(self) -> bool:
        return self.finding.origin.source == "reader"

    @property
    def has_corrections(self) -> bool:
        """Whether it is a reader's hunks. Once the person has written the whole note, it is one plain edit."""
        return self.is_from_reader and bool(self.hunks) and self.case.body is None

    @property
    def unsure(self) -> bool:
        return self.finding.unsure

    @property
    def warnings(self) -> list[str]:
        """Reasons for a closer look. Any of them keeps the proposal out of a bulk accept."""
        assert self.find_warnings, "only a queued proposal has warnings"
        return self.find_warnings(self)

    @property
    def undecided(self) -> bool:
        """Whether it is a conflict that has no winner yet."""
        return self.finding.relation == "conflict" and self.winner is None

    @property
    def decision_keys(self) -> tuple[str, ...]:
        return self.keys or (self.finding.id,)

    @property
    def headline(self) -> str:
        if self.finding.hosted:
            return f"{self.kind} {self.finding.hosted.path}"
        refs = list(dict.fromkeys(self.refs))
        if self.fact:
            places = f" in {named(refs)}" if self.fact not in refs else ""
            return f"{self.kind} {self.fact}{places}"
        if self.undecided:
            return " or ".join(refs) if len(refs) > 1 else f"two claims of {refs[0]}"
        if self.winner is None or len(refs) == 1:
            return f"{self.kind} {named(refs)}"
        joint = {"retire": "for", "merge": "into", "revise": "from"}.get(self.kind, "by")
        return f"{self.kind} {named([memory.ref for memory in self.losers])} {joint} {self.winner.ref}"

    def hunk_on(self, claim: Claim) -> PlacedHunk | None:
        """Return the reader's hunk that is about a claim. Of several with its wording, the nearest."""
        wording = flat(claim.text)
        about = [
            placed
            for placed in self.hunks
            if placed.passage and any(flat(keyed.claim.text) == wording for keyed in placed.passage.claims)
        ]
        return min(about, key=lambda placed: abs(placed.line - claim.line), default=None)

    def base_of(self, ref: str) -> dict[str, str]:
        """Return the text hashes that a new body for this note rests on: its own, and those of the notes that go."""
        refs = {ref, *self.retires}
        return {memory.ref: memory.text_hash for memory in self.memories if memory.ref in refs}

    def rank(self, is_loaded_at_start: bool = False) -> tuple[object, ...]:
        """Return a sort key that puts the surest and most harmful first, and then what every start loads."""
        harm = self.finding.category.harm if self.kind != "keep" else -1
        confirmed = any(memory.hot for memory in self.memories) and self.finding.relation == "conflict"
        confidence = round(self.finding.confidence, 1)
        moved = self.kind == "repoint"
        return (
            not self.finding.category.first,
            self.unsure,
            -harm,
            not is_loaded_at_start,
            not confirmed,
            -confidence,
            not moved,
            -len(self.memories),
            self.refs,
            self.finding.id,
        )
