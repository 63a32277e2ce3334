"""A finding with the two things that are stored beside it: a machine's draft, and the person's choices."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from reviewer.findings.finding import Finding
from reviewer.markdown.passages import Hunk

_EMPTY: Mapping[str, str] = MappingProxyType({})


class Draft(NamedTuple):
    """The text that a model or a host offers in place of the plain edit."""

    by: str = ""
    body: str | None = None
    base: Mapping[str, str] = _EMPTY  # by ref, the text hash of each note that `body` was written from
    corrections: Mapping[str, str] = _EMPTY  # by the claim that each replaces
    hunks: tuple[Hunk, ...] = ()


class Choice(NamedTuple):
    """How the person has adjusted a proposal that is still pending."""

    winner: str = ""  # a ref
    winning_text: str = ""  # which of its claims, in a conflict inside one file
    body: str | None = None  # their own wording
    body_of: str = ""  # the note that it is for
    base: Mapping[str, str] = _EMPTY  # as for a draft
    plain: bool = False  # the plain edit, in place of any draft
    left: tuple[int, ...] = ()  # the numbers of the hunks that are left out
    left_claims: tuple[str, ...] = ()  # the same for a reader's hunks, by claim, since more may come between them
    wordings: Mapping[str, str] = _EMPTY  # by claim: their own text for a reader's hunk


class Case(NamedTuple):
    """A finding, together with its draft and the person's choices."""

    finding: Finding
    draft: Draft = Draft()
    choice: Choice = Choice()

    @property
    def body(self) -> str | None:
        """The whole body that accepting writes, if anyone has worded one. The person's comes first."""
        if self.choice.plain:
            return None
        return self.draft.body if self.choice.body is None else self.choice.body

    @property
    def corrections(self) -> Mapping[str, str]:
        """The drafted claims that accepting writes."""
        return _EMPTY if self.choice.plain else self.draft.corrections

    @property
    def has_draft(self) -> bool:
        """Whether there is a wording to choose over the plain edit."""
        return self.choice.body is not None or self.draft.body is not None or bool(self.draft.corrections)

    @property
    def drafted_by(self) -> str:
        """Who worded what accepting writes. Empty for the plain edit."""
        if self.choice.plain:
            return ""
        if self.choice.body is not None:
            return "you"
        return self.draft.by if self.has_draft or self.draft.hunks else ""

    @property
    def winner(self) -> str:
        """The ref that the person chose to stay, or else the one that the finding's origin named."""
        return self.choice.winner or self.finding.successor
