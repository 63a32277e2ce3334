"""The judges of one scan: the rules, the model with what it may do, and the count of the calls that failed."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from reviewer.compare.comparison import BUILTIN
from reviewer.compare.judge import BuiltinJudge
from reviewer.embeddings.store import Embeddings
from reviewer.errors import ModelError, ModelMissing, ModelUnavailable
from reviewer.llm import trust
from reviewer.llm.selection import connect
from reviewer.llm.trust import TASKS, Skill, Trial
from reviewer.progress import Report
from reviewer.stash.stash import Stash

if TYPE_CHECKING:
    from reviewer.llm.client import Model

T = TypeVar("T")

_FAILURES_IN_A_ROW = 6  # then the model is left alone, and the rest waits


class Judges:
    def __init__(self, stash: Stash, embeddings: Embeddings, report: Report, use_model: bool = True) -> None:
        self.builtin = BuiltinJudge(embeddings)
        self.model: Model | None = None
        self.trial: Trial | None = None
        self.failures: Counter[str] = Counter()  # of the rules
        self.model_failures: Counter[str] = Counter()
        self.to_pull = ""
        self.gave_up = False
        self.forced = use_model and stash.settings.judge == "ollama"  # the person vouches for the model
        self._stash = stash
        self._report = report
        self._absence = ""
        self._in_a_row = 0
        if use_model and stash.settings.judge != "builtin":
            self._connect()

    @property
    def label(self) -> str:
        """Who judges, in words for the app's top line."""
        if self.model is None:
            return BUILTIN
        tasks = [words for task, words in TASKS.items() if self.skill(task)]
        if len(tasks) == len(TASKS):
            return f"{BUILTIN} + {self.model.name}"
        if tasks:
            return f"{BUILTIN}; {self.model.name} {', '.join(tasks)}"
        return f"{BUILTIN}; {self.model.name} {'drafts on request' if self.trial else 'is untested'}"

    @property
    def notice(self) -> str:
        """What to tell the person if the model is missing, is untested or failed its trial."""
        if self.model is None or self.forced:
            return self._absence
        if self.trial is None:
            return f"{self.model.name} is untested. The next scan goes on with its trial."
        lacking = [words for task, words in TASKS.items() if not self.skill(task)]
        advice = f"{self.model.name} failed its trial for: {', '.join(lacking)}. `reviewer doctor` has the figures."
        return advice if lacking else ""

    def skill(self, task: str) -> Skill | None:
        """Return the model's skill at a task, or None if it may not do that task."""
        skill = self.trial.skills[task] if self.trial else Skill()
        return skill if skill.earned else Skill() if self.forced else None

    def hold_trial(self) -> None:
        """Try the model, if it is untested. Its answers are logged, so a trial that was cut short can go on."""
        from reviewer.llm.trial import run_trial

        if (model := self.model) and not (self.trial or self.forced):
            self.trial = self.call(lambda: run_trial(model, self._report))
            if self.trial:
                trust.keep(self._stash, self.trial)

    def call(self, call: Callable[[], T]) -> T | None:
        """Return the result of a call to the model. If it fails, count that and return None."""
        if self.gave_up:
            return None
        calls = self.model.calls if self.model else 0
        try:
            result = call()
        except ModelError as error:
            self.model_failures[str(error)] += 1
            self._in_a_row += 1
            self.gave_up = isinstance(error, ModelUnavailable) or self._in_a_row >= _FAILURES_IN_A_ROW
            return None
        if self.model and self.model.calls > calls:
            self._in_a_row = 0
        return result

    def _connect(self) -> None:
        try:
            self.model = connect(self._stash, self._report)
            self.trial = trust.kept(self._stash, self.model.digest)
        except ModelError as error:
            self.to_pull = error.model if isinstance(error, ModelMissing) else ""
            if self.forced or self._stash.settings.model:
                self.model_failures[str(error)] += 1
            else:
                self._absence = f"The built-in judge works alone. {error}"
