"""The model's part of a scan: its trial on first use, the worklist, and then the drafts."""

from contextlib import suppress
from functools import partial

from reviewer.detectors.finding import Finding
from reviewer.detectors.survey import Survey
from reviewer.detectors.worklist import Question, worklist
from reviewer.errors import OutOfTime
from reviewer.judges.ollama import trust
from reviewer.judges.ollama.client import Model
from reviewer.judges.ollama.writer import Writer
from reviewer.proposals import store
from reviewer.proposals.consulting import Consultation, for_model, is_answered
from reviewer.proposals.drafting import drafted, wants_draft
from reviewer.proposals.opinions import Opinions
from reviewer.proposals.queue import Queue


def open_questions(survey: Survey, found: list[Finding]) -> list[Question]:
    return _unanswered(survey, worklist(survey, found))


def consult(survey: Survey, queue: Queue, model: Model, opinions: Opinions, found: list[Finding]) -> int:
    """Until the deadline of the model's server. Returns how many questions are left."""
    judges, questions = survey.judges, worklist(survey, found)
    with suppress(OutOfTime):
        if questions or any(wants_draft(each, survey.stash) for each in queue.pending()):
            judges.hold_trial()
        earned = [each for each in questions if judges.skill(each.task)]
        Consultation(survey, queue, model, opinions, found).hold(earned)
        if judges.skill(trust.DRAFTS):
            _draft(survey, queue, model)
    return len(_unanswered(survey, questions))


def _unanswered(survey: Survey, questions: list[Question]) -> list[Question]:
    return [each for each in for_model(survey.judges, questions) if not is_answered(survey.judges.model, each)]


def _draft(survey: Survey, queue: Queue, model: Model) -> None:
    """Last, since it is slow, and each of these is in the queue already with a plain edit."""
    wanted = [each.finding.id for each in queue.pending() if wants_draft(each, survey.stash)]
    for number, finding_id in enumerate(wanted):
        survey.report(f"Drafting ({model.name})", number, len(wanted))
        proposal = queue.of_finding(finding_id)
        finding = proposal and survey.judges.call(partial(drafted, Writer(model), survey.stash, proposal))
        if finding and queue.of_finding(finding_id) == proposal:  # the person may have been quicker
            store.save(survey.stash.ledger, [finding], keep_choices=False)
