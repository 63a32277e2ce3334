"""A memory with its text, split into claims."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from reviewer.errors import Refused
from reviewer.markdown.claims import Claim, split_claims
from reviewer.markdown.document import Document
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash

if TYPE_CHECKING:
    from reviewer.embeddings.backends import Vectors
    from reviewer.embeddings.store import Embeddings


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


def load_notes(stash: Stash, memories: Iterable[Memory]) -> list[Note]:
    """Those that can be read and that say something. In bulk, their claims are cached by content."""
    wanted, notes, fresh = list(memories), [], []
    in_bulk = len(wanted) >= _CACHED_FROM
    cached = dict(stash.cache.get(_CACHE_KIND, [memory.digest for memory in wanted])) if in_bulk else {}
    for memory in wanted:
        with suppress(Refused):
            note = _unpacked(memory, cached.get(memory.digest))
            if note is None:
                fresh.append(note := note_of(memory, stash.document(memory)))
            notes.append(note)
    if in_bulk:
        stash.cache.put(_CACHE_KIND, [(note.memory.digest, _packed(note)) for note in fresh])
    return [note for note in notes if note.claims]


def attach_vectors(embeddings: "Embeddings", notes: Sequence[Note]) -> "Vectors":
    """Give each note its claims' vectors, as views of the one matrix that is returned."""
    vectors, row = embeddings.of_texts([claim.text for note in notes for claim in note.claims]), 0
    for note in notes:
        note.vectors = vectors[row : row + len(note.claims)]
        row += len(note.claims)
    return vectors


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
