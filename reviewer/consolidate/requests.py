"""Proposals for one memory, made when the person asks: a rewrite by the model, or a promotion."""

from dataclasses import replace

from reviewer.consolidate import findings
from reviewer.consolidate.apply import promotion_path
from reviewer.consolidate.findings import Finding
from reviewer.consolidate.notes import BUILTIN, note_of
from reviewer.consolidate.queue import Queue
from reviewer.consolidate.resolve import Proposal
from reviewer.errors import Refused
from reviewer.ledger.collection import Collection
from reviewer.memory.model import Memory


def rewrite(collection: Collection, queue: Queue, memory: Memory) -> Proposal:
    if memory.hot or not memory.current:
        raise Refused(
            f"{memory.ref} is {'hot' if memory.hot else memory.state}, so no proposal rewrites it. Edit it yourself."
        )
    if collection.settings.judge == "builtin":
        raise Refused("A rewrite needs Ollama, and the judge is set to builtin. Set it to auto.")
    from reviewer.consolidate.ollama import writer
    from reviewer.consolidate.ollama.client import Model

    model, note = Model(collection.settings, collection.ledger), note_of(memory, collection.document(memory))
    draft, name = writer.rewrite(model, note), f"ollama:{model.name}"
    if draft.strip() == note.body.strip():
        raise Refused(f"{model.name} would leave {memory.ref} as it is.")
    finding = findings.about([memory], "none", name, "You asked for a rewrite.", f"rewrite {model.digest}")
    return _offer(collection, queue, replace(finding, kind="rewrite", draft=draft, drafted_by=name))


def promote(collection: Collection, queue: Queue, memory: Memory) -> Proposal:
    disputed = any(proposal.finding.relation == "conflict" for proposal in queue.about(memory.ref))
    for unstable, cause in (
        (not memory.current, f"is {memory.state}"),
        (memory.expires is not None, "has an expiry date"),
        (memory.seal == "broken", "has a broken seal"),
        (disputed, "is in a pending conflict"),
    ):
        if unstable:
            raise Refused(f"{memory.ref} {cause}. Only a stable memory is promoted; settle that first.")
    finding = findings.about([memory], "none", BUILTIN, f"You asked to copy it to {promotion_path(memory)}.", "promote")
    return _offer(collection, queue, replace(finding, kind="promote"))


def _offer(collection: Collection, queue: Queue, finding: Finding) -> Proposal:
    """Asking again is the person's own word, so an earlier decision does not silence it."""
    while finding.id in queue.decided():
        finding = replace(finding, id=findings.identify(finding.id, []))
    findings.save(collection.ledger, [finding])
    proposal = queue.of_finding(finding.id)
    if proposal is None:
        raise Refused(f"{finding.refs[0]} changed meanwhile. Ask again.")
    return proposal
