"""Rank the memories that could replace a given one, for the picker."""

from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import fuzz, process

from reviewer.compare.judge import BuiltinJudge
from reviewer.disk.cache import Cache
from reviewer.embeddings.store import Embeddings, attach_vectors
from reviewer.findings.queue import Queue
from reviewer.memory.chain import walk
from reviewer.memory.model import Memory, is_later, newer_of
from reviewer.stash.notes import load_notes
from reviewer.stash.stash import Stash
from reviewer.text.statement import FRAMING
from reviewer.text.tokens import content_keys

_MOST_READ = 30
_MOST_JUDGED = 5


class Successors(NamedTuple):
    memories: list[Memory]
    suggested: bool  # the first disputes or repeats it, and is not known to be the older


def likely_successors(stash: Stash, queue: Queue, old: list[Memory]) -> Successors:
    """Return every current memory that could replace the old ones: rivals first, then the most alike."""
    memory, candidates = old[0], _candidates(stash, old)
    scores = _likeness(stash, memory, candidates)
    closest = sorted((other for other in candidates if other.ref in scores), key=lambda other: -scores[other.ref])
    relations = _judged(stash, memory, closest[:_MOST_JUDGED]) | {
        ref: proposal.finding.relation
        for proposal in queue.about(memory.ref)
        for ref in proposal.refs
        if proposal.finding.relation != "none"
    }
    scores |= {ref: 4 if relation == "conflict" else 3 for ref, relation in relations.items()}
    related = (other for other in candidates if other.ref in relations)
    rivals = {other.ref for other in related if other.hot or not is_later(memory, other)}
    candidates.sort(key=lambda other: (other.ref not in rivals, -scores.get(other.ref, -2)))
    return Successors(candidates, bool(rivals))


def _candidates(stash: Stash, old: list[Memory]) -> list[Memory]:
    """Return the current notes, without the old ones and all that those have replaced."""
    barred = {memory.ref for memory in old}
    barred |= {ref for memory in old for ref, _ in walk(memory.ref, stash.links.predecessors)}
    current = [memory for memory in list(stash.memories.values()) if memory.current and not memory.parent]
    return [memory for memory in current if memory.kind in ("note", "main") and memory.ref not in barred]


def _likeness(stash: Stash, memory: Memory, others: list[Memory]) -> dict[str, float]:
    """Return by ref how alike the others are to a memory. Only those with the closest names are scored."""
    labels = list(map(_label, others))
    own_keys, scores = _keys(stash, memory), {}
    for _, ratio, position in process.extract(_label(memory), labels, scorer=fuzz.token_set_ratio, limit=_MOST_READ):
        other = others[position]
        keys = _keys(stash, other)
        shared_words = len(own_keys & keys) / max(1, min(len(own_keys), len(keys)))
        hints = 0.1 * bool({*memory.tags} & {*other.tags}) + 0.15 * (newer_of(memory, other) is other)
        scores[other.ref] = ratio / 200 + shared_words + hints - (other.scope != memory.scope)
    return scores


def _judged(stash: Stash, memory: Memory, others: list[Memory]) -> dict[str, str]:
    """Return by ref which others dispute or repeat the memory, since a scan may not have met the pair."""
    embeddings = Embeddings(replace(stash.settings, embeddings="lexical"), Cache(None, ""))  # loads no model
    notes = [note for note in load_notes(stash, [memory, *others]) if note.short and note.memory.scope == memory.scope]
    if not notes or notes[0].ref != memory.ref:
        return {}
    attach_vectors(embeddings, notes)
    judge = BuiltinJudge(embeddings)
    relations = {note.ref: judge.judge(notes[0], note).relation for note in notes[1:]}
    return {ref: relation for ref, relation in relations.items() if relation in ("conflict", "duplicate")}


def _label(memory: Memory) -> str:
    return f"{memory.ref.replace('-', ' ').replace('/', ' ')} {memory.description}".lower()


def _keys(stash: Stash, memory: Memory) -> set[str]:
    return {key for note in load_notes(stash, [memory]) for key in content_keys(note.body[:2000])} - FRAMING
