"""Checking memories against the project that they describe."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from reviewer.ledger.marks import CONFIRMED
from reviewer.memory.model import Memory
from reviewer.review.open_stash import Part, Target
from reviewer.stash.freshness import Freshness, StaleCitation

if TYPE_CHECKING:
    from reviewer.stash.verifier import Verifier


class Code(Part):
    """Checks what memories cite against the project's code and history."""

    def verify(self) -> list[StaleCitation]:
        """Return the citations of current memories that have moved or are gone, except those kept as history."""
        from reviewer.findings.keys import history_key

        verifier, decided, memories = self._verifier(), self._queue.decided(), dict(self._stash.memories)
        stale = [citation for freshness in verifier.of_current().values() for citation in freshness.stale]
        self._stash.ledger.notices.extend(verifier.notices)
        if decided:
            return [
                citation
                for citation in stale
                if history_key(memories[citation.ref], citation.claim, citation.name) not in decided
            ]
        return stale

    def freshness(self, *targets: Target) -> dict[str, Freshness]:
        """Return the freshness of these memories, or of every current one, by ref.

        It runs git, so keep it off a screen's thread.
        """
        verifier = self._verifier()
        return verifier.of(self._opened.named(targets)) if targets else verifier.of_current()

    def stalest_first(self, memories: Iterable[Memory]) -> list[tuple[Memory, Freshness]]:
        """Return these memories, each with its freshness, the stalest first."""
        verifier = self._verifier()
        known = verifier.of_current()
        self._stash.ledger.notices.extend(verifier.notices)
        pairs = ((memory, known.get(memory.ref, Freshness())) for memory in memories)
        return sorted(pairs, key=lambda pair: pair[1].rank)

    def confirmed_at(self, target: Target) -> str | None:
        """Return the project's commit at the time when the memory was locked as a whole, if it is known."""
        memory = self._opened.memory(target)
        commits: dict[str, str] = json.loads(self._stash.ledger.mark(CONFIRMED, memory.ref) or "{}")
        return commits.get("") if memory.seal else None

    def _verifier(self) -> "Verifier":
        from reviewer.stash.verifier import Verifier

        return Verifier(self._stash, self._opened.report)
