"""Lead a dead link to where its target is now, or else leave its words without the link."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.keys import claims_key
from reviewer.findings.proposal import Kind
from reviewer.findings.remedies.in_place import InPlace, Spot
from reviewer.findings.state import ResolvedAnchor
from reviewer.markdown.claims import Claim
from reviewer.markdown.document import Document
from reviewer.stash.notes import claims_of

if TYPE_CHECKING:
    from reviewer.markdown.links import Link


class Relink(InPlace):
    def spots(self, finding: Finding, anchors: list[Anchor], document: Document) -> Iterator[Spot]:
        from reviewer.markdown.links import links_in

        ref, targets = anchors[0].ref, {target for each in anchors for target in each.values}
        claims = claims_of(document)
        for claim in (each for each in claims if each.kind != "heading"):
            links = links_in(claim)
            if dead := [each for each in links if each.target in targets]:
                is_all_it_says = (
                    claim.role == "pointer" and dead == links and not _has_target(finding) and len(claims) > 1
                )
                becomes = "" if is_all_it_says else _mended(finding, ref, claim, dead)
                values = tuple(dict.fromkeys(each.target for each in dead))
                yield Spot(anchors[0]._replace(text=claim.text, values=values, becomes=becomes), claim)

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        return [claims_key(f"link {target}", placed.memory, [placed.memory.ref]) for target in placed.anchor.values]

    def kind(self, finding: Finding) -> Kind:
        return "repoint" if _has_target(finding) else "revise"

    def cautions(self, finding: Finding, edited: list[Anchor]) -> list[str]:
        return [] if _has_target(finding) else ["The link is removed. If its target is yet to be written, reject this."]


def _has_target(finding: Finding) -> bool:
    return any(anchor.mends for anchor in finding.anchors)


def _mended(finding: Finding, ref: str, claim: Claim, dead: "list[Link]") -> str:
    text, mends = claim.text, {old: new for anchor in finding.anchors if anchor.ref == ref for old, new in anchor.mends}
    for link in reversed(dead):
        if new := mends.get(link.target):
            text = text[: link.start] + new + text[link.start + len(link.target) :]
        else:
            text = text[: link.span[0]] + link.label + text[link.span[1] :]
    return text
