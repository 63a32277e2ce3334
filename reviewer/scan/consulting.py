"""The model's part of a scan: its trial on first use, the questions on short notes, and then the drafts."""

import statistics
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from reviewer.analysis.context import ScanContext
from reviewer.errors import OutOfTime
from reviewer.findings.case import Draft
from reviewer.findings.drafting import drafted, wants_draft
from reviewer.findings.finding import Finding, Origin
from reviewer.findings.proposal import Proposal
from reviewer.findings.queue import Queue
from reviewer.findings.submit import submit, withdraw
from reviewer.llm import trust
from reviewer.llm.client import Model
from reviewer.llm.trust import Skill
from reviewer.llm.writer import UnfaithfulDraft, Writer
from reviewer.scan.opinions import Opinion, Opinions
from reviewer.scan.questions import Question, list_questions

_RECENT_CALLS = 15
_BATCH = 40  # questions. Within one, those with the same prompt are asked together, so that Ollama reads it once


def open_questions(context: ScanContext, found: list[Finding]) -> list[Question]:
    """Return the questions that a scan would ask now."""
    return _unanswered(context, list_questions(context, found))


def consult(context: ScanContext, queue: Queue, model: Model, opinions: Opinions, found: list[Finding]) -> int:
    """Ask the model until its server's deadline, and return how many questions are left."""
    judges, questions = context.judges, list_questions(context, found)
    with suppress(OutOfTime):
        if questions or any(wants_draft(proposal, context.stash) for proposal in queue.pending()):
            judges.hold_trial()
        consultation = _Consultation(context, queue, model, opinions, found)
        consultation.ask_all([question for question in questions if judges.skill(question.task)])
        if judges.skill(trust.DRAFTS):
            consultation.draft_all()
    return len(_unanswered(context, questions))


def _unanswered(context: ScanContext, questions: list[Question]) -> list[Question]:
    """Return the questions that the model may be asked, and has not answered. Until its trial, it may be asked any."""
    judges = context.judges
    allowed = (question for question in questions if judges.trial is None or judges.skill(question.task))
    return [question for question in allowed if not _is_answered(judges.model, question)]


def _is_answered(model: Model | None, question: Question) -> bool:
    return model is not None and model.has_answered(*question.prompt[:2])


class _Consultation:
    """Puts a scan's questions to the model, and stores what comes of each answer as it arrives."""

    def __init__(
        self, context: ScanContext, queue: Queue, model: Model, opinions: Opinions, found: list[Finding]
    ) -> None:
        self._context = context
        self._judges = context.judges
        self._queue = queue
        self._model = model
        self._opinions = opinions
        self._by_rules = {finding.id for finding in found}
        self._doubted: set[tuple[str, str]] = set()  # claims about which this run has raised something

    def ask_all(self, questions: list[Question]) -> None:
        """Ask the questions, starting with those whose answers are stored. Raises `OutOfTime`."""
        fresh = []
        for question in questions:
            if _is_answered(self._model, question):
                self._ask(question)
            else:
                fresh.append(question)
        batches = (fresh[start : start + _BATCH] for start in range(0, len(fresh), _BATCH))
        for number, question in enumerate(chain.from_iterable(map(_by_prompt, batches))):
            if self._judges.gave_up:
                return
            pace = statistics.median(self._model.seconds[-_RECENT_CALLS:] or [0])
            left = self._model.server.deadline - time.monotonic()
            if pace >= left:
                raise OutOfTime("The next question would not be answered in time.")
            expected = _roughly(min(left, pace * (len(fresh) - number))) if pace else ""
            self._context.report(f"Asking {self._model.name}{expected}", number, len(fresh))
            self._ask(question)

    def _ask(self, question: Question) -> None:
        prompt, skill = question.prompt, self._judges.skill(question.task)
        if skill and (odds := self._judges.call(partial(self._model.odds, *prompt))):
            self._context.pairs_judged += question.guess is None
            if question.guess:
                self._weigh_guess(question, question.guess, odds[prompt.words[0]], skill)
            else:
                self._weigh_lead(question, odds[prompt.words[0]], skill)

    def _weigh_guess(self, question: Question, guess: Finding, yes: float, skill: Skill) -> None:
        """Uphold or dismiss a guess of the rules. Between its two thresholds, the model has no opinion."""
        holds = yes >= skill.raises_from
        if not holds and len(guess.anchors) > 2:
            return  # one answer does not speak for its other claims
        opinion = Opinion(holds, self._model.judge_name, _confidence(yes, skill))
        self._opinions.set(guess, opinion if holds or yes < skill.dismisses_below else None)
        after = next(self._opinions.applied([guess]), None)
        if after is None and self._queue.of_finding(guess.id):
            withdraw(self._queue, [guess.id])
        elif after and after != guess:
            submit(self._queue, [after])
        if holds:
            self._doubted.add((question.old.note.ref, question.old.text))

    def _weigh_lead(self, question: Question, yes: float, skill: Skill) -> None:
        """Raise a finding on a yes, and take an earlier model's back on a no."""
        claim, finding = (question.old.note.ref, question.old.text), question.finding(self._context)
        if finding is None or finding.id in self._by_rules:
            return
        on_pair = [row.finding for row in self._queue.about(finding.ref) if set(row.finding.refs) == set(finding.refs)]
        # One fact is one row: two notes that are to become one get no revision too.
        is_joined = question.kind == "outdated" and any(row.relation in ("duplicate", "overlap") for row in on_pair)
        if yes < skill.raises_from or is_joined:
            withdraw(self._queue, [row.id for row in on_pair if row.id == finding.id and row.origin.source != "rule"])
        elif claim not in self._doubted:
            self._doubted.add(claim)
            origin = Origin(finding.origin.rule, "model", self._model.judge_name)
            submit(self._queue, [replace(finding, origin=origin, confidence=_confidence(yes, skill))])

    def draft_all(self) -> None:
        """Word the clumsy edits. This comes last: it is slow, and each is in the queue already with a plain edit."""
        stash, queue = self._context.stash, self._queue
        wanted = [proposal.finding.id for proposal in queue.pending() if wants_draft(proposal, stash)]
        for number, finding_id in enumerate(wanted):
            self._context.report(f"Drafting ({self._model.name})", number, len(wanted))
            proposal = queue.of_finding(finding_id)
            draft = proposal and self._judges.call(partial(self._draft, proposal))
            if proposal and draft and queue.of_finding(finding_id) == proposal:  # the person may have been quicker
                submit(queue, [proposal.finding], {finding_id: draft})

    def _draft(self, proposal: Proposal) -> Draft | None:
        try:
            return drafted(Writer(self._model), self._context.stash, proposal)
        except UnfaithfulDraft:
            return None  # the plain edit stays


def _by_prompt(batch: list[Question]) -> list[Question]:
    """Put rewordings first, since a yes to one of those makes the other question on its pair moot."""
    return sorted(batch, key=lambda question: question.kind != "repeated")


def _confidence(yes: float, skill: Skill) -> float:
    """Return a confidence that runs from 0.5, at the model's threshold, to 0.9."""
    return round(0.5 + 0.4 * max(0, yes - skill.raises_from) / max(1 - skill.raises_from, 1e-6), 2)


def _roughly(seconds: float) -> str:
    amount, unit = (
        (seconds, "s") if seconds < 90 else (seconds / 60, "min") if seconds < 5400 else (seconds / 3600, "h")
    )
    return f", about {max(1, round(amount))} {unit} left"
