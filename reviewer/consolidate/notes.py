"""A memory with its text, as the gate and the judges take it, and what a judge says of two."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from reviewer.errors import Refused
from reviewer.ledger.collection import Collection
from reviewer.memory.claims import Claim, split_claims
from reviewer.memory.document import Document
from reviewer.memory.model import Memory

if TYPE_CHECKING:
    from reviewer.consolidate.embedders import Vectors

Relation = Literal["duplicate", "overlap", "conflict", "none"]
BUILTIN = "builtin"

_CACHED_FROM = 500  # memories
_CACHE_KIND = "claims 1"  # raise it whenever a body would be split differently


@dataclass(slots=True)
class Note:
    memory: Memory
    body: str
    title: str  # the description or title that its header states
    claims: list[Claim]
    vectors: "Vectors | None" = field(default=None, repr=False)  # a row per claim

    @property
    def ref(self) -> str:
        return self.memory.ref


def note_of(memory: Memory, document: Document) -> Note:
    body, title = document.body, document.scalar("description") or document.scalar("title")
    claims = split_claims(body)
    said = [claim for claim in claims if claim.kind != "heading"] or claims
    return Note(memory, body, title, said or ([Claim(title, 0, 0, "")] if title else []))


def load_notes(collection: Collection, memories: Iterable[Memory]) -> list[Note]:
    """Those that can be read and that say something. In bulk, their claims are cached by content."""
    wanted, notes, fresh = list(memories), [], []
    in_bulk = len(wanted) >= _CACHED_FROM
    cached = dict(collection.cache.get(_CACHE_KIND, [memory.digest for memory in wanted])) if in_bulk else {}
    for memory in wanted:
        with suppress(Refused):
            note = _unpacked(memory, cached.get(memory.digest))
            if note is None:
                fresh.append(note := note_of(memory, collection.document(memory)))
            notes.append(note)
    if in_bulk:
        collection.cache.put(_CACHE_KIND, [(note.memory.digest, _packed(note)) for note in fresh])
    return [note for note in notes if note.claims]


def _packed(note: Note) -> bytes:
    return json.dumps([note.body, note.title, note.claims]).encode()


def _unpacked(memory: Memory, data: bytes | None) -> Note | None:
    if data is None:
        return None
    try:
        body, title, claims = json.loads(data.decode())
        return Note(memory, body, title, list(map(Claim._make, claims)))
    except (ValueError, TypeError):
        return None


class Clash(NamedTuple):
    """Two claims that cannot both hold, and the stretches of each that differ, where they line up."""

    a: str
    b: str
    values: tuple[tuple[str, str], ...] = ()

    def reversed(self) -> "Clash":
        return Clash(self.b, self.a, tuple((b, a) for a, b in self.values))


@dataclass(frozen=True)
class Verdict:
    relation: Relation
    confidence: float
    reason: str = ""
    only_a: tuple[str, ...] = ()  # claims that the other note lacks, clashing ones aside
    only_b: tuple[str, ...] = ()
    clashes: tuple[Clash, ...] = ()
    shared: tuple[tuple[str, str], ...] = ()  # claims that say the same
    unsure: bool = False

    def reversed(self) -> "Verdict":
        clashes, shared = tuple(clash.reversed() for clash in self.clashes), tuple((b, a) for a, b in self.shared)
        return replace(self, only_a=self.only_b, only_b=self.only_a, clashes=clashes, shared=shared)


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    def judge(self, a: Note, b: Note) -> Verdict: ...
