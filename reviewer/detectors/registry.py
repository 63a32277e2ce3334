"""Every detector that a scan runs. Where two find the same claims, the earlier one's finding is kept."""

from collections.abc import Callable, Iterable

from reviewer.detectors import (
    called_outdated,
    claim_pairs,
    index_hooks,
    note_pairs,
    old_names,
    overtaken,
    repeats,
    upkeep,
)
from reviewer.detectors.finding import Finding
from reviewer.detectors.survey import Survey

Detector = Callable[[Survey], Iterable[Finding]]

DETECTORS: tuple[Detector, ...] = (
    note_pairs.detect,
    repeats.detect,
    claim_pairs.detect,
    index_hooks.detect,
    old_names.detect,
    overtaken.detect,
    called_outdated.detect,
    upkeep.detect,
)
