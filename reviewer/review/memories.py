"""Reading memories, and acting on them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from reviewer.hosts.host import Shelved
from reviewer.ledger.operations import Outcome
from reviewer.memory.links import Link, Links
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.review.base import Base, Target
from reviewer.search.filter import Filter
from reviewer.stash import history
from reviewer.writes import actions, claims

if TYPE_CHECKING:
    from reviewer.search.successors import Successors


class Memories(Base):
    def memories(self, query: str = "", as_of: float | None = None, known_at: float | None = None) -> list[Memory]:
        found = dict(self.stash.memories) if known_at is None else history.known_at(self.stash, known_at)
        if as_of is not None:
            found = history.true_at(self.stash, found, as_of)
        found = {ref: memory for ref, memory in found.items() if memory.kind != "index"}
        order = {state: position for position, state in enumerate(State)}
        return Filter(sorted(found.values(), key=lambda memory: (order[memory.state], memory.ref))).apply(query)

    def body(self, target: Target) -> str:
        return self.stash.document(self.memory(target)).body

    def lock(self, *targets: Target, reason: str = "") -> Outcome:
        return self.write(actions.lock(self.stash, self._each(targets), reason))

    def unlock(self, *targets: Target, reason: str = "") -> Outcome:
        return self.write(actions.unlock(self.stash, self._each(targets), reason))

    def lock_claim(self, target: Target, line: int, reason: str = "") -> Outcome:
        return self.write(claims.lock(self.stash, self.memory(target), line, reason))

    def unlock_claim(self, target: Target, line: int, reason: str = "") -> Outcome:
        return self.write(claims.unlock(self.stash, self.memory(target), line, reason))

    def contradict_claim(
        self, target: Target, line: int, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        successor = None if by is None else self.memory(by)
        return self.write(claims.contradict(self.stash, self.memory(target), line, successor, new, force, reason))

    def contradict(
        self, *targets: Target, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.retire(State.CONTRADICTED, targets, by, new, force, reason)

    def supersede(
        self, *targets: Target, by: Target | None = None, new: str = "", force: bool = False, reason: str = ""
    ) -> Outcome:
        return self.retire(State.SUPERSEDED, targets, by, new, force, reason)

    def deprecate(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.retire(State.DEPRECATED, targets, force=force, reason=reason)

    def archive(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.retire(State.ARCHIVED, targets, force=force, reason=reason)

    def retire(
        self,
        state: State,
        targets: Sequence[Target],
        by: Target | None = None,
        new: str = "",
        force: bool = False,
        reason: str = "",
    ) -> Outcome:
        successor = None if by is None else self.memory(by)
        return self.write(actions.retire(self.stash, self._each(targets), state, successor, new, force, reason))

    def restore(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        return self.write(actions.restore(self.stash, self._each(targets), force, reason))

    def successors(self, old: list[Memory]) -> "Successors":
        """The memories that could replace these, the likeliest first."""
        from reviewer.search.successors import likely_successors

        return likely_successors(self.stash, self.queue, old)

    def edit(self, target: Target, content: bytes, force: bool = False) -> Outcome:
        return self.write(actions.edit(self.stash, self.memory(target), content, force))

    def unshelve(self, ref: str) -> Outcome:
        return self.write(actions.unshelve(self.stash, ref))

    def toggle_lock(self, *targets: Target) -> Outcome:
        """Lock them, unless every one is sealed already."""
        memories = self._each(targets)
        sealed = all(memory.seal == "intact" for memory in memories)
        return self.unlock(*memories) if sealed else self.lock(*memories)

    def require_editable(self, memory: Memory, force: bool) -> None:
        """Raise now what `edit` would raise after the person has done the typing."""
        actions.confirm_hot([memory], "edit", force)

    def source(self, target: Target) -> bytes:
        return self.stash.source(self.memory(target))

    def chain(self, ref: str, among: Mapping[str, Memory] | None = None) -> list[Link]:
        """Oldest first. `among` are the memories of another moment."""
        return (self.stash.links if among is None else Links(among)).chain(ref)

    def shelved(self) -> list[Shelved]:
        return self.stash.host.shelved()

    def shelved_source(self, shelved: Shelved) -> bytes | None:
        return self.stash.folder.read(shelved.path)
