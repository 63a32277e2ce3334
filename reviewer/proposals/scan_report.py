"""What a scan did. It is kept in the ledger, and light enough to read at start-up."""

from dataclasses import dataclass

from reviewer.ledger.database import Ledger
from reviewer.text.visible import counted

LAST_SCAN = "last scan"


@dataclass(frozen=True)
class ScanReport:
    memories: int
    pairs_judged: int
    model_calls: int
    judged_no_action: int  # pairs and clusters that were all hot, and so cost nothing
    failed: int
    proposals: int
    judge: str
    embeddings: str
    failures: list[str]
    notices: list[str]
    at: float

    def __str__(self) -> str:
        parts = [
            f"{counted(self.proposals, 'proposal')} pending",
            f"{counted(self.pairs_judged, 'pair')} judged ({self.judge})",
        ]
        parts += [f"{self.judged_no_action:,} all hot"] if self.judged_no_action else []
        parts += [f"{self.failed:,} FAILED"] if self.failed else []
        return ", ".join(parts) + "."


def last_scan(ledger: Ledger) -> ScanReport | None:
    stored = ledger.fact(LAST_SCAN)
    return ScanReport(**stored) if stored else None
