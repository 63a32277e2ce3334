"""Previews as text, for a listing of many proposals. They are cached under all that they depend on."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from reviewer.findings.finding import NoteQuote
from reviewer.findings.proposal import Proposal
from reviewer.markdown.diff import unified
from reviewer.memory.digests import fingerprint
from reviewer.stash.stash import Stash

if TYPE_CHECKING:
    from reviewer.findings.preview import Preview

_CACHE_KIND = "listings"


class Listing(NamedTuple):
    """One proposal's preview as text."""

    diff: str
    warnings: list[str]
    notes: list[str]
    evidence: list[NoteQuote]


def listings(
    stash: Stash, proposals: Sequence[Proposal], preview: Callable[[Proposal], "Preview"], leaking: set[str]
) -> list[Listing]:
    """Return the preview of each proposal as text. `leaking` are the memories whose secrets are masked."""
    cached = dict(stash.cache.get(_CACHE_KIND, [proposal.finding.id for proposal in proposals]))
    memories = sorted(stash.memories.values())
    common = f"{stash.settings.states} {sorted(leaking)}"
    # An edit may change an index line too. A retirement may change any note that links to it.
    indexes = fingerprint(common, repr([memory for memory in memories if memory.kind != "note"]))
    everything = fingerprint(common, repr(memories))
    found, fresh = [], []
    for proposal in proposals:
        finding = proposal.finding
        quoted = [stash.lookup(quote.ref) for quote in finding.quotes]
        around = indexes if proposal.kind in ("revise", "repoint") and not proposal.retirements else everything
        state = fingerprint(around, repr((proposal, quoted)))
        stored = json.loads(cached.get(finding.id, "[null]"))
        if stored[0] != state or finding.hosted or proposal.kind == "promote":
            shown = preview(proposal)
            stored = [state, "".join(map(unified, shown.changes)), shown.warnings, shown.notes, shown.evidence]
            fresh.append((finding.id, json.dumps(stored).encode()))
        found.append(Listing(stored[1], stored[2], stored[3], [NoteQuote(*quote) for quote in stored[4]]))
    stash.cache.put(_CACHE_KIND, fresh)
    return found
