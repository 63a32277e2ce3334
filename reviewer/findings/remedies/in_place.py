"""One small mend, made wherever it is needed. Each place is found anew, so that several mends can share a claim."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewer.errors import Refused, Stale
from reviewer.findings.finding import Anchor, Evidence, Finding
from reviewer.findings.proposal import Edit, Kind, Proposal
from reviewer.findings.remedies.remedy import Draft, Remedy, write_body, written_draft
from reviewer.findings.state import CurrentState, ResolvedAnchor
from reviewer.ledger.marks import DECISION
from reviewer.markdown.claims import Claim
from reviewer.markdown.document import Document
from reviewer.markdown.edits import with_claims
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.visible import named
from reviewer.writes.plan import Plan

NOTHING_TO_EDIT = "No proposal rewrites this text, so accepting keeps it as it is and ends the warning."


class Spot(NamedTuple):
    anchor: Anchor  # with the text as it is now, and what that becomes
    claim: Claim


class InPlace(Remedy):
    """A subclass gives `spots` and `keys`. Locked text is named in the proposal, and left as it is."""

    def spots(self, finding: Finding, anchors: list[Anchor], document: Document) -> Iterable[Spot]:
        """Where these anchors of one note stand in it now."""
        raise NotImplementedError

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        """What a rejection is kept under."""
        raise NotImplementedError

    def kind(self, finding: Finding) -> Kind:
        return "revise"

    def cautions(self, finding: Finding, edited: list[Anchor]) -> list[str]:
        return []

    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        standing = [
            (placed, line)
            for placed, line in self.standing(finding, present.stash)
            if not all(key in present.decided for key in self.keys(finding, placed))
        ]
        if not standing:
            return None
        places = [placed for placed, _ in standing]
        memories = tuple(dict.fromkeys(each.memory for each in places))
        finding = self._with_usable_draft(finding, places)
        edited = [each.anchor for each in places if each.editable]
        if written_draft(Proposal(finding, "revise", ())) is not None:
            kind: Kind = "revise"
            cautions = []
        else:
            kind = self.kind(finding) if edited else "keep"
            cautions = self.cautions(finding, edited) if edited else [NOTHING_TO_EDIT]
        return Proposal(
            replace(finding, evidence=tuple(Evidence(each.anchor.ref, each.anchor.text, n) for each, n in standing)),
            kind,
            memories,
            policy=_locked_remark(places),
            edits=tuple(Edit(anchor, anchor.text) for anchor in edited),
            keys=tuple(dict.fromkeys(key for each in places for key in self.keys(finding, each))),
            cautions=tuple(cautions),
            in_place=True,
        )

    def standing(self, finding: Finding, stash: Stash) -> Iterator[tuple[ResolvedAnchor, int]]:
        """Each with its line. A note is read only if it has changed since the scan."""
        lines = {(each.ref, each.text): each.line for each in finding.evidence}
        for ref, anchors in _by_ref(finding.anchors).items():
            memory = stash.memories.get(ref)
            if memory is None or not memory.current:
                continue
            if all(each.text_hash == memory.text_hash and (ref, each.text) in lines for each in anchors):
                yield from ((ResolvedAnchor(each, memory), lines[ref, each.text]) for each in anchors)
            else:
                found = self.spots(finding, anchors, stash.document(memory))
                yield from ((ResolvedAnchor(each.anchor, memory), each.claim.line) for each in found)

    def draft(self, proposal: Proposal, stash: Stash) -> Draft | None:
        """Of several notes, the first. Once that is accepted, the proposal returns with the rest."""
        finding, written = proposal.finding, written_draft(proposal)
        if written is not None:
            return Draft(finding.draft_of, written, [])
        memory = next((each for each in proposal.memories if not each.hot), None)
        if memory is None:
            return None
        plan = Plan(stash, "draft")
        self._edit(plan, finding, memory)
        return Draft(memory.ref, plan.document(stash.host.path_of(memory.ref)).body, [])

    def require_unchanged(self, plan: Plan, proposal: Proposal) -> None:
        for shown in proposal.memories:
            now = plan.expect(shown)
            overwritten = written_draft(proposal) is not None and now.text_hash != shown.text_hash
            if overwritten or (now.state, now.hot) != (shown.state, shown.hot):
                raise Stale(f"{shown.ref} is changed by another decision, so this proposal has to be worked out again.")

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        if (written := written_draft(proposal)) is not None:
            write_body(plan, proposal.finding.draft_of, written)
        elif proposal.kind == "keep":
            for key in proposal.keys:
                plan.set_mark(DECISION, key, "rejected")
        else:
            for memory in proposal.memories:
                self._edit(plan, proposal.finding, memory)

    def _edit(self, plan: Plan, finding: Finding, memory: Memory) -> None:
        document = plan.document(plan.host.path_of(memory.ref))
        anchors = [each for each in finding.anchors if each.ref == memory.ref]
        spots = [each for each in self.spots(finding, anchors, document) if self._is_open(plan, finding, each, memory)]
        drafts = {} if finding.plain else finding.corrections
        mended = ((each, drafts.get(each.anchor.text, each.anchor.becomes or "")) for each in spots)
        if in_body := [(each.claim, text) for each, text in mended if not each.anchor.in_header]:
            body = with_claims(document.body, in_body)
            if not body.strip():
                raise Refused(f"{memory.ref}: nothing would be left of it. Archive the memory instead.")
            plan.set_body(memory.ref, body)
        for spot in spots:
            if spot.anchor.in_header and plan.stash.settings.states != "ledger":
                plan.set_fields(memory.ref, {"description": spot.anchor.becomes})

    def _is_open(self, plan: Plan, finding: Finding, spot: Spot, memory: Memory) -> bool:
        placed = ResolvedAnchor(spot.anchor, memory)
        return placed.editable and not all(plan.mark(DECISION, key) for key in self.keys(finding, placed))

    @staticmethod
    def _with_usable_draft(finding: Finding, places: list[ResolvedAnchor]) -> Finding:
        """A draft is a whole body, so it would overwrite any later edit to its note."""
        hashes = {each.text_hash for each in finding.anchors if each.ref == finding.draft_of}
        usable = any(each.memory.text_hash in hashes and not each.memory.hot for each in places)
        return finding if usable or finding.draft is None else replace(finding, draft=None, drafted_by="")


def _by_ref(anchors: Iterable[Anchor]) -> dict[str, list[Anchor]]:
    found = defaultdict(list)
    for anchor in anchors:
        found[anchor.ref].append(anchor)
    return found


def _locked_remark(places: list[ResolvedAnchor]) -> str:
    locked = list(dict.fromkeys(each.memory.ref for each in places if each.locked))
    return f"In {named(locked)} it is locked, and stays as it is." if locked else ""
