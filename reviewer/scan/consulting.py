"""Put the worklist to the model, and store what comes of each answer as it arrives."""

import statistics
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from reviewer.analysis.context import ScanContext
from reviewer.analysis.judges import Judges
from reviewer.errors import OutOfTime
from reviewer.findings.finding import Finding, Origin
from reviewer.findings.queue import Queue
from reviewer.findings.submit import submit, withdraw
from reviewer.llm.client import Model
from reviewer.llm.trust import Skill
from reviewer.scan import answered
from reviewer.scan.opinions import Opinion, Opinions
from reviewer.scan.worklist import Question

_RECENT_CALLS = 15
_BATCH = 40  # questions. Within one, those with the same prefix are asked together


def for_model(judges: Judges, questions: Iterable[Question]) -> list[Question]:
    """Those of the tasks that it has earned. Until its trial, it may still earn any."""
    return [each for each in questions if judges.trial is None or judges.skill(each.task)]


def is_answered(model: Model | None, question: Question) -> bool:
    return model is not None and model.has_answered(*question.prompt[:2])


class Consultation:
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

    def hold(self, questions: list[Question]) -> None:
        """What is answered already is weighed first, which costs nothing. Raises `OutOfTime`."""
        fresh = []
        for question in questions:
            if is_answered(self._model, question):
                self._ask(question)
            else:
                fresh.append(question)
        batches = (fresh[start : start + _BATCH] for start in range(0, len(fresh), _BATCH))
        for number, question in enumerate(each for batch in batches for each in _by_prefix(batch)):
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
        """Between its two thresholds, the model has no opinion."""
        holds = yes >= skill.raises_from
        if not holds and len(guess.anchors) > 2:
            return  # one answer does not speak for its other claims
        opinion = Opinion(holds, self._model.judge_name, _confidence(yes, skill))
        self._opinions.set(guess, opinion if holds or yes < skill.dismisses_below else None)
        after = next(self._opinions.applied([guess]), None)
        if after is None:
            self._withdraw(guess)
        elif after != guess:
            submit(self._queue, [after])
        if holds:
            self._doubted.add((question.old.note.ref, question.old.text))

    def _weigh_lead(self, question: Question, yes: float, skill: Skill) -> None:
        claim, finding = (question.old.note.ref, question.old.text), self._finding_for(question)
        if finding is None or finding.id in self._by_rules:
            return
        if yes < skill.raises_from:
            self._withdraw(finding, by_model=True)
        elif claim not in self._doubted:
            self._doubted.add(claim)
            raised = replace(
                finding,
                origin=Origin(finding.origin.rule, "model", self._model.judge_name),
                confidence=_confidence(yes, skill),
            )
            submit(self._queue, [raised])

    def _finding_for(self, question: Question) -> Finding | None:
        if question.new is None:
            return answered.settled(self._context, question.old, question.commits)
        make = answered.outdated if question.kind == "outdated" else answered.repeated
        return make(self._context, question.old, question.new)

    def _withdraw(self, finding: Finding, by_model: bool = False) -> None:
        pending = self._queue.of_finding(finding.id)
        if pending and not (by_model and pending.finding.origin.source == "rule"):
            withdraw(self._queue, [finding.id])


def _by_prefix(batch: list[Question]) -> list[Question]:
    kinds = list(dict.fromkeys(each.kind for each in batch))
    return sorted(batch, key=lambda each: kinds.index(each.kind))


def _confidence(yes: float, skill: Skill) -> float:
    """From 0.5 at its threshold to 0.9."""
    return round(0.5 + 0.4 * max(0, yes - skill.raises_from) / max(1 - skill.raises_from, 1e-6), 2)


def _roughly(seconds: float) -> str:
    amount, unit = (
        (seconds, "s") if seconds < 90 else (seconds / 60, "min") if seconds < 5400 else (seconds / 3600, "h")
    )
    return f", about {max(1, round(amount))} {unit} left"
