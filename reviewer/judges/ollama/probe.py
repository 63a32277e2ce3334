"""Measure a model before trusting it to judge: Cohen's kappa on a probe set, in both orders."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from reviewer.embeddings.store import Embeddings
from reviewer.errors import ModelError, ModelUnavailable, Refused, cause_of
from reviewer.judges.ollama.client import Model
from reviewer.judges.ollama.judge import ModelJudge
from reviewer.judges.rules.judge import BuiltinJudge
from reviewer.markdown.document import parse_document
from reviewer.memory.digests import fingerprint
from reviewer.memory.summary import summarise
from reviewer.progress import Report
from reviewer.stash.notes import attach_vectors, note_of
from reviewer.stash.stash import Stash

TRUSTED_FROM = 0.6


@dataclass(frozen=True)
class Trial:
    model: str
    digest: str
    pairs: int
    kappa: float
    accuracy: float
    order_flips: int
    failed: int
    seconds_per_call: float

    @property
    def trusted(self) -> bool:
        return self.kappa >= TRUSTED_FROM


def run_trial(model: Model, embeddings: Embeddings, report: Report) -> Trial:
    probes = json.loads(Path(__file__).with_name("probes.json").read_text(encoding="utf-8"))
    cases = [(label, texts) for label in ("conflict", "duplicate", "coexist") for texts in probes[label]]
    judge = ModelJudge(model, BuiltinJudge(embeddings))
    answers: list[tuple[str, str]] = []
    flips, began = 0, time.monotonic()
    for number, (label, texts) in enumerate(cases):
        report(f"Testing {model.name}", number, len(cases))
        notes = [note_of(summarise("probe", text.encode()), parse_document(text)) for text in texts]
        attach_vectors(embeddings, notes)
        for a, b in (notes, reversed(notes)):
            try:
                relation = judge.ask(a, b).relation
                answers.append((label, relation if relation in ("conflict", "duplicate") else "coexist"))
            except ModelUnavailable:
                raise
            except ModelError:
                answers.append((label, "failed"))
        flips += answers[-1] != answers[-2]
    return Trial(
        model.name,
        model.digest,
        len(cases),
        round(kappa(answers), 3),
        round(sum(truth == said for truth, said in answers) / len(answers), 3),
        flips,
        sum(said == "failed" for _, said in answers),
        round((time.monotonic() - began) / max(model.calls, 1), 2),
    )


def kappa(answers: Sequence[tuple[str, str]]) -> float:
    """Agreement beyond chance: 1 is perfect, and one answer to everything scores 0."""
    truths, said = Counter(truth for truth, _ in answers), Counter(answer for _, answer in answers)
    chance = sum(truths[label] * said[label] for label in truths) / len(answers) ** 2
    return (sum(truth == answer for truth, answer in answers) / len(answers) - chance) / (1 - chance)


def keep(stash: Stash, trial: Trial) -> None:
    place = _place(stash, trial.digest)
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_text(json.dumps(asdict(trial)), encoding="utf-8")
    except OSError as error:
        raise Refused(
            f"{place}: the result cannot be kept: {cause_of(error)}. Check the folder's permissions."
        ) from None


def kept(stash: Stash, digest: str) -> Trial | None:
    with suppress(OSError, ValueError, TypeError):
        return Trial(**json.loads(_place(stash, digest).read_text(encoding="utf-8")))
    return None


def _place(stash: Stash, digest: str) -> Path:
    return Path(stash.settings.probe_folder or stash.state_folder) / f"trial-{fingerprint(digest)}.json"
