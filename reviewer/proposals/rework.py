"""After a decision, judge again the proposals that it overtook: A against B becomes A against B's successor."""

from collections.abc import Iterator

from reviewer.judges.verdict import BUILTIN
from reviewer.memory.model import Memory
from reviewer.proposals import findings
from reviewer.proposals.findings import Finding
from reviewer.proposals.queue import Queue
from reviewer.proposals.resolve import is_compared
from reviewer.proposals.upkeep import upkeep
from reviewer.stash.notes import attach_vectors, load_notes
from reviewer.stash.stash import Stash


def rework(stash: Stash, queue: Queue, refs: set[str]) -> None:
    """With the built-in judge, so that it never waits for a model. The next scan asks the model."""
    related = queue.findings(refs)
    known = {finding.id for finding in related}
    pairs = {findings.identify("", pair): pair for finding in related for pair in _successor_pairs(stash, finding)}
    earlier = {each for ref in refs for each in stash.links.predecessors(ref)}
    found = [each for each in upkeep(stash, map(stash.memories.__getitem__, earlier)) if each.kind == "revive"]
    if pairs := {key: pair for key, pair in pairs.items() if key not in known}:
        from reviewer.embeddings.store import local_embeddings
        from reviewer.judges.rules.judge import BuiltinJudge

        embeddings = local_embeddings(stash.settings, stash.cache)
        judge = BuiltinJudge(embeddings)
        for notes in (load_notes(stash, pair) for pair in pairs.values()):
            attach_vectors(embeddings, notes)
            if len(notes) == 2 and (verdict := judge.judge(*notes)).relation != "none":
                found.append(findings.of_pair(notes[0], notes[1], verdict, BUILTIN))
    if found:
        findings.save(stash.ledger, found)


def _successor_pairs(stash: Stash, finding: Finding) -> Iterator[tuple[Memory, Memory]]:
    if finding.relation == "none":
        return
    standing_for: dict[str, Memory] = {}
    moved = set()
    for ref, wording in zip(finding.refs, finding.wordings, strict=True):
        memory = stash.memories.get(ref)
        for end in [ref] if memory and is_compared(memory) else stash.links.ends(ref):
            if (heir := stash.memories.get(end)) and is_compared(heir):
                standing_for[end] = heir
                if end not in finding.refs or (end == ref and heir.text_hash != wording):
                    moved.add(end)
    for ref in sorted(moved):
        a = standing_for[ref]
        b = next((each for other, each in standing_for.items() if other != ref), None)
        if b and a.scope == b.scope and not (a.hot and b.hot):
            yield a, b
