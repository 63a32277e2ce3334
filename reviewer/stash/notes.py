"""A memory with its text, split into claims."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from reviewer.errors import Refused
from reviewer.hosts.index_entries import entries_in
from reviewer.markdown.claims import Claim, split_claims
from reviewer.markdown.document import Document
from reviewer.memory.model import Memory
from reviewer.memory.summary import without_retirement
from reviewer.stash.stash import Stash

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The one definition of a short note, in claims. It is about one thing, so it is compared as a whole, and
# a guess about it is read at a glance.
SHORT_NOTE = 12
_CACHED_FROM = 10  # memories
_CACHE_KIND = "claims"
_LISTING = re.compile(r"(?:\|[^|\[]*\| *)?\**\[[^\]]*\]\([^()]+\.md\)\**(?: ?[:|—–-]|$)")


@dataclass(slots=True)
class Note:
    memory: Memory
    body: str
    title: str  # the description or title that its header states
    claims: list[Claim]
    vectors: "NDArray[Any] | None" = field(default=None, repr=False)  # a row per claim

    @property
    def ref(self) -> str:
        return self.memory.ref

    @property
    def short(self) -> bool:
        return len(self.claims) <= SHORT_NOTE

    def entry_of(self, claim: Claim) -> tuple[str, int] | None:
        """If the claim is part of an index line, return the ref that it lists and where its link ends."""
        if self.memory.kind not in ("index", "main") or claim.kind == "code":
            return None
        start = self.body.rfind("\n", 0, claim.block) + 1
        end = self.body.find("\n", start) % (len(self.body) + 1)
        entries = (entry for entry in entries_in(self.body[start:end]) if entry.link.form != "name")
        # Of several in one claim, the last: only its hook can change without taking a link along.
        links = [entry.link for entry in entries if start + entry.link.start < claim.end]
        if not links:
            return None
        target = posixpath.join(posixpath.dirname(self.ref), links[-1].target)
        return posixpath.normpath(target), start + links[-1].end + self.body.startswith("**", start + links[-1].end) * 2


def claims_of(document: Document) -> list[Claim]:
    """Return a document's claims, with their lines and roles."""
    return list(_claims(document.body, document.first_body_line))


@lru_cache(maxsize=64)
def _claims(body: str, first_line: int) -> tuple[Claim, ...]:
    from reviewer.text.roles import role_of

    return tuple(claim.with_role(role_of(claim)) for claim in split_claims(body, first_line))


def note_of(memory: Memory, document: Document) -> Note:
    body, title = document.body, without_retirement(document.scalar("description")) or document.scalar("title")
    claims = claims_of(document)
    if memory.kind == "note":  # in an index, what follows a link is a claim of its own
        claims = [claim.with_role("pointer") if _LISTING.match(claim.text) else claim for claim in claims]
    said = [claim for claim in claims if claim.kind != "heading"] or claims
    return Note(memory, body, title, said or ([Claim(title, 0, 0, "")] if title else []))


def load_notes(
    stash: Stash, memories: Iterable[Memory], on_fault: Callable[[Memory, Exception], None] | None = None
) -> list[Note]:
    """Return the notes of those memories that can be read and have claims. Many at once are cached."""
    wanted, notes, fresh = list(memories), [], []
    in_bulk = len(wanted) >= _CACHED_FROM
    cached = dict(stash.cache.get(_CACHE_KIND, [memory.digest for memory in wanted])) if in_bulk else {}
    for memory in wanted:
        try:
            note = _unpacked(memory, cached.get(memory.digest))
            if note is None:
                fresh.append(note := note_of(memory, stash.document(memory)))
            notes.append(note)
        except Exception as error:  # a fault of ours on one note must not stop the rest
            if on_fault and not isinstance(error, Refused):
                on_fault(memory, error)
    if in_bulk:
        stash.cache.put(_CACHE_KIND, [(note.memory.digest, _packed(note)) for note in fresh])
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
