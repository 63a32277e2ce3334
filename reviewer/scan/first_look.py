"""Something to decide within seconds, while the first scan of a large stash goes on."""

from concurrent.futures import ThreadPoolExecutor

from reviewer.analysis.context import ScanContext
from reviewer.findings.finding import Finding
from reviewer.scan.registry import OF_ONE_NOTE

_FIRST_BATCH = 25  # memories


def first_findings(context: ScanContext) -> list[Finding]:
    with ThreadPoolExecutor(1) as meanwhile:
        if repository := context.verifier.repository:
            meanwhile.submit(lambda: repository.history)
        return _of_newest(context)


def _of_newest(context: ScanContext) -> list[Finding]:
    """Sure ones. Each batch is twice the last, and the scan reuses what was read."""
    newest = sorted((each for each in context.memories if not each.outside), key=lambda each: -(each.since or 0))
    start, size = 0, _FIRST_BATCH
    while start < len(newest) // 2:
        part = context.of(newest[start : start + size])
        found = (finding for detect in OF_ONE_NOTE for finding in detect(part))
        if sure := [each for each in found if not each.unsure]:
            return sure
        start, size = start + size, size * 2
    return []
