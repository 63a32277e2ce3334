"""A small audit of an invented project, which shows whether a model's verdicts are worth taking."""

import re
import statistics
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reviewer.audit.desk import Desk
from reviewer.audit.prompt import prompt
from reviewer.audit.reader import Task, run_audit
from reviewer.audit.status import Verdicts, audited
from reviewer.errors import ModelError, ModelUnavailable, OutOfTime, UselessAnswer
from reviewer.llm import trust
from reviewer.llm.client import Model
from reviewer.llm.trial import kappa
from reviewer.llm.trust import AuditTrial
from reviewer.local_reader.conversation import TOOL_ADVICE
from reviewer.local_reader.readers import ModelReader, audit_context
from reviewer.memory.digests import fingerprint
from reviewer.project.git import git
from reviewer.settings import Settings
from reviewer.stash.stash import Stash

_LABELLED = re.compile(r"^\{(\w+)\} (.+)$", re.M)
# The person's own git settings must neither sign these commits, nor run a hook on them.
_GIT_SETTINGS = ("user.name=Trial", "user.email=trial@example.invalid", "commit.gpgSign=false", "core.hooksPath=/none")


class _Outcome(NamedTuple):
    """What a model made of one claim."""

    is_wrong: bool  # by its label
    called_wrong: bool | None  # None: it gave no verdict
    doubt: float | None


class _Run(NamedTuple):
    outcomes: list[_Outcome]
    failures: list[str]
    seconds_per_note: float


def kept(stash: Stash, model: Model) -> AuditTrial | None:
    """Return the model's earlier result, unless the project, the prompt or the context has changed since."""
    result = trust.kept_audit(stash, model.digest)
    return result if result and result.version == _version(stash, model) else None


def hold(stash: Stash, model: Model, tell: Callable[[str], None], within: Task | None = None) -> AuditTrial:
    """Try a model, and keep the result. A fault of the server, or a stop of the audit `within`, keeps nothing."""
    context = audit_context(model, stash.settings)
    run = _audit(_TrialReader(model, context, True, tell, within)) if model.calls_tools else None
    outcomes = run.outcomes if run else [_Outcome(label == "wrong", None, None) for label in labels().values()]
    answers = [(it.is_wrong, not it.is_wrong if it.called_wrong is None else it.called_wrong) for it in outcomes]
    result = AuditTrial(
        version=_version(stash, model),
        calls_tools=model.calls_tools,
        kappa=round(kappa(answers), 3) if run else 0.0,
        found=sum(outcome.is_wrong and bool(outcome.called_wrong) for outcome in outcomes),
        wrong=sum(outcome.is_wrong for outcome in outcomes),
        false_alarms=sum(not outcome.is_wrong and bool(outcome.called_wrong) for outcome in outcomes),
        sound=sum(not outcome.is_wrong for outcome in outcomes),
        unanswered=sum(outcome.called_wrong is None for outcome in outcomes),
        failures=run.failures if run else [],
        seconds_per_note=run.seconds_per_note if run else 0.0,
    )
    if not result.passed:
        run = _audit(_TrialReader(model, context, False, tell, within))
        result = result._replace(ranking=_area_under_curve(run.outcomes), seconds_per_note=run.seconds_per_note)
    trust.keep_audit(stash, model.digest, result)
    return result


def labels() -> dict[str, str]:
    """Return the right verdict for each claim of the invented notes, by the claim's text."""
    return {text: label for label, text in _LABELLED.findall(_source())}


class _TrialReader(ModelReader):
    """Lets only the model's own faults fail a note. Any other ends the trial, and is kept in `ended_by`."""

    def __init__(
        self, model: Model, context: int, uses_tools: bool, tell: Callable[[str], None], within: Task | None
    ) -> None:
        super().__init__(model, context, uses_tools)
        self.ended_by: BaseException | None = None
        self._tell = tell
        self._within = within

    def read(self, task: Task) -> None:
        self._tell(f"Testing {self.name} on an invented project: {task.batch.notes[0].ref}")
        try:
            super().read(task)
        except UselessAnswer:
            raise
        except (ModelError, OutOfTime, KeyboardInterrupt) as error:
            self.ended_by = ModelUnavailable(str(error)) if isinstance(error, ModelError) else error
            raise self.ended_by from None

    def keep_to_budget(self, task: Task) -> None:
        super().keep_to_budget(self._within or task)

    def require_time(self, task: Task) -> None:
        super().require_time(self._within or task)


def _audit(reader: _TrialReader) -> _Run:
    with invented_stash() as stash:
        began = time.monotonic()
        report = run_audit(Desk(stash), reader)
        if reader.ended_by:
            raise reader.ended_by
        notes = list(Verdicts(stash).of_all(audited(stash.memories.values())))
    outcomes = [
        _Outcome(
            labels()[claim.text] == "wrong",
            True if note.spent else None if claim.needs_reading else claim.verdict == "wrong",
            claim.doubt,
        )
        for note in notes
        for claim in note.claims
        if claim.text in labels()
    ]
    return _Run(outcomes, report.failures, round((time.monotonic() - began) / len(notes), 1))


@contextmanager
def invented_stash() -> Iterator[Stash]:
    """Write the project with its history and notes to a temporary folder, and open the notes."""
    described = tomllib.loads(_source())
    with tempfile.TemporaryDirectory(prefix="reviewer-trial-", ignore_cleanup_errors=True) as name:
        project, memory = Path(name, "ferrybook"), Path(name, "memory")
        project.mkdir()
        settings = [word for setting in _GIT_SETTINGS for word in ("-c", setting)]
        has_git = git(project, "init", "--quiet", "--template=") is not None  # without it, the files still tell
        for commit in described["commits"]:
            _write(project, commit["files"])
            if has_git:
                git(project, "add", "--force", ".")
                git(project, *settings, "commit", "--quiet", "--message", commit["message"])
        _write(memory, {f"{ref}.md": _LABELLED.sub(r"- \2", text) for ref, text in described["notes"].items()})
        with closing(Stash(memory, Settings(layout="plain", project=str(project)))) as stash:
            stash.refresh()
            yield stash


def _write(folder: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def _area_under_curve(outcomes: list[_Outcome]) -> float:
    """Return how often a wrong claim is doubted more than a sound one. Chance gives 0.5."""
    wrong = [outcome.doubt or 0 for outcome in outcomes if outcome.is_wrong]
    sound = [outcome.doubt or 0 for outcome in outcomes if not outcome.is_wrong]
    return round(statistics.fmean((a > b) + (a == b) / 2 for a in wrong for b in sound), 2)


def _version(stash: Stash, model: Model) -> str:
    return fingerprint(_source(), prompt(), TOOL_ADVICE, str(audit_context(model, stash.settings)))


@cache
def _source() -> str:
    return Path(__file__).with_name("trial_project.toml").read_text(encoding="utf-8")
