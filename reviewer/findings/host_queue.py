"""akm's own proposals in our queue. They are shown with our diff and guard, and decided through akm."""

from contextlib import suppress
from dataclasses import replace

from reviewer.errors import NeedsConfirmation, Refused, Stale, Unreadable
from reviewer.findings import store
from reviewer.findings.finding import Anchor, Finding
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.hosts.host import HostProgram
from reviewer.ledger import versions
from reviewer.ledger.marks import DECISION, SEAL, TALLY, to_json
from reviewer.markdown.document import parse_document
from reviewer.markdown.encoding import as_text
from reviewer.memory.dates import parse_date
from reviewer.memory.digests import fingerprint
from reviewer.stash.stash import Stash
from reviewer.text import guard
from reviewer.text.guard import Flag
from reviewer.writes.plan import Plan

JUDGE = "akm"
FINAL_REJECTION = "akm cannot take a rejection back."
FINAL_CREATION = "akm cannot take this back, since it creates a file. Undo here removes the file."


def fetch(stash: Stash, queue: Queue) -> None:
    """Make our copy of akm's queue match akm's."""
    if (program := stash.host.program) is None:
        return
    program.checks_staleness()  # asked now, in the background, so that no key has to wait for it
    found = []
    for each in program.pending():
        ref = stash.host.ref_of(each.path)
        anchors, reason = (Anchor(ref),) if ref else (), f"Proposed by akm's {each.source} pass. {each.reason}".strip()
        finding = Finding(fingerprint(JUDGE, each.id), "host-queue", "hosted", anchors, reason, judge=JUDGE)
        external = {"id": each.id, "path": each.path, "created": each.created}
        external |= {"archives": "\n".join(each.archives), "retires": "yes" if each.content is None else ""}
        found.append(replace(finding, draft=each.content, drafted_by=JUDGE, external=external))
    ids = {finding.id for finding in found}
    store.save(stash.ledger, found)
    store.withdraw(stash.ledger, [f.id for f in queue.findings() if f.external and f.id not in ids])


def plan_for(stash: Stash, proposal: Proposal) -> Plan:
    finding = proposal.finding
    path = finding.external["path"]
    plan = Plan(stash, "akm accept", f"Accepted akm's proposal for {path}", finding.reason)
    for memory in proposal.memories:
        plan.expect(memory)
    plan.write(path, None if finding.external.get("retires") else (finding.draft or "").encode())
    for archived in filter(None, finding.external.get("archives", "").split("\n")):
        plan.write(archived, None)
    for memory in proposal.memories if finding.external.get("retires") else ():
        plan.set_mark(SEAL, memory.ref, None)
        plan.set_claim_seals(memory.ref, [])
    _decide(plan, finding, "accepted")
    return plan


def flags(plan: Plan) -> list[Flag]:
    for _, before, after in plan.changes():
        if before is not None and after is not None:
            with suppress(Unreadable):
                return guard.flags([parse_document(as_text(before)).body], parse_document(as_text(after)).body)
    return []


def cautions(plan: Plan, proposal: Proposal) -> list[str]:
    """What the person must confirm before accepting."""
    said, target = [], proposal.finding.external["path"]
    for path, _, after in plan.changes():
        memory = plan.stash.memories.get(plan.host.ref_of(path) or "")
        fate = "archive" if after is None else "overwrite"
        if memory and (memory.hot or memory.sealed_claims):
            said.append(f"{memory.ref} {'is hot' if memory.hot else 'has a locked claim'}, and akm will {fate} it.")
        elif memory and path != target and not memory.parent:
            said.append(f"akm will also archive {memory.ref}.")
    return said + ([FINAL_CREATION] if plan.seen[target] is None and proposal.kind != "archive" else [])


def staleness(stash: Stash, finding: Finding) -> str:
    """0.9 checks this itself. 0.8 would overwrite the newer edit."""
    path = finding.external["path"]
    try:
        created, modified = parse_date(finding.external["created"]), (stash.folder.root / path).stat().st_mtime
    except OSError:
        ever_seen = finding.refs and versions.of_ref(stash.ledger, finding.ref)
        return f"{path} has been deleted since akm proposed this. Reject it." if ever_seen else ""
    except ValueError:
        return f"akm gives no usable time for this proposal, so {path} may be newer. Decide it in akm."
    known = versions.of_ref(stash.ledger, finding.ref) if finding.refs else []
    then = [version.content_hash for version in known if version.at <= created][-1:]
    if then and then[0] == known[-1].content_hash:
        return ""
    edited_since = modified > created + 0.001 or any(v.at > created and v.operation for v in known)
    return (
        f"{path} has changed since akm proposed this, and accepting would overwrite that. Reject it."
        if edited_since
        else ""
    )


def acceptance(stash: Stash, proposal: Proposal, force: bool) -> Plan:
    program, plan = _required(stash), plan_for(stash, proposal)
    if not program.checks_staleness() and (cause := staleness(stash, proposal.finding)):
        raise Stale(cause)
    if (said := cautions(plan, proposal)) and not force:
        raise NeedsConfirmation(f"{' '.join(said)} Really accept it?")
    plan.delegate = lambda: program.accept(proposal.finding.external["id"])
    return plan


def rejection(stash: Stash, proposal: Proposal, reason: str, force: bool) -> Plan:
    program, finding = _required(stash), proposal.finding
    if not force:
        raise NeedsConfirmation(f"{FINAL_REJECTION} Really reject it?")
    plan = Plan(stash, "akm reject", f"Rejected akm's proposal for {finding.external['path']}", reason)
    plan.delegate = lambda: program.reject(finding.external["id"], reason or "Rejected in reviewer")
    _decide(plan, finding, "rejected")
    return plan


def _decide(plan: Plan, finding: Finding, decision: str) -> None:
    plan.set_mark(DECISION, finding.id, decision)
    plan.set_mark(TALLY, finding.id, to_json([JUDGE, decision]))


def _required(stash: Stash) -> HostProgram:
    if (program := stash.host.program) is None:
        raise Refused("This proposal is akm's, and is decided through it, but `akm` is not on the PATH.")
    return program
