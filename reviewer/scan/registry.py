"""Every check that a scan runs. Where two find the same claims, the earlier one's finding is kept."""

from collections.abc import Callable, Iterable

from reviewer.analysis.context import ScanContext
from reviewer.checks import (
    called_outdated,
    citations,
    claim_pairs,
    dead_links,
    hazards,
    index_hooks,
    lessons,
    mirrors,
    note_pairs,
    overtaken,
    relative_dates,
    repeats,
    returned,
    slimming,
    stray_stores,
    sync_copies,
    undelivered,
    upkeep,
)
from reviewer.findings.finding import Finding

Check = Callable[[ScanContext], Iterable[Finding]]


def _apart_from_copies(detect: Check) -> Check:
    """Leave a sync tool's conflict copies to their own check, so that none is taken for a newer note."""

    def filtered(context: ScanContext) -> Iterable[Finding]:
        for finding in detect(context):
            if not any(sync_copies.original_of(ref, context.stash) for ref in finding.refs):
                yield finding

    return filtered


CHECKS: tuple[Check, ...] = (
    hazards.detect,  # first, so that `submit` knows of each secret before another finding quotes it
    returned.detect,  # before the pairs, which would offer to overwrite the person's correction
    sync_copies.detect,
    undelivered.detect,
    mirrors.detect,
    stray_stores.detect,
    citations.detect,
    dead_links.detect,
    _apart_from_copies(note_pairs.detect),
    _apart_from_copies(repeats.detect),
    _apart_from_copies(claim_pairs.detect),
    _apart_from_copies(index_hooks.detect),
    _apart_from_copies(overtaken.detect),
    _apart_from_copies(called_outdated.detect),
    _apart_from_copies(lessons.detect),
    _apart_from_copies(slimming.detect),
    upkeep.detect,
    relative_dates.detect,
)
OF_ONE_NOTE: tuple[Check, ...] = (hazards.detect, dead_links.detect)  # these are right on any part of a stash
AGAINST_THE_CODE: Check = citations.detect  # the one check that waits for the `Verifier`
