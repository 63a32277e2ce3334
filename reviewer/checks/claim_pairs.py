"""Two claims that are nearly one sentence, but disagree: in one file, a long note, an index or the instructions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from rapidfuzz.distance import Indel

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage
from reviewer.analysis.twins import twins
from reviewer.compare.clashes import find_clash
from reviewer.compare.near_copies import suspect
from reviewer.compare.pairing import Dispute, Pairing
from reviewer.compare.proof import context_of, frame_around, is_provable, subject_size
from reviewer.findings.finding import Finding, identify
from reviewer.text.literals import literals
from reviewer.text.roles import plain
from reviewer.text.statement import FRAMING, statement_of

_NEAR_TWIN = 0.5  # the share of their words that two claims have in common
_COPY_FROM_WORDS = 4  # shared ones. Two shorter lines are alike by chance
_COPIED = 0.72  # the share of the longer text that stands unchanged
_MOST_EDITS = 4
_LOCATORS = ("line", "lines", "page", "step", "section")  # two of these name two places
_PUNCTUATION = ".,;:()`*|"


def detect(context: ScanContext) -> Iterator[Finding]:
    for scope in context.scopes:
        for a, b in twins(filter(_takes_part, scope.passages), scope.ranks):
            if "standing" not in (a.claim.role, b.claim.role):
                continue
            first, second = a.words, b.words
            likeness = len(first & second) / len(first | second)
            if likeness < _NEAR_TWIN or not _may_conflict(a, b):
                continue
            if finding := context.guarded((a.note.ref, b.note.ref), _finding, context, a, b, likeness):
                yield finding


def _finding(context: ScanContext, a: Passage, b: Passage, likeness: float) -> Finding | None:
    strict = None if _are_judged_as_notes(a, b) else _strict_clash(a, b, likeness)
    if (dispute := strict or _edited_copy(a, b)) is None:
        return None
    anchors = tuple(
        anchor_of(context.dates, each.note, each.claim, side)._replace(values=tuple(v[side] for v in dispute.values))
        for side, each in enumerate((a, b))
    )
    evidence = (quote(a.note, a.claim), quote(b.note, b.claim))
    sure = is_provable((a.note, a.claim), (b.note, b.claim), dispute.rule, dispute.values)
    finding = Finding(identify("", anchors), dispute.rule, "conflict", anchors, dispute.reason, "conflict", evidence)
    return replace(finding, unsure=not sure, confidence=dispute.confidence)


def _takes_part(passage: Passage) -> bool:
    leads_in = passage.text.rstrip("* ").endswith(":")
    return passage.claim.role != "pointer" and not leads_in


def _may_conflict(a: Passage, b: Passage) -> bool:
    if a.note.memory.outside and b.note.memory.outside:
        return False
    if a.note is b.note and (a.claim.block == b.claim.block or a.is_description or b.is_description):
        return False  # one paragraph sets them side by side on purpose
    return a.lists != b.note.ref and b.lists != a.note.ref


def _are_judged_as_notes(a: Passage, b: Passage) -> bool:
    first, second = a.note.memory, b.note.memory
    one_store = first.kind == second.kind == "note" and first.scope == second.scope
    return a.note is not b.note and one_store and a.note.short and b.note.short


def _strict_clash(a: Passage, b: Passage, likeness: float) -> Dispute | None:
    """Among so many claims, only a sentence that names its subject and differs in that one point."""
    if "row" in (a.claim.kind, b.claim.kind) or (a.note is b.note and context_of(a.claim) != context_of(b.claim)):
        return None
    if a.words != b.words and len(_edits(plain(a.text).split(), plain(b.text).split())) > 1:
        return None
    if not (subject_size(a.claim) and subject_size(b.claim)):
        return None
    first, second = statement_of(a.text), statement_of(b.text)
    pair = Pairing(first, second, likeness, first.keys, second.keys)
    dispute = find_clash(pair)
    if dispute is None and "instructions" in (a.note.memory.kind, b.note.memory.kind):
        dispute = suspect(pair, lambda words, _: [0] * len(words))  # a rule copied but for one word was changed
    if dispute is None:
        return None
    if not dispute.values:
        return None if (first.keys ^ second.keys) - FRAMING else dispute
    old, new = dispute.values[0]
    if a.note is b.note and _opens_with(a, old) and _opens_with(b, new):
        return None  # a list of things that are alike
    frame = "" if _abbreviates(old, new) else frame_around(plain(a.text), old)
    return dispute if len(dispute.values) == 1 and frame and frame == frame_around(plain(b.text), new) else None


def _opens_with(passage: Passage, words: str) -> bool:
    """They are part of the piece of code that the claim is about. A number there would be a setting."""
    lead, _, rest = passage.text.partition("`")
    return not lead and words[:1].isalpha() and words in rest.partition("`")[0]


def _edited_copy(a: Passage, b: Passage) -> Dispute | None:
    """A long line that stands in two notes, with a number or a name changed in one."""
    if a.note is b.note or len(a.words & b.words) < _COPY_FROM_WORDS or not _stand_alike(a, b):
        return None
    first, second = plain(a.text).split(), plain(b.text).split()
    if (kept := Indel.normalized_similarity(first, second)) < _COPIED:
        return None
    edits = _edits(first, second)
    changed = [(old, new) for _, old, new in edits if _is_value(old) and _is_value(new) and not _abbreviates(old, new)]
    if not changed or len(edits) > _MOST_EDITS:
        return None
    if len(edits) == 1 and first[edits[0][0] - 1].lower() in _LOCATORS:
        return None
    old, new = changed[0]
    position, *opening = edits[0]
    is_value, names_it = opening == [old, new], position <= (0 if old[0].isdigit() else 1)
    if all(opening) and (names_it or not is_value) and Indel.normalized_similarity(*opening) < _COPIED:
        return None  # it opens with another subject
    reason = f"They are the same line, but one has “{old}” where the other has “{new}”."
    values = tuple(changed) if len(changed) == len(edits) else ()
    return Dispute(round(kept * (0.8 if len(edits) == 1 else 0.65), 2), reason, values, "edited-copy")


def _stand_alike(a: Passage, b: Passage) -> bool:
    first, second = context_of(a.claim), context_of(b.claim)
    return not (first and second) or first[-1] == second[-1]


def _edits(first: list[str], second: list[str]) -> list[tuple[int, str, str]]:
    """Where each run of differing words starts, and what each text has there."""
    edits, x, y = [], 0, 0
    for start, other_start, size in Indel.opcodes(first, second).as_matching_blocks():
        old, new = (" ".join(words).strip(_PUNCTUATION) for words in (first[x:start], second[y:other_start]))
        if old != new:
            edits.append((x, old, new))
        x, y = start + size, other_start + size
    return edits


def _abbreviates(a: str, b: str) -> bool:
    """A file's name and its whole path, or one value with a word more."""
    short, long = sorted((a, b), key=len)
    return long.endswith(f"/{short}") or short in long.replace(":", " ").split()


@lru_cache(maxsize=10_000)
def _is_value(text: str) -> bool:
    return 0 < len(text.split()) <= 3 and (
        bool(literals(text)) or any(t.kind == "number" for t in statement_of(text).said)
    )
