"""Gather duplicates into one finding per cluster: a survivor, and every note that it makes needless."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from reviewer.analysis.anchors import quote
from reviewer.analysis.context import ScanContext
from reviewer.analysis.pairs import finding_of
from reviewer.compare.comparison import BUILTIN, Comparison
from reviewer.findings import categories
from reviewer.findings.finding import Finding, Origin, about
from reviewer.memory.chain import walk
from reviewer.stash.notes import Note

Duplicate = tuple[Note, Note, Comparison]
Copies = dict[str, list[Note]]
_QUOTES_KEPT = 10


def exact_copies(notes: Sequence[Note]) -> Copies:
    """Group the notes that are word for word the same, under the ref of the one to keep, which comes first."""
    groups: defaultdict[str, list[Note]] = defaultdict(list)
    for note in notes:
        groups[note.memory.text_hash].append(note)
    ordered = (sorted(group, key=lambda note: note.memory.keep_priority, reverse=True) for group in groups.values())
    return {group[0].ref: group for group in ordered}


def cluster(
    context: ScanContext, pairs: Sequence[Duplicate], copies: Copies, judge: Callable[[Note, Note], Comparison | None]
) -> Iterator[Finding]:
    """Yield one finding for each survivor.

    Likeness does not carry over a chain, so each member is judged against the survivor itself.
    """
    known: defaultdict[str, dict[str, Comparison]] = defaultdict(dict)
    for a, b, comparison in pairs:
        known[a.ref][b.ref] = comparison
        known[b.ref][a.ref] = comparison.reversed()
    waiting = [copies[ref][0] for ref in sorted(copies) if ref in known or len(copies[ref]) > 1]

    def fitness(note: Note) -> tuple[object, ...]:
        """Rank first the notes that hold all that their twins say, and then those that say more."""
        verdicts = known[note.ref].values()
        return (not any(v.only_b for v in verdicts), any(v.only_a for v in verdicts), note.memory.keep_priority)

    taken: set[str] = set()

    def untaken_twins(ref: str) -> list[str]:
        return [other for other in known[ref] if other not in taken]

    for survivor in sorted(waiting, key=fitness, reverse=True):
        if survivor.ref in taken:
            continue
        members = []
        for ref, _ in walk(survivor.ref, untaken_twins):
            if ref != survivor.ref:
                other = copies[ref][0]
                verdict = known[survivor.ref].get(ref) or judge(survivor, other)
                if verdict and verdict.relation == "duplicate" and not verdict.only_b:
                    members.append((other, verdict))
        taken |= {survivor.ref, *(note.ref for note, _ in members)}
        if members or len(copies[survivor.ref]) > 1:
            yield _finding(context, survivor, members, copies)


def _finding(context: ScanContext, survivor: Note, members: list[tuple[Note, Comparison]], copies: Copies) -> Finding:
    group = [copy for note in (survivor, *(note for note, _ in members)) for copy in copies[note.ref]]
    whole = about(
        [note.memory for note in group], categories.DUPLICATE, Origin("same-text"), "They are word for word the same."
    )
    if not members:
        quotes = tuple(quote(note, claim) for note in group[:2] for claim in note.claims[:_QUOTES_KEPT])
        return replace(whole, evidence=quotes)
    weakest, verdict = min(members, key=lambda member: member[1].confidence)
    own = next((member.only_a for _, member in members if member.only_a), ())
    return replace(
        finding_of(context.dates, survivor, weakest, verdict, BUILTIN),
        id=whole.id,
        anchors=(whole.anchors[0]._replace(own=own), *whole.anchors[1:]),
        unsure=any(member.unsure for _, member in members),
    )
