"""The log of what models answered."""

from reviewer.ledger.database import Ledger


def find(ledger: Ledger, key: str) -> str | None:
    reply: str | None = ledger.value("SELECT reply FROM verdicts WHERE key = ?", key)
    return reply


def log(ledger: Ledger, key: str, at: float, model: str, reply: str) -> str:
    """Store a model's answer, and return the one that counts: another scan may have been first."""
    ledger.rows("INSERT OR IGNORE INTO verdicts VALUES (?, ?, ?, ?)", key, at, model, reply)
    return find(ledger, key) or reply
