"""From a finding to the proposal that it means now, given each memory's present state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory, newer_of
from reviewer.memory.states import State
from reviewer.proposals.findings import Finding, Kind
from reviewer.proposals.policy import suggest
from reviewer.stash.stash import Stash
from reviewer.text.visible import named

ID_STEM = 8  # characters of an id that name the finding; the rest say which way it is settled


@dataclass(frozen=True)
class Proposal:
    finding: Finding
    kind: Kind
    memories: tuple[Memory, ...]
    winner: Memory | None = None
    losers: tuple[Memory, ...] = ()
    policy: str = ""  # who wins and why

    @cached_property
    def id(self) -> str:
        """It changes with what accepting would do, so an id from an old listing cannot do something else."""
        way = fingerprint(self.kind, self.winner.ref if self.winner else "", *(m.ref for m in self.losers))
        return self.finding.id[:ID_STEM] + way[:4]

    @property
    def refs(self) -> list[str]:
        return [memory.ref for memory in self.memories]

    @property
    def retires(self) -> list[str]:
        ending = self.kind in ("retire", "merge", "supersede", "contradict", "archive")
        return [memory.ref for memory in self.losers if memory.current] if ending else []

    @property
    def undecided(self) -> bool:
        return self.finding.relation == "conflict" and self.winner is None

    @cached_property
    def decision_keys(self) -> list[str]:
        """By text alone: a rejection holds through a lock or a rename, until one of the texts changes."""
        if self.finding.relation == "none" or not self.memories:
            return [self.finding.id]
        first = self.winner if self.winner and len(self.memories) > 2 else self.memories[0]
        return sorted({pair_key(first, other) for other in self.memories if other is not first})

    @property
    def headline(self) -> str:
        if self.finding.external:
            return f"{self.kind} {self.finding.external['path']}"
        if self.undecided:
            return " or ".join(self.refs)
        if self.winner is None:
            return f"{self.kind} {self.refs[0]}"
        joint = {"retire": "for", "merge": "into", "revise": "from"}.get(self.kind, "by")
        return f"{self.kind} {named([memory.ref for memory in self.losers])} {joint} {self.winner.ref}"

    def rank(self) -> tuple[object, ...]:
        """The surest and most harmful first: a wrong fact misleads an agent, a repeated one only costs room."""
        harm = {"conflict": 3, "duplicate": 2, "overlap": 1, "none": 0}[self.finding.relation]
        confirmed = any(memory.hot for memory in self.memories) and harm == 3
        return (
            self.finding.unsure,
            -harm,
            not confirmed,
            -round(self.finding.confidence, 1),
            -len(self.memories),
            self.refs,
        )


def pair_key(a: Memory, b: Memory) -> str:
    return fingerprint(a.scope, *sorted((a.text_hash, b.text_hash)))


def is_compared(memory: Memory) -> bool:
    """A deprecated memory is still read, since it may be folded into a newer one."""
    return (memory.current or memory.state == State.DEPRECATED) and not memory.parent


def keep_priority(memory: Memory) -> tuple[object, ...]:
    """Among notes that say the same, the one to keep."""
    return (
        memory.current,
        memory.seal == "intact",
        memory.hot,
        memory.state == State.ASSERTED,
        memory.expires is None,
        memory.since or 0,
        -len(memory.ref),
        memory.ref,
    )


def resolve(finding: Finding, stash: Stash, decided: dict[str, str]) -> Proposal | None:
    """None where a text has changed, the matter is decided, or the rules leave nothing to propose."""
    found = (stash.memories.get(ref) for ref in finding.refs)
    unchanged = [m for m, wording in zip(found, finding.wordings, strict=True) if m and m.text_hash == wording]
    if finding.external:  # checked when it is accepted, so that a stale one can still be rejected
        targets = tuple(filter(None, map(stash.memories.get, finding.refs)))
        return None if finding.id in decided else Proposal(finding, finding.kind or "rewrite", targets)
    if finding.relation == "none":
        whole = len(unchanged) == len(finding.refs) and finding.id not in decided
        return _single(finding, unchanged[0], stash) if whole else None
    members = [memory for memory in unchanged if is_compared(memory)]
    if len(members) < 2 or len({memory.scope for memory in members}) > 1:
        return None
    if finding.relation == "duplicate":
        return _retire(finding, members, decided)
    a, b = members
    if pair_key(a, b) in decided:
        return None
    return _merge(finding, members) if finding.relation == "overlap" else _conflict(finding, a, b, stash)


def _retire(finding: Finding, members: Sequence[Memory], decided: dict[str, str]) -> Proposal | None:
    with_own = [ref for ref in finding.refs if finding.own.get(ref)]
    able = [m for m in members if m.current and (m.ref in with_own or not with_own)]
    if not able:
        return None
    survivor = next((m for m in able if m.ref == finding.winner), None) or max(able, key=keep_priority)
    losers = tuple(
        m
        for m in members
        if m is not survivor and not m.hot and m.ref not in with_own and pair_key(survivor, m) not in decided
    )
    why = "holds every claim" if with_own else _why_kept(finding, survivor)
    return (
        Proposal(finding, "retire", (*losers, survivor), survivor, losers, f"{survivor.ref} {why}.") if losers else None
    )


def _merge(finding: Finding, members: Sequence[Memory]) -> Proposal | None:
    able = [memory for memory in members if memory.current]
    if not able or any(memory.hot for memory in members):
        return None

    def fitness(memory: Memory) -> tuple[object, ...]:
        """The fuller note stays, since it takes the smaller edit."""
        chosen, asserted = memory.ref == finding.winner, memory.state == State.ASSERTED
        return chosen, asserted, len(finding.own.get(memory.ref, ())), keep_priority(memory)

    survivor = max(able, key=fitness)
    losers = tuple(memory for memory in members if memory is not survivor)
    return Proposal(
        finding, "merge", (*losers, survivor), survivor, losers, f"{survivor.ref} {_why_kept(finding, survivor)}."
    )


def _why_kept(finding: Finding, survivor: Memory) -> str:
    if survivor.ref == finding.winner:
        return "was chosen to stay"
    return "is hot" if survivor.hot else "is asserted" if survivor.state == State.ASSERTED else "stays"


def _conflict(finding: Finding, a: Memory, b: Memory, stash: Stash) -> Proposal | None:
    if not (a.current and b.current) or (a.hot and b.hot):
        return None
    operator, winner, why = suggest(stash.settings.policy, a, b, finding.copies)
    policy = f"Policy {operator}: {why}"
    chosen, other = (a, b) if finding.winner == a.ref else (b, a)
    if finding.winner and not other.hot and chosen is not winner:
        winner, policy = chosen, f"{chosen.ref} was chosen, over policy {operator}."
    if winner is None:
        partly = all(finding.own.get(memory.ref) for memory in (a, b))
        return Proposal(finding, "revise" if partly else "contradict", (a, b), policy=policy)
    loser = b if winner is a else a
    replaced_in_time = newer_of(a, b) is winner and finding.kind != "contradict"
    kind: Kind = "revise" if finding.own.get(loser.ref) else "supersede" if replaced_in_time else "contradict"
    return Proposal(finding, kind, (loser, winner), winner, (loser,), policy)


def _single(finding: Finding, memory: Memory, stash: Stash) -> Proposal | None:
    kind = finding.kind
    assert kind
    if kind == "promote":
        fits = memory.current
    elif kind == "revive":
        fits = not memory.hot and is_revivable(memory, stash)
    elif kind == "archive":
        fits = (
            not memory.hot
            and memory.state == finding.state
            and (memory.expired(stash.settings.clock()) or not finding.expiry)
        )
    else:
        fits = not memory.hot and memory.current
    return Proposal(finding, kind, (memory,), None, (memory,) if kind == "archive" else ()) if fits else None


def is_revivable(memory: Memory, stash: Stash) -> bool:
    """Superseded, by notes that have all been found wrong with nothing in their place."""
    successors = [stash.memories.get(ref) for ref in stash.links.successors(memory.ref)]
    retracted = (each and each.state == State.CONTRADICTED and not each.successors for each in successors)
    return memory.state == State.SUPERSEDED and bool(successors) and all(retracted)
