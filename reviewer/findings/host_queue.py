"""akm's own proposals in our queue. They are shown with our diff and guard, and decided through akm."""

from contextlib import suppress

from reviewer.errors import NeedsConfirmation, Refused, Stale, Unreadable
from reviewer.findings.finding import Finding, HostProposal
from reviewer.findings.proposal import Proposal
from reviewer.hosts.host import HostProgram
from reviewer.ledger import versions
from reviewer.ledger.marks import DECISION, SEAL, TALLY, to_json
from reviewer.markdown.document import parse_document
from reviewer.markdown.encoding import as_text
from reviewer.memory.dates import parse_date
from reviewer.stash.stash import Stash
from reviewer.text import guard
from reviewer.text.guard import Flag
from reviewer.writes.plan import Plan

JUDGE = "akm"
FINAL_REJECTION = "akm cannot take a rejection back."
FINAL_CREATION = "akm cannot take this back, since it creates a file. Undo here removes the file."


def plan_for(stash: Stash, proposal: Proposal) -> Plan:
    """Return the plan of what akm writes when its proposal is accepted."""
    finding, hosted = proposal.finding, _hosted(proposal.finding)
    path = hosted.path
    plan = Plan(stash, "akm accept", f"Accepted akm's proposal for {path}", finding.reason)
    for memory in proposal.memories:
        plan.expect(memory)
    plan.write(path, None if hosted.retires else (proposal.case.body or "").encode())
    for archived in hosted.archives:
        plan.write(archived, None)
    for memory in proposal.memories if hosted.retires else ():
        plan.set_mark(SEAL, memory.ref, None)
        plan.set_claim_seals(memory.ref, [])
    _decide(plan, finding, "accepted")
    return plan


def flags(plan: Plan) -> list[Flag]:
    """Return what the guard finds dropped or invented in the first readable file that a plan edits."""
    for _, before, after in plan.changes():
        if before is not None and after is not None:
            with suppress(Unreadable):
                return guard.flags([parse_document(as_text(before)).body], parse_document(as_text(after)).body)
    return []


def cautions(plan: Plan, proposal: Proposal) -> list[str]:
    """Return what the person must confirm before accepting."""
    said, target = [], _hosted(proposal.finding).path
    for path, _, after in plan.changes():
        memory = plan.stash.memories.get(plan.host.ref_of(path) or "")
        fate = "archive" if after is None else "overwrite"
        if memory and (memory.hot or memory.sealed_claims):
            said.append(f"{memory.ref} {'is locked' if memory.hot else 'has a locked claim'}, and akm will {fate} it.")
        elif memory and path != target and not memory.parent:
            said.append(f"akm will also archive {memory.ref}.")
    return said + ([FINAL_CREATION] if plan.seen[target] is None and proposal.kind != "archive" else [])


def staleness(stash: Stash, finding: Finding) -> str:
    """Return why a proposal would overwrite a newer edit, if it would. akm 0.9 checks this itself, and 0.8 does not."""
    path = _hosted(finding).path
    try:
        created, modified = parse_date(_hosted(finding).created), (stash.folder.root / path).stat().st_mtime
    except OSError:
        ever_seen = finding.refs and versions.of_ref(stash.ledger, finding.ref)
        return f"{path} has been deleted since akm proposed this. Reject it." if ever_seen else ""
    except ValueError:
        return f"akm gives no usable time for this proposal, so {path} may be newer. Decide it in akm."
    known = versions.of_ref(stash.ledger, finding.ref) if finding.refs else []
    then = [version.content_hash for version in known if version.at <= created][-1:]
    if then and then[0] == known[-1].content_hash:
        return ""
    edited_since = modified > created + 0.001 or any(version.at > created and version.operation for version in known)
    return (
        f"{path} has changed since akm proposed this, and accepting would overwrite that. Reject it."
        if edited_since
        else ""
    )


def acceptance(stash: Stash, proposal: Proposal, force: bool) -> Plan:
    """Return the plan that has akm accept its proposal. Raises if that is stale or needs a confirmation."""
    program, plan = _required(stash), plan_for(stash, proposal)
    if not program.checks_staleness() and (cause := staleness(stash, proposal.finding)):
        raise Stale(cause)
    if (said := cautions(plan, proposal)) and not force:
        raise NeedsConfirmation(f"{' '.join(said)} Really accept it?")
    plan.delegate = lambda: program.accept(_hosted(proposal.finding).id)
    return plan


def rejection(stash: Stash, proposal: Proposal, reason: str, force: bool) -> Plan:
    """Return the plan that has akm reject its proposal. That is final, so it needs `force`."""
    program, finding = _required(stash), proposal.finding
    if not force:
        raise NeedsConfirmation(f"{FINAL_REJECTION} Really reject it?")
    plan = Plan(stash, "akm reject", f"Rejected akm's proposal for {_hosted(finding).path}", reason)
    plan.delegate = lambda: program.reject(_hosted(finding).id, reason or "Rejected in reviewer")
    _decide(plan, finding, "rejected")
    return plan


def _hosted(finding: Finding) -> HostProposal:
    assert finding.hosted
    return finding.hosted


def _decide(plan: Plan, finding: Finding, decision: str) -> None:
    plan.set_mark(DECISION, finding.id, decision)
    plan.set_mark(TALLY, finding.id, to_json([JUDGE, decision]))


def _required(stash: Stash) -> HostProgram:
    if (program := stash.host.program) is None:
        raise Refused("This proposal is akm's, and is decided through it, but `akm` is not on the PATH.")
    return program
