"""Every name and value that a note cites, with the claim and the line that it stands on."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from reviewer.markdown.claims import Claim, split_claims
from reviewer.markdown.document import Document
from reviewer.memory.model import Memory
from reviewer.project.citations import Citation, citations_in, may_cite
from reviewer.project.removal_phrases import Stance, stance_of
from reviewer.project.value_citations import values_in
from reviewer.stash.stash import Stash

_CACHE_KIND = "cited"


class Cited(NamedTuple):
    citation: Citation
    claim: Claim
    source: str  # the body, or the description
    line: int
    header_line: str = ""  # where it stands in the description

    @property
    def line_text(self) -> str:
        if self.header_line:
            return self.header_line
        start = self.source.rfind("\n", 0, self.citation.start) + 1
        end = self.source.find("\n", start)
        return self.source[start:end] if end >= 0 else self.source[start:]

    def also_cites(self, name: str) -> bool:
        """Tell whether the claim has this name or value too, as in "`old.py` → `new.py`"."""
        others = _citations(self.claim) if self.claim.kind != "code" else ()
        return any(other.name.rstrip("/") == name.rstrip("/") for other in others)

    @property
    def stance(self) -> Stance:
        return stance_of(self.source, self.claim, self.citation)

    @property
    def is_said_to_be_gone(self) -> bool:
        """True where the line says so, or tells of the past: either way it is left alone."""
        return self.stance in ("gone", "history")


def cited_by(stash: Stash, memory: Memory) -> list[Cited]:
    """Return what a memory cites, from the cache while its file stays the same."""
    with suppress(KeyError, ValueError, TypeError):
        digest, sources, claims, rows = json.loads(dict(stash.cache.get(_CACHE_KIND, [memory.ref]))[memory.ref])
        if digest == memory.digest:
            claims = list(map(Claim._make, claims))
            return [
                Cited(Citation._make((*fields, tuple(beside), tuple(files))), claims[claim], sources[source], *place)
                for (*fields, beside, files), claim, source, *place in rows
            ]
    found = cited_in(stash.document(memory))
    stash.cache.put(_CACHE_KIND, [(memory.ref, _packed(memory.digest, found))])
    return found


def _packed(digest: str, found: list[Cited]) -> bytes:
    """Return the citations as JSON, in which each claim and each source stands once."""
    claims: dict[Claim, int] = {}
    sources: dict[str, int] = {}
    rows = [
        (citation, claims.setdefault(claim, len(claims)), sources.setdefault(source, len(sources)), *place)
        for citation, claim, source, *place in found
    ]
    return json.dumps([digest, list(sources), list(claims), rows]).encode()


def cited_in(document: Document) -> list[Cited]:
    return [*_in_description(document), *_in_body(document.body, document.first_body_line)]


@lru_cache(maxsize=256)
def _in_body(body: str, first_line: int) -> tuple[Cited, ...]:
    may_have_any = may_cite(body) or any(digit in body for digit in "0123456789")
    return tuple(
        Cited(citation, claim, body, claim.line + body.count("\n", claim.start, citation.start))
        for claim in (split_claims(body, first_line) if may_have_any else ())
        for citation in _citations(claim)
    )


def _in_description(document: Document) -> Iterator[Cited]:
    text = document.scalar("description")
    claim = Claim(text, 0, len(text), "")
    for citation in _citations(claim):
        header = enumerate(document.text[: document.body_start].splitlines(), 1)
        number, line = next(((number, line) for number, line in header if citation.name in line), (1, text))
        yield Cited(citation, claim._replace(line=number), text, number, line)


@lru_cache(maxsize=64)
def _citations(claim: Claim) -> tuple[Citation, ...]:
    names = citations_in(claim)
    return (*names, *values_in(claim, names))
