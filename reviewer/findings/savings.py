"""How many tokens a change saves an agent."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from reviewer.hosts.budget import estimate_tokens
from reviewer.hosts.host import Host, body_of
from reviewer.markdown.diff import FileChange
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash


class Saving(NamedTuple):
    at_start: int = 0  # tokens that the agent is no longer given at every start
    on_demand: int = 0  # tokens of current notes, which it reads when it wants them

    def __str__(self) -> str:
        amounts = ((self.at_start, "at every start"), (self.on_demand, "of notes"))
        saved = [f"{tokens:,} tokens {when}" for tokens, when in amounts if tokens > 0]
        return f"Saves about {' and '.join(saved)}." if saved else ""


def saving_of(stash: Stash, changes: Iterable[FileChange], retired: Iterable[Memory], loaded: Set[str]) -> Saving:
    """Return what these changes save. `loaded` are the refs that an agent is given at every start.

    All of a `retired` note counts, whether or not its file changes.
    """
    host, leaving = stash.host, {memory.ref: memory for memory in retired}
    at_start, on_demand = 0, 0
    for memory in leaving.values():
        tokens = estimate_tokens(as_text(stash.source(memory)))
        if memory.ref not in loaded:
            on_demand += tokens
        elif host.hides_retired:
            at_start += tokens
    for path, before, after in changes:
        known = stash.memories.get(host.ref_of(path) or "")
        if known and known.current and known.ref not in leaving:
            saved = _tokens_given(host, path, before) - _tokens_given(host, path, after)
            if known.ref in loaded:
                at_start += saved
            else:
                on_demand += saved
    return Saving(at_start, on_demand)


def _tokens_given(host: Host, path: str, data: bytes | None) -> int:
    """Return the tokens of a file's body, without the lines that its host cuts off."""
    budget = host.index_budget(path, data) if data else None
    return estimate_tokens(body_of(data or b"")) - estimate_tokens("\n".join(budget.cut_off if budget else ()))
