"""Check the set-up, and test the model before it is allowed to judge."""

from dataclasses import dataclass
from typing import NamedTuple

from reviewer.consolidate.akm_queue import program_of
from reviewer.consolidate.embeddings import Embeddings
from reviewer.consolidate.ollama import probe
from reviewer.consolidate.ollama.client import Model
from reviewer.consolidate.ollama.probe import Trial
from reviewer.errors import ModelError
from reviewer.ledger.collection import Collection
from reviewer.memory.visible import counted
from reviewer.progress import Report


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


def examine(collection: Collection, report: Report, again: bool) -> Examination:
    layout, memories = collection.layout, counted(len(collection.memories), "memory", "memories")
    integrity = collection.ledger.value("PRAGMA quick_check(1)")
    embeddings = Embeddings(collection.settings, collection.cache, report)
    embeddings.of_texts(["a test"], keep=False)
    items = [
        Item(
            "stash",
            not collection.read_only,
            f"{collection.folder.root}: {layout.name}, {memories}. {collection.read_only}",
        ),
        Item("ledger", integrity == "ok", f"{collection.ledger.path}: {integrity}"),
        Item("embeddings", not embeddings.notice, embeddings.notice or embeddings.name),
    ]
    if layout.name == "akm":
        program = program_of(collection)
        absent = "Not on the PATH, so its index is not refreshed and its proposals are not shown."
        items.append(
            Item(
                "akm",
                not program or bool(program.version),
                (program.version or "It does not run.") if program else absent,
            )
        )
    if collection.settings.judge == "builtin":
        return Examination(items, None)
    try:
        model = Model(collection.settings, None, report)  # no log: a trial times real calls
        items.append(Item("ollama", True, f"{model.name} at {collection.settings.host}"))
        trial = None if again else probe.kept(collection, model.digest)
        if trial is None:
            trial = probe.run_trial(model, embeddings, report)
            probe.keep(collection, trial)
    except ModelError as error:
        return Examination([*items, Item("ollama", False, f"{error} The built-in judge works without it.")], None)
    role = "It decides what the built-in judge is unsure of." if trial.trusted else "It drafts, but does not judge."
    figures = (
        f"kappa {trial.kappa:.2f} (needs {probe.TRUSTED_FROM}), {trial.order_flips} of {trial.pairs} pairs flip with "
        f"the order, {trial.failed} failed calls, {trial.seconds_per_call:.1f} s a call."
    )
    return Examination([*items, Item("model", True, f"{figures} {role}")], trial)
