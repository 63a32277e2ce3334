"""Findings in the ledger. One names no winner: that is worked out when it is shown."""

from collections.abc import Iterable
from dataclasses import replace

from reviewer.findings.codec import decode, encode
from reviewer.findings.finding import Finding
from reviewer.ledger import findings as stored
from reviewer.ledger.database import Ledger


def save(ledger: Ledger, findings: Iterable[Finding], keep_choices: bool = True) -> None:
    with ledger.transaction():
        for finding in findings:
            before = stored.read(ledger, finding.id)
            if keep_choices and (old := decode(before)):
                finding = with_choices_of(old, finding)
            if (data := encode(finding)) != before:
                stored.write(ledger, finding.id, data)


def with_choices_of(old: Finding, new: Finding) -> Finding:
    """A finding that comes up again keeps its winner; and its draft, unless a note has changed under that."""
    if old.relation != new.relation:
        return new
    if old.winner:
        new = replace(new, winner=old.winner, winning_text=old.winning_text)
    if old.corrections and not new.has_draft:  # they are by claim, so they outlive other edits
        new = replace(new, corrections=old.corrections, drafted_by=old.drafted_by, plain=old.plain)
    if {each[:2] for each in old.anchors} != {each[:2] for each in new.anchors}:
        return new
    if old.draft is not None and (new.draft is None or old.drafted_by == "you"):
        new = replace(new, draft=old.draft, drafted_by=old.drafted_by, draft_of=old.draft_of)
    return replace(new, plain=old.plain)


def withdraw(ledger: Ledger, ids: Iterable[str]) -> None:
    with ledger.transaction():
        for each in ids:
            stored.write(ledger, each, stored.WITHDRAWN)


def since(ledger: Ledger, revision: int) -> list[tuple[str, int, Finding | None]]:
    return [(each, number, decode(data)) for each, number, data in stored.since(ledger, revision)]
