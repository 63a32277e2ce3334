"""Stored findings, as text. Each write gets a higher revision, so that a reader can catch up."""

from reviewer.ledger.database import Ledger

WITHDRAWN = "null"


def read(ledger: Ledger, finding_id: str) -> str | None:
    data: str | None = ledger.value("SELECT data FROM findings WHERE id = ?", finding_id)
    return data


def write(ledger: Ledger, finding_id: str, data: str) -> None:
    query = "INSERT OR REPLACE INTO findings VALUES (?, (SELECT coalesce(max(revision), 0) + 1 FROM findings), ?)"
    ledger.rows(query, finding_id, data)


def since(ledger: Ledger, revision: int) -> list[tuple[str, int, str]]:
    return ledger.rows("SELECT id, revision, data FROM findings WHERE revision > ? ORDER BY revision", revision)
