"""Making seals hold while an agent works."""

from typing import TYPE_CHECKING

from reviewer.review.open_stash import Part
from reviewer.text.visible import counted

if TYPE_CHECKING:
    from reviewer.locks.keeper import Keeper


class Locks(Part):
    def keep_seals(self) -> "Keeper":
        from reviewer.locks.keeper import Keeper

        self._opened.refresh()
        return Keeper(self._stash)

    def caution_on_locks(self) -> str:
        """Empty unless something is hot on a host that ignores that."""
        is_relied_on = any(memory.hot for memory in list(self._stash.memories.values()))
        return self._stash.host.caution_on_locks() if is_relied_on else ""

    def what_is_sealed(self) -> str:
        memories = list(self._stash.memories.values())
        whole = counted(sum(bool(memory.seal) for memory in memories), "memory", "memories")
        claims = counted(sum(len(memory.sealed_claims) for memory in memories), "claim")
        only_hot = sum(memory.hot and not memory.seal for memory in memories)
        others = f" Hot but not sealed, and so not held: {only_hot:,}. `reviewer lock` seals." if only_hot else ""
        return f"holding the seals on {whole} and {claims} in {self._opened.root}.{others}"
