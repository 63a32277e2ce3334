"""Which judge decides what in a scan, and the count of the calls that failed."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from reviewer.embeddings.store import Embeddings
from reviewer.errors import ModelError, ModelUnavailable
from reviewer.judges.rules.judge import BuiltinJudge
from reviewer.judges.verdict import BUILTIN, Judge, Verdict
from reviewer.progress import Report
from reviewer.stash.notes import Note
from reviewer.stash.stash import Stash

if TYPE_CHECKING:
    from reviewer.judges.ollama.client import Model

T = TypeVar("T")

_FAILURES_IN_A_ROW = 6  # then the model is left alone, and what remains counts as failed
_WORTH_A_SECOND_OPINION = 0.6
_FIRM = 0.75  # a rule's confidence, from which no second opinion is asked


class Judges:
    def __init__(self, stash: Stash, embeddings: Embeddings, report: Report, use_model: bool = True) -> None:
        settings = stash.settings
        self.builtin = BuiltinJudge(embeddings)
        self.model: Model | None = None
        self.failures: Counter[str] = Counter()
        self.label = BUILTIN  # for the top line
        self.why = ""
        self._model_judge: Judge | None = None
        self._model_alone = use_model and settings.judge == "ollama"
        self._in_a_row = 0
        self._gave_up = ""
        if use_model and settings.judge != "builtin":
            self._connect_model(stash, report)

    @property
    def model_judges(self) -> bool:
        return self._model_alone or self._model_judge is not None

    def judge(self, a: Note, b: Note, similarity: float, nearest: bool) -> tuple[Verdict, str] | None:
        """None where the only judge failed."""
        model_judge = self._model_judge
        if self._model_alone:
            verdict = self._call(lambda: model_judge.judge(a, b)) if model_judge else None
            return (verdict, model_judge.name) if verdict and model_judge else None
        first = self.builtin.judge(a, b)
        doubtful = (
            first.unsure
            and first.confidence < _FIRM
            and (first.relation != "none" or nearest or similarity >= _WORTH_A_SECOND_OPINION)
        )
        if doubtful and model_judge and (second := self._call(lambda: model_judge.judge(a, b))):
            return second, model_judge.name
        return first, BUILTIN

    def draft_merge(self, a: Note, b: Note) -> str | None:
        if (model := self.model) is None:
            return None
        from reviewer.judges.ollama import writer

        return self._call(lambda: writer.merge(model, a, b))

    def _call(self, call: Callable[[], T]) -> T | None:
        if self._gave_up:
            self.failures[self._gave_up] += 1
            return None
        try:
            result = call()
        except ModelError as error:
            self.failures[str(error)] += 1
            self._in_a_row += 1
            if isinstance(error, ModelUnavailable) or self._in_a_row >= _FAILURES_IN_A_ROW:
                self._gave_up = "Not asked, after those failures. Scan again once the model works."
            return None
        self._in_a_row = 0
        return result

    def _connect_model(self, stash: Stash, report: Report) -> None:
        from reviewer.judges.ollama import probe
        from reviewer.judges.ollama.client import Model
        from reviewer.judges.ollama.judge import ModelJudge

        try:
            self.model = model = Model(stash.settings, stash.ledger, report)
        except ModelError as error:
            if self._model_alone or stash.settings.model:
                self.failures[str(error)] += 1
            else:
                self.why = f"The built-in judge works alone. {error}"
            self.label = "no judge" if self._model_alone else BUILTIN
            return
        trial = probe.kept(stash, model.digest)
        if self._model_alone or (trial and trial.trusted):
            self._model_judge = ModelJudge(model, self.builtin)
            self.label = model.name if self._model_alone else f"{BUILTIN} + {model.name}"
            return
        self.label = f"{BUILTIN}; {model.name} drafts"
        self.why = f"{model.name} drafts but does not judge: " + (
            f"its kappa is {trial.kappa:.2f}, under {probe.TRUSTED_FROM}."
            if trial
            else "it is untested. `reviewer doctor` tests it."
        )
