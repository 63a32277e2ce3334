"""Lead a dead link to the file that it means, or else take out the "See …" that it stands in."""

from collections.abc import Iterator

from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.keys import claims_key
from reviewer.findings.proposal import Kind
from reviewer.findings.remedies.in_place import InPlace, Spot
from reviewer.findings.state import ResolvedAnchor
from reviewer.markdown.document import Document
from reviewer.stash.notes import claims_of


class Relink(InPlace):
    has_hunks = True

    def spots(self, finding: Finding, anchors: list[Anchor], document: Document) -> Iterator[Spot]:
        from reviewer.markdown.link_edits import led_on, without_dead_links
        from reviewer.markdown.links import is_said_to_be_missing, links_in

        by_text = {anchor.text: anchor for anchor in anchors}
        by_target = {target: anchor for anchor in anchors for target in anchor.values}
        mends = {old: new for anchor in anchors for old, new in anchor.mends}
        claims = [claim for claim in claims_of(document) if claim.kind != "heading"]
        for claim in claims:
            links = (link for link in links_in(claim) if link.target in by_target)
            if dead := [link for link in links if mends or not is_said_to_be_missing(claim, link)]:
                becomes = led_on(claim.text, dead, mends) if mends else without_dead_links(document.body, claim, dead)
                anchor = by_text.get(claim.text) or by_target[dead[0].target]
                now = anchor._replace(
                    text=claim.text,
                    values=tuple(dict.fromkeys(link.target for link in dead)),
                    becomes=becomes,
                    fixed=becomes == claim.text or (not becomes and len(claims) == 1),
                )
                yield Spot(now, claim, anchor)

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        return [claims_key(f"link {target}", placed.memory, [placed.memory.ref]) for target in placed.anchor.values]

    def kind(self, finding: Finding) -> Kind:
        return "repoint" if _has_target(finding) else "revise"

    def cautions(self, finding: Finding, edited: list[Anchor]) -> list[str]:
        return [] if _has_target(finding) else ["The link is removed. If its target is yet to be written, reject this."]


def _has_target(finding: Finding) -> bool:
    return any(anchor.mends for anchor in finding.anchors)
