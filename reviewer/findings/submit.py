"""Storing findings for the queue. Rules, models, hosts and a person's requests all submit theirs here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from reviewer.errors import Refused
from reviewer.findings import categories
from reviewer.findings.case import Case, Choice, Draft
from reviewer.findings.codec import decode, encode
from reviewer.findings.finding import Finding, identify
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.ledger import findings as rows
from reviewer.ledger.database import Ledger


def submit(
    queue: Queue,
    findings: Iterable[Finding],
    drafts: Mapping[str, Draft] | None = None,
    replacing: Sequence[Finding] = (),
) -> None:
    """Store findings, each with its draft if `drafts` has one under its id, and withdraw those in `replacing`.

    A finding that comes up again keeps its draft and the person's choices. So does one that replaces
    a finding on the same notes.
    """
    ledger, concealed = queue.stash.ledger, _without_secrets(queue, list(findings))
    replaced = {frozenset(finding.refs): finding.id for finding in replacing}
    with ledger.transaction():
        for finding in concealed:
            earlier = _stored(ledger, finding.id) or _stored(ledger, replaced.get(frozenset(finding.refs), ""))
            is_alike = earlier is not None and _are_alike(earlier.finding, finding)
            case = earlier._replace(finding=finding) if earlier and is_alike else Case(finding)
            _write(ledger, case._replace(draft=(drafts or {}).get(finding.id, case.draft)))
        withdraw(queue, {finding.id for finding in replacing} - {finding.id for finding in concealed})


def submit_request(queue: Queue, finding: Finding, draft: Draft | None = None) -> Proposal:
    """Submit what the person asked for, and return its proposal. An earlier decision does not silence it."""
    while finding.id in queue.decided():
        finding = replace(finding, id=identify(finding.id, []))
    withdraw(queue, [finding.id])  # and with it, the choices made on an earlier draft
    submit(queue, [finding], {finding.id: draft} if draft else None)
    if (proposal := queue.of_finding(finding.id)) is None:
        raise Refused(f"{finding.ref} changed meanwhile. Ask again.")
    return proposal


def adjust(queue: Queue, proposal: Proposal, choice: Choice, draft: Draft | None = None) -> Proposal:
    """Store the person's choices on a proposal, and a new draft if there is one. Return the proposal as it then is."""
    ledger, finding_id = queue.stash.ledger, proposal.finding.id
    with ledger.transaction():
        if case := _stored(ledger, finding_id) or queue.case_of_reader(finding_id):
            _write(ledger, case._replace(choice=choice, draft=draft or case.draft))
    if (adjusted := queue.of_finding(finding_id)) is None:
        raise Refused("This proposal is no longer pending.")
    return adjusted


def withdraw(queue: Queue, finding_ids: Iterable[str]) -> None:
    ledger = queue.stash.ledger
    with ledger.transaction():
        for finding_id in finding_ids:
            rows.write(ledger, finding_id, rows.WITHDRAWN)


def _stored(ledger: Ledger, finding_id: str) -> Case | None:
    return decode(rows.read(ledger, finding_id))


def _write(ledger: Ledger, case: Case) -> None:
    if (row := encode(case)) != rows.read(ledger, case.finding.id):
        rows.write(ledger, case.finding.id, row)


def _are_alike(old: Finding, new: Finding) -> bool:
    return old.category == new.category or old.relation == new.relation != "none"


def _without_secrets(queue: Queue, findings: list[Finding]) -> list[Finding]:
    """Mask secrets in the reasons, which may quote the claim that holds one."""
    leaking = queue.refs_with_secrets()
    leaking |= {ref for finding in findings if finding.category is categories.SECRET for ref in finding.refs}
    if not leaking:
        return findings
    from reviewer.stash.hazards import secret_values, without_values

    values = secret_values(queue.stash, leaking & {ref for finding in findings for ref in finding.refs})
    return [
        replace(finding, reason=without_values(finding.reason, values)) if leaking & set(finding.refs) else finding
        for finding in findings
    ]
