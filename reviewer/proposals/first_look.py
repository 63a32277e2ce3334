"""Something to decide within seconds, while the first scan of a large stash goes on."""

from concurrent.futures import ThreadPoolExecutor

from reviewer.detectors import hazards
from reviewer.detectors.finding import Finding
from reviewer.detectors.registry import OF_ONE_NOTE
from reviewer.detectors.survey import Survey

_FIRST_BATCH = 25  # memories


def first_findings(survey: Survey) -> list[Finding]:
    with ThreadPoolExecutor(1) as meanwhile:
        if repository := survey.verifier.repository:
            meanwhile.submit(lambda: repository.history)
        return _of_newest(survey)


def _of_newest(survey: Survey) -> list[Finding]:
    """Sure ones. Each batch is twice the last, and the scan reuses what was read."""
    newest = sorted((each for each in survey.memories if not each.outside), key=lambda each: -(each.since or 0))
    start, size = 0, _FIRST_BATCH
    while start < len(newest) // 2:
        part = survey.of(newest[start : start + size])
        found = hazards.concealing(survey.stash, (each for detect in OF_ONE_NOTE for each in detect(part)))
        if sure := [each for each in found if not each.unsure]:
            return sure
        start, size = start + size, size * 2
    return []
