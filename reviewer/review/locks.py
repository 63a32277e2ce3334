"""Listing locks, and keeping locked text in place while an agent works."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from reviewer.findings.problem import Problem
from reviewer.ledger.operations import Outcome
from reviewer.locks import acknowledging
from reviewer.locks.acknowledging import RunProblems
from reviewer.review.open_stash import Part, Target
from reviewer.text.visible import counted
from reviewer.writes import claims

if TYPE_CHECKING:
    from reviewer.locks.keeper import Keeper
    from reviewer.locks.listing import LockRow

__all__ = ["Locks", "RunProblems"]
_MOST_TOLD = 3


class Locks(Part):
    """Lists and suggests locks, acts on whole sections, and holds the seals during a run."""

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
        """Start guarding the sealed text, and return the keeper that puts it back."""
        from reviewer.locks.keeper import Keeper

        self._opened.refresh()
        return Keeper(self._stash)

    def caution_on_locks(self) -> str:
        """Return a warning if a memory is hot on a host that ignores that, and else ""."""
        is_relied_on = any(memory.hot for memory in list(self._stash.memories.values()))
        return self._stash.host.caution_on_locks() if is_relied_on else ""

    def sort_for_run(self, problems: Iterable[Problem]) -> RunProblems:
        """Sort what `check` found into what stops a run, and what the person has acknowledged."""
        return acknowledging.sort_for_run(self._stash, self._queue, problems)

    def acknowledge(self, problems: Iterable[Problem]) -> Outcome:
        """Make these the only problems that no longer stop a run. With none given, all stop it again."""
        return self._opened.write(acknowledging.acknowledge(self._stash, self.sort_for_run(problems)))

    def listed(self) -> "list[LockRow]":
        """Return every lock, with whether it is intact, broken or stale. It reads the project."""
        from reviewer.locks.listing import locks_in

        return locks_in(self._stash)

    def suggestions(self) -> "list[LockRow]":
        """Return the claims that are worth locking."""
        from reviewer.locks.listing import worth_locking

        return worth_locking(self._stash)

    def lock_suggested(self) -> Outcome:
        return self._opened.write(
            claims.lock_all(self._stash, [(row.ref, row.line or 0, row.text) for row in self.suggestions()])
        )

    def before_a_run(self) -> Iterator[str]:
        """Yield what a person should know as a run starts: what is held, which locks are stale, and what to lock."""
        yield self.what_is_sealed()
        for rows in ([row for row in self.listed() if row.state == "stale"], self.suggestions()):
            label = "stale lock, held all the same" if rows and rows[0].state == "stale" else "worth locking"
            yield from (f"{label}: {row}" for row in rows[:_MOST_TOLD])
            if len(rows) > _MOST_TOLD:
                yield f"`reviewer locks` lists {len(rows) - _MOST_TOLD:,} more."

    def what_is_sealed(self) -> str:
        """Return a line that counts the sealed memories and claims, for the start of a run."""
        memories = list(self._stash.memories.values())
        whole = counted(sum(bool(memory.seal) for memory in memories), "memory", "memories")
        partly = counted(sum(len(memory.sealed_claims) for memory in memories), "claim")
        only_hot = sum(memory.hot and not memory.seal for memory in memories)
        others = (
            f" Only marked in the header, and not held: {only_hot:,}. `reviewer lock` holds one." if only_hot else ""
        )
        return f"holding the locks on {whole} and {partly} in {self._opened.root}.{others}"
