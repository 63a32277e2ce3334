"""What every remedy offers. Most only say which claims to edit and which notes to retire."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from reviewer.errors import Refused, Stale
from reviewer.findings.case import Case
from reviewer.findings.finding import Finding
from reviewer.findings.problem import Problem
from reviewer.findings.proposal import Edit, Proposal
from reviewer.findings.state import CurrentState, header_key, locate, stands_in
from reviewer.markdown.claims import flat, split_claims
from reviewer.markdown.document import Document
from reviewer.markdown.edits import with_claims
from reviewer.markdown.encoding import with_newline
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.likeness import rewording_of
from reviewer.text.substitution import substitute
from reviewer.writes import actions
from reviewer.writes.plan import Plan

if TYPE_CHECKING:
    from reviewer.text.guard import Flag


class NewBody(NamedTuple):
    """The body that accepting would give one note, and what the guard says of it."""

    ref: str
    body: str
    flags: "list[Flag]"


class Remedy:
    """The fix for one category of finding: it works out the proposal, and what accepting that writes."""

    is_rewordable = False  # a model may word its edits
    is_drafted_unasked = True  # and does so during a scan

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        """Return the proposal, or None if a text has changed, the matter is decided, or nothing may be edited."""
        raise NotImplementedError

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody | None:
        """Return the body that a person may edit before accepting, or None unless exactly one body is written."""
        edited = {edit.anchor.ref for edit in proposal.edits}
        if len(edited) != 1 or any(edit.anchor.in_header for edit in proposal.edits):
            return None
        memory = next(memory for memory in proposal.memories if memory.ref in edited)
        document, written = stash.document(memory), proposal.case.body
        if written is None:
            return NewBody(memory.ref, _edited_body(document, proposal.edits), [])
        from reviewer.text import guard

        gone = [text for edit in proposal.edits for text in [old for old, _ in edit.replaced] or [edit.anchor.text]]
        dropped = guard.flags([document.body], written, gone)
        invented = guard.flags([stash.document(memory).body for memory in proposal.memories], written)
        flags = [flag for flag in dropped if flag.change == "drops"] + [
            flag for flag in invented if flag.change == "invents"
        ]
        return NewBody(memory.ref, written, flags)

    def require_unchanged(self, plan: Plan, proposal: Proposal) -> None:
        """Refuse if the plan has changed what the proposal rests on. Edits elsewhere in a file do no harm."""
        by_claim = bool(proposal.edits) and proposal.case.body is None
        whole = {ref for ref, _ in proposal.retirements}
        for shown in (memory for memory in proposal.memories if not memory.outside):
            now = plan.expect(shown)
            intact = now.text_hash == shown.text_hash
            if not intact and by_claim and shown.ref not in whole:
                document = plan.document(plan.host.path_of(shown.ref))
                anchors = (*(edit.anchor for edit in proposal.edits), *proposal.winning)
                intact = all(stands_in(document, anchor) for anchor in anchors if anchor.ref == shown.ref)
            if not intact or (now.state, now.hot) != (shown.state, shown.hot):
                raise Stale(f"{shown.ref} is changed by another decision, so this proposal has to be worked out again.")

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        """Add the proposal's writes to a plan. Refuse before the first write, so that a batch can go on."""
        by_ref: defaultdict[str, list[Edit]] = defaultdict(list)
        for edit in proposal.edits:
            by_ref[edit.anchor.ref].append(edit)
        draft = self.new_body(proposal, plan.stash) if proposal.case.body is not None else None
        for ref, edits in by_ref.items():
            _add_edits(plan, ref, edits, draft)
        for edit in proposal.edits if proposal.finding.category.corrects else ():
            if draft is None or edit.anchor.text not in draft.body:
                new = rewording_in(plan, draft.ref, draft.body, edit.anchor.text) if draft else edit.text
                plan.record_correction(edit.anchor.ref, edit.anchor.text, new)
        successor = proposal.winner.ref if proposal.winner else None
        for ref, state in proposal.retirements:
            actions.add_retirement(plan, ref, state, successor, absorbed=proposal.kind in ("retire", "merge"))

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        """Yield what `check` says while the proposal is pending."""
        finding, category = proposal.finding, proposal.finding.category
        if category.check:
            yield Problem(category.check, finding.ref, finding.reason, "proposal", proposal.id, category.warning)


def whole_memory(finding: Finding, state: CurrentState) -> Memory | None:
    """Return the memory of the first anchor, while every anchor stands and nothing is decided."""
    placed = state.placed(finding.anchors)
    return placed[0].memory if len(placed) == len(finding.anchors) and finding.id not in state.decided else None


def write_body(plan: Plan, ref: str, body: str, replaced: tuple[tuple[str, str], ...] = ()) -> None:
    """Replace a note's body, keeping the blank lines around it."""
    if not body.strip():
        raise Refused(f"{ref}: the draft is empty. Edit it, or archive the memory.")
    old = plan.document(plan.host.path_of(ref)).body
    lead, tail = old[: len(old) - len(old.lstrip("\n"))], old[len(old.rstrip("\n")) :]
    plan.set_body(ref, lead + with_newline(body, "\n").strip("\n") + tail, replaced)


def rewording_in(plan: Plan, ref: str, body: str, old: str) -> str:
    """Return the claim that a note's new body has in place of an old one, or "" if that was cut."""
    before = flat(plan.stash.document(plan.stash.memories[ref]).body)
    claims = (flat(claim.text) for claim in split_claims(body) if claim.kind != "heading")
    return rewording_of(flat(old), [text for text in claims if text not in before])


def _add_edits(plan: Plan, ref: str, edits: list[Edit], draft: NewBody | None) -> None:
    document = plan.document(plan.host.path_of(ref))
    replaced = tuple(pair for edit in edits for pair in edit.replaced)
    if not all(edit.anchor.in_header for edit in edits):
        write_body(plan, ref, draft.body if draft else _edited_body(document, edits), replaced)
    for edit in edits:
        if edit.anchor.in_header:
            plan.set_fields(ref, {header_key(document, edit.anchor): edit.text})
            return
    description = document.header.values.get("description")
    if isinstance(description, str) and plan.stash.settings.states != "ledger":
        whole = [
            (edit.anchor.text.rstrip("."), edit.text.rstrip(".")) for edit in edits if edit.text and not edit.replaced
        ]
        plan.set_fields(ref, {"description": substitute(description, [*replaced, *whole])})


def _edited_body(document: Document, edits: Iterable[Edit]) -> str:
    located = ((locate(document, edit.anchor), edit.text) for edit in edits if not edit.anchor.in_header)
    return with_claims(document.body, {claim: text for claim, text in located if claim}.items())
