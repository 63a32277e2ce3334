"""The likeliest successors of a memory, for the picker."""

from typing import NamedTuple

from reviewer.judges.rules.statement import FRAMING
from reviewer.memory.chain import walk
from reviewer.memory.model import Memory, newer_of
from reviewer.proposals.queue import Queue
from reviewer.stash.notes import load_notes
from reviewer.stash.stash import Stash
from reviewer.text.tokens import content_keys

_READ_CLOSELY = 30
_LIKELY_FROM = 0.7  # a third of the words in common, and labels that are a little alike


class Successors(NamedTuple):
    memories: list[Memory]
    suggested: bool  # the first is close enough to be offered as the answer


def likely_successors(stash: Stash, queue: Queue, old: list[Memory]) -> Successors:
    """Every current memory that could follow: rivals in a pending proposal first, then the most alike."""
    from rapidfuzz import fuzz, process

    memory = old[0]
    barred = {ref for each in old for ref in (each.ref, *(r for r, _ in walk(each.ref, stash.links.predecessors)))}
    able = [
        m
        for m in list(stash.memories.values())
        if m.current and m.kind != "index" and not m.parent and m.ref not in barred
    ]
    close = process.extract(_label(memory), list(map(_label, able)), scorer=fuzz.token_set_ratio, limit=_READ_CLOSELY)
    own = _keys(stash, memory)
    scores = {}
    for _, ratio, position in close:
        other = able[position]
        keys = _keys(stash, other)
        score = (
            ratio / 200
            + len(own & keys) / max(1, min(len(own), len(keys)))
            + 0.1 * bool({*memory.tags} & {*other.tags})
        )
        scores[other.ref] = score + 0.15 * (newer_of(memory, other) is other) - (other.scope != memory.scope)
    for proposal in queue.about(memory.ref):
        scores |= dict.fromkeys(proposal.refs, 4 if proposal.finding.relation == "conflict" else 3)
    able.sort(key=lambda other: -scores.get(other.ref, -2))
    return Successors(able, bool(able) and scores.get(able[0].ref, 0) >= _LIKELY_FROM)


def _label(memory: Memory) -> str:
    return f"{memory.ref.replace('-', ' ').replace('/', ' ')} {memory.description}".lower()


def _keys(stash: Stash, memory: Memory) -> set[str]:
    return {key for note in load_notes(stash, [memory]) for key in content_keys(note.body[:2000])} - FRAMING
