"""The cached results of checking notes against their project.

A note's freshness holds until the note changes, or the project changes where it looked. Then the
note is checked again, but each of its proofs that the change has not touched is kept.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from reviewer.ledger.marks import CONFIRMED
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.project.difference import Difference
from reviewer.project.history import Commit
from reviewer.project.proof import Answers, Proof, Question
from reviewer.project.repository import Repository
from reviewer.project.watch import Impact, Watch, watch_for
from reviewer.stash.freshness import Freshness, pack, unpack
from reviewer.stash.stash import Stash

_FRESHNESS, _WATCHES, _ANSWERS = "freshness", "watches", "answers"


class Checked(NamedTuple):
    """The result of checking one note, with what it rests on."""

    freshness: Freshness
    answers: Answers
    watch: Watch


class FreshnessStore:
    def __init__(self, stash: Stash, repository: Repository) -> None:
        self._stash = stash
        self._repository = repository
        self._confirmed = stash.ledger.marks(CONFIRMED)
        if (difference := repository.difference) and repository.state:
            self._carry_over(difference, repository.state)

    def load(self, memories: Sequence[Memory]) -> dict[Memory, Freshness]:
        """Return the entries that hold now."""
        return self._load(memories, self._repository.state) if self._repository.state else {}

    def known_answers(self, memories: Iterable[Memory]) -> Answers:
        """Return the answers that these notes got when they were last checked, and that hold now."""
        state = self._repository.state
        current = self._watches([memory.ref for memory in memories], state) if state else {}
        return {question: proof for _, answers in self._answers(list(current)) for question, proof in answers.items()}

    def save(self, checked: Mapping[Memory, Checked]) -> None:
        if (state := self._repository.state) and self._repository.is_readable:
            self._save_answers({memory.ref: result.answers for memory, result in checked.items()})
            self._save_watches({memory.ref: result.watch for memory, result in checked.items()}, state)
            self._save({memory: result.freshness for memory, result in checked.items()}, state)

    def _carry_over(self, difference: Difference, state: str) -> None:
        """Renew the entries and the answers that the project's change has not touched."""
        memories = [*self._stash.memories.values(), *self._stash.outside.memories.values()]
        watches = self._watches([memory.ref for memory in memories], difference.since)
        impact = Impact(difference, watches.values())
        touched = [ref for ref, watch in watches.items() if impact.touches(watch)]
        self._save_answers({ref: _untouched(answers, impact) for ref, answers in self._answers(touched)})
        self._save_watches(watches, state)
        # A lock may name a commit that the project has only now reached.
        kept = watches.keys() - {*touched, *(self._confirmed if difference.has_commits else ())}
        self._save(self._load([memory for memory in memories if memory.ref in kept], difference.since), state)

    def _load(self, memories: Sequence[Memory], state: str) -> dict[Memory, Freshness]:
        stored = dict(self._stash.cache.get(_FRESHNESS, [memory.ref for memory in memories]))
        found = ((memory, unpack(self._stamp(memory, state), stored.get(memory.ref))) for memory in memories)
        return {memory: freshness for memory, freshness in found if freshness is not None}

    def _save(self, found: Mapping[Memory, Freshness], state: str) -> None:
        entries = [(memory.ref, pack(self._stamp(memory, state), freshness)) for memory, freshness in found.items()]
        self._stash.cache.put(_FRESHNESS, entries)

    def _stamp(self, memory: Memory, state: str) -> str:
        return fingerprint(state, memory.digest, memory.seal, self._confirmed.get(memory.ref, ""))

    def _watches(self, refs: Sequence[str], state: str) -> dict[str, Watch]:
        """Return the watches of those notes whose stored answers are right for this state of the project."""
        watches, wanted = {}, fingerprint(state)
        for ref, data in self._stash.cache.get(_WATCHES, refs):
            with suppress(ValueError, TypeError):
                stamp, fields = json.loads(data)
                if stamp == wanted:
                    watches[ref] = Watch(*fields)
        return watches

    def _save_watches(self, watches: Mapping[str, Watch], state: str) -> None:
        stamp = fingerprint(state)
        self._stash.cache.put(_WATCHES, [(ref, json.dumps([stamp, watch]).encode()) for ref, watch in watches.items()])

    def _answers(self, refs: Sequence[str]) -> Iterator[tuple[str, Answers]]:
        for ref, data in self._stash.cache.get(_ANSWERS, refs):
            with suppress(ValueError, TypeError):
                yield ref, {_question(question): proof and _proof(proof) for question, proof in json.loads(data)}

    def _save_answers(self, by_ref: Mapping[str, Answers]) -> None:
        entries = [(ref, json.dumps(list(answers.items())).encode()) for ref, answers in by_ref.items()]
        self._stash.cache.put(_ANSWERS, entries)


def _untouched(answers: Answers, impact: Impact) -> Answers:
    return {question: proof for question, proof in answers.items() if not impact.touches(watch_for({question: proof}))}


def _question(stored: list[Any]) -> Question:
    return Question._make(map(_as_tuple, stored))


def _proof(stored: list[Any]) -> Proof:
    proof = Proof._make(map(_as_tuple, stored))
    return proof._replace(commit=Commit(*proof.commit)) if proof.commit else proof


def _as_tuple(field: Any) -> Any:
    return tuple(field) if isinstance(field, list) else field
