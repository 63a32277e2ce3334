"""The cached freshness of notes. An entry holds until its note changes, or the project changes where it looked."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress

from reviewer.ledger.marks import CONFIRMED
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.project.difference import Difference
from reviewer.project.repository import Repository
from reviewer.project.watch import Watch, untouched
from reviewer.stash.freshness import Freshness, pack, unpack
from reviewer.stash.stash import Stash

_FRESHNESS, _WATCHES = "freshness", "watches"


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

    def save(self, found: Mapping[Memory, Freshness], watches: Mapping[Memory, Watch]) -> None:
        """Store what was found. An entry without a watch holds only until the project's next change."""
        if (state := self._repository.state) and self._repository.is_readable:
            self._stash.cache.put(_WATCHES, [(m.ref, json.dumps(watches.get(m)).encode()) for m in found])
            self._save(found, state)

    def _carry_over(self, difference: Difference, state: str) -> None:
        """Renew the entries that the project's change has not touched."""
        stash, watches = self._stash, {}
        earlier = self._load([*stash.memories.values(), *stash.outside.memories.values()], difference.since)
        for ref, data in stash.cache.get(_WATCHES, [memory.ref for memory in earlier]):
            with suppress(ValueError, TypeError):
                watches[ref] = Watch(*json.loads(data))
        # A lock may name a commit that the project has only now reached.
        kept = untouched(watches, difference).difference(self._confirmed if difference.has_commits else ())
        self._save({memory: freshness for memory, freshness in earlier.items() if memory.ref in kept}, state)

    def _load(self, memories: Sequence[Memory], state: str) -> dict[Memory, Freshness]:
        stored = dict(self._stash.cache.get(_FRESHNESS, [memory.ref for memory in memories]))
        found = ((memory, unpack(self._stamp(memory, state), stored.get(memory.ref))) for memory in memories)
        return {memory: freshness for memory, freshness in found if freshness is not None}

    def _save(self, found: Mapping[Memory, Freshness], state: str) -> None:
        entries = [(memory.ref, pack(self._stamp(memory, state), freshness)) for memory, freshness in found.items()]
        self._stash.cache.put(_FRESHNESS, entries)

    def _stamp(self, memory: Memory, state: str) -> str:
        return fingerprint(state, memory.digest, memory.seal, self._confirmed.get(memory.ref, ""))
