"""Write the date that "tomorrow" meant."""

from collections.abc import Iterator

from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.keys import claims_key
from reviewer.findings.remedies.in_place import InPlace, Spot
from reviewer.findings.state import ResolvedAnchor
from reviewer.markdown.document import Document
from reviewer.stash.notes import claims_of


class Redate(InPlace):
    """Replace a relative date in a claim with the day that it meant."""

    def spots(self, finding: Finding, anchors: list[Anchor], document: Document) -> Iterator[Spot]:
        """Yield the copy of the claim that is nearest to the quoted line."""
        # In a log, the same words may stand under several dates.
        same = [claim for claim in claims_of(document) if claim.text == anchors[0].text]
        if same:
            yield Spot(anchors[0], min(same, key=lambda claim: abs(claim.line - finding.quotes[0].line)))

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        return [claims_key("relative date", placed.memory, [placed.anchor.text])]
