"""Find one sentence that stands twice, with a value changed or denied.

It covers what `note_pairs` does not: two claims of one file, long notes, the index, the instruction
files and other agents' stores.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from reviewer.analysis.anchors import anchor_of, quote
from reviewer.analysis.context import ScanContext
from reviewer.analysis.scope import Passage, Scope
from reviewer.analysis.twins import possible_twins, twins
from reviewer.compare.clashes import find_clash, near_copy_clash
from reviewer.compare.pairing import Dispute, Pairing
from reviewer.compare.proof import (
    context_of,
    is_example,
    is_provable,
    only_tells_when,
    share_context,
    shared_frame,
    subject_size,
)
from reviewer.disk.cache import Cache
from reviewer.findings import categories
from reviewer.findings.finding import Finding, Origin, identify
from reviewer.text.roles import plain
from reviewer.text.statement import FRAMING, statement_of

_CACHE_KIND = "twins"
_NEAR_TWIN = 0.5  # the share of their words that two claims have in common
_FEW = 0.1  # of the notes

_Place = tuple[str, int]  # a ref, and where a claim of that note ends


def detect(context: ScanContext) -> Iterator[Finding]:
    """Yield the conflicts. Only changed notes are searched; the last scan's other conflicts are judged again."""
    cache, stamp = context.stash.cache, context.screening.stamp
    last_stamps, last_conflicts = _last_scan(cache)
    conflicts = []
    for scope in context.scopes:
        changed = {note.ref for note in scope.notes if stamp(note) not in last_stamps}
        for a, b in chain(_still_there(scope, last_conflicts, changed), _twins_of(scope, changed)):
            first, second = a.words, b.words
            shared = len(first & second)
            likeness = shared / (len(first) + len(second) - shared)
            refs = (a.note.ref, b.note.ref)
            if likeness >= _NEAR_TWIN and (finding := context.guarded(refs, _finding, context, a, b, likeness)):
                conflicts.append(((a.note.ref, a.claim.end), (b.note.ref, b.claim.end)))
                yield finding
    stamps = [stamp(note) for scope in context.scopes for note in scope.notes]
    if last_stamps != set(stamps) and not context.judges.failures:
        cache.put(_CACHE_KIND, [("", json.dumps([stamps, conflicts]).encode())])


def _last_scan(cache: Cache) -> tuple[set[str], list[tuple[_Place, _Place]]]:
    """Return the stamps of the notes that the last scan searched, and the conflicts that it found."""
    try:
        stamps, conflicts = json.loads(dict(cache.get(_CACHE_KIND, [""]))[""])
        return set(stamps), [((a, a_end), (b, b_end)) for (a, a_end), (b, b_end) in conflicts]
    except (KeyError, ValueError, TypeError):
        return set(), []


def _still_there(
    scope: Scope, conflicts: list[tuple[_Place, _Place]], changed: set[str]
) -> Iterator[tuple[Passage, Passage]]:
    """Yield the conflicts of this scope of which neither note has changed."""
    refs = {ref for pair in conflicts for ref, _ in pair} - changed
    passages = {(ref, passage.claim.end): passage for ref in refs for passage in scope.of_note.get(ref, ())}
    return ((passages[a], passages[b]) for a, b in conflicts if a in passages and b in passages)


def _twins_of(scope: Scope, changed: set[str]) -> Iterator[tuple[Passage, Passage]]:
    """Yield the twins that have a claim in one of the `changed` notes."""
    if not changed:
        return
    passages = scope.passages
    if len(changed) < len(scope.notes) * _FEW:
        possible = possible_twins((passage for ref in changed for passage in scope.of_note.get(ref, ())), scope)
        passages = [passage for passage in passages if passage in possible]
    for a, b in twins(filter(_takes_part, passages), scope.ranks):
        if a.note.ref in changed or b.note.ref in changed:
            yield a, b


def _finding(context: ScanContext, a: Passage, b: Passage, likeness: float) -> Finding | None:
    if not _may_conflict(a, b) or (dispute := _clash_in_one_point(a, b, likeness)) is None:
        return None
    sure = is_provable((a.note, a.claim), (b.note, b.claim), dispute)
    if not sure and not _is_worth_a_guess(a, b, dispute):
        return None
    anchors = tuple(
        anchor_of(context.dates, passage.note, passage.claim, side)._replace(
            values=tuple(pair[side] for pair in dispute.values)
        )
        for side, passage in enumerate((a, b))
    )
    evidence = (quote(a.note, a.claim), quote(b.note, b.claim))
    finding = Finding(
        identify("", anchors), categories.CONFLICT, Origin(dispute.rule), anchors, dispute.reason, evidence
    )
    return replace(finding, unsure=not sure, confidence=dispute.confidence)


def _takes_part(passage: Passage) -> bool:
    leads_in = passage.text.rstrip("* ").endswith(":")
    return passage.claim.role != "pointer" and passage.claim.kind != "row" and not leads_in


def _may_conflict(a: Passage, b: Passage) -> bool:
    if "standing" not in (a.claim.role, b.claim.role) or not (a.note.memory.in_stash or b.note.memory.in_stash):
        return False
    if a.lists == b.note.ref or b.lists == a.note.ref or _are_judged_as_notes(a, b):
        return False
    if a.note is b.note and not _on_one_subject_in_a_file(a, b):
        return False
    return not (is_example(a.claim) and is_example(b.claim))


def _are_judged_as_notes(a: Passage, b: Passage) -> bool:
    first, second = a.note.memory, b.note.memory
    one_store = first.kind == second.kind == "note" and first.scope == second.scope
    return a.note is not b.note and one_store and a.note.short and b.note.short


def _on_one_subject_in_a_file(a: Passage, b: Passage) -> bool:
    """Tell whether nothing in the file sets two claims apart. A heading that is only a date does not."""
    if a.claim.block == b.claim.block or a.is_description or b.is_description:
        return False  # one paragraph sets them side by side on purpose
    if only_tells_when(a.claim.heading) or only_tells_when(b.claim.heading):
        return share_context(a.claim, b.claim)
    return context_of(a.claim) == context_of(b.claim)


def _clash_in_one_point(a: Passage, b: Passage, likeness: float) -> Dispute | None:
    """Return the dispute of two claims that name their subject, and differ in nothing else."""
    if not (subject_size(a.claim) and subject_size(b.claim)):
        return None
    first, second = statement_of(a.text), statement_of(b.text)
    pair = Pairing(first, second, likeness, first.keys, second.keys)
    dispute = find_clash(pair)
    if dispute is None and "instructions" in (a.note.memory.kind, b.note.memory.kind):
        # An instruction that was copied but for one word was changed, even to a synonym.
        dispute = near_copy_clash(pair, lambda words, _: [0] * len(words))
    if dispute is None:
        return None
    if not dispute.values:
        return None if (first.keys ^ second.keys) - FRAMING else dispute
    old, new = dispute.values[0]
    if _abbreviates(old, new) or (a.note is b.note and _is_code(a, old) and _is_code(b, new)):
        return None  # two spellings of one value, or a list of names that are alike
    return dispute if shared_frame(plain(a.text), plain(b.text), dispute) else None


def _is_worth_a_guess(a: Passage, b: Passage, dispute: Dispute) -> bool:
    """Tell whether to show a conflict that is not sure. Long notes have too many look-alikes for that.

    The exceptions are a note that says nothing else, and two amounts in one file.
    """
    notes = [passage.note for passage in (a, b) if passage.note.memory.in_stash]
    if all(note.short for note in notes) or any(len(note.claims) == 1 for note in notes):
        return True
    return a.note is b.note and dispute.rule == "rival-number" and dispute.values[0][0][0].isdigit()


def _is_code(passage: Passage, value: str) -> bool:
    """Tell whether a value is a name in the piece of code that opens the claim."""
    before, _, rest = passage.text.partition("`")
    return not before and not value[:1].isdigit() and value in rest.partition("`")[0]


def _abbreviates(a: str, b: str) -> bool:
    """Tell whether one is a file's name and the other its whole path, or one has only a word more."""
    short, long = sorted((a, b), key=len)
    return long.endswith(f"/{short}") or short in long.replace(":", " ").split()
