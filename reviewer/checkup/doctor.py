"""Check the set-up, and test the model before it is allowed to judge."""

from dataclasses import dataclass
from typing import NamedTuple

from reviewer.embeddings.store import Embeddings
from reviewer.errors import ModelError
from reviewer.judges.ollama import probe
from reviewer.judges.ollama.client import Model
from reviewer.judges.ollama.probe import Trial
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
        model = Model(stash.settings, None, report)  # no log: a trial times real calls
        items.append(Item("ollama", True, f"{model.name} at {stash.settings.host}"))
        trial = None if again else probe.kept(stash, model.digest)
        if trial is None:
            trial = probe.run_trial(model, embeddings, report)
            probe.keep(stash, trial)
    except ModelError as error:
        return Examination([*items, Item("ollama", False, f"{error} The built-in judge works without it.")], None)
    role = "It decides what the built-in judge is unsure of." if trial.trusted else "It drafts, but does not judge."
    figures = (
        f"kappa {trial.kappa:.2f} (needs {probe.TRUSTED_FROM}), {trial.order_flips} of {trial.pairs} pairs flip with "
        f"the order, {trial.failed} failed calls, {trial.seconds_per_call:.1f} s a call."
    )
    return Examination([*items, Item("model", True, f"{figures} {role}")], trial)
