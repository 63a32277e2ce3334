"""What a detector yields: where something is wrong, what shows it, and which remedy mends it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reviewer.compare.comparison import BUILTIN, Relation
from reviewer.markdown.claims import flat
from reviewer.markdown.passages import Hunk
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import DatedBy, Memory

RULES_VERSION = "24"  # raise it when a detector or the built-in judge changes, so that everything is judged again


class Evidence(NamedTuple):
    ref: str
    text: str
    line: int = 0  # from the top of the file; 0 where it has none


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
    becomes: str | None = None  # its mended text, where the detector knows it; empty to cut it
    fixed: bool = False  # history, or mere evidence: it is never edited
    alone: bool = False  # its note says nothing else that the other side lacks
    own: tuple[str, ...] = ()  # of a whole memory: its claims that the others lack
    copies: int = 0  # other notes that repeat its note
    since: float | None = None  # only where it differs from its note's date
    dated_by: DatedBy = ""

    @property
    def said(self) -> str:
        return self.text[self.link :].lstrip(" —–:-") if self.link else self.text


@dataclass(frozen=True)
class Finding:
    id: str
    detector: str  # the id of the rule that found it
    remedy: str
    anchors: tuple[Anchor, ...]
    reason: str
    relation: Relation = "none"
    evidence: tuple[Evidence, ...] = ()
    unsure: bool = False  # false only where it is provable, or where the person asked for it
    confidence: float = 1.0
    judge: str = BUILTIN
    kind: str = ""  # its name in `check`
    warning: bool = False  # it fails `check` only under `--strict`
    favoured: int | None = None  # the side that holds, where the texts themselves say so
    details: Mapping[str, str] = field(default_factory=dict)  # what else its remedy needs
    draft: str | None = None
    corrections: Mapping[str, str] = field(default_factory=dict)  # a model's drafts, by the claim that each replaces
    hunks: tuple[Hunk, ...] = ()
    drafted_by: str = ""
    draft_of: str = ""  # the note that a person's draft is for
    plain: bool = False  # the person chose the plain edit over the draft
    winner: str = ""  # the ref that the person chose, or an importer
    winning_text: str = ""  # and which of its claims, in a conflict inside one file
    external: Mapping[str, str] = field(default_factory=dict)  # a host's id, path and time for one of its own

    @property
    def refs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(anchor.ref for anchor in self.anchors))

    @property
    def ref(self) -> str:
        return self.anchors[0].ref if self.anchors else ""

    @property
    def has_draft(self) -> bool:
        return self.draft is not None or bool(self.corrections)

    @property
    def message(self) -> str:
        return self.reason

    @property
    def target(self) -> str:
        return self.details.get("target", "")


def identify(purpose: str, anchors: Iterable[Anchor]) -> str:
    """A claim counts by its text, so that its finding keeps its id through other edits to the file."""
    return fingerprint(purpose, *sorted(f"{each.ref} {flat(each.text) or each.text_hash}" for each in anchors))


def about(memories: Sequence[Memory], detector: str, remedy: str, reason: str, purpose: str = "") -> Finding:
    """A finding on whole memories. `purpose` tells it from others on the same ones."""
    anchors = tuple(Anchor(memory.ref, memory.text_hash) for memory in memories)
    return Finding(identify(purpose, anchors), detector, remedy, anchors, reason)


def problem(kind: str, ref: str, message: str, remedy: str = "edit", target: str = "") -> Finding:
    """A finding for `check` alone. `target` is what its remedy needs: a proposal's id, a question, another ref."""
    finding_id = fingerprint(kind, ref, target or message)
    return Finding(finding_id, kind, remedy, (Anchor(ref),), message, kind=kind, details={"target": target})
