"""Whether a finding's anchors still stand, and where."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from reviewer.errors import Refused
from reviewer.findings.finding import Anchor, NoteQuote
from reviewer.findings.readings import Readings
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.document import Document
from reviewer.memory.model import Memory
from reviewer.stash.notes import claims_of
from reviewer.stash.stash import Stash


class ResolvedAnchor(NamedTuple):
    """An anchor together with its memory as that is now."""

    anchor: Anchor
    memory: Memory

    @property
    def unchanged(self) -> bool:
        return self.anchor.text_hash == self.memory.text_hash

    @property
    def locked(self) -> bool:
        return self.memory.hot or flat(self.anchor.text) in self.memory.sealed_claims

    @property
    def editable(self) -> bool:
        return not (self.locked or self.memory.outside or self.anchor.fixed)

    @property
    def may_lose(self) -> bool:
        """Whether it may give way to another text that repeats or disputes it."""
        return self.editable and self.memory.in_stash


class CurrentState(NamedTuple):
    """What a remedy needs to work out a proposal: the stash, the decisions and the readers' verdicts."""

    stash: Stash
    decided: Mapping[str, str]
    readings: Readings

    def placed(self, anchors: Sequence[Anchor]) -> list[ResolvedAnchor]:
        """Return the anchors that still stand. A claim survives other edits to its file; a whole memory does not."""
        found = (ResolvedAnchor(anchor, memory) for anchor in anchors if (memory := self.stash.lookup(anchor.ref)))
        return [resolved for resolved in found if resolved.unchanged or self._still_stands(resolved)]

    def _still_stands(self, placed: ResolvedAnchor) -> bool:
        if not placed.anchor.text:
            return not placed.anchor.text_hash
        with suppress(Refused):
            return stands_in(self.stash.document(placed.memory), placed.anchor)
        return False


def stands_in(document: Document, anchor: Anchor) -> bool:
    """Tell whether a document still has an anchor's claim."""
    if anchor.in_header:
        return bool(header_key(document, anchor))
    return locate(document, anchor) is not None


def header_key(document: Document, anchor: Anchor) -> str:
    """Return the header field that holds an anchor's text, or "" if none does."""
    return next((key for key in ("description", "title") if flat(document.scalar(key)) == flat(anchor.text)), "")


def locate(document: Document, anchor: Anchor) -> Claim | None:
    """Return the claim of the body that an anchor points to, or None if it is gone."""
    text = flat(anchor.text)
    same = [claim for claim in claims_of(document) if flat(claim.text) == text]
    return same[anchor.nth] if anchor.nth < len(same) else None


def with_current_line(stash: Stash, evidence: NoteQuote) -> NoteQuote:
    """Return a quote with the line on which its text stands now."""
    memory = stash.lookup(evidence.ref)
    if memory is None or not evidence.text:
        return evidence
    with suppress(Refused):
        document, text = stash.document(memory), flat(evidence.text)
        lines = [claim.line for claim in claims_of(document) if flat(claim.text) == text]
        header = document.text.split("\n")[: document.first_body_line - 1]
        if not lines and text in (flat(document.scalar("description")), flat(document.scalar("title"))):
            lines = [n for n, line in enumerate(header, 1) if line.startswith(("description", "title"))]
        return evidence._replace(line=min(lines, key=lambda line: abs(line - evidence.line), default=evidence.line))
    return evidence
