"""Secrets, hidden instructions and merge markers, in any file of the stash: an archived one can still be read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from reviewer.analysis.context import ScanContext
from reviewer.errors import Refused
from reviewer.findings.finding import Anchor, Evidence, Finding
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory
from reviewer.stash.hazards import Hazard, hazards_in, text_of
from reviewer.stash.stash import Stash
from reviewer.text.secrets import MASK, masked, secrets_in
from reviewer.text.visible import visible

_CACHE_KIND = "harmless"
_LONGEST_QUOTE = 300


def detect(context: ScanContext) -> Iterator[Finding]:
    alike: defaultdict[str, list[tuple[Memory, Hazard, Evidence]]] = defaultdict(list)
    for memory, text, hazards in _unsafe(context):
        for hazard in hazards:
            alike[hazard.key].append((memory, hazard, quote(memory.ref, text, hazard)))
    ids: set[str] = set()
    for key, found in alike.items():
        kind, what = found[0][1].kind, found[0][1].what
        anchors = tuple(dict.fromkeys(Anchor(memory.ref, memory.text_hash) for memory, _, _ in found))
        evidence = tuple(dict.fromkeys(each for _, _, each in found))
        # An id is printed, so nothing that helps to guess a secret goes into it.
        finding_id = fingerprint(kind, *(f"{each.ref} {each.text}" for each in evidence))
        while finding_id in ids:
            finding_id = fingerprint(finding_id)
        ids.add(finding_id)
        reason = _reason(kind, what, evidence[0].text)
        detector = kind.replace("_", "-")
        yield Finding(
            finding_id, detector, "hazard", anchors, reason, evidence=evidence, kind=kind, details={"key": key}
        )


def quote(ref: str, text: str, hazard: Hazard) -> Evidence:
    """No secret is in it."""
    if hazard.kind == "secret":
        start = text.rfind("\n", 0, hazard.start) + 1
        shown = masked(text[start : hazard.start])[-_LONGEST_QUOTE:] + MASK
    else:
        shown = masked(hazard.says or text[hazard.start : hazard.end])[:_LONGEST_QUOTE]
    return Evidence(ref, visible(shown.strip()), hazard.line)


def concealing(stash: Stash, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The reason of a later finding may quote the claim that holds a secret."""
    leaking: set[str] = set()
    for finding in findings:
        if finding.kind == "secret":
            leaking.update(finding.refs)
        elif refs := leaking.intersection(finding.refs):
            finding = replace(finding, reason=without(finding.reason, secret_values(stash, refs)))
        yield finding


def secret_values(stash: Stash, refs: set[str]) -> list[str]:
    """The longest first."""
    texts = (text_of(stash.source(stash.memories[ref])) for ref in refs if ref in stash.memories)
    values = {text[each.start : each.end] for text in texts for each in secrets_in(text)}
    return sorted((line for value in values for line in value.split("\n") if line), key=len, reverse=True)


def without(text: str, values: list[str]) -> str:
    for value in values:
        text = text.replace(value, MASK)
    return text


def _unsafe(context: ScanContext) -> Iterator[tuple[Memory, str, list[Hazard]]]:
    stash = context.stash
    memories = [each for each in context.memories if each.digest and not each.outside]
    harmless, fresh = dict(stash.cache.get(_CACHE_KIND, [each.digest for each in memories])), []
    for memory in (each for each in memories if each.digest not in harmless):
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
