"""The problems of `check` that need no scan: broken locks, unreadable files, bad links, expiry, a host's faults."""

from collections.abc import Iterator

from reviewer.findings.problem import Problem
from reviewer.memory.dates import day
from reviewer.memory.model import Memory
from reviewer.memory.states import State
from reviewer.stash.changes import list_changes
from reviewer.stash.stash import Stash


def changes(stash: Stash) -> Iterator[Problem]:
    """Yield a problem for each broken or lifted lock, and each change that the person has not seen."""
    for change in list_changes(stash):
        if change.claims:
            message = f"You locked “{change.claims[0].text[:80]}”, and it has since been changed."
            yield Problem("broken_seal", change.ref, message, "changes")
        elif change.seal_broken:
            yield Problem("broken_seal", change.ref, f"You locked it, and it has since been {change.kind}.", "changes")
        elif change.lifted:
            what = f"“{change.lifted[0][:80]}”" if change.lifted[0] else "it"
            message = f"Someone else has taken the lock on {what} out of the shared file."
            yield Problem("lock_removed", change.ref, message, "changes", warning=True)
        else:
            message = f"It has been {change.kind} since you last looked."
            if change.stopped:
                message = f"An agent's change to its locked text was {change.stopped}."
            yield Problem("unseen_changes", change.ref, message, "changes", warning=True)


def memories(stash: Stash) -> Iterator[Problem]:
    """Yield a problem for each memory that is unreadable, has expired, or has a bad chain of successors."""
    now = stash.settings.clock()
    for _, memory in sorted(stash.memories.items()):
        if memory.state == State.UNKNOWN:
            yield Problem("unreadable", memory.ref, " ".join(memory.problems), warning=memory.is_instructions)
        if memory.successors:
            yield from _link_problems(stash, memory)
        if memory.current and memory.expired(now):
            message = f"It expired on {day(memory.expires or 0)}, but is still {memory.state}."
            yield Problem("expired", memory.ref, message, "archive")


def host(stash: Stash) -> Iterator[Problem]:
    """Yield a problem for each fault that the host finds in its own files."""
    for fault in stash.host.faults(dict(sorted(stash.memories.items()))):
        yield Problem(fault.kind, fault.ref, fault.message, "host" if fault.mendable else "none", warning=fault.warning)


def _link_problems(stash: Stash, memory: Memory) -> Iterator[Problem]:
    links, ref = stash.links, memory.ref
    for missing in (successor for successor in links.successors(ref) if successor not in stash.memories):
        yield Problem("dangling_link", ref, f"It links to {missing}, which is not there.", "successor")
    if links.is_on_cycle(ref):
        yield Problem("cyclic_link", ref, "Following its successors leads back to it.", "restore")
    elif not memory.current and memory.state != State.ARCHIVED:
        ends = list(filter(None, map(stash.memories.get, links.ends(ref))))
        if ends and not any(end.current for end in ends):
            message = f"Its chain ends in {ends[0].ref}, which is {ends[0].state}."
            yield Problem("retired_chain_end", ref, message, "successor")
