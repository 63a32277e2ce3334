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

_READ_CLOSELY = 30
_JUDGED = 5


class Successors(NamedTuple):
    memories: list[Memory]
    suggested: bool  # the first disputes or repeats it, and is not known to be the older


def likely_successors(stash: Stash, queue: Queue, old: list[Memory]) -> Successors:
    """Return every current memory that could follow: rivals first, then the most alike."""
    memory = old[0]
    barred = {ref for each in old for ref in (each.ref, *(r for r, _ in walk(each.ref, stash.links.predecessors)))}
    current = [other for other in list(stash.memories.values()) if other.current and not other.parent]
    able = [other for other in current if other.kind in ("note", "main") and other.ref not in barred]
    close = process.extract(_label(memory), list(map(_label, able)), scorer=fuzz.token_set_ratio, limit=_READ_CLOSELY)
    own = _keys(stash, memory)
    scores = {}
    for _, ratio, position in close:
        other = able[position]
        keys = _keys(stash, other)
        shared_words = len(own & keys) / max(1, min(len(own), len(keys)))
        hints = 0.1 * bool({*memory.tags} & {*other.tags}) + 0.15 * (newer_of(memory, other) is other)
        scores[other.ref] = ratio / 200 + shared_words + hints - (other.scope != memory.scope)
    closest = sorted((each for each in able if each.ref in scores), key=lambda other: -scores[other.ref])[:_JUDGED]
    related = _judged(stash, memory, closest) | {
        ref: proposal.finding.relation
        for proposal in queue.about(memory.ref)
        for ref in proposal.refs
        if proposal.finding.relation != "none"
    }
    scores |= {ref: 4 if relation == "conflict" else 3 for ref, relation in related.items()}
    rivals = {m.ref for m in able if m.ref in related and (m.hot or not is_later(memory, m))}
    able.sort(key=lambda other: (other.ref not in rivals, -scores.get(other.ref, -2)))
    return Successors(able, bool(rivals))


def _judged(stash: Stash, memory: Memory, others: list[Memory]) -> dict[str, str]:
    """Return by ref which others dispute or repeat the memory, since a scan may not have met the pair."""
    embeddings = Embeddings(replace(stash.settings, embeddings="lexical"), Cache(None, ""))  # loads no model
    notes = [note for note in load_notes(stash, [memory, *others]) if note.short and note.memory.scope == memory.scope]
    if not notes or notes[0].ref != memory.ref:
        return {}
    attach_vectors(embeddings, notes)
    verdicts = {note.ref: BuiltinJudge(embeddings).judge(notes[0], note) for note in notes[1:]}
    return {ref: each.relation for ref, each in verdicts.items() if each.relation in ("conflict", "duplicate")}


def _label(memory: Memory) -> str:
    return f"{memory.ref.replace('-', ' ').replace('/', ' ')} {memory.description}".lower()


def _keys(stash: Stash, memory: Memory) -> set[str]:
    return {key for note in load_notes(stash, [memory]) for key in content_keys(note.body[:2000])} - FRAMING
