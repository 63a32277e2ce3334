"""Try a model on labelled probes before a scan trusts it with a task."""

import json
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from reviewer.errors import UselessAnswer
from reviewer.llm import questions, trust
from reviewer.llm.client import Model
from reviewer.llm.questions import Prompt
from reviewer.llm.trust import Skill, Trial
from reviewer.llm.writer import Writer
from reviewer.progress import Report
from reviewer.text import rewording

T = TypeVar("T")
Scored = Sequence[tuple[bool, float]]  # the label, and the model's odds for a yes

_SMALLEST_GAP = 1e-4  # between two odds. Less is the noise of arithmetic
_ASKED_BOTH_WAYS = 4  # of the pairs that coexist


@cache
def probes() -> dict[str, Any]:
    return dict(json.loads(Path(__file__).with_name("probes.json").read_text(encoding="utf-8")))


def run_trial(model: Model, report: Report) -> Trial:
    return _Trial(model, report).run()


class _Trial:
    def __init__(self, model: Model, report: Report) -> None:
        self._model = model
        self._report = report
        self._done = self._failed = 0
        pairs = sum(map(len, probes()[trust.SHORT].values()))
        self._total = 2 * pairs + _ASKED_BOTH_WAYS + len(probes()[trust.DRAFTS])

    def run(self) -> Trial:
        model = self._model
        short = self._scored(questions.outdated, "conflict")
        seconds = round(statistics.median(model.seconds or [0]), 2)
        skills = {trust.SHORT: skill_of(short)}
        flips = self._flips(skills[trust.SHORT], short)
        skills[trust.DUPLICATES] = skill_of(self._scored(questions.repeated, "duplicate"))
        drafts = [bool(self._step(partial(self._drafts_well, *probe))) for probe in probes()[trust.DRAFTS]]
        skills[trust.DRAFTS] = Skill(round(statistics.fmean(drafts), 3))
        accuracy = round(statistics.fmean(truth == said for truth, said in held_out(short)), 3)
        kappa = skills[trust.SHORT].score
        return Trial(model.name, model.digest, len(short), kappa, accuracy, flips, self._failed, seconds, skills)

    def _scored(self, ask: Callable[[str, str], Prompt], yes: str) -> list[tuple[bool, float]]:
        labelled = ((label == yes, pair) for label, pairs in probes()[trust.SHORT].items() for pair in pairs)
        return [(truth, self._odds(ask(*pair), truth)) for truth, pair in labelled]

    def _flips(self, skill: Skill, short: list[tuple[bool, float]]) -> int:
        pairs = probes()[trust.SHORT]["coexist"][-_ASKED_BOTH_WAYS:]
        backward = [self._odds(questions.outdated(new, old), False) for old, new in pairs]
        both = zip(short[-_ASKED_BOTH_WAYS:], backward, strict=True)
        return sum((one >= skill.raises_from) != (other >= skill.raises_from) for (_, one), other in both)

    def _drafts_well(self, claim: str, evidence: str, value: str) -> bool:
        draft = Writer(self._model).correction(claim, [evidence])
        return value in draft and not any(
            flag.change == "drops" or flag.what == "claim" for flag in rewording.of_correction(claim, draft, [evidence])
        )

    def _odds(self, prompt: Prompt, truth: bool) -> float:
        """Return the model's odds for a yes. No answer counts as the wrong one."""
        odds = self._step(partial(self._model.odds, *prompt))
        return odds[prompt.words[0]] if odds else float(not truth)

    def _step(self, call: Callable[[], T]) -> T | None:
        """Run one probe. A useless answer counts against the model; a fault of the server only ends the trial."""
        self._report(f"Testing {self._model.name}", self._done, self._total)
        self._done += 1
        try:
            return call()
        except UselessAnswer:
            self._failed += 1
            return None


def skill_of(scored: Scored) -> Skill:
    """Return the score and the thresholds that these odds on labelled probes earn."""
    threshold = _threshold(scored)
    lowest_yes = min(odds for truth, odds in scored if truth)
    below = max((odds for _, odds in scored if odds < lowest_yes), default=lowest_yes)
    return Skill(round(kappa(held_out(scored)), 3), threshold, min(threshold, (below + lowest_yes) / 2))


def held_out(scored: Scored) -> list[tuple[bool, bool]]:
    """Return each label with the model's answer, by a threshold fitted to the other probes only."""
    return [(truth, odds >= _threshold([*scored[:n], *scored[n + 1 :]])) for n, (truth, odds) in enumerate(scored)]


def kappa(answers: Sequence[tuple[object, object]]) -> float:
    """Return Cohen's kappa: 1 is perfect, and one answer to everything scores 0."""
    truths, said = Counter(truth for truth, _ in answers), Counter(answer for _, answer in answers)
    chance = sum(truths[label] * said[label] for label in truths) / len(answers) ** 2
    return (sum(truth == answer for truth, answer in answers) / len(answers) - chance) / (1 - chance)


def _threshold(scored: Scored) -> float:
    """Return the best cut-off. Ties go to the highest, since in a real folder nearly every pair coexists."""
    levels = sorted(odds for _, odds in scored)
    cuts = [(low + high) / 2 for low, high in pairwise(levels) if high - low > _SMALLEST_GAP] or [0.5]
    return max(cuts, key=lambda cut: (round(kappa([(truth, odds >= cut) for truth, odds in scored]), 6), cut))
