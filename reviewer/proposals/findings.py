"""What a scan found, as it is stored. A finding names no winner: that is worked out when it is shown."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from reviewer.judges.verdict import Clash, Relation, Verdict
from reviewer.ledger.database import Ledger
from reviewer.ledger.operations import Quote
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.stash.notes import Note

Kind = Literal["retire", "merge", "supersede", "contradict", "revise", "archive", "revive", "promote", "rewrite"]
KINDS: tuple[Kind, ...] = (
    "retire",
    "merge",
    "supersede",
    "contradict",
    "revise",
    "archive",
    "revive",
    "promote",
    "rewrite",
)

_QUOTES_KEPT = 40


@dataclass(frozen=True)
class Finding:
    id: str
    relation: Relation
    refs: tuple[str, ...]
    wordings: tuple[str, ...]  # of each ref when it was judged
    judge: str
    reason: str
    confidence: float = 1.0
    unsure: bool = False
    evidence: tuple[Quote, ...] = ()
    clashes: tuple[Clash, ...] = ()
    own: dict[str, list[str]] = field(default_factory=dict)  # by ref: claims that the others lack
    copies: dict[str, int] = field(default_factory=dict)  # by ref: how many other notes repeat it
    kind: Kind | None = None  # where it does not follow from the relation
    state: str = ""  # for `archive`: the state in which the reason holds
    expiry: bool = False  # for `archive`: the reason is that it has expired
    draft: str | None = None
    drafted_by: str = ""
    plain: bool = False  # the person chose the plain union over the draft
    winner: str = ""  # the person's choice, or an importer's
    external: dict[str, str] = field(default_factory=dict)  # akm's id, path and time for one of its own


def identify(purpose: str, memories: Iterable[Memory]) -> str:
    return fingerprint(purpose, *sorted(f"{memory.ref} {memory.text_hash}" for memory in memories))


def about(memories: Sequence[Memory], relation: Relation, judge: str, reason: str, purpose: str = "") -> Finding:
    refs, wordings = tuple(m.ref for m in memories), tuple(m.text_hash for m in memories)
    return Finding(identify(purpose, memories), relation, refs, wordings, judge, reason)


def of_pair(a: Note, b: Note, verdict: Verdict, judge: str) -> Finding:
    pairs = [(clash.a, clash.b) for clash in verdict.clashes] or verdict.shared
    quotes = (Quote(note.ref, text) for pair in pairs for note, text in zip((a, b), pair, strict=True))
    return replace(
        about([a.memory, b.memory], verdict.relation, judge, verdict.reason),
        confidence=verdict.confidence,
        unsure=verdict.unsure,
        evidence=tuple(dict.fromkeys(quotes))[:_QUOTES_KEPT],
        clashes=verdict.clashes,
        own={a.ref: list(verdict.only_a), b.ref: list(verdict.only_b)},
    )


def save(ledger: Ledger, findings: Iterable[Finding], keep_choices: bool = True) -> None:
    """A finding that comes up again keeps the winner and the draft that it already had."""
    with ledger.transaction():
        for finding in findings:
            stored = ledger.value("SELECT data FROM findings WHERE id = ?", finding.id)
            if keep_choices and (old := _parse(stored)) and old.relation == finding.relation:
                finding = replace(finding, winner=old.winner or finding.winner, plain=old.plain)
                if old.draft is not None and (finding.draft is None or old.drafted_by == "you"):
                    finding = replace(finding, draft=old.draft, drafted_by=old.drafted_by)
            if (data := json.dumps(asdict(finding), ensure_ascii=False)) != stored:
                _write(ledger, finding.id, data)


def withdraw(ledger: Ledger, ids: Iterable[str]) -> None:
    with ledger.transaction():
        for each in ids:
            _write(ledger, each, "null")


def since(ledger: Ledger, revision: int) -> list[tuple[str, int, Finding | None]]:
    rows = ledger.rows("SELECT id, revision, data FROM findings WHERE revision > ? ORDER BY revision", revision)
    return [(each, number, _parse(data)) for each, number, data in rows]


def _write(ledger: Ledger, finding_id: str, data: str) -> None:
    query = "INSERT OR REPLACE INTO findings VALUES (?, (SELECT coalesce(max(revision), 0) + 1 FROM findings), ?)"
    ledger.rows(query, finding_id, data)


def _parse(data: str | None) -> Finding | None:
    fields = json.loads(data or "null")
    if fields is None:
        return None
    fields["refs"], fields["wordings"] = tuple(fields["refs"]), tuple(fields["wordings"])
    fields["evidence"] = tuple(map(Quote._make, fields["evidence"]))
    fields["clashes"] = tuple(Clash(a, b, tuple(map(tuple, values))) for a, b, values in fields["clashes"])
    return Finding(**fields)
