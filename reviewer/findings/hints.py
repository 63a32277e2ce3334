"""Describes the rules' findings on a note, as hints for its reader."""

import json

from reviewer.findings.finding import Finding
from reviewer.findings.queue import Queue
from reviewer.findings.state import with_current_line
from reviewer.ledger.marks import TALLY

_QUOTED_RIVALS = 2


def hints_on(queue: Queue, ref: str) -> tuple[list[str], list[str]]:
    """Return what the rules suspect of a note, and those of their findings that the person has rejected."""
    findings = [finding for finding in queue.findings({ref}) if finding.origin.source in ("rule", "model")]
    decisions = queue.stash.ledger.marks(TALLY, [finding.id for finding in findings])
    suspected, rejected = [], []
    for finding in findings:
        if proposal := queue.of_finding(finding.id):
            suspected += [_described(queue, proposal.finding, ref)] if ref in proposal.refs else []
        elif finding.id in decisions and json.loads(decisions[finding.id])[1] != "accepted":
            rejected.append(_described(queue, finding, ref))
    return suspected, rejected


def _described(queue: Queue, finding: Finding, ref: str) -> str:
    own = (with_current_line(queue.stash, quote).line for quote in finding.quotes if quote.ref == ref)
    lines = ", ".join(map(str, sorted(set(filter(None, own)))))
    rivals = [quote for quote in finding.quotes if quote.ref != ref and finding.relation != "none"]
    others = "".join(f" See the note {quote.ref}:{quote.line or 1}." for quote in rivals[:_QUOTED_RIVALS])
    return f"{f'Line {lines}: ' if lines else ''}{finding.reason}{others}"
