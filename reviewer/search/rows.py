"""Turn search hits into labelled rows.

Each good hit starts a thread: the memories that it replaced, that replace it, or that dispute it.
Threads, and the memories in each, are ordered for the time that the question asks about.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from reviewer.memory.chain import walk
from reviewer.memory.links import Links
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.search.index import Hit
from reviewer.search.remarks import Doubt
from reviewer.search.views import Question, View

Label = Literal["current", "historical", "transition", "transition-linked", "raw"]

_MOST_SEEDS = 12
_NEAR_THE_BEST = 0.7
_AS_GOOD_AS_THE_BEST = 0.9


class Row(NamedTuple):
    memory: Memory
    label: Label
    text: str
    disputed_by: tuple[str, ...] = ()  # memories that an unreviewed conflict sets against it
    line: int = 0  # of the quoted claim
    doubts: tuple[Doubt, ...] = ()  # what pending proposals hold against the quoted text
    is_wrong: bool = False  # a reader found the claim that answers wrong

    @property
    def ref(self) -> str:
        return self.memory.ref


class Reply(NamedTuple):
    question: str
    view: View
    rows: list[Row]


class Rivalry(NamedTuple):
    """A conflict that nobody has reviewed, so that both memories are still current in their files."""

    a: str
    b: str
    winner: str  # empty: dates and policy do not tell


def seeds_of(hits: Sequence[Hit]) -> list[Hit]:
    """Return the hits that are good enough to show, on their own and beside the best."""
    relevant = [
        hit
        for hit in hits
        if hit.words >= 0.55 or hit.meaning >= 0.6 or (hit.words >= 0.25 and hit.words + hit.meaning >= 0.72)
    ]
    return [hit for hit in relevant if hit.score >= relevant[0].score * _NEAR_THE_BEST][:_MOST_SEEDS]


class Threads:
    """Orders and labels memories by their links and their unreviewed conflicts."""

    def __init__(self, memories: Mapping[str, Memory], links: Links, rivalries: Iterable[Rivalry], now: float) -> None:
        self._memories, self._links, self._now = memories, links, now
        self._rivals: defaultdict[str, set[str]] = defaultdict(set)
        self._beaten_by: defaultdict[str, set[str]] = defaultdict(set)
        for a, b, winner in rivalries:
            self._rivals[a].add(b)
            self._rivals[b].add(a)
            if winner:
                self._beaten_by[b if winner == a else a].add(winner)

    def order(
        self, seeds: Sequence[Hit], scores: Mapping[str, float], question: Question
    ) -> list[tuple[Memory, Label]]:
        """Return the memories of all threads in the order to show, each with its label."""
        threads: list[tuple[Hit, list[str]]] = []
        placed: set[str] = set()
        for seed in seeds:
            ref = seed.note.ref
            if ref not in placed:
                thread = {ref, *(other for other, _ in walk(ref, self._related))} - placed
                placed |= thread
                threads.append((seed, self._order_thread(ref, thread, scores, question)))

        def rank(thread: tuple[Hit, list[str]]) -> tuple[bool, float]:
            """Return a sort key: threads that fit the view first, and the latest of those that answer equally well."""
            seed, refs = thread
            tied = (
                seed.score >= seeds[0].score * _AS_GOOD_AS_THE_BEST
                and seed.words >= seeds[0].words * _AS_GOOD_AS_THE_BEST
            )
            wants_past = question.view in ("historical", "transition")
            fits_view = tied and self._has_ended(refs[0]) if wants_past else not self._has_ended(refs[0])
            on_topic = [ref for ref in refs if scores.get(ref, 0) >= seed.score * _NEAR_THE_BEST]
            has_history = tied and len(refs) > 1 and len(threads[0][1]) > 1
            latest = max((self._memories[ref].since or 0 for ref in on_topic), default=0) if has_history else 0
            return not fits_view, -latest

        ordered = (ref for _, refs in sorted(threads, key=rank) for ref in refs)
        return [(self._memories[ref], self._label(ref, question, scores)) for ref in ordered]

    def disputes(self, ref: str) -> tuple[str, ...]:
        """Return the memories that an unreviewed conflict sets against this one."""
        return tuple(sorted(self._rivals.get(ref, ())))

    def _order_thread(self, seed: str, thread: set[str], scores: Mapping[str, float], question: Question) -> list[str]:
        """Return a thread's refs, led by the one that held at the time that the question asks about."""
        newest_first = sorted(thread, key=lambda ref: (self._depth(ref), -(self._memories[ref].since or 0), ref))
        reached = {seed, *(ref for ref, _ in walk(seed, self._later))}
        heads = [ref for ref in newest_first if ref in reached and not self._has_ended(ref)]
        if question.view == "transition":
            return newest_first[::-1]
        if question.view == "historical":
            past = [ref for ref in newest_first if self._has_ended(ref)]
            on_topic = [ref for ref in past if scores.get(ref, 0) >= scores[seed] * _NEAR_THE_BEST] or past
            on_topic.sort(key=lambda ref: -(self._memories[ref].since or 0))
            heads = (on_topic[::-1] if question.earliest else on_topic)[:1] + heads
        return list(dict.fromkeys([*heads, *newest_first]))

    def _later(self, ref: str) -> list[str]:
        """Return the memories that replace this one, or that win a conflict with it."""
        linked = [] if self._memories[ref].current else self._links.successors(ref)
        return sorted(self._memories.keys() & {*linked, *self._beaten_by.get(ref, ())})

    def _related(self, ref: str) -> list[str]:
        near = {*self._later(ref), *self._links.predecessors(ref), *self._rivals.get(ref, ())}
        return sorted(self._memories.keys() & near)

    def _depth(self, ref: str) -> int:
        """Return how many memories come after this one in its thread."""
        return sum(1 for _ in walk(ref, self._later))

    def _is_retired(self, ref: str) -> bool:
        memory = self._memories[ref]
        return not memory.current or memory.expired(self._now)

    def _has_ended(self, ref: str) -> bool:
        return self._is_retired(ref) or ref in self._beaten_by

    def _label(self, ref: str, question: Question, scores: Mapping[str, float]) -> Label:
        if self._memories[ref].state == State.UNKNOWN:
            return "raw"
        if self._is_retired(ref):
            passed_through = ref not in scores and self._links.predecessors(ref) and self._later(ref)
            linked = question.view == "transition" and self._later(ref)
            return "transition-linked" if linked or passed_through else "historical"
        if ref in self._beaten_by:
            return "raw"
        replaces = self._links.predecessors(ref) or any(ref in winners for winners in self._beaten_by.values())
        return "transition" if question.view == "transition" and replaces else "current"
