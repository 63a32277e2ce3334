"""Every detector that a scan runs. Where two find the same claims, the earlier one's finding is kept."""

from collections.abc import Callable, Iterable

from reviewer.analysis.context import ScanContext
from reviewer.checks import (
    called_outdated,
    citations,
    claim_pairs,
    dead_links,
    hazards,
    index_hooks,
    note_pairs,
    overtaken,
    relative_dates,
    repeats,
    returned,
    upkeep,
)
from reviewer.findings.finding import Finding

Detector = Callable[[ScanContext], Iterable[Finding]]

DETECTORS: tuple[Detector, ...] = (
    hazards.detect,  # first, so that `submit` knows of each secret before another finding quotes it
    returned.detect,  # before the pairs, which would offer to overwrite the person's correction
    citations.detect,
    dead_links.detect,
    note_pairs.detect,
    repeats.detect,
    claim_pairs.detect,
    index_hooks.detect,
    overtaken.detect,
    called_outdated.detect,
    upkeep.detect,
    relative_dates.detect,
)
OF_ONE_NOTE: tuple[Detector, ...] = (hazards.detect, dead_links.detect)  # these are right on any part of a stash
