"""All that should be settled before an agent is left alone with this memory."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from reviewer.checks import states
from reviewer.findings.finding import Finding, problem
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.remedies.conflict import deadlock
from reviewer.progress import Report
from reviewer.scan.report import is_caught_up
from reviewer.stash.stash import Stash
from reviewer.stash.verifier import Verifier


def findings(stash: Stash, queue: Queue, report: Report) -> list[Finding]:
    """Warnings too. It first catches up with every edit, so that it never passes on old knowledge."""
    unchecked = list(_catch_up(stash, queue, report))
    pending = (each for proposal in queue.pending() for each in _of_proposal(proposal))
    locked = _deadlocks(queue)
    return [*states.changes(stash), *unchecked, *pending, *locked, *states.memories(stash), *states.host(stash)]


def _catch_up(stash: Stash, queue: Queue, report: Report) -> Iterator[Finding]:
    verifier = Verifier(stash, report)
    if not is_caught_up(stash, verifier):
        from reviewer.scan.run import catch_up

        for failure in catch_up(stash, queue, report, verifier).failures:
            yield problem("unreadable", failure.partition(": ")[0], failure.partition(": ")[2], "none")
    for notice in verifier.notices if verifier.repository else ():
        stash.tell_once(notice)


def _of_proposal(proposal: Proposal) -> Iterator[Finding]:
    """One proposal may mend many notes, and each is named."""
    finding = proposal.finding
    if not proposal.in_place:
        yield from filter(None, [_of_pair(proposal)])
        return
    lines = defaultdict(list)
    for each in finding.evidence:
        lines[each.ref].append(str(each.line))
    for ref, numbers in lines.items():
        where = f"Line{'s' * (len(set(numbers)) > 1)} {', '.join(dict.fromkeys(numbers))}"
        locked = f" You locked it at {commit[:7]}." if (commit := finding.details.get(f"confirmed {ref}")) else ""
        found = problem(finding.kind, ref, f"{where}: {finding.reason}{locked}", "proposal", proposal.id)
        yield replace(found, warning=finding.warning)


def _of_pair(proposal: Proposal) -> Finding | None:
    finding = proposal.finding
    if finding.kind == "index_disagrees":
        return problem(finding.kind, proposal.refs[-1], finding.reason, "host")
    if finding.kind:
        return replace(
            problem(finding.kind, finding.ref, finding.reason, "proposal", proposal.id), warning=finding.warning
        )
    if finding.relation != "conflict":
        return None
    ref, other = proposal.refs[0], proposal.refs[-1]
    rival = "Two of its claims conflict." if ref == other else f"It conflicts with {other}."
    return problem("pending_conflict", ref, f"{rival} {finding.reason}", "proposal", proposal.id)


def _deadlocks(queue: Queue) -> Iterator[Finding]:
    present, seen = queue.present(), set()
    for finding in queue.findings():
        pair = deadlock(finding, present) if finding.remedy == "conflict" else None
        if pair and (refs := (pair[0].ref, pair[1].ref)) not in seen:
            seen.add(refs)
            why = "both are locked" if all(memory.hot for memory in pair) else "no proposal may change either"
            message = f"It disagrees with {refs[1]}, and {why}. {finding.reason}"
            by_successor = refs[0] != refs[1] and pair[0].hot and not pair[1].outside
            yield problem("hot_conflict", refs[0], message, "successor" if by_successor else "edit", refs[1])
