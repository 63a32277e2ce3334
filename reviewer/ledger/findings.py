"""Stored findings, as text. Each write gets a higher revision, so that a reader can catch up."""

from typing import NamedTuple

from reviewer.ledger.database import Ledger


class Row(NamedTuple):
    """Three JSON texts: what was observed, what a machine drafted, and what the person chose."""

    finding: str
    draft: str = "{}"
    choice: str = "{}"


WITHDRAWN = Row("null")


def read(ledger: Ledger, finding_id: str) -> Row:
    rows = ledger.rows("SELECT data, draft, choice FROM findings WHERE id = ?", finding_id)
    return Row(*rows[0]) if rows else WITHDRAWN


def write(ledger: Ledger, finding_id: str, row: Row) -> None:
    revision = "(SELECT coalesce(max(revision), 0) + 1 FROM findings)"
    ledger.rows(f"INSERT OR REPLACE INTO findings VALUES (?, {revision}, ?, ?, ?)", finding_id, *row)


def since(ledger: Ledger, revision: int) -> list[tuple[str, int, Row]]:
    """Return the id, revision and row of each finding that was written after this revision."""
    query = "SELECT id, revision, data, draft, choice FROM findings WHERE revision > ? ORDER BY revision"
    return [(finding_id, number, Row(*texts)) for finding_id, number, *texts in ledger.rows(query, revision)]
