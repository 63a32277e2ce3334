"""Every name that a note cites, with the claim and the line that it stands on."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from reviewer.markdown.claims import Claim, split_claims
from reviewer.markdown.document import Document
from reviewer.project.citations import Citation, citations_in, may_cite
from reviewer.project.farewells import says_it_is_gone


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
        """As in "`old.py` → `new.py`"."""
        return self.claim.kind != "code" and any(each.name == name for each in citations_in(self.claim))

    @property
    def is_said_to_be_gone(self) -> bool:
        return says_it_is_gone(self.source, self.claim, self.citation)


def cited_in(document: Document) -> list[Cited]:
    return [*_in_description(document), *_in_body(document.body, document.first_body_line)]


@lru_cache(maxsize=256)
def _in_body(body: str, first_line: int) -> tuple[Cited, ...]:
    return tuple(
        Cited(each, claim, body, claim.line + body.count("\n", claim.start, each.start))
        for claim in (split_claims(body, first_line) if may_cite(body) else ())
        for each in citations_in(claim)
    )


def _in_description(document: Document) -> Iterator[Cited]:
    text = document.scalar("description")
    claim = Claim(text, 0, len(text), "")
    for citation in citations_in(claim):
        header = enumerate(document.text[: document.body_start].splitlines(), 1)
        number, line = next((each for each in header if citation.name in each[1]), (1, text))
        yield Cited(citation, claim._replace(line=number), text, number, line)
