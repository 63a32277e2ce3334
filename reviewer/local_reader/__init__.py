"""An Ollama model as the reader of an audit: its tools, its conversation, and the trial that it must pass."""

from reviewer.audit.reader import Reader, Task
from reviewer.llm.client import Model
from reviewer.llm.selection import connect
from reviewer.local_reader import trial
from reviewer.local_reader.readers import ModelReader, audit_context
from reviewer.progress import Report
from reviewer.stash.stash import Stash


def make_reader(stash: Stash, report: Report, model: str = "") -> Reader:
    """Return a reader for the named model, or for the best one that the server has."""
    return _TriedReader(stash, connect(stash, report, name=model))


class _TriedReader(ModelReader):
    """Gives verdicts only if its model has passed the trial, which is held before the first note."""

    def __init__(self, stash: Stash, model: Model) -> None:
        super().__init__(model, audit_context(model, stash.settings), model.calls_tools, stash.cache)
        self._stash = stash
        self._needs_trial = model.calls_tools and stash.settings.judge != "ollama"  # else the person vouches for it

    def read(self, task: Task) -> None:
        if self._needs_trial:
            self.keep_to_budget(task)
            result = trial.kept(self._stash, self.model) or trial.hold(self._stash, self.model, task.report, task)
            self.uses_tools, self._needs_trial = result.passed, False
        super().read(task)
