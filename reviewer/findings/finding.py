"""A finding: what was observed, where it stands, what shows it, and who says so."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reviewer.findings.categories import Category, Relation
from reviewer.markdown.claims import flat
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import DatedBy, Memory
from reviewer.project.history import Commit

BUILTIN = "builtin"


class Origin(NamedTuple):
    """Where a finding came from. A scan withdraws only what a rule found and no longer finds."""

    rule: str  # such as "dead-link"
    source: Literal["rule", "model", "reader", "correction", "host", "person"] = "rule"
    by: str = BUILTIN  # the name of the model, agent or host


REQUESTED = Origin("requested", "person")


class NoteQuote(NamedTuple):
    ref: str
    text: str
    line: int = 0  # from the top of the file; 0 where it has none


class CodeQuote(NamedTuple):
    path: str  # from the project's root
    text: str
    line: int


class AbsentName(NamedTuple):
    """A name that the project's code does not have."""

    name: str


Evidence = NoteQuote | CodeQuote | Commit | AbsentName


class Anchor(NamedTuple):
    """A claim, or without `text` a whole memory. A finding lapses when its anchors change."""

    ref: str
    text_hash: str = ""  # of the memory, when it was judged
    text: str = ""
    nth: int = 0  # among the claims of its file that have this text
    in_header: bool = False  # the claim is the note's description
    link: int = 0  # how much of the text is an index line's link, which no edit takes away
    side: int = 0  # anchors of one side agree
    slot: int = 0  # where two notes differ on several facts: which one
    values: tuple[str, ...] = ()  # the stretches in which it differs from the other side
    mends: tuple[tuple[str, str], ...] = ()  # names in it, each with what takes its place
    becomes: str | None = None  # its mended text, where the check knows it; empty to cut it
    fixed: bool = False  # history, or mere evidence: it is never edited
    alone: bool = False  # its note says nothing else that the other side lacks
    own: tuple[str, ...] = ()  # of a whole memory: its claims that the others lack
    state: str = ""  # of a whole memory, where the finding holds only in that state
    copies: int = 0  # other notes that repeat its note
    since: float | None = None  # only where it differs from its note's date
    dated_by: DatedBy = ""

    @property
    def said(self) -> str:
        """The claim without its index link."""
        return self.text[self.link :].lstrip(" —–:-") if self.link else self.text


class HostProposal(NamedTuple):
    """A proposal in the host's own queue, which only the host may write."""

    id: str
    path: str
    created: str
    archives: tuple[str, ...] = ()  # other files that go with it
    retires: bool = False


@dataclass(frozen=True)
class Finding:
    id: str
    category: Category
    origin: Origin
    anchors: tuple[Anchor, ...]
    reason: str
    evidence: tuple[Evidence, ...] = ()
    unsure: bool = False  # false only where it is provable, or where the person asked for it
    confidence: float = 1.0
    subject: str = ""  # what it is about in a few words, such as a path
    now: str = ""  # what has taken the subject's place, such as a new path
    successor: str = ""  # the note that should stay, where the origin names one
    hosted: HostProposal | None = None

    @property
    def refs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(anchor.ref for anchor in self.anchors))

    @property
    def ref(self) -> str:
        return self.anchors[0].ref if self.anchors else ""

    @property
    def relation(self) -> Relation:
        return self.category.relation

    @property
    def quotes(self) -> list[NoteQuote]:
        """The evidence that quotes notes."""
        return [item for item in self.evidence if isinstance(item, NoteQuote)]

    @property
    def commit(self) -> Commit | None:
        """The first commit among the evidence."""
        return next((item for item in self.evidence if isinstance(item, Commit)), None)


def identify(purpose: str, anchors: Iterable[Anchor]) -> str:
    """Return a finding's id. A claim counts by its text, so the id survives other edits to its file."""
    places = (f"{anchor.ref} {flat(anchor.text) or anchor.text_hash}" for anchor in anchors)
    return fingerprint(purpose, *sorted(places))


def about(memories: Sequence[Memory], category: Category, origin: Origin, reason: str, purpose: str = "") -> Finding:
    """Return a finding on whole memories. `purpose` tells it from other findings on the same ones."""
    anchors = tuple(Anchor(memory.ref, memory.text_hash, state=memory.state) for memory in memories)
    return Finding(identify(purpose, anchors), category, origin, anchors, reason)
