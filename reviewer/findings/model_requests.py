"""Proposals and drafts that a model writes when the person asks.

The model need not have passed its trial for these, since the guard checks every draft.
"""

from collections.abc import Callable
from dataclasses import replace

from reviewer.audit.status import Verdicts
from reviewer.errors import ModelError, Refused
from reviewer.findings.case import Draft
from reviewer.findings.categories import CONDENSED, REWRITE, Category
from reviewer.findings.drafting import drafted
from reviewer.findings.finding import BUILTIN, REQUESTED, Finding, about
from reviewer.findings.plain_cuts import plain_cuts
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
    """Refuse a memory that no proposal may rewrite, because it is hot or retired."""
    if memory.hot or not memory.current:
        state = "hot" if memory.hot else memory.state
        raise Refused(f"{memory.ref} is {state}, so no proposal rewrites it. Edit it yourself.")


def condense(stash: Stash, queue: Queue, memory: Memory, connect: Callable[[], Writer], report: Report) -> Proposal:
    """Propose a shorter note: first the cuts that need no new wording, and then a model's drafts for the rest."""
    note = Verdicts(stash).of(memory)
    if note.is_spent(queue.decided()):
        raise Refused(f"A reader found {memory.ref} spent. Accept the proposal to archive it, or reject that first.")
    cuts = list(plain_cuts(note))
    placed = [(cut.start, cut.hunk) for cut in cuts]
    by, remark = BUILTIN, f" {counted(len(cuts), 'hunk')} of what is wrong, history or said twice." * bool(cuts)
    try:
        writer = connect()
        done = {start for cut in cuts for start in cut.claim_starts}
        hunks, failed = _hunks(Condenser(writer, memory, stash.document(memory), done=done), memory, writer, report)
        placed += [(_start_of(hunk, note.text.body), hunk) for hunk in hunks]
        by, remark = writer.model.judge_name, remark + failed
    except (ModelError, Refused) as error:
        if not cuts:
            raise
        remark += f" The rest stays. {error}"
    withdraw(queue, [earlier.finding.id for earlier in queue.about(memory.ref) if earlier.kind == "condense"])
    finding = _requested(by, memory, CONDENSED, f"You asked to condense it.{remark}", "condense")
    return submit_request(queue, finding, Draft(by, hunks=tuple(hunk for _, hunk in sorted(placed))))


def rewrite(stash: Stash, queue: Queue, memory: Memory, writer: Writer, report: Report) -> Proposal:
    """Propose a model's rewording of a whole note."""
    document = stash.document(memory)
    hunks, remark = _hunks(Condenser(writer, memory, document, shorten=False), memory, writer, report)
    body = document.body
    for hunk in reversed(hunks):
        start = _start_of(hunk, body)
        body = with_passage(body, start, start + len(hunk.old), hunk.new)
    finding = _requested(writer.model.judge_name, memory, REWRITE, f"You asked for a rewrite.{remark}", "rewrite")
    return submit_request(queue, finding, Draft(writer.model.judge_name, body, {memory.ref: memory.text_hash}))


def redraft(
    stash: Stash, queue: Queue, proposal: Proposal, writer: Writer, report: Report, number: int | None
) -> Proposal:
    """Have the model word a proposal again, or only its hunk with this number."""
    if number is not None:
        if not proposal.case.draft.hunks:
            raise Refused("Only the hunks of a condensed note can be asked for again.")
        memory, hunks = proposal.memories[0], list(proposal.case.draft.hunks)
        hunks[number - 1] = Condenser(writer, memory, stash.document(memory)).drafted(hunks[number - 1])
        draft = Draft(writer.model.judge_name, hunks=tuple(hunks))
    elif proposal.finding.category is CONDENSED:
        return condense(stash, queue, proposal.memories[0], lambda: writer, report)
    elif proposal.finding.category is REWRITE:
        return rewrite(stash, queue, proposal.memories[0], writer, report)
    elif not (draft := drafted(writer, stash, proposal, asked=True)).by:
        raise Refused(f"{writer.model.name} would leave the claim as it is. Give it a line of guidance.")
    return adjust(queue, proposal, proposal.case.choice._replace(body=None, plain=False), draft)


def _hunks(condenser: Condenser, memory: Memory, writer: Writer, report: Report) -> tuple[list[Hunk], str]:
    """Return the model's hunks, and a remark on the passages that it failed on. Raises if there is no hunk."""
    hunks, failures = list(condenser.hunks(report)), condenser.failures
    if not hunks:
        raise failures[0] if failures else Refused(f"{writer.model.name} would leave {memory.ref} as it is.")
    return hunks, f" The model failed on {counted(len(failures), 'passage')}: {failures[0]}" if failures else ""


def _start_of(hunk: Hunk, body: str) -> int:
    return len(hunk.old.join(body.split(hunk.old)[: hunk.nth + 1]))


def _requested(by: str, memory: Memory, category: Category, reason: str, purpose: str) -> Finding:
    origin = REQUESTED._replace(by=by)
    return replace(about([memory], category, origin, reason, purpose), unsure=True)
