"""Proposals and drafts that a model writes when the person asks. It need not have earned that: the guard reads each."""

from dataclasses import replace

from reviewer.errors import Refused
from reviewer.findings import store
from reviewer.findings.drafting import drafted
from reviewer.findings.finding import Finding, about
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.requests import offer
from reviewer.llm.condensing import Condenser
from reviewer.llm.writer import Writer
from reviewer.markdown.passages import Hunk, with_passage
from reviewer.memory.model import Memory
from reviewer.progress import Report
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted


def require_open(memory: Memory) -> None:
    if memory.hot or not memory.current:
        state = "hot" if memory.hot else memory.state
        raise Refused(f"{memory.ref} is {state}, so no proposal rewrites it. Edit it yourself.")


def condense(stash: Stash, queue: Queue, memory: Memory, writer: Writer, report: Report) -> Proposal:
    hunks, remark = _hunks(Condenser(writer, memory, stash.document(memory)), memory, writer, report)
    earlier = (each.finding.id for each in queue.about(memory.ref) if each.kind == "condense")
    store.withdraw(stash.ledger, list(earlier))
    finding = about([memory], "requested", "condense", f"You asked to condense it.{remark}", "condense")
    return offer(stash, queue, _by(writer, replace(finding, hunks=tuple(hunks))))


def rewrite(stash: Stash, queue: Queue, memory: Memory, writer: Writer, report: Report) -> Proposal:
    document = stash.document(memory)
    hunks, remark = _hunks(Condenser(writer, memory, document, shorten=False), memory, writer, report)
    body = document.body
    for hunk in reversed(hunks):
        start = len(hunk.old.join(body.split(hunk.old)[: hunk.nth + 1]))
        body = with_passage(body, start, start + len(hunk.old), hunk.new)
    finding = about([memory], "requested", "rewrite", f"You asked for a rewrite.{remark}", "rewrite")
    return offer(stash, queue, _by(writer, replace(finding, draft=body)))


def redraft(
    stash: Stash, queue: Queue, proposal: Proposal, writer: Writer, report: Report, number: int | None
) -> Proposal:
    finding = proposal.finding
    if number is not None:
        memory, hunks = proposal.memories[0], list(finding.hunks)
        hunks[number - 1] = Condenser(writer, memory, stash.document(memory)).drafted(hunks[number - 1])
        finding = replace(finding, hunks=tuple(hunks), draft=None, drafted_by=writer.model.judge_name)
    elif finding.remedy in ("condense", "rewrite"):
        again = condense if finding.remedy == "condense" else rewrite
        return again(stash, queue, proposal.memories[0], writer, report)
    elif not (finding := drafted(writer, stash, proposal, asked=True)).drafted_by:
        raise Refused(f"{writer.model.name} would leave the claim as it is. Give it a line of guidance.")
    if queue.of_finding(finding.id):
        store.save(stash.ledger, [finding], keep_choices=False)
    if (result := queue.of_finding(finding.id)) is None:
        raise Refused("This proposal is no longer pending.")
    return result


def _hunks(condenser: Condenser, memory: Memory, writer: Writer, report: Report) -> tuple[list[Hunk], str]:
    hunks, failures = list(condenser.hunks(report)), condenser.failures
    if not hunks:
        raise failures[0] if failures else Refused(f"{writer.model.name} would leave {memory.ref} as it is.")
    return hunks, f" The model failed on {counted(len(failures), 'passage')}: {failures[0]}" if failures else ""


def _by(writer: Writer, finding: Finding) -> Finding:
    return replace(finding, judge=writer.model.judge_name, drafted_by=writer.model.judge_name, unsure=True)
