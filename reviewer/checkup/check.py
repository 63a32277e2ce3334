"""All that should be settled before an agent is left alone with this memory."""

import json
from collections.abc import Iterator

from reviewer.consolidate.queue import Queue
from reviewer.consolidate.resolve import pair_key
from reviewer.ledger.changes import broken_seals
from reviewer.ledger.collection import Collection
from reviewer.memory.chain import walk
from reviewer.memory.dates import day
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory, Problem
from reviewer.memory.states import State


def problems(collection: Collection, queue: Queue) -> list[Problem]:
    memories = dict(sorted(collection.memories.items()))
    now = collection.settings.clock()
    found = [
        Problem("broken_seal", change.ref, f"You sealed it, and it has since been {change.kind}.", "changes")
        for change in broken_seals(collection)
    ]
    found += [Problem("unreadable", m.ref, " ".join(m.problems)) for m in memories.values() if m.state == State.UNKNOWN]
    found += [
        Problem("pending_conflict", p.refs[0], f"It conflicts with {p.refs[1]}. {p.finding.reason}", "proposal", p.id)
        for p in queue.pending()
        if p.finding.relation == "conflict"
    ]
    found += _hot_conflicts(collection, queue, [m for m in memories.values() if m.hot and m.current and not m.parent])
    for memory in memories.values():
        if memory.successors:
            found += _link_problems(collection, memory)
        if memory.current and memory.expired(now):
            message = f"It expired on {day(memory.expires or 0)}, but is still {memory.state}."
            found.append(Problem("expired", memory.ref, message, "archive"))
    return [*found, *collection.layout.problems(memories), *_hook_conflicts(collection)]


def _link_problems(collection: Collection, memory: Memory) -> Iterator[Problem]:
    links, ref = collection.links, memory.ref
    for missing in (each for each in links.successors(ref) if each not in collection.memories):
        yield Problem("dangling_link", ref, f"It links to {missing}, which is not there.", "successor")
    if any(other == ref for other, _ in walk(ref, links.successors)):
        yield Problem("cyclic_link", ref, "Following its successors leads back to it.", "restore")
    elif not memory.current and memory.state != State.ARCHIVED:
        ends = list(filter(None, map(collection.memories.get, links.ends(ref))))
        if ends and not any(end.current for end in ends):
            message = f"Its chain ends in {ends[0].ref}, which is {ends[0].state}."
            yield Problem("retired_chain_end", ref, message, "successor")


def _hot_conflicts(collection: Collection, queue: Queue, hot: list[Memory]) -> Iterator[Problem]:
    """A scan leaves these alone, since no proposal could change either side."""
    if len(hot) < 2:
        return
    from reviewer.consolidate.embeddings import local_embeddings
    from reviewer.consolidate.scan import RULES_VERSION, conflicts_among

    embeddings = local_embeddings(collection)
    key = fingerprint(RULES_VERSION, embeddings.name, *(f"{m.ref} {m.scope} {m.wording}" for m in hot))
    stored = json.loads(dict(collection.cache.get("hot conflicts", ["last"])).get("last", "{}"))
    if key not in stored:
        stored = {key: conflicts_among(collection, hot, embeddings)}
        collection.cache.put("hot conflicts", [("last", json.dumps(stored).encode())])
    by_ref = {memory.ref: memory for memory in hot}
    for a, b, reason in stored[key]:
        if pair_key(by_ref[a], by_ref[b]) not in queue.decided():
            older, newer = sorted((a, b), key=lambda ref: by_ref[ref].since or 0)
            yield Problem(
                "hot_conflict", older, f"It disagrees with {newer}, and both are hot. {reason}", "successor", newer
            )


def _hook_conflicts(collection: Collection) -> Iterator[Problem]:
    hooks = [
        (m, hook) for ref, hook in collection.layout.index_hooks() if (m := collection.memories.get(ref)) and m.current
    ]
    if hooks:
        from reviewer.consolidate.summaries import disagreements

        for ref, reason in disagreements(collection, hooks):
            yield Problem("index_disagrees", ref, f"Its index line and the note disagree. {reason}", "host", "hook")
