"""The model's part of a scan: its trial on first use, the worklist, and then the drafts."""

from contextlib import suppress
from functools import partial

from reviewer.analysis.context import ScanContext
from reviewer.errors import OutOfTime
from reviewer.findings.drafting import drafted, wants_draft
from reviewer.findings.finding import Finding
from reviewer.findings.queue import Queue
from reviewer.findings.submit import submit
from reviewer.llm import trust
from reviewer.llm.client import Model
from reviewer.llm.writer import Writer
from reviewer.scan.consulting import Consultation, for_model, is_answered
from reviewer.scan.opinions import Opinions
from reviewer.scan.worklist import Question, worklist


def open_questions(context: ScanContext, found: list[Finding]) -> list[Question]:
    return _unanswered(context, worklist(context, found))


def consult(context: ScanContext, queue: Queue, model: Model, opinions: Opinions, found: list[Finding]) -> int:
    """Until the deadline of the model's server. Returns how many questions are left."""
    judges, questions = context.judges, worklist(context, found)
    with suppress(OutOfTime):
        if questions or any(wants_draft(each, context.stash) for each in queue.pending()):
            judges.hold_trial()
        earned = [each for each in questions if judges.skill(each.task)]
        Consultation(context, queue, model, opinions, found).hold(earned)
        if judges.skill(trust.DRAFTS):
            _draft(context, queue, model)
    return len(_unanswered(context, questions))


def _unanswered(context: ScanContext, questions: list[Question]) -> list[Question]:
    return [each for each in for_model(context.judges, questions) if not is_answered(context.judges.model, each)]


def _draft(context: ScanContext, queue: Queue, model: Model) -> None:
    """Last, since it is slow, and each of these is in the queue already with a plain edit."""
    wanted = [each.finding.id for each in queue.pending() if wants_draft(each, context.stash)]
    for number, finding_id in enumerate(wanted):
        context.report(f"Drafting ({model.name})", number, len(wanted))
        proposal = queue.of_finding(finding_id)
        draft = proposal and context.judges.call(partial(drafted, Writer(model), context.stash, proposal))
        if proposal and draft and queue.of_finding(finding_id) == proposal:  # the person may have been quicker
            submit(queue, [proposal.finding], {finding_id: draft})
