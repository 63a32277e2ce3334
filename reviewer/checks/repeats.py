"""A claim that one file makes twice in one section."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage
from reviewer.findings.finding import Finding, identify
from reviewer.markdown.claims import flat
from reviewer.text.roles import label_of, plain

_FEWEST_WORDS = 2
_STEP = re.compile(r"\s*\d+[.)] ")
_EMPHASIS = re.compile(r"\b(?:always|please|the|an?)\b |[,，.。!]+(?=\s|$|[^\x00-\x7f])", re.I)


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        for passages in scope.of_note.values():
            if len(passages) > 1 and not passages[0].note.memory.outside:
                yield from _in_note(context, passages)


def _in_note(context: ScanContext, passages: list[Passage]) -> Iterator[Finding]:
    alike: defaultdict[tuple[int, str, str], list[Passage]] = defaultdict(list)
    for passage in passages:
        alike[passage.claim.section, passage.claim.context, passage.traits.words].append(passage)
    for group in (each for each in alike.values() if len(each) > 1):
        wordings: defaultdict[str, defaultdict[str, list[Passage]]] = defaultdict(lambda: defaultdict(list))
        for passage in filter(_stands_by_itself, group):
            wordings[_bare(passage.text)][flat(passage.text)].append(passage)
        for same in wordings.values():
            yield from filter(None, (_finding(context, copies, exact=True) for copies in same.values()))
            yield from filter(None, [_finding(context, [_keeper(copies) for copies in same.values()], exact=False)])


def _finding(context: ScanContext, group: list[Passage], exact: bool) -> Finding | None:
    kept = _keeper(group)
    spare = [each for each in group if each is not kept and _is_whole_entry(each)]
    if not spare:
        return None
    anchors = (
        *(anchor_of(context.dates, each.note, each.claim)._replace(becomes="") for each in spare),
        anchor_of(context.dates, kept.note, kept.claim, side=1),
    )
    evidence = tuple(quote(each.note, each.claim) for each in (*spare, kept))
    reason = f"This file says it {len(spare) + 1} times{'' if exact else ', in almost the same words'}."
    finding = Finding(identify("repeat", anchors), "repeated-claim", "repeat", anchors, reason, "duplicate", evidence)
    return finding if exact else replace(finding, unsure=True, confidence=0.9)


def _keeper(group: list[Passage]) -> Passage:
    """One that more depends on; else the fullest; else the first."""
    return max(group, key=lambda each: (not _is_whole_entry(each), len(each.text)))


def _stands_by_itself(passage: Passage) -> bool:
    """A field, a lead-in or a step of a procedure means something else in each place."""
    claim, body = passage.claim, passage.note.body
    if claim.role != "standing" or claim.kind != "sentence" or passage.is_description or claim.box or label_of(claim):
        return False
    is_step = _STEP.match(body, body.rfind("\n", 0, claim.block) + 1)
    return len(passage.words) >= _FEWEST_WORDS and plain(claim.text).endswith((".", "。", "!")) and not is_step


def _is_whole_entry(passage: Passage) -> bool:
    claim = passage.claim
    opening = flat(claim.text)[:80]
    return not any(
        other is not claim and (other.block == claim.block or opening in other.context) for other in passage.note.claims
    )


def _bare(text: str) -> str:
    bare = _EMPHASIS.sub("", plain(text))
    return bare[:1].lower() + bare[1:]
