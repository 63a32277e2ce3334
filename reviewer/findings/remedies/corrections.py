"""What a reader's verdicts propose: one row with a note's corrections, or one that archives a spent note.

Their findings only name the note. The rest is read from its verdicts each time, so a hunk goes when its evidence does.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from reviewer.audit import correction
from reviewer.audit.status import NoteStatus, WrongPassage
from reviewer.audit.verdict import CommitCited, FileLines, NameAbsent, Verdict
from reviewer.errors import Refused
from reviewer.findings.case import Case, Choice
from reviewer.findings.finding import AbsentName, Anchor, CodeQuote, Evidence, NoteQuote
from reviewer.findings.hunks import PlacedHunk
from reviewer.findings.keys import claims_key
from reviewer.findings.problem import Problem
from reviewer.findings.proposal import Edit, Proposal
from reviewer.findings.remedies.remedy import NewBody, Remedy, rewording_in, write_body
from reviewer.findings.state import CurrentState
from reviewer.ledger.marks import DECISION
from reviewer.markdown.claims import flat, split_claims
from reviewer.markdown.passages import Hunk
from reviewer.memory.states import State
from reviewer.project.history import Commit
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted
from reviewer.writes.plan import Plan

WRONG_CLAIM = "wrong_claim"  # its name in `check`
_SURE, _UNSURE = 0.9, 0.6  # the confidence that orders a reader's rows


class Corrections(Remedy):
    """Put a reader's wording in the place of a note's wrong claims: those hunks that the person takes."""

    locked = False  # which of the note's wrong claims it is about

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        note = state.readings.of(case.finding.ref)
        if note is None or note.is_spent(state.decided):
            return None
        undecided = (part for passage in note.undecided(state.decided) for part in _parts(note, passage))
        passages = [passage for passage in undecided if passage.locked == self.locked]
        if not passages:
            return None
        hunks = tuple(_hunks(note, passages, case.choice))
        keys = (key for passage in passages for key in passage.decision_keys if key not in state.decided)
        return Proposal(self._described(case, note, passages), "revise", (note.memory,), keys=tuple(keys), hunks=hunks)

    def new_body(self, proposal: Proposal, stash: Stash) -> NewBody:
        memory = proposal.memories[0]
        if (written := proposal.case.body) is not None:
            return NewBody(memory.ref, written, [])
        flags = [flag for placed in proposal.hunks if placed.taken for flag in placed.flags]
        return NewBody(memory.ref, _corrected_body(stash, proposal), flags)

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        ref, written = proposal.memories[0].ref, proposal.case.body
        taken = _passages([placed for placed in proposal.hunks if placed.taken])
        if written is None and not taken:
            if any(placed.has_edit for placed in proposal.hunks):
                raise Refused("No hunk is taken. Take one, or reject the proposal.")
            raise Refused("The reader gave no wording. Word it or edit the note yourself, or reject the proposal.")
        body = _corrected_body(plan.stash, proposal) if written is None else written
        if body != plan.stash.document(proposal.memories[0]).body:
            write_body(plan, ref, body)
        for passage in taken:
            if field := passage.claims[0].field:
                plan.set_fields(ref, {field: _wording(passage)})
            for keyed in passage.claims:
                if keyed.asked and flat(keyed.claim.text) not in flat(body):
                    old = keyed.claim.text
                    new = _new_claims(passage) if written is None else rewording_in(plan, ref, written, old)
                    plan.record_correction(ref, old, new)
        for passage in _passages([placed for placed in proposal.hunks if placed.is_left]):
            for key in passage.decision_keys:
                plan.set_mark(DECISION, key, "rejected")

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        return _wrong_claims(proposal)

    def _described(self, case: Case, note: NoteStatus, passages: Sequence[WrongPassage]) -> Case:
        """Return the case with a finding that tells of these passages."""
        memory, verdicts = note.memory, [passage.verdict for passage in passages]
        claims = [keyed for passage in passages for keyed in passage.claims]
        reader = ", ".join(dict.fromkeys(verdict.by for verdict in verdicts))
        found = counted(len(claims), "locked claim" if self.locked else "claim")
        why = verdicts[0].why if len(passages) == 1 else ""
        finding = replace(
            case.finding,
            origin=case.finding.origin._replace(by=reader),
            anchors=tuple(
                Anchor(memory.ref, memory.text_hash, keyed.claim.text, in_header=bool(keyed.field)) for keyed in claims
            ),
            reason=why or f"{found.capitalize()} of this note {'is' if len(claims) == 1 else 'are'} wrong.",
            evidence=(*_quotes(note, passages), *_proofs(verdicts)),
            confidence=_SURE if any(verdict.sure for verdict in verdicts) else _UNSURE,
            subject=counted(len(claims), "wrong locked claim" if self.locked else "wrong claim"),
        )
        return case._replace(finding=finding, draft=case.draft._replace(by=reader))


class LockedCorrections(Corrections):
    """Correct wrong claims that the person locked. Accepting needs their confirmation."""

    locked = True

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        super().add_to(plan, proposal)
        plan.by_proposal = False  # once confirmed, it is the person's own edit


class Spent(Remedy):
    """Archive a note that a reader found spent. Its corrections wait, in case the person keeps it."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        note = state.readings.of(case.finding.ref)
        if note is None or note.spent is None or not note.is_spent(state.decided):
            return None
        memory, verdict = note.memory, note.spent
        finding = replace(
            case.finding,
            origin=case.finding.origin._replace(by=verdict.by),
            anchors=(Anchor(memory.ref, memory.text_hash),),
            reason=verdict.why or "It is a finished log or plan, which no agent needs.",
            evidence=(*_quotes(note, note.undecided(state.decided)), *_proofs([verdict])),
            confidence=_SURE if verdict.sure else _UNSURE,
        )
        retirement = ((memory.ref, State.ARCHIVED),)
        case = case._replace(finding=finding)
        return Proposal(case, "archive", (memory,), losers=(memory,), retirements=retirement, keys=(note.spent_key,))

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        super().add_to(plan, proposal)
        plan.set_mark(DECISION, proposal.keys[0], "accepted")  # so that it stays away if the note is restored

    def problems(self, proposal: Proposal, stash: Stash) -> Iterator[Problem]:
        """Yield a warning for a spent note, or an error if it also has wrong claims."""
        ref = proposal.refs[0]
        if wrong := sum(quote.ref == ref for quote in proposal.finding.quotes):
            message = f"It is spent, and has {counted(wrong, 'wrong claim')}. {proposal.finding.reason}"
            yield Problem(WRONG_CLAIM, ref, message, "proposal", proposal.id)
        else:
            yield from super().problems(proposal, stash)


class SameFact(Remedy):
    """Carry a correction over to the claims that say the same, until a reader has looked at them."""

    def resolve(self, case: Case, state: CurrentState) -> Proposal | None:
        places = {}
        for placed in state.placed(case.finding.anchors):
            note, text = state.readings.of(placed.anchor.ref), placed.anchor.text
            echoing = {flat(note.text.by_key[echo.key].claim.text) for echo in note.echoes} if note else set()
            key = claims_key(f"same fact {case.finding.id}", placed.memory, [placed.anchor.ref, text])
            if placed.editable and flat(text) in echoing and key not in state.decided:
                places[key] = placed
        if not places:
            return None
        memories = tuple(dict.fromkeys(placed.memory for placed in places.values()))
        edits = tuple(Edit(placed.anchor, placed.anchor.becomes or "") for placed in places.values())
        quotes = tuple(NoteQuote(edit.anchor.ref, edit.anchor.text) for edit in edits)
        case = case._replace(finding=replace(case.finding, evidence=quotes))
        return Proposal(case, "revise", memories, edits=edits, keys=tuple(places))


def with_wording(note: NoteStatus, passage: WrongPassage, text: str, others: Sequence[WrongPassage]) -> WrongPassage:
    """Return a passage with the person's wording. Raises `Refused` if that would damage the note."""
    place = passage.edit or correction.place_of(note.text, passage.claims)
    edit = correction.reworded(note.text, place, passage.claims[0].field, text)
    if any(other.edit and other.claims != passage.claims and edit.overlaps(other.edit) for other in others):
        raise Refused("Another hunk replaces these lines. Word that one instead.")
    return passage._replace(edit=edit)


def _parts(note: NoteStatus, passage: WrongPassage) -> list[WrongPassage]:
    """Split a passage that has no wording into its claims, unless they fill whole lines that can be worded as one."""
    line, end = passage.claims[0].claim.line, passage.claims[-1].end
    if passage.edit or len(passage.claims) == 1:
        return [passage]
    there = tuple(keyed for keyed in note.text.claims if keyed.claim.line <= end and line <= keyed.end)
    if there == passage.claims and not there[0].field:
        return [passage]
    pairs = zip(passage.claims, passage.decision_keys, strict=True)
    return [passage._replace(claims=(keyed,), decision_keys=(key,)) for keyed, key in pairs]


def _hunks(note: NoteStatus, passages: Sequence[WrongPassage], choice: Choice) -> Iterator[PlacedHunk]:
    """Yield a hunk for each passage. It is taken unless it has no wording, or the person left it."""
    for number, found in enumerate(passages, 1):
        passage, first = found, found.claims[0]
        if first.key in choice.wordings:
            with suppress(Refused):
                passage = with_wording(note, found, choice.wordings[first.key], passages)
        place = passage.edit or correction.place_of(note.text, passage.claims)
        label = f"{first.field}: " if first.field else ""
        hunk = Hunk(note.text.masked(label + place.correction.old), note.text.masked(label + place.correction.new))
        line = first.claim.line if first.field else note.text.line_at(place.start)
        taken = passage.edit is not None and first.key not in choice.left_claims
        yield PlacedHunk(number, hunk, place.start, line, taken, passage, is_own=passage is not found)


def _passages(hunks: Sequence[PlacedHunk]) -> list[WrongPassage]:
    return [placed.passage for placed in hunks if placed.passage]


def _wording(passage: WrongPassage) -> str:
    return passage.edit.correction.new if passage.edit else ""


def _new_claims(passage: WrongPassage) -> str:
    """Return what a correction says that the old lines did not, without bullets."""
    old = flat(passage.edit.correction.old) if passage.edit else ""
    claims = (flat(claim.text) for claim in split_claims(_wording(passage).strip()))
    return " ".join(text for text in claims if text not in old)


def _corrected_body(stash: Stash, proposal: Proposal) -> str:
    taken = _passages([placed for placed in proposal.hunks if placed.taken])
    edits = [passage.edit for passage in taken if passage.edit]
    return correction.corrected(stash.document(proposal.memories[0]).body, edits)


def _quotes(note: NoteStatus, passages: Sequence[WrongPassage]) -> Iterator[NoteQuote]:
    for keyed in (keyed for passage in passages for keyed in passage.claims):
        yield NoteQuote(note.memory.ref, note.text.masked(keyed.claim.text), keyed.claim.line)


def _proofs(verdicts: Sequence[Verdict]) -> Iterator[Evidence]:
    """Yield the verdicts' evidence as a finding holds it."""
    for item in dict.fromkeys(item for verdict in verdicts for item in verdict.evidence):
        if isinstance(item, FileLines):
            yield CodeQuote(item.path, item.text, item.line)
        elif isinstance(item, CommitCited):
            yield Commit(*item)
        elif isinstance(item, NameAbsent):
            yield AbsentName(item.name)
        else:
            yield NoteQuote(item.ref, item.text, item.line)


def _wrong_claims(proposal: Proposal) -> Iterator[Problem]:
    for placed, passage in zip(proposal.hunks, _passages(proposal.hunks), strict=True):
        verdict = passage.verdict
        why = verdict.why or f"See {verdict.evidence[0]}."
        message = f"Line {placed.line} is {'locked, and ' * passage.locked}wrong, says {verdict.by}. {why}"
        yield Problem(WRONG_CLAIM, proposal.refs[0], message, "proposal", proposal.id)
