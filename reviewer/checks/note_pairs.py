"""Judge the notes of one store in pairs, as wholes, to find duplicates, overlaps, and conflicts between short notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from reviewer.analysis import clusters
from reviewer.analysis.clusters import Copies
from reviewer.analysis.context import ScanContext
from reviewer.analysis.pair_cache import PairCache
from reviewer.analysis.pairs import finding_of
from reviewer.compare.candidates import candidates
from reviewer.compare.comparison import BUILTIN, Comparison
from reviewer.embeddings.store import attach_vectors
from reviewer.findings.finding import Finding
from reviewer.findings.keys import pair_key
from reviewer.hosts.index_entries import lists_notes
from reviewer.stash.notes import Note

_MOST_HOLDERS = 6  # notes that may hold one claim. In more, it is boilerplate
_REPORT_EVERY = 200  # pairs

Pair = tuple[Note, Note]


def detect(context: ScanContext) -> Iterator[Finding]:
    return _Pairs(context).findings()


class _Pairs:
    def __init__(self, context: ScanContext) -> None:
        self._context = context
        self._judges = context.judges
        self._cache = PairCache(context.stash.cache, context.embeddings.name)
        self._done = self._total = 0

    def findings(self) -> Iterator[Finding]:
        stores: defaultdict[str, list[Note]] = defaultdict(list)
        for note in self._context.notes:
            if note.memory.kind == "note":
                stores[note.memory.scope].append(note)
        groups = [clusters.exact_copies(notes) for notes in stores.values() if len(notes) > 1]
        work = list(zip(groups, self._candidates(groups), strict=True))
        self._total = sum(len(pairs) for _, pairs in work)
        for copies, pairs in work:
            yield from self._in_store(copies, pairs)
        if not self._judges.failures:
            self._cache.save()

    def _candidates(self, groups: list[Copies]) -> Iterator[list[Pair]]:
        """Yield each store's pairs that have a changed side. Long notes are paired only where they share text."""
        every = [[group[0] for group in copies.values()] for copies in groups]
        fresh = {note.ref for notes in every for note in notes if self._cache.is_fresh(note)}
        short_notes = [[note for note in notes if note.short] for notes in every]
        short_notes = [notes if any(note.ref in fresh for note in notes) else [] for notes in short_notes]
        vectors, row = attach_vectors(self._context.embeddings, [note for notes in short_notes for note in notes]), 0
        self._context.report("Finding neighbours", 0, 0)
        for notes, near in zip(every, short_notes, strict=True):
            claims = vectors[row : (row := row + sum(len(note.claims) for note in near))]
            asking = {number for number, note in enumerate(near) if note.ref in fresh}
            pairs = [(near[pair.a], near[pair.b]) for pair in candidates(near, claims, asking)]
            pairs += [(a, b) for a, b in _sharing_text(notes) if a.ref in fresh or b.ref in fresh]
            yield pairs

    def _in_store(self, copies: Copies, pairs: list[Pair]) -> Iterator[Finding]:
        context, duplicates = self._context, []
        context.all_hot += sum(len(group) > 1 and all(note.memory.hot for note in group) for group in copies.values())
        for a, b, verdict in self._verdicts(copies, pairs):
            self._cache.add(a, b, verdict)
            if verdict.relation == "duplicate":
                duplicates.append((a, b, verdict))
            else:
                finding = finding_of(context.dates, a, b, verdict, BUILTIN)
                anchors = tuple(anchor._replace(copies=len(copies[anchor.ref]) - 1) for anchor in finding.anchors)
                yield replace(finding, anchors=anchors)
        yield from clusters.cluster(context, duplicates, copies, self._judge)

    def _verdicts(self, copies: Copies, pairs: list[Pair]) -> Iterator[tuple[Note, Note, Comparison]]:
        context = self._context
        yield from self._cache.kept([group[0] for group in copies.values()])
        for a, b in pairs:
            if self._done % _REPORT_EVERY == 0:
                context.report("Judging pairs", self._done, self._total)
            self._done += 1
            verdict = context.guarded((a.ref, b.ref), self._rule_on, a, b)
            if verdict and verdict.relation != "none":
                yield a, b, verdict

    def _rule_on(self, a: Note, b: Note) -> Comparison | None:
        context = self._context
        if not (a.memory.current or b.memory.current):
            return None
        self._embed(a, b)
        all_hot = a.memory.hot and b.memory.hot
        context.all_hot += all_hot
        # No proposal can come of these, but `check` names a conflict between hot notes.
        is_settled = all_hot or (context.decided and pair_key(a.memory, b.memory) in context.decided)
        context.pairs_judged += not is_settled
        comparison = self._judges.builtin.judge(a, b)
        is_repeat = comparison.relation in ("duplicate", "overlap")
        return None if is_repeat and (_is_hub_of(a, b) or _is_hub_of(b, a)) else comparison

    def _judge(self, a: Note, b: Note) -> Comparison | None:
        self._embed(a, b)
        return self._context.guarded((a.ref, b.ref), self._judges.builtin.judge, a, b)

    def _embed(self, *notes: Note) -> None:
        if missing := [note for note in notes if note.vectors is None]:
            attach_vectors(self._context.embeddings, missing)


def _is_hub_of(hub: Note, note: Note) -> bool:
    """Tell whether a note is mostly a list that leads to the other. Its line may repeat that note."""
    names = filter(None, (note.ref.rpartition("/")[2], note.memory.name))
    return any(name in hub.body for name in names) and bool(lists_notes(hub.body, in_list=True))


def _sharing_text(notes: list[Note]) -> Iterator[Pair]:
    """Yield the pairs with a long side, in which half of the shorter note stands word for word in the other."""
    if all(note.short for note in notes):
        return
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for number, note in enumerate(notes):
        for text in dict.fromkeys(claim.text for claim in note.claims if claim.role != "pointer"):
            holders[text].append(number)
    shared = Counter(pair for rows in holders.values() if len(rows) <= _MOST_HOLDERS for pair in combinations(rows, 2))
    for (x, y), count in shared.items():
        a, b = notes[x], notes[y]
        if not (a.short and b.short) and count * 2 >= min(len(a.claims), len(b.claims)):
            yield a, b
