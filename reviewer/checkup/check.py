"""All that should be settled before an agent is left alone with this memory."""

import json
from collections.abc import Iterator

from reviewer.memory.chain import walk
from reviewer.memory.dates import day
from reviewer.memory.digests import fingerprint
from reviewer.memory.model import Memory, Problem
from reviewer.memory.states import State
from reviewer.proposals.queue import Queue
from reviewer.proposals.resolve import pair_key
from reviewer.stash.changes import broken_seals
from reviewer.stash.stash import Stash


def problems(stash: Stash, queue: Queue) -> list[Problem]:
    memories = dict(sorted(stash.memories.items()))
    now = stash.settings.clock()
    found = [
        Problem("broken_seal", change.ref, f"You sealed it, and it has since been {change.kind}.", "changes")
        for change in broken_seals(stash)
    ]
    found += [Problem("unreadable", m.ref, " ".join(m.problems)) for m in memories.values() if m.state == State.UNKNOWN]
    found += [
        Problem("pending_conflict", p.refs[0], f"It conflicts with {p.refs[1]}. {p.finding.reason}", "proposal", p.id)
        for p in queue.pending()
        if p.finding.relation == "conflict"
    ]
    found += _hot_conflicts(stash, queue, [m for m in memories.values() if m.hot and m.current and not m.parent])
    for memory in memories.values():
        if memory.successors:
            found += _link_problems(stash, memory)
        if memory.current and memory.expired(now):
            message = f"It expired on {day(memory.expires or 0)}, but is still {memory.state}."
            found.append(Problem("expired", memory.ref, message, "archive"))
    return [*found, *stash.host.problems(memories), *_hook_conflicts(stash)]


def _link_problems(stash: Stash, memory: Memory) -> Iterator[Problem]:
    links, ref = stash.links, memory.ref
    for missing in (each for each in links.successors(ref) if each not in stash.memories):
        yield Problem("dangling_link", ref, f"It links to {missing}, which is not there.", "successor")
    if any(other == ref for other, _ in walk(ref, links.successors)):
        yield Problem("cyclic_link", ref, "Following its successors leads back to it.", "restore")
    elif not memory.current and memory.state != State.ARCHIVED:
        ends = list(filter(None, map(stash.memories.get, links.ends(ref))))
        if ends and not any(end.current for end in ends):
            message = f"Its chain ends in {ends[0].ref}, which is {ends[0].state}."
            yield Problem("retired_chain_end", ref, message, "successor")


def _hot_conflicts(stash: Stash, queue: Queue, hot: list[Memory]) -> Iterator[Problem]:
    """A scan leaves these alone, since no proposal could change either side."""
    if len(hot) < 2:
        return
    from reviewer.embeddings.store import local_embeddings
    from reviewer.proposals.scan import RULES_VERSION, conflicts_among

    embeddings = local_embeddings(stash.settings, stash.cache)
    key = fingerprint(RULES_VERSION, embeddings.name, *(f"{m.ref} {m.scope} {m.text_hash}" for m in hot))
    stored = json.loads(dict(stash.cache.get("hot conflicts", ["last"])).get("last", "{}"))
    if key not in stored:
        stored = {key: conflicts_among(stash, hot, embeddings)}
        stash.cache.put("hot conflicts", [("last", json.dumps(stored).encode())])
    by_ref = {memory.ref: memory for memory in hot}
    for a, b, reason in stored[key]:
        if pair_key(by_ref[a], by_ref[b]) not in queue.decided():
            older, newer = sorted((a, b), key=lambda ref: by_ref[ref].since or 0)
            yield Problem(
                "hot_conflict", older, f"It disagrees with {newer}, and both are hot. {reason}", "successor", newer
            )


def _hook_conflicts(stash: Stash) -> Iterator[Problem]:
    hooks = [(m, hook) for ref, hook in stash.host.index_hooks() if (m := stash.memories.get(ref)) and m.current]
    if hooks:
        from reviewer.proposals.summaries import disagreements

        for ref, reason in disagreements(stash, hooks):
            yield Problem("index_disagrees", ref, f"Its index line and the note disagree. {reason}", "host", "hook")
