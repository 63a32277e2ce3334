"""Works out each claim's current verdict, by checking the stored one against the note and the code."""

from collections.abc import Container, Iterable, Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

from reviewer.audit import correction
from reviewer.audit.correction import PlacedCorrection
from reviewer.audit.evidence import EvidenceChecker, Inputs, Lapsed
from reviewer.audit.note_text import KeyedClaim, NoteText, note_part_of_id, text_of, texts_of
from reviewer.audit.verdict import Echo, Evidence, NoteAudit, Record, Verdict, load, told
from reviewer.ledger.marks import DECISION
from reviewer.markdown.claims import flat
from reviewer.memory.dates import timestamp
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash

Standing = Literal["unread", "holds", "wrong", "record", "uncheckable", "due"]
LASTS_DAYS = 180  # code can come to contradict a claim without touching the lines that were cited


class ClaimStatus(NamedTuple):
    """One claim, with the verdict that it has now."""

    id: str
    ref: str
    line: int
    end: int
    text: str  # with secrets masked
    context: str  # the headings and items that it stands under
    verdict: Standing = "unread"
    reading: Verdict | None = None  # what a reader said last, also where that is due
    evidence: tuple[Evidence, ...] = ()  # at its present lines
    due_because: str = ""  # why a reader should look at it, or look again
    locked: bool = False
    kept: bool = False  # it was found wrong, and the person rejected that
    doubt: float | None = None  # the odds that it is wrong, by a model that could not read the code
    key: str = ""

    @property
    def needs_reading(self) -> bool:
        return self.verdict in ("unread", "due")

    def record(self) -> Record:
        reading = self.reading
        return {
            "id": self.id,
            "ref": self.ref,
            "line": self.line,
            "end": self.end,
            "text": self.text,
            "verdict": self.verdict,
            "by": reading and reading.by,
            "commit": (reading and reading.commit) or None,
            "why": reading and reading.why,
            "evidence": [item.record() for item in self.evidence],
            "at": reading and timestamp(reading.at),
            "sure": reading and reading.sure,
            "new": reading.correction.new if reading and reading.correction else None,
            "due_because": self.due_because or None,
            "locked": self.locked,
            "kept": self.kept,
            "doubt": self.doubt,
        }


class WrongPassage(NamedTuple):
    """The claims that one standing verdict calls wrong."""

    verdict: Verdict  # with its evidence at the present lines
    claims: tuple[KeyedClaim, ...]
    edit: PlacedCorrection | None  # None: the reader gave no wording
    decision_keys: tuple[str, ...]
    locked: bool
    kept: bool


@dataclass
class NoteStatus:
    """One note, with the verdicts that it has now."""

    memory: Memory
    text: NoteText
    audit: NoteAudit
    claims: list[ClaimStatus] = field(default_factory=list)  # in file order
    wrong: list[WrongPassage] = field(default_factory=list)  # in file order
    echoes: list[Echo] = field(default_factory=list)  # that no reader has looked at
    spent: Verdict | None = None  # whether or not the person has rejected that
    inputs: Inputs = field(default_factory=Inputs)
    expires: float = inf  # when the first verdict grows too old

    @property
    def spent_key(self) -> str:
        """The key under which the person's rejection of `spent` is kept."""
        return self.audit.decision_key(self.memory.text_hash)

    def is_spent(self, decided: Container[str]) -> bool:
        """Tell whether a reader found the note spent, and the person has yet to decide."""
        return self.spent is not None and self.spent_key not in decided

    def undecided(self, decided: Container[str]) -> list[WrongPassage]:
        """Return the wrong passages that the person has not kept."""
        return [passage for passage in self.wrong if not all(key in decided for key in passage.decision_keys)]


class Verdicts:
    """The verdicts of a stash. It sees the project as it was when first asked, so make one for each run."""

    def __init__(self, stash: Stash) -> None:
        self.stash = stash
        self.checker = EvidenceChecker(stash)
        self.now = stash.settings.clock()

    @cached_property
    def decided(self) -> set[str]:
        return self.stash.ledger.mark_keys(DECISION)

    def of(self, memory: Memory) -> NoteStatus:
        """Return one note's status. Raises `Refused` if its file cannot be read."""
        text = text_of(self.stash, memory)
        return self._status(memory, text, load(self.stash.ledger, memory.ref), text.claims)

    def of_claims(self, memory: Memory, keys: Set[str]) -> list[ClaimStatus]:
        """Return the status of some claims of a note. Only their own evidence is checked."""
        text, audit = text_of(self.stash, memory), load(self.stash.ledger, memory.ref)
        verdicts = tuple(verdict for verdict in audit.verdicts if not keys.isdisjoint(verdict.claims))
        audit = audit._replace(verdicts=verdicts)
        note = self._status(memory, text, audit, text.claims_with(keys | _keys_in(audit)))
        return [claim for claim in note.claims if claim.key in keys]

    def of_all(self, memories: Iterable[Memory], only_wrong: bool = False) -> Iterator[NoteStatus]:
        """Yield the status of each note that can be read. `only_wrong` keeps to what may lead to a proposal."""
        stored = {memory: load(self.stash.ledger, memory.ref, only_wrong) for memory in memories}
        verdicts = (verdict for audit in stored.values() for verdict in audit.verdicts)
        self.checker.prepare(item for verdict in verdicts for item in verdict.evidence)
        for memory, text in texts_of(self.stash, stored):
            audit = stored[memory]
            yield self._status(memory, text, audit, text.claims_with(_keys_in(audit)) if only_wrong else text.claims)

    def _status(self, memory: Memory, text: NoteText, audit: NoteAudit, claims: list[KeyedClaim]) -> NoteStatus:
        """Return the status of these claims of a note. They must include all that the audit has a verdict on."""
        note, note_id = NoteStatus(memory, text, audit), note_part_of_id(memory.ref)
        by_key = {keyed.key: keyed for keyed in claims}
        statuses = {keyed.key: _unread(note, note_id, keyed) for keyed in claims}
        for verdict in audit.verdicts:
            if judged := [by_key[key] for key in verdict.claims if key in by_key]:
                self._apply(note, verdict, judged, statuses)
        for echo in audit.echoes:
            self._apply_echo(note, echo, statuses)
        for key, doubt in audit.doubts:
            if key in statuses:
                statuses[key] = statuses[key]._replace(doubt=doubt)
        note.claims = [statuses[keyed.key] for keyed in claims if keyed.asked or _is_judged(statuses[keyed.key])]
        note.wrong.sort(key=lambda passage: (passage.claims[0].claim.line, passage.claims[0].claim.start))
        if audit.spent and memory.text_hash in audit.spent.claims and memory.retirable:
            note.spent = audit.spent
        return note

    def _apply(
        self, note: NoteStatus, verdict: Verdict, claims: list[KeyedClaim], statuses: dict[str, ClaimStatus]
    ) -> None:
        edit = None
        if verdict.correction:
            edit = correction.place(note.text, verdict.correction, claims[0])
            if correction.is_applied(note.text, verdict.correction, edit):
                return
        evidence, lapse = self._standing_evidence(note, verdict, claims)
        if verdict.correction and (edit is None or len(claims) < len(verdict.claims)):
            lapse = lapse or "the lines that were corrected have changed"
        is_wrong = verdict.verdict == "wrong" and not lapse
        keys = tuple(note.audit.decision_key(keyed.key) for keyed in claims) if is_wrong else ()
        kept = is_wrong and self.decided.issuperset(keys)
        for keyed in claims:
            has_moved = verdict.verdict == "holds" and verdict.claims[keyed.key] != keyed.context_hash
            because = lapse or ("what it stands under has changed" if has_moved else "")
            assert verdict.verdict != "spent"
            statuses[keyed.key] = statuses[keyed.key]._replace(
                verdict="due" if because else verdict.verdict,
                reading=verdict,
                evidence=evidence,
                due_because=because,
                kept=kept,
            )
        if is_wrong:
            locked = any(statuses[keyed.key].locked for keyed in claims)
            note.wrong.append(
                WrongPassage(verdict._replace(evidence=evidence), tuple(claims), edit, keys, locked, kept)
            )

    def _standing_evidence(
        self, note: NoteStatus, verdict: Verdict, claims: list[KeyedClaim]
    ) -> tuple[tuple[Evidence, ...], str]:
        """Return a verdict's evidence at its present lines, and the reason why the verdict is due, if it is."""
        if verdict.verdict not in ("holds", "wrong"):
            return verdict.evidence, ""
        expires = verdict.at + LASTS_DAYS * 86_400
        if expires <= self.now:
            return verdict.evidence, f"it was read over {LASTS_DAYS} days ago"
        note.expires = min(note.expires, expires)
        said = " ".join(keyed.claim.text for keyed in claims)
        try:
            return tuple(self.checker.standing(item, said, note.inputs) for item in verdict.evidence), ""
        except Lapsed as lapse:
            return verdict.evidence, str(lapse)

    def _apply_echo(self, note: NoteStatus, echo: Echo, statuses: dict[str, ClaimStatus]) -> None:
        """Mark a claim that repeats a corrected one as needing a reader.

        That ends when the claim is reworded or found wrong, or when the correction is undone.
        """
        status = statuses.get(echo.key)
        if status is None or status.verdict == "wrong":
            return
        source = self.checker.note_now(echo.source, note.inputs)
        if source and echo.source_key in source[1].by_key:
            return
        because = f"in {echo.source}, {told(echo.old, echo.new)}"
        statuses[echo.key] = status._replace(verdict="due" if status.reading else "unread", due_because=because)
        note.echoes.append(echo)


def audited(memories: Iterable[Memory]) -> list[Memory]:
    """Return the notes that are worth a reading: those that an agent may still load."""
    return [memory for memory in memories if memory.current and memory.digest and not memory.parent]


def _keys_in(audit: NoteAudit) -> set[str]:
    """Return the keys of the claims that have a verdict, or that repeat a corrected claim."""
    return {key for verdict in audit.verdicts for key in verdict.claims} | {echo.key for echo in audit.echoes}


def _unread(note: NoteStatus, note_id: str, keyed: KeyedClaim) -> ClaimStatus:
    memory, claim, masked = note.memory, keyed.claim, note.text.masked
    locked = memory.hot or (bool(memory.sealed_claims) and flat(claim.text) in memory.sealed_claims)
    place = (note_id + keyed.key, memory.ref, claim.line, keyed.end)
    return ClaimStatus(*place, masked(claim.text), masked(claim.context), locked=locked, key=keyed.key)


def _is_judged(status: ClaimStatus) -> bool:
    return status.reading is not None or bool(status.due_because)
