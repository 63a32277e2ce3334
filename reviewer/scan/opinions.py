"""What a model said of the rules' findings. It is kept, so that it holds when the rules alone run again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewer.findings.finding import Finding, Origin
from reviewer.ledger.database import Ledger

_FACT = "opinions"


class Opinion(NamedTuple):
    """A model's view of whether one finding of the rules holds."""

    holds: bool
    judge: str
    confidence: float


class Opinions:
    """The model's opinions by finding id, stored in the ledger."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._by_id = {key: Opinion(*value) for key, value in (ledger.fact(_FACT) or {}).items()}

    def set(self, finding: Finding, opinion: Opinion | None) -> None:
        if self._by_id.get(finding.id) != opinion:
            self._by_id.pop(finding.id, None)
            self._by_id |= {finding.id: opinion} if opinion else {}
            self._ledger.set_fact(_FACT, self._by_id)

    def forget(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.set(finding, None)

    def applied(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Yield the findings as the model's opinions leave them.

        A guess is upheld or dropped. What is provable stays, though a doubt keeps it out of a bulk accept.
        """
        for finding in findings:
            opinion = self._by_id.get(finding.id)
            if opinion is None or (opinion.holds and not finding.unsure):
                yield finding
            elif opinion.holds:
                reason = f"{finding.reason} The model agrees."
                yield replace(
                    finding,
                    reason=reason,
                    origin=Origin(finding.origin.rule, "model", opinion.judge),
                    confidence=opinion.confidence,
                )
            elif not finding.unsure:
                yield replace(finding, reason=f"{finding.reason} The model doubts it.", unsure=True)
