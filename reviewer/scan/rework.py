"""After a decision, judge again the proposals that it overtook: A against B becomes A against B's successor."""

from collections.abc import Iterator

from reviewer.checks.upkeep import upkeep
from reviewer.compare.comparison import BUILTIN
from reviewer.embeddings.store import attach_vectors
from reviewer.findings.categories import REVIVABLE
from reviewer.findings.finding import Finding
from reviewer.findings.queue import Queue
from reviewer.findings.submit import submit
from reviewer.memory.model import Memory
from reviewer.stash.notes import load_notes
from reviewer.stash.stash import Stash


def rework(stash: Stash, queue: Queue, refs: set[str]) -> None:
    """Judge again the findings on `refs` that are no longer pending, against the notes that took their place.

    It uses the built-in judge, so that it never waits for a model. The next scan asks the model.
    """
    overtaken = (finding for finding in queue.findings(refs) if queue.of_finding(finding.id) is None)
    pairs = {frozenset((a.ref, b.ref)): (a, b) for finding in overtaken for a, b in _successor_pairs(stash, finding)}
    earlier = {predecessor for ref in refs for predecessor in stash.links.predecessors(ref)}
    found = [
        finding for finding in upkeep(stash, map(stash.memories.__getitem__, earlier)) if finding.category is REVIVABLE
    ]
    pending = {frozenset(proposal.refs) for pair in pairs for proposal in queue.about(min(pair))}
    if wanted := [pair for key, pair in pairs.items() if key not in pending]:
        found += _judged(stash, wanted)
    if found:
        submit(queue, found)


def _judged(stash: Stash, pairs: list[tuple[Memory, Memory]]) -> Iterator[Finding]:
    from reviewer.analysis.pairs import finding_of
    from reviewer.compare.judge import BuiltinJudge
    from reviewer.embeddings.store import local_embeddings
    from reviewer.stash.claim_dates import ClaimDates

    embeddings, dates = local_embeddings(stash.settings, stash.cache), ClaimDates(stash)
    judge = BuiltinJudge(embeddings)
    for notes in (load_notes(stash, pair) for pair in pairs):
        if len(notes) == 2 and all(note.short for note in notes):
            attach_vectors(embeddings, notes)
            if (verdict := judge.judge(*notes)).relation != "none":
                yield finding_of(dates, notes[0], notes[1], verdict, BUILTIN)


def _successor_pairs(stash: Stash, finding: Finding) -> Iterator[tuple[Memory, Memory]]:
    """Yield the pairs of notes that now stand for a finding's notes, where one was replaced or reworded."""
    if finding.relation == "none":
        return
    standing_for: dict[str, Memory] = {}
    moved = set()
    for ref, wording in dict.fromkeys(anchor[:2] for anchor in finding.anchors):
        memory = stash.memories.get(ref)
        for end in [ref] if memory and memory.compared else stash.links.ends(ref):
            if (heir := stash.memories.get(end)) and heir.compared and heir.kind == "note":
                standing_for[end] = heir
                if end not in finding.refs or (end == ref and heir.text_hash != wording):
                    moved.add(end)
    for ref in sorted(moved):
        a = standing_for[ref]
        b = next((note for other, note in standing_for.items() if other != ref), None)
        if b and a.scope == b.scope and not (a.hot and b.hot):
            yield a, b
