"""Check the set-up, and test the model before it is allowed to judge."""

from dataclasses import dataclass
from typing import NamedTuple

from reviewer.embeddings.store import Embeddings
from reviewer.errors import ModelError, ModelMissing
from reviewer.llm import trust
from reviewer.llm.selection import connect
from reviewer.llm.trial import run_trial
from reviewer.llm.trust import TASKS, TRUSTED_FROM, Skill, Trial
from reviewer.progress import Report
from reviewer.stash.stash import Stash
from reviewer.text.visible import counted


class Item(NamedTuple):
    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Examination:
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
        trial = None if again else trust.kept(stash, model.digest)
        if trial is None:
            trial = run_trial(model, report)
            trust.keep(stash, trial)
    except ModelError as error:
        failure = Item("ollama", False, f"{error} The built-in judge works without it.")
        return Examination([*items, failure], None, error.model if isinstance(error, ModelMissing) else "")
    figures = f"{trial.seconds_per_call:.1f} s a question, {counted(trial.failed, 'useless answer')}."
    skills = (Item(task, True, _verdict(task, skill)) for task, skill in trial.skills.items())
    return Examination([*items, Item("model", True, figures), *skills], trial)


def _verdict(task: str, skill: Skill) -> str:
    measure = "faithful share" if task == trust.DRAFTS else "kappa"
    figure = f"{measure} {skill.score:.2f} (needs {TRUSTED_FROM})"
    return f"{'Earned' if skill.earned else 'Not earned'}: {TASKS[task]}; {figure}."
