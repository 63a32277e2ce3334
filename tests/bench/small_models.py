"""How well a model ranks conflicts above other pairs, asked in three ways.

Usage: python -m tests.bench.small_models DATA HOST MODEL

DATA/eval holds the labelled sets. HOST is an Ollama that has MODEL. Prints one JSON object a line.
"""

import random
import statistics
import sys
from itertools import product
from pathlib import Path

from reviewer import Settings
from reviewer.llm import questions
from reviewer.llm.client import Model
from reviewer.llm.models import choose
from reviewer.llm.prompt import Task
from reviewer.llm.server import OllamaServer
from reviewer.markdown.claims import Claim
from tests.bench.accuracy import report, rows

REAL, STALE = 25, 15  # conflicts, and as many other pairs
NO_EXAMPLES = Task("You are shown two lines from an AI agent's notes. Answer Yes or No.")


def can_both_hold(old, new):
    return questions.Prompt(NO_EXAMPLES, f"A: {old}\nB: {new}\nCan both be true now?", (questions.YES, questions.NO))


WAYS = {  # with the answer that means a conflict
    "is the old one wrong": (questions.outdated, questions.YES),
    "changed, same or both": (questions.repeated, questions.CHANGED),
    "can both be true": (can_both_hold, questions.NO),
}


def worded(text):
    head, _, rest = text.partition("\n")
    heading, claim = (head, rest) if head.startswith("#") and rest else ("", text)
    return questions.worded(Claim(claim.removeprefix("- "), 0, 0, "", heading=heading.lstrip("# ")))


def samples(data):
    """For each set, its conflicts and its other pairs. STALE has no others, so its statements are paired afresh."""
    real, stale = (rows(data / f"eval/pairs-{name}.jsonl") for name in ("real", "stale"))
    draw = random.Random(0).sample
    conflicts = draw([each for each in real if each["relation"] == "conflict"], REAL)
    yield "real", conflicts, draw([each for each in real if each["relation"] != "conflict"], REAL)
    drawn = draw(stale, STALE * 2)
    yield "STALE", drawn[:STALE], [a | {"newer": b["newer"]} for a, b in zip(drawn, drawn[STALE:], strict=False)]


def auc(conflicts, others):
    return statistics.mean((a > b) + (a == b) / 2 for a, b in product(conflicts, others))


def measure(model, way, name, *groups):
    ask, conflict = WAYS[way]
    model.seconds.clear()
    prompts = ([ask(worded(pair["older"]), worded(pair["newer"])) for pair in group] for group in groups)
    odds = [[model.odds(*prompt)[conflict] for prompt in group] for group in prompts]
    report(f"{model.name}, {name}, {way}", auc=round(auc(*odds), 2), seconds=round(statistics.median(model.seconds), 1))


def main(data, host, name):
    settings = Settings(host=host)
    server = OllamaServer(settings)
    model = Model(server, choose(server, name, "completion"), settings, None)
    for way, sample in product(WAYS, samples(Path(data))):
        measure(model, way, *sample)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[3:] else sys.exit(__doc__)
