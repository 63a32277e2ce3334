"""Answer a question with labelled rows, and say which layer is at fault for a wrong answer."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from reviewer.compare.judge import BuiltinJudge
from reviewer.embeddings.store import Embeddings, attach_vectors
from reviewer.findings.keys import claims_key, pair_key
from reviewer.findings.policy import suggest
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.memory.links import Links
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.search.index import Hit, Index
from reviewer.search.passages import best_passages
from reviewer.search.remarks import doubts_on
from reviewer.search.rows import Label, Reply, Rivalry, Row, Threads, seeds_of
from reviewer.search.views import View, read_question
from reviewer.stash import history
from reviewer.stash.stash import Stash

_MOST_ROWS = 12
_RIVALS_CHECKED = 6
_MOST_RIVALS = 50
_SHORT_BODY = 400


class Diagnosis(NamedTuple):
    """The reason why an expected memory is not the answer."""

    layer: Literal["bank", "retrieval", "answer", "none"]
    message: str

    @property
    def place(self) -> str:
        """The layer, by the name that the user knows."""
        return "memories" if self.layer == "bank" else self.layer


class Searcher:
    """Answers questions over one stash, and keeps what it has read for the next one."""

    def __init__(self, stash: Stash, queue: Queue, embeddings: Embeddings) -> None:
        self._stash = stash
        self._queue = queue
        self._embeddings = embeddings
        self._judge = BuiltinJudge(embeddings)
        self.index = Index(stash, embeddings)

    def ask(
        self,
        question: str,
        view: View | None = None,
        scope: Sequence[str] = (),
        as_of: float | None = None,
        known_at: float | None = None,
    ) -> Reply:
        """Return the memories that answer a question, as they stood or were known at a moment if given."""
        stash = self._stash
        asked = read_question(question)
        asked = asked._replace(view=view or asked.view)
        memories = _searched(stash, scope, as_of, known_at)
        subject = asked.subject or question
        hits = best_passages(self.index.search(memories, subject), subject, self._embeddings)
        is_past = as_of is not None or known_at is not None
        seeds = seeds_of(hits) if is_past else self._seeds(hits)
        rivalries = self._rivalries(seeds, memories, is_past)
        now = next(moment for moment in (as_of, known_at, stash.settings.clock()) if moment is not None)
        links = Links(memories) if is_past else stash.links
        threads = Threads(memories, links, rivalries, now)
        by_ref = {hit.note.ref: hit for hit in hits}
        wants_present = asked.view in ("current", "neutral")
        rows = [
            self._row(memory, label, by_ref.get(memory.ref), threads.disputes(memory.ref), is_past)
            for memory, label in threads.order(seeds, {ref: hit.score for ref, hit in by_ref.items()}, asked)
            if not (wants_present and memory.state == State.ARCHIVED)  # it is only a way to its successor
        ]
        if wants_present:
            rows = _wrong_ones_later(rows)
        return Reply(question, asked.view, rows[:_MOST_ROWS])

    def diagnose(self, reply: Reply, expected: Memory, answer: str | None = None) -> Diagnosis:
        """Return the first layer that keeps the expected memory from being the answer."""
        ref, refs = expected.ref, [row.ref for row in reply.rows]
        if fault := self._fault_in_memories(reply, expected):
            return Diagnosis("bank", fault)
        if ref not in refs or (refs[0] != ref and reply.view != "transition"):
            place = f"ranks it {refs.index(ref) + 1}, below {refs[0]}" if ref in refs else "does not find it"
            advice = "Put the question's words in its description."
            return Diagnosis("retrieval", f"{ref} is in order, but search {place}. {advice}")
        if answer is not None:
            from reviewer.search.answer import cited, warnings

            if ref not in cited(answer, reply) or warnings(answer, reply):
                fault = f"{ref} was the first row, and the answer does not keep to it."
                return Diagnosis("answer", f"{fault} Try another model.")
        return Diagnosis("none", f"{ref} comes first. If the agent still answers wrongly, the fault is in its answer.")

    def _fault_in_memories(self, reply: Reply, expected: Memory) -> str:
        ref, now = expected.ref, self._stash.settings.clock()
        if reply.view in ("current", "neutral") and (not expected.current or expected.expired(now)):
            state = "expired" if expected.current else expected.state
            return f"{ref} is {state}, so it is not offered as true. If it is true, restore or edit it."
        rivals = next((list(row.disputed_by) for row in reply.rows if row.ref == ref), None)
        if rivals is None:
            rivals = [row.ref for row in reply.rows[:3] if self._conflict_between(expected, row.memory)]
        if rivals:
            return f"{ref} and {rivals[0]} conflict, and both are still current. Contradict the wrong one."
        if reply.view == "historical" and expected.current and [row.ref for row in reply.rows[:1]] != [ref]:
            return f"The question is about the past, but {ref} is still {expected.state}. Supersede it."
        return ""

    def _conflict_between(self, a: Memory, b: Memory) -> bool:
        """Return whether two short notes clash over a claim that nobody has decided on."""
        notes = [*self.index.notes([a]), *self.index.notes([b])]
        if len(notes) < 2:
            return False
        first, second = notes
        decided = self._queue.decided()
        if first.memory.scope != second.memory.scope or not (first.short and second.short):
            return False
        attach_vectors(self._embeddings, notes)
        clashes = () if pair_key(first.memory, second.memory) in decided else self._judge.judge(first, second).clashes
        return any(claims_key("conflict", first.memory, (clash.a, clash.b)) not in decided for clash in clashes)

    def _seeds(self, hits: Sequence[Hit]) -> list[Hit]:
        """Return the hits to show. One that a reader found wrong does not set the bar for the others."""
        seeds = seeds_of(hits)
        if wrong := {hit.note.ref for hit in seeds if self._is_wrong(hit.note.ref, hit.text)}:
            others = seeds_of([hit for hit in hits if hit.note.ref not in wrong])
            shown = {hit.note.ref for hit in (*seeds, *others)}
            return [hit for hit in hits if hit.note.ref in shown]
        return seeds

    def _is_wrong(self, ref: str, text: str) -> bool:
        return any(doubt.kind == "wrong" for doubt in doubts_on(self._queue, ref, text))

    def _rivalries(self, seeds: Sequence[Hit], memories: Mapping[str, Memory], is_past: bool) -> list[Rivalry]:
        """Return the conflicts over the claims that were hit: pending ones, and any that no scan has met."""
        pending = {} if is_past else self._pending_conflicts(seeds, memories)
        rivalries = []
        for proposal in pending.values():
            *others, last = proposal.refs
            rivalries += [Rivalry(other, last, last if proposal.winner else "") for other in others if other != last]
        return [*rivalries, *self._unscanned_rivalries(seeds, memories, pending)]

    def _pending_conflicts(
        self, seeds: Sequence[Hit], memories: Mapping[str, Memory]
    ) -> dict[frozenset[str], Proposal]:
        """Return the proposals that dispute the hit claims or their rivals, by the refs that each is about."""
        hit_texts = {hit.note.ref: hit.text for hit in seeds}
        conflicts: dict[frozenset[str], Proposal] = {}
        to_visit = list(hit_texts)
        for ref in to_visit:
            for proposal in self._queue.about(ref):
                finding, refs = proposal.finding, frozenset(proposal.refs)
                is_rivalry = finding.relation == "conflict" and len(refs) > 1 and refs <= memories.keys()
                own = (anchor for anchor in finding.anchors if anchor.ref == ref)
                is_on_hit = any(anchor.alone or anchor.text == hit_texts.get(ref, anchor.text) for anchor in own)
                if is_rivalry and is_on_hit and refs not in conflicts:
                    conflicts[refs] = proposal
                    unvisited = [other for other in proposal.refs if other not in to_visit]
                    to_visit += unvisited[: _MOST_RIVALS - len(to_visit)]
        return conflicts

    def _unscanned_rivalries(
        self, seeds: Sequence[Hit], memories: Mapping[str, Memory], known: Container[frozenset[str]]
    ) -> Iterator[Rivalry]:
        """Yield the conflicts among the best hits that have no proposal yet."""
        current = [hit for hit in seeds[:_RIVALS_CHECKED] if memories[hit.note.ref].current]
        for first, second in combinations(current, 2):
            one, other = memories[first.note.ref], memories[second.note.ref]
            if frozenset((one.ref, other.ref)) not in known and self._conflict_between(one, other):
                verdict = self._judge.judge(first.note, second.note)
                if first.text not in verdict.only_a or second.text not in verdict.only_b:
                    winner = suggest(self._stash.settings.policy, one, other).winner
                    yield Rivalry(one.ref, other.ref, winner.ref if winner else "")

    def _row(self, memory: Memory, label: Label, hit: Hit | None, rivals: tuple[str, ...], is_past: bool) -> Row:
        text = self._text(memory, hit)
        doubts = () if is_past else tuple(dict.fromkeys(doubts_on(self._queue, memory.ref, text)))
        # A short note is quoted whole, and its wrong claim may not be the one that answers.
        is_wrong = bool(doubts) and self._is_wrong(memory.ref, hit.text if hit else text)
        return Row(memory, label, text, rivals, hit.note.claims[hit.claim].line if hit else 0, doubts, is_wrong)

    def _text(self, memory: Memory, hit: Hit | None) -> str:
        """Return what a row shows: all of a short note, and the best passage of a long one."""
        for note in self.index.notes([memory]):
            if len(note.body) <= _SHORT_BODY and memory.kind == "note":
                return note.body.strip() or memory.description
        return (hit.quote or hit.text) if hit else memory.description


def _wrong_ones_later(rows: list[Row]) -> list[Row]:
    """Put the answers that a reader found wrong behind the other current ones, and leave the rest in place."""
    current = iter(sorted((row for row in rows if row.memory.current), key=lambda row: row.is_wrong))
    return [next(current) if row.memory.current else row for row in rows]


def _searched(stash: Stash, scope: Sequence[str], as_of: float | None, known_at: float | None) -> dict[str, Memory]:
    """Return the memories to search, by ref. Instruction files count only where there is no note."""
    memories = dict(stash.memories) if known_at is None else history.known_at(stash, known_at)
    if as_of is not None:
        memories = _as_they_stood(stash, memories, as_of)
    memories = {ref: m for ref, m in memories.items() if _in_scope(m, scope) and not m.parent}
    return {ref: m for ref, m in memories.items() if m.in_stash} or memories


def _in_scope(memory: Memory, scope: Sequence[str]) -> bool:
    """Return False only if the memory names another user, agent, run, channel or store."""
    own = f" {memory.scope} "
    return all(f" {term} " in own or f" {term.partition('=')[0]}=" not in own for term in scope)


def _as_they_stood(stash: Stash, memories: dict[str, Memory], moment: float) -> dict[str, Memory]:
    """Return the memories that had begun by that moment. Those still true then count as current."""
    true_then = history.true_at(stash, memories, moment)
    return {
        ref: memory._replace(state=State.ACTIVE) if ref in true_then and not memory.current else memory
        for ref, memory in memories.items()
        if memory.since is not None and memory.since <= moment
    }
