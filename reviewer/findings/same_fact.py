"""After a correction, offering the other claims that say the same."""

from reviewer.audit.echoes import Corrected, Repeat, notice_corrections
from reviewer.audit.verdict import told
from reviewer.findings.categories import SAME_FACT
from reviewer.findings.finding import Anchor, Finding, Origin
from reviewer.findings.queue import Queue
from reviewer.findings.submit import submit
from reviewer.memory.digests import fingerprint
from reviewer.text.visible import counted

_PLACES_NAMED = 4


def offer_repeats(queue: Queue) -> None:
    """Propose each new correction wherever it carries over word for word, and tell the person of all its repeats."""
    found = notice_corrections(queue.stash)
    if not found:
        return
    findings = (_finding(corrected, repeats) for corrected, repeats in found.items())
    submit(queue, [finding for finding in findings if finding.anchors])
    places = list(dict.fromkeys(f"{r.memory.ref}:{r.claim.claim.line}" for repeats in found.values() for r in repeats))
    listed = ", ".join(places[:_PLACES_NAMED]) + (", …" if len(places) > _PLACES_NAMED else "")
    queue.stash.ledger.notices.append(
        f"{counted(len(places), 'other claim')} may say what was corrected: {listed}. The next audit starts there."
    )


def _finding(corrected: Corrected, repeats: list[Repeat]) -> Finding:
    anchors = tuple(
        Anchor(memory.ref, memory.text_hash, keyed.claim.text, in_header=bool(keyed.field), becomes=becomes)
        for memory, keyed, becomes in repeats
        if becomes or (becomes == "" and not keyed.field)
    )
    reason = f"In {corrected.ref}, {told(corrected.old, corrected.new)}."
    subject, now = corrected.swaps[0] if len(corrected.swaps) == 1 else ("", "")
    finding_id = fingerprint(SAME_FACT.name, corrected.ref, corrected.key, corrected.new)
    origin = Origin(SAME_FACT.name, "correction")
    return Finding(finding_id, SAME_FACT, origin, anchors, reason, unsure=True, subject=subject, now=now)
