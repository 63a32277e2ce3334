"""Taking a reader's verdicts: each is checked alone, and a refusal says what to mend."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple, cast

from reviewer.audit import correction
from reviewer.audit.correction import PlacedCorrection
from reviewer.audit.evidence import FORMS, EvidenceChecker
from reviewer.audit.fields import MOST_VERDICTS, Unparsed, number_in, text_in
from reviewer.audit.note_text import NOTE_PART_OF_ID, KeyedClaim, NoteText, note_part_of_id, text_of
from reviewer.audit.verdict import WORDS, Evidence, NoteAudit, Record, Verdict, Word, load, save
from reviewer.errors import Refused, ReviewerError
from reviewer.ledger import audits, versions
from reviewer.markdown.claims import flat
from reviewer.markdown.encoding import as_text
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash
from reviewer.text.secrets import masked
from reviewer.text.visible import one_line

VERSION_LENGTH = 8  # characters of a note's digest that name its version
_MOST_EVIDENCE = 12
_MOST_NAMED = 20  # unjudged claims, in a reminder
_LONGEST_WHY, _LONGEST_NAME, _LONGEST_REASON = 600, 80, 1500
_HANDOUT_COUNTS_SECONDS = 7 * 86_400
_VERSIONS_SEARCHED = 50


class Refusal(NamedTuple):
    index: int  # type: ignore[assignment]  # from 0, in the submission
    reason: str


class Receipt(NamedTuple):
    """What became of a submission."""

    taken: int
    refused: list[Refusal]
    unjudged: tuple[str, ...] = ()  # claims of the same notes that have never had a verdict, as "id (ref:line)"

    @property
    def reminder(self) -> str:
        """A sentence that names the unjudged claims, if there are any."""
        more = f", and {len(self.unjudged) - _MOST_NAMED:,} more" if len(self.unjudged) > _MOST_NAMED else ""
        return f"Still without a verdict: {', '.join(self.unjudged[:_MOST_NAMED])}{more}." if self.unjudged else ""

    def record(self) -> Record:
        return {"taken": self.taken, "refused": [refusal._asdict() for refusal in self.refused]}


@dataclass
class _Note:
    """A note, and the verdicts that this submission has for it."""

    memory: Memory
    text: NoteText
    verdicts: list[Verdict] = field(default_factory=list)
    edits: list[tuple[int, PlacedCorrection]] = field(default_factory=list)  # each with its index
    wrong: set[str] = field(default_factory=set)  # keys of claims


def submit(stash: Stash, items: Iterable[object], by: str, handed_out: Mapping[str, str]) -> tuple[Receipt, set[str]]:
    """Store the verdicts that pass their checks. Return the receipt, and the refs of the notes that got one.

    `handed_out` has the digest of each note as this reader got it. For any other, the ledger's handout counts.
    """
    if stash.read_only:
        raise Refused(f"Verdicts could not be kept: {stash.read_only}. Audit a copy.")
    given = list(islice(items, MOST_VERDICTS + 1))
    if len(given) > MOST_VERDICTS:
        raise Refused(f"A submission takes up to {MOST_VERDICTS:,} verdicts, so nothing was taken. Send it in parts.")
    submission = _Submission(stash, one_line(by)[:_LONGEST_NAME], handed_out)
    refused = []
    for index, item in enumerate(given):
        try:
            submission.add(index, item)
        except Refused as refusal:
            refused.append(Refusal(index, masked(str(refusal))[:_LONGEST_REASON]))
    judged = [note for note in submission.notes.values() if note.verdicts]
    unjudged: list[str] = []
    with stash.write_lock(), stash.ledger.transaction():
        for note in judged:
            audit = _with_verdicts(load(stash.ledger, note.memory.ref), note.text, note.verdicts)
            save(stash.ledger, note.memory.ref, audit)
            unjudged += _unjudged(note, audit)
    return Receipt(len(given) - len(refused), refused, tuple(unjudged)), {note.memory.ref for note in judged}


def _unjudged(note: _Note, audit: NoteAudit) -> list[str]:
    if audit.spent and note.memory.text_hash in audit.spent.claims:
        return []
    ref, known = note.memory.ref, {key for verdict in audit.verdicts for key in verdict.claims}
    claims = (keyed for keyed in note.text.claims if keyed.asked and keyed.key not in known)
    return [f"{note_part_of_id(ref)}{keyed.key} ({ref}:{keyed.claim.line})" for keyed in claims]


class _Submission:
    def __init__(self, stash: Stash, by: str, handed_out: Mapping[str, str]) -> None:
        self._stash = stash
        self._by = by
        self._handed_out = handed_out
        self._checker = EvidenceChecker(stash)
        self._now = stash.settings.clock()
        self.notes: dict[str, _Note] = {}

    def add(self, index: int, item: object) -> None:
        """Take one verdict, or raise `Refused`."""
        if not isinstance(item, Mapping):
            raise Refused(item if isinstance(item, Unparsed) else "A verdict is a JSON object, with a key `verdict`.")
        word = (text_in(item, "verdict") or "").strip().lower()
        if word not in WORDS:
            raise Refused(f"`verdict` must be one of: {', '.join(WORDS)}.")
        if word == "spent":
            self._add_spent(item)
        else:
            self._add_on_claims(index, item, cast(Word, word))

    def _add_spent(self, item: Mapping[str, object]) -> None:
        note = self._named_note(item)
        memory = note.memory
        if memory.kind != "note":
            raise Refused(
                f"{memory.ref} is an index, a main file or instructions, so it cannot be spent. Judge its claims."
            )
        if not memory.retirable:
            raise Refused(f"The person locked {memory.ref}, or a claim of it, so it cannot be spent. Judge its claims.")
        seen = self._version_seen(note, item)
        if seen is not None and self._stash.host.summarise(memory.ref, seen).text_hash != memory.text_hash:
            raise Refused(_changed(memory))
        note.verdicts.append(self._verdict("spent", note, item, {memory.text_hash: ""}))

    def _add_on_claims(self, index: int, item: Mapping[str, object], word: Word) -> None:
        new = text_in(item, "new")
        if new and word != "wrong":
            raise Refused("`new` goes only with the verdict `wrong`.")
        new = new if word == "wrong" else None
        if ids := _ids_in(item):
            note, claims, edit = self._by_ids(ids, new)
        else:
            note = self._named_note(item)
            claims, edit = self._by_lines(note, item, new)
        if word != "wrong":  # one verdict on a whole section does not undo what was found wrong in it
            claims = [keyed for keyed in claims if keyed.key not in note.wrong or len(claims) == 1]
        verdict = self._verdict(word, note, item, {keyed.key: keyed.context_hash for keyed in claims})
        if edit:
            if clash := [other for other, placed in note.edits if edit.overlaps(placed)]:
                raise Refused(f"Its lines overlap those of verdict {clash[0]}. Send one correction for both.")
            note.edits.append((index, edit))
            verdict = verdict._replace(correction=edit.correction._replace(offset=edit.start - claims[0].claim.start))
        if word == "wrong":
            note.wrong.update(verdict.claims)
        note.verdicts.append(verdict)

    def _verdict(self, word: Word, note: _Note, item: Mapping[str, object], claims: dict[str, str]) -> Verdict:
        sure = item.get("sure")
        if sure is not None and not isinstance(sure, bool):
            raise Refused("`sure` must be true or false.")
        why = note.text.masked(masked(flat(text_in(item, "why") or "")))[:_LONGEST_WHY]
        evidence = self._evidence(note, item.get("evidence"))
        if not evidence and word in ("holds", "wrong"):
            raise Refused(f"`{word}` needs evidence: a list of {FORMS}. Without any, the claim is `uncheckable`.")
        commit = self._checker.code.head if self._checker.code else ""
        return Verdict(word, claims, why, evidence, self._by, commit, self._now, sure is not False)

    def _evidence(self, note: _Note, given: object) -> tuple[Evidence, ...]:
        places = [given] if isinstance(given, Mapping) else given or []
        if not isinstance(places, list | tuple) or len(places) > _MOST_EVIDENCE:
            raise Refused(f"`evidence` must be a list of up to {_MOST_EVIDENCE} of {FORMS}.")
        evidence, faults = [], []
        for place in places:
            try:
                evidence.append(self._checker.checked(place, note.memory, note.text))
            except Refused as fault:
                faults.append(str(fault))
        if faults:
            raise Refused(" ".join(dict.fromkeys(faults)))
        return tuple(dict.fromkeys(evidence))

    def _named_note(self, item: Mapping[str, object]) -> _Note:
        ref = text_in(item, "ref")
        if not ref:
            raise Refused("Name the claim by its `id`, or the note by its `ref`.")
        return self._note(self._stash.memories.get(ref) or self._checker.note_at(ref) or self._stash.find(ref))

    def _note(self, memory: Memory) -> _Note:
        if memory.ref not in self.notes:
            self.notes[memory.ref] = _Note(memory, text_of(self._stash, memory))
        return self.notes[memory.ref]

    @cached_property
    def _by_id_start(self) -> dict[str, list[Memory]]:
        memories = defaultdict(list)
        for memory in list(self._stash.memories.values()):
            if memory.digest:
                memories[note_part_of_id(memory.ref)].append(memory)
        return memories

    def _claim(self, claim_id: str) -> tuple[_Note, KeyedClaim]:
        for memory in self._by_id_start.get(claim_id[:NOTE_PART_OF_ID], ()):
            note = self._note(memory)
            if keyed := note.text.by_key.get(claim_id[NOTE_PART_OF_ID:]):
                return note, keyed
        raise Refused(f"No claim has the id {claim_id[:40]}. Check it; if the claim was reworded, it has a new one.")

    def _by_ids(self, ids: list[str], new: str | None) -> tuple[_Note, list[KeyedClaim], PlacedCorrection | None]:
        found = [self._claim(claim_id.strip()) for claim_id in dict.fromkeys(ids)]
        note, claims = found[0][0], sorted((keyed for _, keyed in found), key=lambda keyed: keyed.claim.start)
        if any(other is not note for other, _ in found):
            raise Refused("The `ids` of one verdict must belong to one note.")
        if new is not None and len(claims) > 1:
            raise Refused("To replace several claims with `new`, name their lines: `ref`, `line` and `end`.")
        return note, claims, None if new is None else correction.for_claim(note.text, claims[0], new)

    def _by_lines(
        self, note: _Note, item: Mapping[str, object], new: str | None
    ) -> tuple[list[KeyedClaim], PlacedCorrection | None]:
        text, (line, end) = note.text, self._lines(note, item)
        claims = [keyed for keyed in text.claims if keyed.claim.line <= end and line <= keyed.end]
        if not claims:
            nearest = min((keyed.claim.line for keyed in text.claims), key=lambda other: abs(other - line), default=0)
            hint = f"The nearest is on line {nearest}." if nearest else "It has none."
            raise Refused(f"Line {line} of {note.memory.ref} holds no claim. Lines count from the file's top. {hint}")
        if new is None:
            return [keyed for keyed in claims if keyed.claim.line >= line] or claims, None
        if line < text.first_body_line:
            if not claims[0].field or line < claims[0].claim.line or end > claims[0].end:
                raise Refused("Of the header, only the description can be corrected, by a verdict on its lines alone.")
            return claims, correction.for_claim(text, claims[0], new)
        filled = [number for number in range(line, end + 1) if text.lines[number - 1].strip()] or [line, end]
        edit = correction.for_lines(text, filled[0], filled[-1], new)
        return correction.changed_by(text, edit, claims), edit

    def _lines(self, note: _Note, item: Mapping[str, object]) -> tuple[int, int]:
        """Return the lines that a verdict names, if they still say what the reader saw there."""
        line, lines = number_in(item, "line"), note.text.lines
        if line is None:
            raise Refused("Name the claim by its `id`, or by `ref` and `line`.")
        end = number_in(item, "end") or line
        if end < line:
            raise Refused(f"`end` is {end}, which is before `line`, {line}.")
        seen = self._version_seen(note, item)
        if seen is not None and as_text(seen).split("\n")[line - 1 : end] != lines[line - 1 : end]:
            raise Refused(_changed(note.memory))
        if end > len(lines):
            raise Refused(f"{note.memory.ref} has {len(lines)} lines, so it has no line {end}.")
        return line, end

    def _version_seen(self, note: _Note, item: Mapping[str, object]) -> bytes | None:
        """Return the note as the reader saw it, or None if that is the present version."""
        memory, ledger = note.memory, self._stash.ledger
        version = text_in(item, "version") or self._handed_out.get(memory.ref)
        if not version and (handout := audits.handout(ledger, memory.ref)):
            version = handout.digest if self._now - handout.at < _HANDOUT_COUNTS_SECONDS else None
        if not version or memory.digest.startswith(version):
            return None
        digests = versions.recent_digests(ledger, memory.ref, _VERSIONS_SEARCHED)
        try:
            return ledger.blob(next((digest for digest in digests if digest.startswith(version)), None)) or b""
        except ReviewerError:
            return b""


def _changed(memory: Memory) -> str:
    return (
        f"{memory.ref} has changed since it was handed out. Name the claim by its `id`, "
        f'or read the note again and add "version": "{memory.digest[:VERSION_LENGTH]}".'
    )


def _ids_in(item: Mapping[str, object]) -> list[str]:
    ids = item.get("ids") or item.get("id") or []
    ids = [ids] if isinstance(ids, str) else ids
    if not isinstance(ids, list | tuple) or not all(
        isinstance(claim_id, str) and claim_id.isascii() for claim_id in ids
    ):
        raise Refused("`id` must be a claim's id, and `ids` a list of them.")
    return list(ids)


def _with_verdicts(audit: NoteAudit, text: NoteText, verdicts: list[Verdict]) -> NoteAudit:
    """Return an audit in which each claim has its latest verdict."""
    # A wrong claim keeps its verdict after it has gone, so that it is caught if it comes back.
    kept = [old for old in audit.verdicts if old.verdict == "wrong" or not text.by_key.keys().isdisjoint(old.claims)]
    owners = {key: place for place, old in enumerate(kept) for key in old.claims}
    spent = audit.spent
    for verdict in verdicts:
        if verdict.verdict == "spent":
            spent = verdict
            continue
        for place in {owners[key] for key in verdict.claims if key in owners}:
            claims = {key: context for key, context in kept[place].claims.items() if key not in verdict.claims}
            kept[place] = kept[place]._replace(claims=claims, correction=None)
        owners |= dict.fromkeys(verdict.claims, len(kept))
        kept.append(verdict)
    judged = {key for verdict in verdicts for key in verdict.claims}
    echoes = tuple(echo for echo in audit.echoes if echo.key in text.by_key and echo.key not in judged)
    doubts = tuple((key, doubt) for key, doubt in audit.doubts if key in text.by_key and key not in judged)
    return NoteAudit(
        audit.first_ref, _without_overlaps(text, [old for old in kept if old.claims]), spent, echoes, doubts
    )


def _without_overlaps(text: NoteText, verdicts: list[Verdict]) -> tuple[Verdict, ...]:
    """Return the verdicts, without the wording of any that a later correction overlaps."""
    edits: list[PlacedCorrection] = []
    result = []
    for verdict in reversed(verdicts):
        first = text.by_key.get(next(iter(verdict.claims)))
        if first and verdict.correction and (edit := correction.place(text, verdict.correction, first)):
            if any(edit.overlaps(later) for later in edits):
                verdict = verdict._replace(correction=None)
            else:
                edits.append(edit)
        result.append(verdict)
    return tuple(reversed(result))
