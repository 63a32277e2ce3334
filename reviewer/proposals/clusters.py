"""Gather duplicates into one finding per cluster: a survivor, and every note that it makes needless."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewer.judges.verdict import BUILTIN, Judge, Verdict
from reviewer.ledger.operations import Quote
from reviewer.memory.chain import walk
from reviewer.proposals.findings import Finding, about, of_pair
from reviewer.proposals.resolve import keep_priority
from reviewer.stash.notes import Note

Duplicate = tuple[Note, Note, Verdict, str]  # and the judge's name


def exact_copies(notes: Sequence[Note]) -> dict[str, list[Note]]:
    """Notes that are word for word the same, under the ref of the one to keep, which comes first."""
    groups: defaultdict[str, list[Note]] = defaultdict(list)
    for note in notes:
        groups[note.memory.text_hash].append(note)
    ordered = (sorted(group, key=lambda note: keep_priority(note.memory), reverse=True) for group in groups.values())
    return {group[0].ref: group for group in ordered}


def cluster(pairs: Sequence[Duplicate], copies: dict[str, list[Note]], judge: Judge) -> Iterator[Finding]:
    """Likeness does not carry over a chain, so each member is judged against the survivor itself."""
    known: defaultdict[str, dict[str, tuple[Verdict, str]]] = defaultdict(dict)
    for a, b, verdict, name in pairs:
        known[a.ref][b.ref] = (verdict, name)
        known[b.ref][a.ref] = (verdict.reversed(), name)
    waiting = [copies[ref][0] for ref in sorted(copies) if ref in known or len(copies[ref]) > 1]

    def fitness(note: Note) -> tuple[object, ...]:
        verdicts = [verdict for verdict, _ in known[note.ref].values()]
        return (not any(v.only_b for v in verdicts), any(v.only_a for v in verdicts), keep_priority(note.memory))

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
                verdict, name = known[survivor.ref].get(ref) or (judge.judge(survivor, other), judge.name)
                if verdict.relation == "duplicate" and not verdict.only_b:
                    members.append((other, verdict, name))
        taken |= {survivor.ref, *(note.ref for note, _, _ in members)}
        if members or len(copies[survivor.ref]) > 1:
            yield _finding(survivor, members, copies)


def _finding(survivor: Note, members: list[tuple[Note, Verdict, str]], copies: dict[str, list[Note]]) -> Finding:
    group = [each for note in (survivor, *(note for note, _, _ in members)) for each in copies[note.ref]]
    if not members:
        quotes = tuple(Quote(note.ref, claim.text) for note in group[:2] for claim in survivor.claims[:10])
        return replace(
            about([n.memory for n in group], "duplicate", BUILTIN, "They are word for word the same."), evidence=quotes
        )
    weakest, verdict, name = min(members, key=lambda member: member[1].confidence)
    pair = of_pair(survivor, weakest, verdict, name)
    whole = about([note.memory for note in group], "duplicate", name, pair.reason)
    own = next((list(each.only_a) for _, each, _ in members if each.only_a), [])
    return replace(
        pair,
        id=whole.id,
        refs=whole.refs,
        wordings=whole.wordings,
        own={survivor.ref: own},
        unsure=any(each.unsure for _, each, _ in members),
    )
