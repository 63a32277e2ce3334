"""Repoint a name that has moved. Cut or mark a claim that cites one that is gone."""

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewer.errors import Stale
from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.keys import history_key
from reviewer.findings.proposal import Kind, Proposal
from reviewer.findings.remedies.in_place import InPlace, Spot
from reviewer.findings.state import ResolvedAnchor
from reviewer.markdown.document import Document
from reviewer.text.plain_words import plain_words
from reviewer.writes.plan import Plan

if TYPE_CHECKING:  # its patterns take long to compile
    from reviewer.stash.cited import Cited


class _ByCitation(InPlace):
    """A claim is known by its plain words, which stay when another of its names is mended."""

    def mended(self, finding: Finding, anchor: Anchor, cited: "list[Cited]") -> str:
        raise NotImplementedError

    def spots(self, finding: Finding, anchors: list[Anchor], document: Document) -> Iterator[Spot]:
        from reviewer.stash.cited import cited_in

        exact = {each.text: each for each in anchors}
        known = {(plain_words(each.text), name): each for each in anchors for name in each.values}
        names = {name for _, name in known}
        by_claim = defaultdict(list)
        for each in cited_in(document):
            name = each.citation.name
            if name in names and (plain_words(each.claim.text), name) in known and not each.is_said_to_be_gone:
                by_claim[each.claim].append(each)
        for claim, cited in by_claim.items():
            anchor = exact.get(claim.text) or known[plain_words(claim.text), cited[0].citation.name]
            now = anchor._replace(
                text=claim.text,
                in_header=bool(cited[0].header_line),
                values=tuple(dict.fromkeys(each.citation.name for each in cited)),
            )
            yield Spot(now._replace(becomes=self.mended(finding, anchor, cited)), claim._replace(line=cited[0].line))

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        return [history_key(placed.memory, placed.anchor.text, name) for name in placed.anchor.values]


class Repoint(_ByCitation):
    def kind(self, finding: Finding) -> Kind:
        return "repoint"

    def mended(self, finding: Finding, anchor: Anchor, cited: "list[Cited]") -> str:
        text, offset = cited[0].claim.text, cited[0].claim.start
        limit, mends = len(text), {old: new for each in finding.anchors for old, new in each.mends}
        for citation in sorted((each.citation for each in cited), key=lambda each: -each.start):
            start, end = citation.start - offset, citation.end - offset
            if end <= limit:
                text, limit = text[:start] + mends[citation.name] + text[end:], start
        return text


class MovePath(Repoint):
    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        now, project = proposal.finding.now, plan.stash.project
        if project and not os.path.lexists(project / now):
            raise Stale(f"{now} is not in the project any more. Scan again.")
        super().add_to(plan, proposal)


class Gone(_ByCitation):
    is_rewordable = True
    is_drafted_unasked = False

    def mended(self, finding: Finding, anchor: Anchor, cited: "list[Cited]") -> str:
        from reviewer.text import status

        if anchor.becomes == "":
            return ""
        names = [f"`{name}`" for name in dict.fromkeys(each.citation.name for each in cited)]
        since = f" since {finding.commit.id[:7]}" if finding.commit else ""
        return status.marked(
            cited[0].claim.text, f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} gone{since}"
        )

    def cautions(self, finding: Finding, edited: list[Anchor]) -> list[str]:
        cuts = any(each.becomes == "" for each in edited)
        return ["A whole claim is cut. To keep it as history, reject this."] * cuts
