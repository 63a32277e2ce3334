"""The part of condensing that needs no model: what a reader found wrong or past, and what a note says twice."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.audit.correction import PlacedCorrection, corrected
from reviewer.audit.status import NoteStatus
from reviewer.audit.verdict import Correction
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.passages import Hunk


class Cut(NamedTuple):
    """A hunk of whole paragraphs or items, with its place in the body."""

    hunk: Hunk
    start: int
    claim_starts: list[int]


class _Edit(NamedTuple):
    placed: PlacedCorrection
    grounds: tuple[str, ...] = ()  # what shows it, so that the guard lets their values in


def plain_cuts(note: NoteStatus) -> Iterator[Cut]:
    """Yield the cuts in file order. Locked claims, secrets and what the person chose to keep are never touched."""
    body, blocks = note.text.body, _blocks(note)
    locked = {claim.key for claim in note.claims if claim.locked}
    fixed = [keyed.claim for keyed in note.text.claims if keyed.key in locked and not keyed.field]
    edits: list[_Edit] = []
    for edit in (*_wrong(note), *_history(note, blocks), *_repeats(blocks)):
        if not any(edit.placed.overlaps(earlier.placed) for earlier in edits):
            edits.append(edit)
    for claims, group in _grouped(edits, blocks):
        start, end = body.rfind("\n", 0, claims[0].start) + 1, claims[-1].end
        old = body[start:end]
        inside = (edit.placed for edit in group if start <= edit.placed.start and edit.placed.end <= end)
        new = corrected(f"{old}\n", [placed._replace(start=placed.start - start) for placed in inside]).rstrip()
        is_fixed = note.text.masked(old) != old or any(claim in fixed for claim in claims)
        if new != old and not is_fixed and (new or not _has_nested_items(body, start, end)):
            grounds = tuple(dict.fromkeys(text for edit in group for text in edit.grounds))
            yield Cut(Hunk(old, new, body.count(old, 0, start), grounds), start, [claim.start for claim in claims])


def _wrong(note: NoteStatus) -> Iterator[_Edit]:
    """Yield the reader's corrections, and a cut of each wrong claim that it was sure of but did not word."""
    for passage in note.wrong:
        if passage.kept or passage.claims[0].field:
            continue
        grounds = (passage.verdict.why, *(getattr(item, "text", str(item)) for item in passage.verdict.evidence))
        if passage.edit:
            yield _Edit(passage.edit, grounds)
        elif passage.verdict.sure:
            yield from (_Edit(_cut(keyed.claim), grounds) for keyed in passage.claims if keyed.asked)


def _history(note: NoteStatus, blocks: list[list[Claim]]) -> Iterator[_Edit]:
    """Yield a cut of each paragraph or item that is all record. One beside a standing claim may be its reason."""
    records = {note.text.by_key[claim.key].claim for claim in note.claims if claim.verdict == "record"}
    for claims in blocks:
        if records.issuperset(claims) and claims[0].kind != "heading":
            yield from (_Edit(_cut(claim)) for claim in claims)


def _repeats(blocks: list[list[Claim]]) -> Iterator[_Edit]:
    """Yield a cut of each paragraph or item that stands word for word, under the same headings, further up."""
    seen = set()
    for claims in blocks:
        wording = tuple((claim.context, claim.box, flat(claim.text)) for claim in claims)
        if wording in seen and claims[0].kind in ("sentence", "row"):
            yield from (_Edit(_cut(claim)) for claim in claims)
        seen.add(wording)


def _cut(claim: Claim) -> PlacedCorrection:
    return PlacedCorrection(Correction(claim.text, "", "claim"), claim.start)


def _blocks(note: NoteStatus) -> list[list[Claim]]:
    """Return the claims of each paragraph, item, row or heading."""
    blocks = defaultdict(list)
    for keyed in note.text.claims:
        if not keyed.field:
            blocks[keyed.claim.block].append(keyed.claim)
    return list(blocks.values())


def _grouped(edits: list[_Edit], blocks: list[list[Claim]]) -> list[tuple[list[Claim], list[_Edit]]]:
    """Return the edits with all claims of the blocks that they touch. Edits that share a block go together."""
    groups: list[tuple[list[Claim], list[_Edit]]] = []
    for edit in sorted(edits, key=lambda edit: edit.placed.start):
        start, end = edit.placed.start, edit.placed.end
        claims = [claim for block in blocks if block[0].start < end and start < block[-1].end for claim in block]
        if groups and claims and claims[0] in groups[-1][0]:
            earlier, others = groups[-1]
            groups[-1] = (list(dict.fromkeys((*earlier, *claims))), [*others, edit])
        elif claims:
            groups.append((claims, [edit]))
    return groups


def _has_nested_items(body: str, start: int, end: int) -> bool:
    """Tell whether the next line is indented further, so that cutting this one would put it under another."""
    line, following = body[start:end], body[end:].partition("\n")[2].lstrip("\n")
    return len(following) - len(following.lstrip(" \t")) > len(line) - len(line.lstrip(" \t"))
