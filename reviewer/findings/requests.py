"""Proposals for one memory, made when the person asks, such as a promotion."""

from dataclasses import replace

from reviewer.errors import Refused
from reviewer.findings import store
from reviewer.findings.finding import Finding, about, identify
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.remedies.promote import promotion_path
from reviewer.memory.model import Memory
from reviewer.stash.stash import Stash


def promote(stash: Stash, queue: Queue, memory: Memory) -> Proposal:
    disputed = any(proposal.finding.relation == "conflict" for proposal in queue.about(memory.ref))
    for unstable, cause in (
        (not memory.current, f"is {memory.state}"),
        (memory.expires is not None, "has an expiry date"),
        (memory.seal == "broken", "has a broken seal"),
        (disputed, "is in a pending conflict"),
    ):
        if unstable:
            raise Refused(f"{memory.ref} {cause}. Only a stable memory is promoted; settle that first.")
    finding = about([memory], "requested", "promote", f"You asked to copy it to {promotion_path(memory)}.", "promote")
    return offer(stash, queue, finding)


def offer(stash: Stash, queue: Queue, finding: Finding) -> Proposal:
    """Asking again is the person's own word, so an earlier decision does not silence it."""
    while finding.id in queue.decided():
        finding = replace(finding, id=identify(finding.id, []))
    store.save(stash.ledger, [finding], keep_choices=False)
    proposal = queue.of_finding(finding.id)
    if proposal is None:
        raise Refused(f"{finding.refs[0]} changed meanwhile. Ask again.")
    return proposal
