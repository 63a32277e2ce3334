"""Reduce what the checks found to one finding for each fact, and limit the guesses about long notes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from reviewer.compare.proof import frame_around
from reviewer.findings import categories
from reviewer.findings.case import Case
from reviewer.findings.finding import Anchor, Finding, identify
from reviewer.findings.remedies.lookup import resolve
from reviewer.findings.state import CurrentState
from reviewer.markdown.claims import flat
from reviewer.stash.notes import Note

NOTES_PER_GUESS = 5
_QUOTES_KEPT = 40
_RETURNS = (categories.RETURNED, categories.OLD_VALUE)


class Triaged(NamedTuple):
    findings: list[Finding]
    held_back: int


def grouped(found: Iterable[Finding], notes: Mapping[str, Note]) -> list[Finding]:
    """Drop repeated findings, and join those that are about one fact."""
    return list(_without_needless_merges(_one_per_fact(list(_distinct(found)), notes)))


def triage(findings: list[Finding], notes: Mapping[str, Note], state: CurrentState) -> Triaged:
    """Hold back the least confident guesses that exceed one for every `NOTES_PER_GUESS` notes."""
    guesses = [finding for finding in findings if is_rationed(finding, notes) and resolve(Case(finding), state)]
    guesses.sort(key=lambda guess: (-guess.confidence, guess.id))
    room = sum(note.memory.in_stash for note in notes.values()) // NOTES_PER_GUESS
    warnings = (finding for finding in findings if finding.unsure and finding.category.warning)
    quota = max(1, room - sum(bool(resolve(Case(warning), state)) for warning in warnings))
    held_back = {guess.id for guess in guesses[quota:]}
    return Triaged([finding for finding in findings if finding.id not in held_back], len(held_back))


def is_rationed(finding: Finding, notes: Mapping[str, Note]) -> bool:
    """Tell whether a finding counts against the limit on guesses."""
    long = any(not notes[ref].short for ref in finding.refs if ref in notes)
    # A note that was written only to give another value is as good as a correction.
    corrects = any(anchor.alone and len(anchor.values) == 1 for anchor in finding.anchors)
    is_exempt = corrects or finding.category.warning or finding.category in _RETURNS
    return finding.unsure and finding.origin.source == "rule" and long and not is_exempt


def _distinct(found: Iterable[Finding]) -> Iterator[Finding]:
    """Yield each finding once, and none on a claim that an earlier conflict disputes, or that the person took back."""
    ids: set[str] = set()
    disputed: set[tuple[str, str]] = set()
    returned: set[tuple[str, str]] = set()
    for finding in found:
        claims = {(anchor.ref, anchor.text) for anchor in finding.anchors if anchor.side != finding.category.favoured}
        known = finding.category.favoured is not None and claims <= disputed
        known |= finding.relation == "conflict" and not returned.isdisjoint(claims)
        returned |= claims if finding.category in _RETURNS else set()
        if finding.id not in ids and not known:
            ids.add(finding.id)
            disputed |= claims if finding.relation == "conflict" else set()
            yield finding


def _one_per_fact(findings: list[Finding], notes: Mapping[str, Note]) -> list[Finding]:
    facts: defaultdict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        facts[_fact_of(finding, notes)].append(finding)
    return [group[0] if len(group) == 1 else _joined(group) for group in facts.values()]


def _fact_of(finding: Finding, notes: Mapping[str, Note]) -> object:
    """Return the key that conflicts about one fact share: the correcting claim, the sentence, or both texts."""
    anchors = finding.anchors
    if finding.relation != "conflict" or any(anchor.slot for anchor in anchors) or finding.category.check:
        return finding.id
    scope = notes[finding.ref].memory.shared_scope
    if finding.category.favoured is not None:
        return scope, finding.reason, anchors[-1].ref, anchors[-1].text
    if not finding.unsure:
        return scope, frame_around(anchors[0].text, anchors[0].values[0])
    return scope, frozenset(flat(anchor.text) for anchor in anchors)


def _joined(group: list[Finding]) -> Finding:
    first = max(group, key=lambda finding: finding.confidence)
    anchors: dict[tuple[str, str, int], Anchor] = {}
    sides: dict[str, int] = {}
    for anchor in (anchor for finding in group for anchor in finding.anchors):
        side = anchor.side if first.category.favoured is not None else sides.setdefault(flat(anchor.text), len(sides))
        known = anchors.setdefault((anchor.ref, anchor.text, anchor.nth), anchor._replace(side=side))
        anchors[anchor.ref, anchor.text, anchor.nth] = known._replace(alone=known.alone and anchor.alone)
    ordered = tuple(sorted(anchors.values(), key=lambda anchor: anchor.side))
    evidence = tuple(dict.fromkeys(piece for finding in group for piece in finding.evidence))
    return replace(first, id=identify("", ordered), anchors=ordered, evidence=evidence[:_QUOTES_KEPT])


def _without_needless_merges(findings: list[Finding]) -> Iterator[Finding]:
    """Yield all but a second merge of one note or passage, and guesses that two conflicting notes are alike."""
    conflicts = {frozenset(finding.refs) for finding in findings if finding.relation == "conflict"}
    taken: set[object] = set()
    for finding in sorted(findings, key=lambda finding: finding.relation == "overlap" and 2 - finding.confidence):
        says_alike = finding.category in (categories.DUPLICATE, categories.OVERLAP)
        if says_alike and finding.unsure and frozenset(finding.refs) in conflicts:
            continue
        if finding.relation == "overlap":
            needs = {*finding.refs, frozenset(flat(quote.text) for quote in finding.quotes)}
            if needs & taken:
                continue
            taken |= needs
        yield finding
