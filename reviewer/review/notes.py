"""Reading memories, and acting on them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from reviewer.hosts.host import Shelved
from reviewer.ledger.operations import Outcome
from reviewer.memory.links import Link, Links
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.review.open_stash import Part, Target
from reviewer.search.filter import Bodies, filtered
from reviewer.stash import history
from reviewer.writes import actions

if TYPE_CHECKING:
    from reviewer.search.successors import Successors


class Notes(Part):
    """Lists, reads, edits and retires whole memories."""

    def listed(
        self, query: str, as_of: float | None, known_at: float | None, bodies: Bodies, instructions: bool = False
    ) -> list[Memory]:
        """Return the memories that match a query, by state and then by ref. Only today's text is searched."""
        found = dict(self._stash.memories) if known_at is None else history.known_at(self._stash, known_at)
        if as_of is not None:
            found = history.true_at(self._stash, found, as_of)
        order = {state: position for position, state in enumerate(State)}
        instructions = instructions or self._stash.is_instructions_alone
        notes = (memory for memory in found.values() if memory.kind != "index" and (instructions or memory.in_stash))
        ordered = sorted(notes, key=lambda memory: (memory.is_instructions, order[memory.state], memory.ref))
        return filtered(ordered, query, bodies if as_of is None and known_at is None else None)

    def retire(
        self,
        state: State,
        targets: Sequence[Target],
        by: Target | None = None,
        new: str = "",
        force: bool = False,
        reason: str = "",
    ) -> Outcome:
        """Give memories a retired state. `by` names their successor, or `new` is the text of a new one."""
        successor = None if by is None else self._opened.memory(by)
        return self._opened.write(
            actions.retire(self._stash, self._opened.named(targets), state, successor, new, force, reason)
        )

    def successors(self, old: list[Memory]) -> "Successors":
        """Return the memories that could replace these, the likeliest first."""
        from reviewer.search.successors import likely_successors

        return likely_successors(self._stash, self._queue, old)

    def edit(self, target: Target, content: bytes, force: bool = False) -> Outcome:
        return self._opened.write(actions.edit(self._stash, self._opened.memory(target), content, force))

    def unshelve(self, ref: str) -> Outcome:
        return self._opened.write(actions.unshelve(self._stash, ref))

    def toggle_lock(self, *targets: Target) -> Outcome:
        """Lock these memories, or unlock them if every one is sealed already."""
        memories = self._opened.named(targets)
        sealed = all(memory.seal == "intact" for memory in memories)
        action = actions.unlock if sealed else actions.lock
        return self._opened.write(action(self._stash, memories, ""))

    def require_editable(self, memory: Memory, force: bool) -> None:
        """Raise now what `edit` would raise after the person has done the typing."""
        actions.confirm_hot([memory], "edit", force)

    def source(self, target: Target) -> bytes:
        return self._stash.source(self._opened.memory(target))

    def chain(self, ref: str, among: Mapping[str, Memory] | None = None) -> list[Link]:
        """Return the chain of successors that a memory is in, oldest first.

        `among` are the memories of another moment.
        """
        return (self._stash.links if among is None else Links(among)).chain(ref)

    def shelved(self) -> list[Shelved]:
        return self._stash.host.shelved()

    def shelved_source(self, shelved: Shelved) -> bytes | None:
        return self._stash.folder.read(shelved.path)
