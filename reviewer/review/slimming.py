"""Making the memory smaller: sizes, what can go, and what the agents' start costs."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.findings import categories
from reviewer.findings.proposal import Proposal
from reviewer.findings.savings import Saving
from reviewer.hosts.budget import BYTES_PER_TOKEN
from reviewer.ledger.operations import Outcome
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.review.open_stash import OpenStash, Part, Target
from reviewer.search.filter import filtered
from reviewer.writes import actions

__all__ = ["Offer", "Saving", "Size", "Slimming", "makes_smaller"]

_SLIMMING = (categories.INDEX_TOO_LONG, categories.LONG_INDEX_LINES, categories.PROMOTED_CHAT)


class Size(NamedTuple):
    """How large a memory is, and whether it is loaded at every start."""

    tokens: int = 0  # of the whole file
    at_start: bool = False  # some agent is given it at every start

    def __str__(self) -> str:
        return f"{self.tokens:,} tokens{' at start' if self.at_start else ''}"

    def rank(self, loaded_first: bool) -> tuple[bool, int]:
        """Return a sort key for the largest first. With `loaded_first`, what is loaded at the start leads."""
        return loaded_first and not self.at_start, -self.tokens


class Offer(NamedTuple):
    """A proposal with the tokens that accepting it saves."""

    proposal: Proposal
    saving: Saving


class Slimming(Part):
    """Measures memories, lists the proposals that make them smaller, and moves text out of the agent's way."""

    def __init__(self, opened: OpenStash) -> None:
        super().__init__(opened)
        self._start_before: dict[str, int] | None = None

    def watch_start_costs(self) -> None:
        """Remember what each agent's start costs, for `start_costs` to compare with."""
        # It is measured just before the first write, so that opening a stash takes no longer.
        self._opened.before_write.append(self._measure_once)

    def _measure_once(self) -> None:
        if self._start_before is None:
            self._start_before = self.start_tokens()

    def sizes(self, memories: Iterable[Memory] | None = None) -> dict[str, Size]:
        """Return the size of these memories, or of all, by ref. No note is read."""
        from reviewer.loads.survey import loaded_at_start

        stash, found = self._stash, {}
        at_start = loaded_at_start(stash)
        for memory in list(stash.memories.values() if memories is None else memories):
            with suppress(OSError, Refused):
                tokens = math.ceil(stash.file_of(memory).stat().st_size / BYTES_PER_TOKEN)
                found[memory.ref] = Size(tokens, memory.ref in at_start)
        return found

    def ranked(self, memories: list[Memory], query: str, loaded_first: bool) -> dict[Memory, Size]:
        """Return these memories, and the indexes that match the query, with their sizes. The largest leads."""
        indexes = [memory for memory in sorted(self._stash.memories.values()) if memory.kind == "index"]
        listed = [*memories, *filtered(indexes, query, None)]
        known = self.sizes(listed)
        sizes = {memory: known.get(memory.ref, Size()) for memory in listed}
        return dict(sorted(sizes.items(), key=lambda item: item[1].rank(loaded_first)))

    def proposals(self) -> list[Proposal]:
        """Return the pending proposals that make the memory smaller, without working out what they save.

        Those on files that are loaded at every start lead, and then those on the largest notes.
        """
        found = [proposal for proposal in self._queue.pending() if makes_smaller(proposal)]
        sizes = self.sizes(proposal.memories[0] for proposal in found)
        return sorted(found, key=lambda proposal: sizes.get(proposal.refs[0], Size()).rank(loaded_first=True))

    def saving(self, proposal: Proposal) -> Saving:
        from reviewer.findings.preview import preview

        return preview(proposal, self._stash, self._queue.loaded_at_start()).saving

    def offers(self) -> list[Offer]:
        """Return those proposals with their savings. The one that saves most at every start leads."""
        offers = (Offer(proposal, self.saving(proposal)) for proposal in self.proposals())
        return sorted(offers, key=lambda offer: offer.saving, reverse=True)

    def move_section(self, target: Target, line: int, force: bool = False) -> Outcome:
        """Move the section around a line into a new note. A pointer stays behind."""
        from reviewer.writes.moving import move_section

        return self._opened.write(move_section(self._stash, self._opened.memory(target), line, force))

    def put_away(self, *targets: Target, force: bool = False, reason: str = "") -> Outcome:
        """Archive notes, and move them where a search of the folder does not find them."""
        return self._opened.write(actions.put_away(self._stash, self._opened.named(targets), force, reason))

    def archived_in_reach(self) -> list[Memory]:
        """Return the archived notes that a search of the folder still finds."""
        from reviewer.writes.putting_away import is_in_reach

        archived = (memory for memory in sorted(self._stash.memories.values()) if memory.state == State.ARCHIVED)
        return [memory for memory in archived if memory.kind == "note" and is_in_reach(self._stash.host, memory)]

    def start_tokens(self) -> dict[str, int]:
        """Return what each agent is given at every start, in tokens."""
        from reviewer.loads.survey import start_tokens

        return start_tokens(self._stash)

    def start_costs(self) -> list[str]:
        """Return a line for each agent whose start costs more or less than before the first write."""
        if (before := self._start_before) is None:
            return []
        now = self.start_tokens()
        changed = [agent for agent in now if now[agent] != before.get(agent, 0)]
        if not changed and now:
            at_most = " at most" if len(now) > 1 else ""
            return [f"The start costs what it did: about {max(now.values()):,} tokens{at_most}."]
        return [
            f"{agent} now starts with about {now[agent]:,} tokens; it was {before.get(agent, 0):,}."
            for agent in changed
        ]


def makes_smaller(proposal: Proposal) -> bool:
    """Tell whether a proposal is there to make the memory smaller, rather than to correct it."""
    finding = proposal.finding
    is_repeat = finding.relation in ("duplicate", "overlap")
    is_cut = proposal.kind in ("archive", "condense")
    return not finding.hosted and (finding.category in _SLIMMING or is_repeat or is_cut)
