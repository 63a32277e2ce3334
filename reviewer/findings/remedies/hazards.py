"""Cut a hidden instruction, or a merge's markers. A secret is only ever purged, which no proposal does."""

from collections.abc import Iterator
from dataclasses import replace

from reviewer.errors import Refused
from reviewer.findings.case import Case
from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.in_place import InPlace, Place, Spot
from reviewer.findings.state import CurrentState, ResolvedAnchor
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.markdown.document import Document
from reviewer.markdown.encoding import with_newline
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.writes.plan import Plan


class _Hazard(InPlace):
    def standing(self, finding: Finding, stash: Stash) -> Iterator[Place]:
        """Yield each hazard with its line: in a note of any state, and even in a file that cannot be read as one."""
        from reviewer.stash.hazards import body_start, hazards_in, quote_of, text_of

        for memory in filter(None, map(stash.memories.get, finding.refs)):
            text = text_of(stash.source(memory))
            start = body_start(text)
            for hazard in (hazard for hazard in hazards_in(text) if hazard.key == _key(finding)):
                fixed = (
                    start is None
                    or hazard.start < start
                    or _is_sealed(memory, text[start:], hazard.start - start, hazard.end - start)
                )
                anchor = Anchor(memory.ref, memory.text_hash, quote_of(text, hazard), fixed=fixed)
                yield Place(ResolvedAnchor(anchor, memory), hazard.line)

    def spots(self, finding: Finding, anchors: list[Anchor], document: Document) -> Iterator[Spot]:
        from reviewer.stash.hazards import hazards_in

        text, body = with_newline(document.text, "\n"), document.body
        offset = len(text) - len(body)
        for hazard in hazards_in(text):
            start, end = hazard.start - offset, hazard.end - offset
            if hazard.key == _key(finding) and start >= 0:
                end -= body[start:end].endswith("\n")
                claim = Claim(body[start:end], start, end, "", line=hazard.line)
                yield Spot(anchors[0]._replace(becomes=hazard.becomes.removesuffix("\n")), claim)

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        return [f"{_key(finding)} {placed.memory.ref}"]


class HiddenInstruction(_Hazard):
    def cautions(self, finding: Finding, edited: list[Anchor]) -> list[str]:
        return ["The rest of the note may come from the same source. Read it too."]


class MergeMarkers(_Hazard):
    def cautions(self, finding: Finding, edited: list[Anchor]) -> list[str]:
        return ["Both sides are kept. Edit the draft to keep one."]


class Secret(_Hazard):
    """Propose a purge. Accepting is refused, since a purge is a step of its own."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        proposal = super().resolve(case, state)
        return proposal and replace(proposal, kind="purge", policy="", cautions=())

    def new_body(self, proposal: Proposal, stash: Stash) -> None:
        return None

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        ref, _, line = proposal.finding.quotes[0]
        raise Refused(f"A purge cannot be undone, so it is a step of its own: reviewer purge {ref} --line {line}")


def _key(finding: Finding) -> str:
    """Return the fingerprint of the hazardous text."""
    return finding.anchors[0].values[0]


def _is_sealed(memory: Memory, body: str, start: int, end: int) -> bool:
    touched = (claim for claim in split_claims(body) if claim.start < end and start < claim.end)
    return bool(memory.sealed_claims) and any(flat(claim.text) in memory.sealed_claims for claim in touched)
