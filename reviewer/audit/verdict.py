"""What a reader said of a note's claims, and how that is stored.

Nothing here names a path of one machine. Claims and evidence are known by their content.
"""

import json
import re
from typing import Any, Literal, NamedTuple, get_args

from reviewer.ledger import audits
from reviewer.ledger.database import Ledger
from reviewer.memory.dates import day, timestamp
from reviewer.memory.digests import fingerprint

Word = Literal["holds", "wrong", "record", "uncheckable", "spent"]
WORDS: tuple[Word, ...] = get_args(Word)
Record = dict[str, Any]
_LONGEST_QUOTE = 160
_WRONG_VERDICT = re.compile(r'\{"verdict":"wrong",')
_DECODER = json.JSONDecoder()


class FileLines(NamedTuple):
    """Lines of one of the project's files."""

    path: str  # from the project's root
    line: int
    end: int
    text: str  # cut from the file by us, with secrets masked. A long quote loses its end
    digest: str  # of all the lines, without the space around each
    copies: int  # how often the file held these lines

    def record(self) -> Record:
        return {"path": self.path, "line": self.line, "end": self.end, "text": self.text}

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" + (f"-{self.end}" if self.end > self.line else "")


class CommitCited(NamedTuple):
    """A commit in the project's history."""

    id: str
    at: float
    subject: str

    def record(self) -> Record:
        return {"commit": self.id, "date": timestamp(self.at), "subject": self.subject}

    def __str__(self) -> str:
        return f"{self.id[:7]}, {day(self.at)}: {self.subject}"


class NameAbsent(NamedTuple):
    """A name that the project's code lacks."""

    name: str
    within: str = ""  # the one file or folder that lacks it

    def record(self) -> Record:
        return {"absent": self.name} | ({"in": self.within} if self.within else {})

    def __str__(self) -> str:
        return f"{self.name} is not in {self.within or 'the code'}"


class NoteLine(NamedTuple):
    """A line of another note."""

    ref: str
    line: int
    text: str

    def record(self) -> Record:
        return self._asdict()

    def __str__(self) -> str:
        return f"note {self.ref}:{self.line}"


Evidence = FileLines | CommitCited | NameAbsent | NoteLine
_EVIDENCE: dict[str, type[Evidence]] = {
    "file": FileLines,
    "commit": CommitCited,
    "absent": NameAbsent,
    "note": NoteLine,
}
_EVIDENCE_NAMES = {kind: name for name, kind in _EVIDENCE.items()}


class Correction(NamedTuple):
    """A reader's wording for a wrong passage."""

    old: str
    new: str  # empty: the passage is cut
    scope: Literal["lines", "claim", "field"]  # whole lines, one claim's text, or the description
    offset: int = 0  # where `old` starts, counted from the first claim of the verdict


class Verdict(NamedTuple):
    """What a reader said of one or more claims, or of a whole note."""

    verdict: Word
    claims: dict[str, str]  # by each claim's key, a hash of what it stood under. For `spent`, the text's hash
    why: str
    evidence: tuple[Evidence, ...]
    by: str
    commit: str  # the project's, at the time
    at: float
    sure: bool = True
    correction: Correction | None = None


class Echo(NamedTuple):
    """A claim that says what another one said before it was corrected."""

    key: str
    source: str  # the note that was corrected
    source_key: str  # of the claim that it had
    old: str
    new: str


class NoteAudit(NamedTuple):
    """All that is stored for one note. No two verdicts share a claim."""

    first_ref: str  # the person's decisions are kept under it, so that they hold through a rename
    verdicts: tuple[Verdict, ...] = ()
    spent: Verdict | None = None
    echoes: tuple[Echo, ...] = ()
    doubts: tuple[tuple[str, float], ...] = ()  # by key: the odds that a claim is wrong, from a model without tools

    def decision_key(self, claim_key: str) -> str:
        """Return the key under which the person's rejection of a verdict is kept."""
        return fingerprint("verdict", self.first_ref, claim_key)


def told(old: str, new: str) -> str:
    """Say in a few words how a claim was corrected."""
    old, new = (text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…" for text in (old, new))
    return f"“{old}” was corrected to “{new}”" if new else f"“{old}” was taken out as wrong"


def load(ledger: Ledger, ref: str, only_wrong: bool = False) -> NoteAudit:
    """Return a note's audit, which is empty where nothing usable is stored. `only_wrong` leaves out other verdicts."""
    try:
        return decode(audits.read(ledger, ref) or "", only_wrong)
    except (ValueError, TypeError, KeyError):
        return NoteAudit(ref)


def save(ledger: Ledger, ref: str, audit: NoteAudit) -> None:
    proposes = bool(audit.spent or audit.echoes) or any(verdict.verdict == "wrong" for verdict in audit.verdicts)
    audits.write(ledger, ref, encode(audit), proposes)


def encode(audit: NoteAudit) -> str:
    stored = {
        "first_ref": audit.first_ref,
        "verdicts": [_encode_verdict(verdict) for verdict in audit.verdicts],
        "spent": audit.spent and _encode_verdict(audit.spent),
        "echoes": [echo._asdict() for echo in audit.echoes],
        "doubts": dict(audit.doubts),
    }
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))


def decode(data: str, only_wrong: bool = False) -> NoteAudit:
    stored = _parse_wrong_verdicts(data) if only_wrong else json.loads(data)
    verdicts = tuple(_decode_verdict(v) for v in stored["verdicts"] if not only_wrong or v["verdict"] == "wrong")
    spent = stored["spent"] and _decode_verdict(stored["spent"])
    echoes = tuple(Echo(**echo) for echo in stored["echoes"])
    return NoteAudit(stored["first_ref"], verdicts, spent, echoes, tuple(stored["doubts"].items()))


def _parse_wrong_verdicts(data: str) -> Record:
    """Parse an audit, and pass over the verdicts that are not `wrong`. They are most of its text."""
    # These marks cannot stand inside a JSON string, where every quote has a backslash.
    start, end = data.find(',"verdicts":['), data.rfind('],"spent":')
    if start < 0 or end < 0:  # a purge writes it with other spacing
        return dict(json.loads(data))
    wrong = [_DECODER.raw_decode(data, found.start())[0] for found in _WRONG_VERDICT.finditer(data, start, end)]
    return {**json.loads(data[:start] + data[end + 1 :]), "verdicts": wrong}


def _encode_verdict(verdict: Verdict) -> Record:
    evidence = [[_EVIDENCE_NAMES[type(item)], *item] for item in verdict.evidence]
    return verdict._asdict() | {"evidence": evidence}


def _decode_verdict(stored: Record) -> Verdict:
    evidence = tuple(_EVIDENCE[name](*fields) for name, *fields in stored["evidence"])
    correction = stored["correction"] and Correction(*stored["correction"])
    return Verdict(**stored)._replace(evidence=evidence, correction=correction)
