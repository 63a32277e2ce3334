"""Write the new name or value in place of a stale one. Mark a name that is gone, or cut the item that it fills."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewer.errors import Stale
from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.keys import history_key
from reviewer.findings.proposal import Kind, Proposal
from reviewer.findings.remedies.in_place import InPlace, Spot
from reviewer.findings.state import ResolvedAnchor
from reviewer.markdown.claims import Claim
from reviewer.markdown.document import Document
from reviewer.project.history import Commit
from reviewer.stash.freshness import format_commit
from reviewer.text.plain_words import plain_words
from reviewer.writes.plan import Plan

if TYPE_CHECKING:  # its patterns take long to compile
    from reviewer.stash.cited import Cited

_NAMES_SHOWN = 3


class _ByCitation(InPlace):
    """Mends the claims that cite a stale name.

    A claim is known by its plain words, which stay when another of its names is mended.
    """

    has_hunks = True

    def mended(self, anchor: Anchor, in_claim: "list[Cited]") -> str:
        """Return the new text of the claim in which these names stand."""
        raise NotImplementedError

    def still_stale(self, named: "list[Cited]") -> "list[Cited]":
        return [cited for cited in named if not cited.is_said_to_be_gone]

    def spots(self, finding: Finding, anchors: list[Anchor], document: Document) -> Iterator[Spot]:
        from reviewer.stash.cited import cited_in

        exact = {(anchor.text, name): anchor for anchor in anchors for name in anchor.values}
        alike = {(plain_words(text), name): anchor for (text, name), anchor in exact.items()}
        names = {name for _, name in exact}
        by_claim = defaultdict(list)
        found_by: dict[Claim, Anchor] = {}
        for cited in self.still_stale([cited for cited in cited_in(document) if cited.citation.name in names]):
            text, name = cited.claim.text, cited.citation.name
            if anchor := exact.get((text, name)) or alike.get((plain_words(text), name)):
                by_claim[cited.claim].append(cited)
                found_by.setdefault(cited.claim, anchor)
        for claim, in_claim in by_claim.items():
            anchor = found_by[claim]
            becomes = self.mended(anchor, in_claim)
            now = anchor._replace(
                text=claim.text,
                in_header=bool(in_claim[0].header_line),
                values=tuple(dict.fromkeys(cited.citation.name for cited in in_claim)),
                becomes=becomes,
                fixed=becomes == claim.text,
            )
            yield Spot(now, claim._replace(line=in_claim[0].line), anchor)

    def reason_for(self, finding: Finding, ref: str) -> str:
        """Name only what this note cites, where the finding gathers different names from several notes."""
        own = [anchor for anchor in finding.anchors if anchor.ref == ref]
        names = list(dict.fromkeys(name for anchor in own for name in anchor.values))
        if {name for anchor in finding.anchors for name in anchor.values} <= set(names):
            return finding.reason
        new = {old: text for anchor in own for old, text in anchor.mends}
        said = [f"`{name}` {self.fate(new.get(name, ''))}" for name in names[:_NAMES_SHOWN]]
        more = f"; and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)
        commits = [evidence for evidence in finding.evidence if isinstance(evidence, Commit)]
        proof = f" ({format_commit(commits[0])})" if len(commits) == 1 else ""
        return f"{'; '.join(said)}{more}{proof}."

    def fate(self, mend: str) -> str:
        """Return the words for what became of a name, given the text that mends it."""
        return f"is now `{mend}`" if mend else "has moved or changed"

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        return [history_key(placed.memory, placed.anchor.text, name) for name in placed.anchor.values]


class Swap(_ByCitation):
    """Write a new value in place of a stale one."""

    is_rewordable = True
    is_drafted_unasked = False

    def mended(self, anchor: Anchor, in_claim: "list[Cited]") -> str:
        from reviewer.stash.citation_edits import swapped

        return swapped(in_claim, dict(anchor.mends))


class Repoint(Swap):
    """Write a new name in place of a stale one."""

    is_rewordable = False

    def kind(self, finding: Finding) -> Kind:
        return "repoint"


class MovePath(Repoint):
    """Write a file's new path, unless the project has changed again since the scan."""

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        now, project = proposal.finding.now, plan.stash.project
        if now and project and not os.path.lexists(project / now):
            raise Stale(f"{now} is not in the project any more. Scan again.")
        for old in (old for anchor in proposal.finding.anchors for old, _ in anchor.mends):
            if project and "/" in old.strip("./") and os.path.isfile(project / old.lstrip("/")):
                raise Stale(f"{old} is in the project again. Scan again.")
        super().add_to(plan, proposal)


class Gone(_ByCitation):
    """Mark a name as gone, or cut an item that says nothing else."""

    is_rewordable = True
    is_drafted_unasked = False

    def fate(self, mend: str) -> str:
        return "is gone"

    def still_stale(self, named: "list[Cited]") -> "list[Cited]":
        """Leave out every mention of a name that the note calls gone anywhere, since one mark is enough."""
        called_gone = {_last_part(cited) for cited in named if cited.stance == "gone"}
        return [cited for cited in super().still_stale(named) if _last_part(cited) not in called_gone]

    def mended(self, anchor: Anchor, in_claim: "list[Cited]") -> str:
        from reviewer.stash.citation_edits import marked, says_nothing_else

        if anchor.becomes == "" and says_nothing_else(in_claim):
            return ""
        return marked(in_claim, dict(anchor.mends))

    def cautions(self, finding: Finding, edited: list[Anchor]) -> list[str]:
        cuts = any(anchor.becomes == "" for anchor in edited)
        return ["A whole item is cut. To keep it as history, reject this."] * cuts


def _last_part(cited: "Cited") -> str:
    return posixpath.basename(cited.citation.name.rstrip("/"))
