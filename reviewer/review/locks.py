"""Making seals hold while an agent works."""

from typing import TYPE_CHECKING

from reviewer.ledger.operations import Outcome
from reviewer.review.open_stash import Part, Target
from reviewer.text.visible import counted
from reviewer.writes import claims

if TYPE_CHECKING:
    from reviewer.locks.keeper import Keeper


class Locks(Part):
    def lock_section(self, target: Target, line: int, reason: str = "") -> Outcome:
        """Lock the heading and every claim of the section that this line is in."""
        return self._opened.write(claims.lock(self._stash, self._opened.memory(target), line, reason, section=True))

    def unlock_section(self, target: Target, line: int, reason: str = "") -> Outcome:
        return self._opened.write(claims.unlock(self._stash, self._opened.memory(target), line, reason, section=True))

    def contradict_section(
        self, target: Target, line: int, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        """Cut the section that this line is in, or put `new` in its place."""
        memory, successor = self._opened.memory(target), None if by is None else self._opened.memory(by)
        return self._opened.write(claims.contradict(self._stash, memory, line, successor, new, force, reason, True))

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
        partly = counted(sum(len(memory.sealed_claims) for memory in memories), "claim")
        only_hot = sum(memory.hot and not memory.seal for memory in memories)
        others = f" Hot but not sealed, and so not held: {only_hot:,}. `reviewer lock` seals." if only_hot else ""
        return f"holding the seals on {whole} and {partly} in {self._opened.root}.{others}"
