"""Check the set-up, and test the model before it is allowed to judge."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from reviewer.embeddings.store import Embeddings
from reviewer.errors import ModelError, ModelMissing
from reviewer.llm import trust
from reviewer.llm.client import Model
from reviewer.llm.models import better_model
from reviewer.llm.selection import connect
from reviewer.llm.trial import run_trial
from reviewer.llm.trust import TASKS, TRUSTED_FROM, AuditTrial, Skill, Trial
from reviewer.progress import Report
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted


class Item(NamedTuple):
    """One line of the doctor's report."""

    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Examination:
    """The doctor's report on the set-up, with the result of the model's trial."""

    items: list[Item]
    trial: Trial | None
    to_pull: str = ""  # the model that the server lacks

    @property
    def ok(self) -> bool:
        return all(item.ok for item in self.items)


def examine(stash: Stash, report: Report, again: bool) -> Examination:
    host, memories = stash.host, counted(len(stash.memories), "memory", "memories")
    integrity = stash.ledger.integrity()
    embeddings = Embeddings(stash.settings, stash.cache, report)
    embeddings.of_texts(["a test"], keep=False)
    items = [
        Item(
            "stash",
            not stash.read_only,
            f"{stash.folder.root}: {host.name}, {memories}. {stash.read_only}",
        ),
        Item("ledger", integrity == "ok", f"{stash.ledger.path}: {integrity}"),
        Item("embeddings", not embeddings.notice, embeddings.notice or embeddings.name),
    ]
    if host.name == "akm":
        program = host.program
        absent = "Not on the PATH, so its index is not refreshed and its proposals are not shown."
        items.append(
            Item(
                "akm",
                not program or bool(program.version),
                (program.version or "It does not run.") if program else absent,
            )
        )
    if caution := host.caution_on_locks():
        items.append(Item("locks", True, caution))
    if stash.settings.judge == "builtin":
        return Examination(items, None)
    try:
        model = connect(stash, report, logged=not (again or stash.read_only))
        items.append(Item("ollama", True, f"{model.name} at {model.server.host}"))
        trial, audit = _trials(stash, model, report, again)
    except ModelError as error:
        failure = Item("ollama", False, f"{error} The built-in judge works without it.")
        return Examination([*items, failure], None, error.model if isinstance(error, ModelMissing) else "")
    pace = f"A note took it {_duration(audit.seconds_per_note)} in the trial; real notes are longer, and take longer."
    items += [
        Item("model", True, f"{trial.seconds_per_call:.1f} s a question, {counted(trial.failed, 'useless answer')}."),
        Item("audit", True, f"{_what_it_may_do(audit)} {pace}"),
        *(Item(task, True, _verdict(task, skill)) for task, skill in trial.skills.items()),
    ]
    if better := better_model(model.server, model.installed, audit.passed):
        where = "fits in this machine's memory" if model.server.is_local else "needs a server with the memory for it"
        items.append(Item("advice", True, f"{better} should audit better, and {where}. Run `ollama pull {better}`."))
    # Reading long notes and reading commits were tasks of their own once, and their keys stay in the JSON.
    skills = {**trial.skills, **dict.fromkeys(("long", "commits"), Skill(audit.kappa))}
    return Examination(items, replace(trial, skills=skills))


def _trials(stash: Stash, model: Model, report: Report, again: bool) -> tuple[Trial, AuditTrial]:
    """Return the model's trial results for a scan and for an audit. Stored ones are used, unless `again`."""
    from reviewer.local_reader import trial as audit_trial

    trial = None if again else trust.kept(stash, model.digest)
    if trial is None:
        trial = run_trial(model, report)
        trust.keep(stash, trial)
    audit = None if again else audit_trial.kept(stash, model)
    return trial, audit or audit_trial.hold(stash, model, lambda stage: report(stage, 0, 0))


def _what_it_may_do(audit: AuditTrial) -> str:
    score = (
        f"In the trial it found {audit.found} of {audit.wrong} wrong claims, and flagged {audit.false_alarms} of "
        f"{audit.sound} sound ones."
    )
    if audit.unanswered:
        score += f" It left {audit.unanswered} without a verdict."
    if audit.failures:
        score += f" It failed on {counted(len(audit.failures), 'note')}, such as {audit.failures[0]}"
    if audit.passed:
        return f"It may audit notes and propose corrections. {score}"
    order = f"It put a wrong claim before a sound one in {audit.ranking or 0:.0%} of pairs; a guess gets 50%."
    cause = score if audit.calls_tools else "It cannot call tools."
    return f"It gives no verdicts, and only says which claims to look at first. {cause} {order}"


def _duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"


def _verdict(task: str, skill: Skill) -> str:
    measure = "faithful share" if task == trust.DRAFTS else "kappa"
    figure = f"{measure} {skill.score:.2f} (needs {TRUSTED_FROM})"
    return f"{'Earned' if skill.earned else 'Not earned'}: {TASKS[task]}; {figure}."
