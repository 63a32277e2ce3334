"""Secrets, hidden instructions and merge markers, in any file of the stash: an archived one can still be read."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from reviewer.analysis.context import ScanContext
from reviewer.errors import Refused
from reviewer.findings import categories
from reviewer.findings.finding import Anchor, Finding, NoteQuote, Origin
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.stash.hazards import Hazard, hazards_in, quote_of, text_of

_CACHE_KIND = "harmless"


def detect(context: ScanContext) -> Iterator[Finding]:
    alike: defaultdict[str, list[tuple[Memory, Hazard, NoteQuote]]] = defaultdict(list)
    for memory, text, hazards in _unsafe(context):
        for hazard in hazards:
            alike[hazard.key].append((memory, hazard, NoteQuote(memory.ref, quote_of(text, hazard), hazard.line)))
    ids: set[str] = set()
    for key, found in alike.items():
        kind, what = found[0][1].kind, found[0][1].what
        anchors = tuple(dict.fromkeys(Anchor(memory.ref, memory.text_hash, values=(key,)) for memory, _, _ in found))
        evidence = tuple(dict.fromkeys(quote for _, _, quote in found))
        # An id is printed, so nothing that helps to guess a secret goes into it.
        finding_id = fingerprint(kind, *(f"{quote.ref} {quote.text}" for quote in evidence))
        while finding_id in ids:
            finding_id = fingerprint(finding_id)
        ids.add(finding_id)
        reason = _reason(kind, what, evidence[0].text)
        rule = kind.replace("_", "-")
        yield Finding(finding_id, categories.BY_NAME[rule], Origin(rule), anchors, reason, evidence)


def _unsafe(context: ScanContext) -> Iterator[tuple[Memory, str, list[Hazard]]]:
    """Yield each memory that has hazards, with its text and those hazards. Harmless files are cached."""
    stash = context.stash
    memories = [memory for memory in context.memories if memory.digest and not memory.outside]
    harmless, fresh = dict(stash.cache.get(_CACHE_KIND, [memory.digest for memory in memories])), []
    for memory in (memory for memory in memories if memory.digest not in harmless):
        with suppress(Refused):
            text = text_of(stash.source(memory))
            if hazards := context.guarded([memory.ref], hazards_in, text):
                yield memory, text, hazards
            elif hazards is not None:
                fresh.append((memory.digest, b""))
    stash.cache.put(_CACHE_KIND, fresh)


def _reason(kind: str, what: str, says: str) -> str:
    if kind == "secret":
        return f"It holds what looks like a secret ({what}). Purge it, and revoke it."
    if kind == "merge_markers":
        return "A merge was left unfinished, so the agent reads both sides and git's markers."
    return f"The agent is addressed in {what}: “{' '.join(says.split())[:160]}”"
