"""After a decision, judge again the proposals that it overtook: A against B becomes A against B's successor."""

from collections.abc import Iterator

from reviewer.consolidate import findings
from reviewer.consolidate.findings import Finding
from reviewer.consolidate.notes import BUILTIN, load_notes
from reviewer.consolidate.queue import Queue
from reviewer.consolidate.resolve import takes_part
from reviewer.consolidate.upkeep import upkeep
from reviewer.ledger.collection import Collection
from reviewer.memory.model import Memory


def rework(collection: Collection, queue: Queue, refs: set[str]) -> None:
    """With the built-in judge, so that it never waits for a model. The next scan asks the model."""
    related = queue.findings(refs)
    known = {finding.id for finding in related}
    pairs = {findings.identify("", pair): pair for finding in related for pair in _successor_pairs(collection, finding)}
    earlier = {each for ref in refs for each in collection.links.predecessors(ref)}
    found = [
        each for each in upkeep(collection, map(collection.memories.__getitem__, earlier)) if each.kind == "revive"
    ]
    if pairs := {key: pair for key, pair in pairs.items() if key not in known}:
        from reviewer.consolidate.builtin.judge import BuiltinJudge
        from reviewer.consolidate.embeddings import local_embeddings

        embeddings = local_embeddings(collection)
        judge = BuiltinJudge(embeddings)
        for notes in (load_notes(collection, pair) for pair in pairs.values()):
            embeddings.attach(notes)
            if len(notes) == 2 and (verdict := judge.judge(*notes)).relation != "none":
                found.append(findings.of_pair(notes[0], notes[1], verdict, BUILTIN))
    if found:
        findings.save(collection.ledger, found)


def _successor_pairs(collection: Collection, finding: Finding) -> Iterator[tuple[Memory, Memory]]:
    if finding.relation == "none":
        return
    standing_for: dict[str, Memory] = {}
    moved = set()
    for ref, wording in zip(finding.refs, finding.wordings, strict=True):
        memory = collection.memories.get(ref)
        for end in [ref] if memory and takes_part(memory) else collection.links.ends(ref):
            if (heir := collection.memories.get(end)) and takes_part(heir):
                standing_for[end] = heir
                if end not in finding.refs or (end == ref and heir.wording != wording):
                    moved.add(end)
    for ref in sorted(moved):
        a = standing_for[ref]
        b = next((each for other, each in standing_for.items() if other != ref), None)
        if b and a.scope == b.scope and not (a.hot and b.hot):
            yield a, b
