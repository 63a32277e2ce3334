"""A reader's verdicts as records of the shared file, and back."""

from collections.abc import Iterable, Iterator
from typing import Any

from reviewer.audit.verdict import (
    CommitCited,
    Correction,
    Evidence,
    FileLines,
    NameAbsent,
    NoteLine,
    Verdict,
    load,
    save,
)
from reviewer.ledger import audits
from reviewer.ledger.database import Ledger
from reviewer.ledger.shared_file import VERDICT, Record
from reviewer.memory.dates import parse_date, timestamp
from reviewer.memory.digests import fingerprint

ID_LENGTH = 12


def record_id(*parts: str) -> str:
    return fingerprint(*parts)[:ID_LENGTH]


def verdict_records(ledger: Ledger) -> Iterator[Record]:
    for ref in audits.revisions(ledger):
        audit = load(ledger, ref)
        for verdict in filter(None, (*audit.verdicts, audit.spent)):
            fields: dict[str, Any] = {"verdict": verdict.verdict, "why": verdict.why}
            if verdict.correction:
                fields["correction"] = verdict.correction._asdict()
            fields |= {
                "evidence": list(map(_evidence_fields, verdict.evidence)),
                "by": verdict.by,
                "at": timestamp(verdict.at),
                "commit": verdict.commit,
                "sure": verdict.sure,
                "claims": [f"{key}:{context}" for key, context in verdict.claims.items()],
            }
            if audit.first_ref != ref:
                fields["first_ref"] = audit.first_ref
            yield Record(ref, VERDICT, _id_of(ref, verdict), fields)


def store_verdicts(ledger: Ledger, ref: str, added: Iterable[Record], removed: set[str]) -> None:
    """Add and remove verdicts of one note. Where two are on the same claim, the later one has it."""
    audit = load(ledger, ref)
    verdicts = {_id_of(ref, verdict): verdict for verdict in filter(None, (*audit.verdicts, audit.spent))}
    verdicts = {key: verdict for key, verdict in verdicts.items() if key not in removed}
    for record in added:
        verdict = _verdict(record.fields)
        verdicts[_id_of(ref, verdict)] = verdict
        audit = audit._replace(first_ref=record.fields.get("first_ref", audit.first_ref))
    kept: list[Verdict] = []
    taken: set[str] = set()
    spent = None
    for _, verdict in sorted(verdicts.items(), key=lambda item: (int(item[1].at), item[0]), reverse=True):
        free = {key: context for key, context in verdict.claims.items() if key not in taken}
        if verdict.verdict == "spent":
            spent = spent or verdict
        elif free and (free == verdict.claims or not verdict.correction):
            kept.append(verdict._replace(claims=free))
            taken.update(free)
    save(ledger, ref, audit._replace(verdicts=tuple(reversed(kept)), spent=spent))


def _id_of(ref: str, verdict: Verdict) -> str:
    return record_id(VERDICT, ref, *(["spent"] if verdict.verdict == "spent" else sorted(verdict.claims)))


def _verdict(fields: dict[str, Any]) -> Verdict:
    wording = fields.get("correction")
    return Verdict(
        fields["verdict"],
        dict(claim.split(":") for claim in fields["claims"]),
        fields["why"],
        tuple(map(_evidence, fields["evidence"])),
        fields["by"],
        fields.get("commit", ""),
        parse_date(fields["at"]),
        fields["sure"],
        Correction(*(wording[name] for name in Correction._fields)) if wording else None,
    )


def _evidence_fields(evidence: Evidence) -> dict[str, Any]:
    if isinstance(evidence, CommitCited):
        return {"commit": evidence.id, "at": timestamp(evidence.at), "subject": evidence.subject}
    return evidence._asdict() if isinstance(evidence, FileLines) else evidence.record()


def _evidence(fields: dict[str, Any]) -> Evidence:
    if fields.keys() >= set(FileLines._fields):
        return FileLines(*(fields[name] for name in FileLines._fields))
    if fields.keys() >= set(NoteLine._fields):
        return NoteLine(*(fields[name] for name in NoteLine._fields))
    if "absent" in fields:
        return NameAbsent(fields["absent"], fields.get("in", ""))
    return CommitCited(fields["commit"], parse_date(fields["at"]), fields["subject"])
