"""One small mend, made wherever it is needed. Each place is found anew, so that several mends can share a claim."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewer.errors import Refused, Stale
from reviewer.findings.case import Case
from reviewer.findings.finding import Anchor, Finding, NoteQuote
from reviewer.findings.hunks import PlacedHunk
from reviewer.findings.problem import Problem
from reviewer.findings.proposal import Edit, Kind, Proposal
from reviewer.findings.remedies.remedy import NewBody, Remedy, write_body
from reviewer.findings.state import CurrentState, ResolvedAnchor
from reviewer.ledger.marks import CONFIRMED, DECISION
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.document import Document
from reviewer.markdown.edits import with_claims, without_emptied_labels
from reviewer.markdown.passages import Hunk
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.visible import named
from reviewer.writes.plan import Plan

NOTHING_TO_EDIT = "No edit is plainly right, so reword it or audit the note. Accepting keeps it and ends the warning."


class Spot(NamedTuple):
    """A claim that is to be mended, as it stands in its note now."""

    anchor: Anchor  # with the text as it is now, and what that becomes
    claim: Claim
    found_by: Anchor | None = None  # the finding's own anchor for this place


class Place(NamedTuple):
    placed: ResolvedAnchor
    line: int
    number: int = 0  # of its anchor in the finding, from 1


class InPlace(Remedy):
    """A remedy that makes one mend in many places. A subclass gives `spots` and `keys`.

    Locked text is named in the proposal, and left as it is.
    """

    has_hunks = False  # each of several places can be left out. Its anchors then say what they become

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

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        finding = case.finding
        places = [
            place
            for place in self.standing(finding, state.stash)
            if not all(key in state.decided for key in self.keys(finding, place.placed))
        ]
        if not places:
            return None
        resolved = [place.placed for place in places]
        edited = [placed.anchor for placed in resolved if placed.editable]
        if case.body is not None:
            kind: Kind = "revise"
            cautions = []
        else:
            kind = self.kind(finding) if edited else "keep"
            cautions = self.cautions(finding, edited) if edited else [NOTHING_TO_EDIT]
        quotes = (NoteQuote(placed.anchor.ref, placed.anchor.text, line) for placed, line, _ in places)
        proofs = (item for item in finding.evidence if not isinstance(item, NoteQuote))
        return Proposal(
            case._replace(finding=replace(finding, evidence=(*quotes, *proofs))),
            kind,
            tuple(dict.fromkeys(placed.memory for placed in resolved)),
            policy=_locked_remark(resolved),
            edits=tuple(Edit(anchor, anchor.text) for anchor in edited),
            keys=tuple(dict.fromkeys(key for placed in resolved for key in self.keys(finding, placed))),
            cautions=tuple(cautions),
            hunks=_hunks(case, places) if self.has_hunks else (),
        )

    def standing(self, finding: Finding, stash: Stash) -> Iterator[Place]:
        """Yield each place that still needs the mend. Only changed notes are read again."""
        lines, numbers = {(quote.ref, quote.text): quote.line for quote in finding.quotes}, _numbers(finding)
        for ref, anchors in _by_ref(finding.anchors).items():
            memory = stash.memories.get(ref)
            if memory is None or not memory.current:
                continue
            if all(anchor.text_hash == memory.text_hash and (ref, anchor.text) in lines for anchor in anchors):
                for anchor in anchors:
                    yield Place(ResolvedAnchor(anchor, memory), lines[ref, anchor.text], numbers[anchor])
            else:
                for spot in self.spots(finding, anchors, stash.document(memory)):
                    yield Place(ResolvedAnchor(spot.anchor, memory), spot.claim.line, numbers.get(spot.found_by, 0))

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody | None:
        """Return the new body of the first note. Once that is accepted, the proposal returns with the rest."""
        if (written := proposal.case.body) is not None:
            return NewBody(proposal.case.choice.body_of, written, [])
        memory = next((memory for memory in proposal.memories if not memory.hot), None)
        if memory is None:
            return None
        plan = Plan(stash, "draft")
        self._edit(plan, proposal.case, [memory])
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
        elif proposal.hunks and not any(hunk.taken for hunk in proposal.hunks):
            raise Refused("No hunk is taken. Take one, or reject the proposal.")
        else:
            self._edit(plan, proposal.case, proposal.memories)

    def _edit(self, plan: Plan, case: Case, memories: Iterable[Memory]) -> None:
        """Make the mend in these notes. A place that the person left out is kept as if they had rejected it."""
        finding, numbers, anchors = case.finding, _numbers(case.finding), _by_ref(case.finding.anchors)
        for memory in memories:
            document = plan.document(plan.host.path_of(memory.ref))
            spots = self.spots(finding, anchors[memory.ref], document)
            spots = [spot for spot in spots if self._is_open(plan, case, ResolvedAnchor(spot.anchor, memory))]
            left = [spot for spot in spots if numbers.get(spot.found_by) in case.choice.left]
            _write(plan, case, memory.ref, document, [spot for spot in spots if spot not in left])
            for key in (key for spot in left for key in self.keys(finding, ResolvedAnchor(spot.anchor, memory))):
                plan.set_mark(DECISION, key, "rejected")

    def _is_open(self, plan: Plan, case: Case, placed: ResolvedAnchor) -> bool:
        is_decided = all(plan.mark(DECISION, key) for key in self.keys(case.finding, placed))
        return placed.editable and not is_decided

    def reason_for(self, finding: Finding, ref: str) -> str:
        """Return what `check` says of one of the finding's notes."""
        return finding.reason

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        """Yield one problem for each note, with its lines."""
        finding, category = proposal.finding, proposal.finding.category
        by_ref: defaultdict[str, list[NoteQuote]] = defaultdict(list)
        for quote in finding.quotes:
            by_ref[quote.ref].append(quote)
        for ref, quotes in by_ref.items():
            lines = list(dict.fromkeys(str(quote.line) for quote in quotes))
            message = f"Line{'s' * (len(lines) > 1)} {', '.join(lines)}: {self.reason_for(finding, ref)}"
            memory = stash.memories[ref]
            locked = [quote for quote in quotes if memory.seal or flat(quote.text) in memory.sealed_claims]
            if locked and category.check == "stale_citation":
                message += _stale_lock(locked[0])
            if finding.commit and (commit := _locked_at(stash, memory, quotes)):
                message += f" You locked it at {commit[:7]}."
            yield Problem(category.check, ref, message, "proposal", proposal.id, category.warning)


def _write(plan: Plan, case: Case, ref: str, document: Document, spots: list[Spot]) -> None:
    if in_body := [(spot.claim, _wording(case, spot.anchor)) for spot in spots if not spot.anchor.in_header]:
        body = with_claims(document.body, in_body)
        if not body.strip():
            raise Refused(f"{ref}: nothing would be left of it. Archive the memory instead.")
        if not all(text for _, text in in_body) and (tidied := without_emptied_labels(document.body, body)).strip():
            body = tidied
        plan.set_body(ref, body)
    for spot in spots:
        if spot.anchor.in_header and plan.stash.settings.states != "ledger":
            plan.set_fields(ref, {"description": _wording(case, spot.anchor)})


def _wording(case: Case, anchor: Anchor) -> str:
    return case.corrections.get(anchor.text, anchor.becomes or "")


def _hunks(case: Case, places: list[Place]) -> tuple[PlacedHunk, ...]:
    """Return a hunk for each place that is edited, if there are several."""
    edited = {place.number: place for place in places if place.placed.editable}
    hunks = tuple(
        PlacedHunk(
            number,
            Hunk(placed.anchor.text, _wording(case, placed.anchor)),
            start=0,
            line=line,
            taken=number not in case.choice.left,
            ref=placed.anchor.ref,
        )
        for placed, line, number in edited.values()
    )
    return hunks if len(hunks) > 1 or case.choice.left else ()


def _numbers(finding: Finding) -> dict[Anchor | None, int]:
    return {anchor: number for number, anchor in enumerate(finding.anchors, 1)}


def _stale_lock(quote: NoteQuote) -> str:
    from reviewer.text.secrets import masked

    return f" The lock on “{masked(flat(quote.text))[:100]}” is stale."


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
    locked = list(dict.fromkeys(placed.memory.ref for placed in places if placed.locked))
    return f"In {named(locked)} it is locked, and stays as it is." if locked else ""
