"""One small mend, made wherever it is needed. Each place is found anew, so that several mends can share a claim."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewer.errors import Refused, Stale
from reviewer.findings.case import Case
from reviewer.findings.finding import Anchor, Finding, NoteQuote
from reviewer.findings.problem import Problem
from reviewer.findings.proposal import Edit, Kind, Proposal
from reviewer.findings.remedies.remedy import NewBody, Remedy, write_body
from reviewer.findings.state import CurrentState, ResolvedAnchor
from reviewer.ledger.marks import CONFIRMED, DECISION
from reviewer.markdown.claims import Claim, flat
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
        """Return where these anchors of one note stand in it now."""
        raise NotImplementedError

    def keys(self, finding: Finding, placed: ResolvedAnchor) -> list[str]:
        """Return the keys under which a rejection of this place is kept."""
        raise NotImplementedError

    def kind(self, finding: Finding) -> Kind:
        return "revise"

    def cautions(self, finding: Finding, edited: list[Anchor]) -> list[str]:
        return []

    def resolve(self, case: Case, present: CurrentState) -> Proposal | None:
        finding = case.finding
        standing = [
            (placed, line)
            for placed, line in self.standing(finding, present.stash)
            if not all(key in present.decided for key in self.keys(finding, placed))
        ]
        if not standing:
            return None
        places = [placed for placed, _ in standing]
        memories = tuple(dict.fromkeys(each.memory for each in places))
        edited = [each.anchor for each in places if each.editable]
        if case.body is not None:
            kind: Kind = "revise"
            cautions = []
        else:
            kind = self.kind(finding) if edited else "keep"
            cautions = self.cautions(finding, edited) if edited else [NOTHING_TO_EDIT]
        quotes = (NoteQuote(placed.anchor.ref, placed.anchor.text, line) for placed, line in standing)
        proofs = (item for item in finding.evidence if not isinstance(item, NoteQuote))
        return Proposal(
            case._replace(finding=replace(finding, evidence=(*quotes, *proofs))),
            kind,
            memories,
            policy=_locked_remark(places),
            edits=tuple(Edit(anchor, anchor.text) for anchor in edited),
            keys=tuple(dict.fromkeys(key for each in places for key in self.keys(finding, each))),
            cautions=tuple(cautions),
        )

    def standing(self, finding: Finding, stash: Stash) -> Iterator[tuple[ResolvedAnchor, int]]:
        """Yield each place that still needs the mend, with its line. Only changed notes are read again."""
        lines = {(each.ref, each.text): each.line for each in finding.quotes}
        for ref, anchors in _by_ref(finding.anchors).items():
            memory = stash.memories.get(ref)
            if memory is None or not memory.current:
                continue
            if all(each.text_hash == memory.text_hash and (ref, each.text) in lines for each in anchors):
                yield from ((ResolvedAnchor(each, memory), lines[ref, each.text]) for each in anchors)
            else:
                found = self.spots(finding, anchors, stash.document(memory))
                yield from ((ResolvedAnchor(each.anchor, memory), each.claim.line) for each in found)

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody | None:
        """Return the new body of the first note. Once that is accepted, the proposal returns with the rest."""
        if (written := proposal.case.body) is not None:
            return NewBody(proposal.case.choice.body_of, written, [])
        memory = next((each for each in proposal.memories if not each.hot), None)
        if memory is None:
            return None
        plan = Plan(stash, "draft")
        self._edit(plan, proposal.case, memory)
        return NewBody(memory.ref, plan.document(stash.host.path_of(memory.ref)).body, [])

    def require_unchanged(self, plan: Plan, proposal: Proposal) -> None:
        for shown in proposal.memories:
            now = plan.expect(shown)
            overwritten = proposal.case.body is not None and now.text_hash != shown.text_hash
            if overwritten or (now.state, now.hot) != (shown.state, shown.hot):
                raise Stale(f"{shown.ref} is changed by another decision, so this proposal has to be worked out again.")

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        if (written := proposal.case.body) is not None:
            write_body(plan, proposal.case.choice.body_of, written)
        elif proposal.kind == "keep":
            for key in proposal.keys:
                plan.set_mark(DECISION, key, "rejected")
        else:
            for memory in proposal.memories:
                self._edit(plan, proposal.case, memory)

    def _edit(self, plan: Plan, case: Case, memory: Memory) -> None:
        finding, document = case.finding, plan.document(plan.host.path_of(memory.ref))
        anchors = [each for each in finding.anchors if each.ref == memory.ref]
        spots = [each for each in self.spots(finding, anchors, document) if self._is_open(plan, finding, each, memory)]
        mended = ((each, case.corrections.get(each.anchor.text, each.anchor.becomes or "")) for each in spots)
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

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        """Yield one problem for each note, with its lines."""
        finding, category = proposal.finding, proposal.finding.category
        by_ref: defaultdict[str, list[NoteQuote]] = defaultdict(list)
        for quote in finding.quotes:
            by_ref[quote.ref].append(quote)
        for ref, quotes in by_ref.items():
            lines = list(dict.fromkeys(str(quote.line) for quote in quotes))
            message = f"Line{'s' * (len(lines) > 1)} {', '.join(lines)}: {finding.reason}"
            if finding.commit and (commit := _locked_at(stash, stash.memories[ref], quotes)):
                message += f" You locked it at {commit[:7]}."
            yield Problem(category.check, ref, message, "proposal", proposal.id, category.warning)


def _locked_at(stash: Stash, memory: Memory, quotes: list[NoteQuote]) -> str:
    """Return the project's commit at the time when one of these claims, or its whole note, was locked."""
    keys = [flat(quote.text) for quote in quotes if flat(quote.text) in memory.sealed_claims]
    keys += [""] if memory.seal == "intact" else []
    commits: dict[str, str] = json.loads(stash.ledger.mark(CONFIRMED, memory.ref) or "{}") if keys else {}
    return next((commits[key] for key in keys if key in commits), "")


def _by_ref(anchors: Iterable[Anchor]) -> dict[str, list[Anchor]]:
    found = defaultdict(list)
    for anchor in anchors:
        found[anchor.ref].append(anchor)
    return found


def _locked_remark(places: list[ResolvedAnchor]) -> str:
    locked = list(dict.fromkeys(each.memory.ref for each in places if each.locked))
    return f"In {named(locked)} it is locked, and stays as it is." if locked else ""
