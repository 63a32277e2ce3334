"""Gather the problems that should be settled before an agent is left alone with this memory."""

from collections.abc import Iterator

from reviewer.findings.problem import Problem
from reviewer.findings.queue import Queue
from reviewer.findings.remedies.conflict import deadlock
from reviewer.findings.remedies.lookup import remedy_for
from reviewer.progress import Report
from reviewer.review import state_problems
from reviewer.scan.report import is_caught_up
from reviewer.stash.stash import Stash
from reviewer.stash.verifier import Verifier


def problems(stash: Stash, queue: Queue, report: Report) -> list[Problem]:
    """Return every problem, warnings included, after catching up with all edits."""
    unchecked = list(_catch_up(stash, queue, report))
    pending = [
        problem
        for proposal in queue.pending()
        for problem in remedy_for(proposal.finding.category).problems(proposal, stash)
    ]
    proposed = {(problem.kind, problem.ref) for problem in pending}
    of_host = (problem for problem in state_problems.host(stash) if (problem.kind, problem.ref) not in proposed)
    locked = _deadlocks(queue)
    return [*state_problems.changes(stash), *unchecked, *pending, *locked, *state_problems.memories(stash), *of_host]


def _catch_up(stash: Stash, queue: Queue, report: Report) -> Iterator[Problem]:
    """Run the rules if anything has changed, and yield a problem for each note that they failed on."""
    verifier = Verifier(stash, report)
    if not is_caught_up(stash, verifier):
        from reviewer.scan.run import catch_up

        for failure in catch_up(stash, queue, report, verifier).failures:
            yield Problem("unreadable", failure.partition(": ")[0], failure.partition(": ")[2], "none")
    for notice in verifier.notices if verifier.repository else ():
        stash.tell_once(notice)


def _deadlocks(queue: Queue) -> Iterator[Problem]:
    """Yield a problem for each conflict with a locked claim that no proposal may settle."""
    state, seen = queue.state(), set()
    for finding in queue.findings():
        pair = deadlock(finding, state)
        if pair and (refs := (pair[0].ref, pair[1].ref)) not in seen:
            seen.add(refs)
            why = "both are locked" if all(memory.hot for memory in pair) else "no proposal may change either"
            message = f"It disagrees with {refs[1]}, and {why}. {finding.reason}"
            by_successor = refs[0] != refs[1] and pair[0].hot and pair[1].in_stash
            yield Problem("hot_conflict", refs[0], message, "successor" if by_successor else "edit", refs[1])
