"""Find what one file says twice under the same headings: a block of claims, or a single one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage
from reviewer.findings import categories
from reviewer.findings.finding import Finding, Origin, identify
from reviewer.markdown.claims import Claim, flat, split_claims
from reviewer.stash.notes import Note
from reviewer.text.roles import label_of, plain

_FEWEST_WORDS = 2
_SHORTEST_BLOCK = 3  # claims. Fewer can recur on purpose, unless they are a whole section
_STEP = re.compile(r"\s*\d+[.)] ")
_EMPHASIS = re.compile(r"\b(?:always|please|the|an?)\b |[,，.。!]+(?=\s|$|[^\x00-\x7f])", re.I)


def detect(context: ScanContext) -> Iterator[Finding]:
    return context.within_notes("repeats", partial(_in_note, context))


def _in_note(context: ScanContext, passages: list[Passage]) -> list[Finding]:
    if len(passages) < 2:
        return []
    note, findings, cut = passages[0].note, [], set[Claim]()
    for block, copies in _repeated_blocks(note).items():
        spare = [claim for copy in copies for claim in copy]
        cut.update(spare)
        reason = f"This file holds the same block {len(copies) + 1} times."
        findings.append(cut_finding(context, note, [*emptied_headings(note, spare), *spare], block, reason))
    return [*findings, *_repeated_claims(context, [passage for passage in passages if passage.claim not in cut])]


def cut_finding(
    context: ScanContext, note: Note, spare: Sequence[Claim], kept: Sequence[Claim], reason: str
) -> Finding:
    """Return a finding that cuts the `spare` claims of a note, because the `kept` ones say the same."""
    # A record is never reworded, but a second copy of it can go.
    anchors = (
        *(anchor_of(context.dates, note, claim)._replace(becomes="", fixed=False) for claim in spare),
        *(anchor_of(context.dates, note, claim, side=1) for claim in kept),
    )
    evidence = tuple(quote(note, claim) for claim in (*spare, *kept))
    return Finding(
        identify("repeat", anchors), categories.REPEATED_CLAIM, Origin("repeated-claim"), anchors, reason, evidence
    )


def _repeated_blocks(note: Note) -> dict[tuple[Claim, ...], list[list[Claim]]]:
    """Return each run of claims that recurs word for word, with its later copies."""
    claims = note.claims
    keys = [(claim.context, claim.text, claim.box) for claim in claims]
    first_seen: dict[tuple[str, str, str], int] = {}
    blocks: defaultdict[tuple[Claim, ...], list[list[Claim]]] = defaultdict(list)
    start = 0
    while start < len(claims):
        original = first_seen.setdefault(keys[start], start)
        size = _matching_run(keys, original, start)
        if size > 1 and _can_be_cut(note, start, start + size):
            blocks[tuple(claims[original : original + size])].append(claims[start : start + size])
        start += max(size, 1)
    return blocks


def _matching_run(keys: Sequence[object], original: int, copy: int) -> int:
    """Count the keys that match from these two positions on, up to where the block starts again."""
    longest = min(copy - original, len(keys) - copy)
    for size in range(longest):
        if keys[original + size] != keys[copy + size] or (size and keys[copy + size] == keys[original]):
            return size
    return longest


def _can_be_cut(note: Note, start: int, end: int) -> bool:
    """Tell whether a run of claims is whole sections, or whole entries that nothing after them depends on."""
    run, before, after = note.claims[start:end], note.claims[start - 1], note.claims[end : end + 1]
    if before.section != run[0].section and all(claim.section != run[-1].section for claim in after):
        return True
    if len(run) < _SHORTEST_BLOCK or any(claim.kind == "code" or _is_step(note, claim) for claim in run):
        return False
    if before.block == run[0].block or any(_depends_on(claim, entry) for claim in after for entry in run):
        return False
    # A line that leads into the run would be left with nothing under it.
    return not _depends_on(run[0], before)


def emptied_headings(note: Note, cut: Sequence[Claim]) -> list[Claim]:
    """Return the headings that would have no claim and no subheading left under them."""
    first_line = note.claims[0].line - note.body.count("\n", 0, note.claims[0].start)
    starts = {claim.start for claim in cut}
    sections_cut, sections_kept, emptied = set[int](), set[int](), []
    for claim in reversed(split_claims(note.body, first_line)):
        is_emptied = claim.kind == "heading" and claim.line in sections_cut and claim.line not in sections_kept
        if is_emptied:
            emptied.append(claim)
        (sections_cut if is_emptied or claim.start in starts else sections_kept).add(claim.section)
    return emptied[::-1]


def _repeated_claims(context: ScanContext, passages: list[Passage]) -> Iterator[Finding]:
    """Yield a sure finding for the exact copies of a claim, and a guess for those with only more emphasis."""
    uses = Counter((passage.claim.context, passage.traits.words) for passage in passages)
    alike: defaultdict[tuple[str, str], defaultdict[str, list[Passage]]] = defaultdict(lambda: defaultdict(list))
    for passage in passages:
        if uses[passage.claim.context, passage.traits.words] > 1 and stands_by_itself(passage):
            alike[passage.claim.context, _bare(passage.text)][flat(passage.text)].append(passage)
    for wordings in alike.values():
        for copies in wordings.values():
            yield from _all_but_one(context, copies, "")
        for guess in _all_but_one(context, list(map(_keeper, wordings.values())), ", in almost the same words"):
            yield replace(guess, unsure=True, confidence=0.9)


def _all_but_one(context: ScanContext, copies: list[Passage], remark: str) -> Iterator[Finding]:
    kept = _keeper(copies)
    if spare := [copy.claim for copy in copies if copy is not kept and is_whole_entry(copy)]:
        yield cut_finding(context, kept.note, spare, [kept.claim], f"This file says it {len(spare) + 1} times{remark}.")


def _keeper(copies: list[Passage]) -> Passage:
    """Return the copy to keep: one that more depends on, else the longest, else the first."""
    return max(copies, key=lambda copy: (not is_whole_entry(copy), len(copy.text)))


def stands_by_itself(passage: Passage) -> bool:
    """Tell whether a claim means the same in each place. A field, a lead-in or a step does not."""
    claim = passage.claim
    if claim.role != "standing" or claim.kind != "sentence" or passage.is_description or claim.box or label_of(claim):
        return False
    is_sentence = len(passage.words) >= _FEWEST_WORDS and plain(claim.text).endswith((".", "。", "!"))
    return is_sentence and not _is_step(passage.note, claim)


def _is_step(note: Note, claim: Claim) -> bool:
    return bool(_STEP.match(note.body, note.body.rfind("\n", 0, claim.block) + 1))


def is_whole_entry(passage: Passage) -> bool:
    """Tell whether a claim is alone in its paragraph or item, and has no items under it."""
    return not any(other is not passage.claim and _depends_on(other, passage.claim) for other in passage.note.claims)


def _depends_on(claim: Claim, entry: Claim) -> bool:
    """Tell whether a claim is in the same paragraph as `entry`, or is an item under it."""
    return claim.block == entry.block or flat(entry.text)[:80] in claim.context


def _bare(text: str) -> str:
    bare = _EMPHASIS.sub("", plain(text))
    return bare[:1].lower() + bare[1:]
