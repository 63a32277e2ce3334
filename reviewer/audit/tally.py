"""How much of each note has been read. Counts are cached until the note, its audit or its evidence changes."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from reviewer.audit.evidence import Inputs
from reviewer.audit.status import NoteStatus, Verdicts
from reviewer.audit.verdict import Record
from reviewer.ledger import audits
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.progress import Report, silent
from reviewer.text.visible import counted

_CACHE_KIND = "tallies"
_REPORT_EVERY = 100


class Tally(NamedTuple):
    """The number of claims with each verdict, in one note or in many."""

    unread: int = 0
    holds: int = 0
    wrong: int = 0  # and not yet decided
    record: int = 0
    uncheckable: int = 0
    due: int = 0
    kept: int = 0  # found wrong, and the person rejected that
    spent: int = 0  # notes, not claims
    echoes: int = 0  # of the unread and due: those that say what was corrected elsewhere
    doubt: int = 0  # in percent: the highest odds that one of the unread and due is wrong

    @property
    def claims(self) -> int:
        return self.unread + self.read + self.due

    @property
    def read(self) -> int:
        """The claims whose verdict stands."""
        return self.holds + self.wrong + self.record + self.uncheckable + self.kept

    @property
    def to_read(self) -> int:
        return self.unread + self.due

    @property
    def brief(self) -> str:
        """A few words for a list, such as "12/30 read, 3 wrong"."""
        if self.spent:
            return "spent"
        troubles = [f"{count:,} {word}" for count, word in ((self.wrong, "wrong"), (self.due, "due")) if count]
        return ", ".join([f"{self.read:,}/{self.claims:,} read", *troubles]) if self.read or self.due else "unread"

    @property
    def unread_remark(self) -> str:
        """A sentence that counts the unread and due claims."""
        due = f" and {self.due:,} due" if self.due else ""
        return f"Of {counted(self.claims, 'claim')}, {self.unread:,} unread{due}. `reviewer audit` reads them."

    def as_record(self) -> Record:
        counts = {name: count for name, count in self._asdict().items() if name not in ("echoes", "doubt")}
        return {"claims": self.claims} | counts

    def __str__(self) -> str:
        if not self.read and not self.due:
            return f"{counted(self.unread, 'claim')}, none read" if self.unread else "no claims"
        counts = (
            (self.wrong, "wrong"),
            (self.due, "due"),
            (self.holds, "holding"),
            (self.kept, "kept by you"),
            (self.record, "on record"),
            (self.uncheckable, "uncheckable"),
        )
        found = ", ".join(f"{count:,} {word}" for count, word in counts if count)
        return f"{self.read:,} of {counted(self.claims, 'claim')} read: {found}"


class _Counted(NamedTuple):
    """A note's counts before the person's decisions, and all that they depend on."""

    stamp: str
    expires: float
    files: dict[str, str]
    notes: dict[str, str]
    tree: str | None
    counts: dict[str, int]
    wrong: list[list[str]]  # the decision keys of each wrong passage, one for each claim
    spent: str  # its decision key


def total(tallies: Iterable[Tally]) -> Tally:
    """Add up notes. The unread claims of a spent one are left out, since no reader will get them."""
    counted_in = (tally._replace(unread=0, due=0) if tally.spent else tally for tally in tallies)
    return Tally(*map(sum, zip(*counted_in, strict=True)))._replace(doubt=0)


def tallies_of(verdicts: Verdicts, memories: Iterable[Memory], report: Report = silent) -> dict[str, Tally]:
    """Return the tally of each note that can be read, by ref."""
    stash = verdicts.stash
    revisions = audits.revisions(stash.ledger)
    project = str(verdicts.checker.code.project) if revisions and verdicts.checker.code else ""
    stamps = {
        memory: f"{memory.digest[:20]} {memory.retirable} {revisions.get(memory.ref, '')}"
        + (fingerprint(project)[:8] if memory.ref in revisions else "")
        for memory in memories
    }
    cached = dict(stash.cache.get(_CACHE_KIND, [memory.ref for memory in stamps]))
    known, stale = {}, []
    for memory, stamp in stamps.items():
        stored = _unpack(cached.get(memory.ref))
        if stored and stored.stamp == stamp and _still_stands(stored, verdicts):
            known[memory.ref] = stored
        else:
            stale.append(memory)
    fresh = {}
    for done, note in enumerate(verdicts.of_all(stale)):
        if done and not done % _REPORT_EVERY:
            report("Counting claims", done, len(stale))
        fresh[note.memory.ref] = _count(note, stamps[note.memory])
    stash.cache.put(_CACHE_KIND, [(ref, json.dumps(counts).encode()) for ref, counts in fresh.items()])
    return {ref: _tally(counts, verdicts) for ref, counts in (known | fresh).items()}


def _still_stands(stored: _Counted, verdicts: Verdicts) -> bool:
    inputs = Inputs(stored.files, stored.notes, stored.tree)
    return verdicts.now < stored.expires and (inputs == Inputs() or verdicts.checker.is_unchanged(inputs))


def _count(note: NoteStatus, stamp: str) -> _Counted:
    counts: dict[str, int] = Counter(claim.verdict for claim in note.claims)
    counts["echoes"] = len(note.echoes)
    counts["doubt"] = round(100 * max((claim.doubt or 0 for claim in note.claims if claim.needs_reading), default=0))
    wrong = [list(passage.decision_keys) for passage in note.wrong]
    inputs, spent = note.inputs, note.spent_key if note.spent else ""
    return _Counted(stamp, note.expires, inputs.files, inputs.notes, inputs.tree, counts, wrong, spent)


def _tally(stored: _Counted, verdicts: Verdicts) -> Tally:
    tally = Tally(**stored.counts)
    kept = sum(len(keys) for keys in stored.wrong if verdicts.decided.issuperset(keys))
    spent = bool(stored.spent) and stored.spent not in verdicts.decided
    return tally._replace(wrong=tally.wrong - kept, kept=kept, spent=int(spent))


def _unpack(data: bytes | None) -> _Counted | None:
    try:
        return _Counted(*json.loads(data or b""))
    except (ValueError, TypeError):
        return None
