"""What a screen needs to show a note: its paragraphs, its links, and the remarks on its claims."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.ledger.operations import Outcome
from reviewer.markdown.claims import Claim
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.review.open_stash import Part, Target
from reviewer.search.filter import Bodies
from reviewer.stash.freshness import Freshness
from reviewer.writes import claims

if TYPE_CHECKING:
    from reviewer.markdown.paragraphs import Paragraphs
    from reviewer.project.excerpts import Excerpt
    from reviewer.search.mentions import Mention
    from reviewer.search.remarks import Remark


class Reading(Part):
    """Gives a screen a note's paragraphs, links and remarks, and edits its single claims."""

    @cached_property
    def bodies(self) -> Bodies:
        """The notes' bodies, for searching. It is empty until its `catch_up` is called."""
        return Bodies(self._stash)

    def page(self, target: Target) -> "Paragraphs":
        """Return a note split into paragraphs. A file whose header cannot be read is shown whole."""
        from reviewer.markdown.paragraphs import Paragraphs

        memory = self._opened.memory(target)
        text = as_text(self._stash.source(memory)) if memory.digest else ""
        try:
            body = self._stash.document(memory).body if text else ""
        except Refused:
            body = text
        return Paragraphs(text, len(text) - len(body))

    def remarks(self, memory: Memory, page: "Paragraphs", freshness: Freshness | None = None) -> "list[Remark]":
        from reviewer.search.remarks import remarks_on

        return remarks_on(self._stash, self._queue, memory, page, freshness)

    def proposal_counts(self) -> Counter[str]:
        """Count the pending proposals on each memory, by ref."""
        return Counter(ref for proposal in self._queue.pending() for ref in set(proposal.refs))

    def links_in(self, memory: Memory, claim: Claim) -> dict[str, Memory | None]:
        """Return the memory that each link of a claim leads to, by the link's name, or None for a dead link."""
        from reviewer.search.mentions import link_names, target_of

        return {name: target_of(self._stash, memory.ref, name) for name in link_names(claim.text)}

    def mentions(self, memory: Memory) -> "list[Mention]":
        """Return where other notes mention a memory. Only the bodies that have been read are searched."""
        from reviewer.search.mentions import mentions_of

        return mentions_of(self._stash, self.bodies, memory)

    def cited_code(self, claim: Claim, freshness: Freshness | None = None) -> "list[Excerpt]":
        """Return the code that a claim cites, as it is now, and at its new place if it has moved.

        It runs git, so keep it off a screen's thread.
        """
        from reviewer.project.excerpts import excerpts_for

        moved = {citation.name: citation.now for citation in (freshness.stale if freshness else ()) if citation.now}
        return excerpts_for(self._stash.project, claim, moved) if self._stash.project else []

    def look_up(self, ref: str) -> Memory | None:
        """Return the memory with this ref, or an instruction file that memories are compared with."""
        return self._stash.lookup(ref)

    def toggle_claim_lock(self, memory: Memory, claim: Claim, section: bool = False) -> Outcome:
        return self._opened.write(claims.toggle_lock(self._stash, memory, claim, section))

    def edit_claim(
        self, memory: Memory, claim: Claim, text: str, force: bool = False, section: bool = False
    ) -> Outcome:
        """Put `text` in place of a claim, a heading, or with `section` its whole section. An empty text cuts it."""
        return self._opened.write(claims.edit(self._stash, memory, claim, text, force, section))

    def replace_claim(
        self, memory: Memory, claim: Claim, by: Memory | None = None, new: str = "", force: bool = False
    ) -> Outcome:
        """Contradict one claim. Unlike with `Review.contradict_claim`, the other claims of its line stay."""
        return self._opened.write(claims.contradict(self._stash, memory, claim, by, new, force))
