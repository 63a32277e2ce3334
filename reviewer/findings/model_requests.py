"""Proposals and drafts that a model writes when the person asks. It need not have earned that: the guard reads each."""

from dataclasses import replace

from reviewer.errors import Refused
from reviewer.findings.case import Draft
from reviewer.findings.categories import CONDENSED, REWRITE, Category
from reviewer.findings.drafting import drafted
from reviewer.findings.finding import REQUESTED, Finding, about
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.submit import adjust, submit_request, withdraw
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
    withdraw(queue, [earlier.finding.id for earlier in queue.about(memory.ref) if earlier.kind == "condense"])
    finding = _requested(writer, memory, CONDENSED, f"You asked to condense it.{remark}", "condense")
    return submit_request(queue, finding, Draft(writer.model.judge_name, hunks=tuple(hunks)))


def rewrite(stash: Stash, queue: Queue, memory: Memory, writer: Writer, report: Report) -> Proposal:
    document = stash.document(memory)
    hunks, remark = _hunks(Condenser(writer, memory, document, shorten=False), memory, writer, report)
    body = document.body
    for hunk in reversed(hunks):
        start = len(hunk.old.join(body.split(hunk.old)[: hunk.nth + 1]))
        body = with_passage(body, start, start + len(hunk.old), hunk.new)
    finding = _requested(writer, memory, REWRITE, f"You asked for a rewrite.{remark}", "rewrite")
    return submit_request(queue, finding, Draft(writer.model.judge_name, body, {memory.ref: memory.text_hash}))


def redraft(
    stash: Stash, queue: Queue, proposal: Proposal, writer: Writer, report: Report, number: int | None
) -> Proposal:
    """Have the model word a proposal again, or only its hunk with this number."""
    if number is not None:
        memory, hunks = proposal.memories[0], list(proposal.case.draft.hunks)
        hunks[number - 1] = Condenser(writer, memory, stash.document(memory)).drafted(hunks[number - 1])
        draft = Draft(writer.model.judge_name, hunks=tuple(hunks))
    elif request := {CONDENSED: condense, REWRITE: rewrite}.get(proposal.finding.category):
        return request(stash, queue, proposal.memories[0], writer, report)
    elif not (draft := drafted(writer, stash, proposal, asked=True)).by:
        raise Refused(f"{writer.model.name} would leave the claim as it is. Give it a line of guidance.")
    return adjust(queue, proposal, proposal.case.choice._replace(body=None, plain=False), draft)


def _hunks(condenser: Condenser, memory: Memory, writer: Writer, report: Report) -> tuple[list[Hunk], str]:
    hunks, failures = list(condenser.hunks(report)), condenser.failures
    if not hunks:
        raise failures[0] if failures else Refused(f"{writer.model.name} would leave {memory.ref} as it is.")
    return hunks, f" The model failed on {counted(len(failures), 'passage')}: {failures[0]}" if failures else ""


def _requested(writer: Writer, memory: Memory, category: Category, reason: str, purpose: str) -> Finding:
    origin = REQUESTED._replace(by=writer.model.judge_name)
    return replace(about([memory], category, origin, reason, purpose), unsure=True)
