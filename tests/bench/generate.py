"""Seeded stashes of varied memories: many subjects, every state, and a few conflicts and copies."""

import os
import random
from datetime import date, timedelta

SYLLABLES = "ka ri to mel van dor shi lu ban que zen fo gar nix pa tul ves om bri cay hal jun rek sol wim".split()
KINDS = "service worker importer gateway scheduler dashboard queue index cache pipeline exporter proxy".split()
TAGS = "deploy billing search storage auth mobile ops data alerts docs".split()
CLAIMS = [
    "The {it} listens on port {big}.", "The {it} keeps its logs for {n} days.",
    "Calls to the {it} time out after {n} seconds.",
    "The {it} is owned by the {Name} team.", "Settings of the {it} live in `conf/{name}/{other}.toml`.",
    "Never restart the {it} while {other} is rebuilding.", "The {it} retries a failed batch {n} times.",
    "Run `{name} check --{other}` before changing the {it}.", "The {it} needs {n} GB of memory under load.",
    "Alerts from the {it} go to the {other} channel.", "{Name} found that the {it} stalls when {other} is cold.",
    "The {it} was split out of {other} to isolate failures.", "Schema changes to the {it} need a backfill first.",
    "Customers reach the {it} only through the {other} edge.", "A nightly job compacts the tables of the {it}.",
    "Secrets for the {it} rotate every {n} weeks.", "Tests of the {it} replace {other} with a recorded fake.",
]  # fmt: skip
REASONS = ["since {other} cannot keep up with the {it}.", "as {Name} asked after `{name}_{other}` failed.",
           "which spares the {it} a second pass over {other}."]  # fmt: skip
LOG_LINES = ["Step {n} done, {big} tests pass.", "Fixed `src/{name}/{other}.py` so that the {it} starts cold.",
             "Paging in the {it} is not built yet.", "Related: [[{name}]]."]  # fmt: skip
LONG_AGO = 1_700_000_000  # as the files' time, so that the cache may trust them at once


def generate_long(root, count):
    """Notes shaped like real ones: 3 to 30 KB, most of them small, of facts and a dated work log."""
    chance = random.Random(count)
    names = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(count * 30)]

    def sentence(templates):
        name, other, owner = chance.choices(names, k=3)
        values = {"n": chance.randint(2, 90), "big": chance.randint(1024, 9999), "other": other, "Name": owner.title()}
        return chance.choice(templates).format(it=f"{name} {chance.choice(KINDS)}", name=name, **values)

    for number in range(count):
        size, text = 3000 * 10 ** chance.random() ** 4, f"# Work on {chance.choice(names)}\n"
        while len(text) < size:
            day = date(2026, 12, 1) - timedelta(days=chance.randint(0, 900))
            facts = " ".join(f"{sentence(CLAIMS)[:-1]}, {sentence(REASONS)}" for _ in range(chance.randint(2, 5)))
            text += f"\n## {chance.choice(names).title()} ({day})\n\n{facts}\n\n"
            text += "".join(f"- {sentence(LOG_LINES)}\n" for _ in range(chance.randint(1, 4)))
        path = root / "memories" / f"{chance.choice(TAGS)}/note-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (LONG_AGO, LONG_AGO))


def generate(root, count):
    chance = random.Random(count)

    def word():
        return "".join(chance.choices(SYLLABLES, k=chance.randint(2, 4)))

    def claim(template, name, kind):
        values = {
            "n": chance.randint(2, 90),
            "big": chance.randint(1024, 9999),
            "other": word(),
            "Name": word().title(),
        }
        return template.format(it=f"{name} {kind}", name=name, **values)

    previous = None
    for number in range(count):
        name, kind, templates = word(), chance.choice(KINDS), chance.sample(CLAIMS, chance.choice([1, 1, 2, 2, 3]))
        body, luck, marks = None, chance.random(), ""
        if previous and luck < 0.04:  # the same subject again: a copy, or new values
            name, kind, templates = previous[1:4]
            body = previous[4] if luck < 0.01 else None
        elif previous and luck < 0.12:
            state, key = chance.choice([("superseded", "supersededBy"), ("contradicted", "contradictedBy")])
            marks = f"beliefState: {state}\n{key}:\n  - memory:{previous[0]}\n"
        elif luck < 0.25:
            marks = chance.choice(
                ["captureMode: hot\nbeliefState: asserted\n"] * 3
                + ["beliefState: deprecated\n", "beliefState: archived\n"]
            )
        body = body or "\n".join(claim(template, name, kind) for template in templates)
        ref, tag = f"{chance.choice(TAGS)}{number % 3}/{name}-{kind}-{number}", chance.choice(TAGS)
        day = date(2026, 12, 1) - timedelta(days=chance.randint(0, 900))
        path = root / "memories" / f"{ref}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        header = f"type: memory\ndescription: Notes on the {name} {kind} for {tag}\ntags:\n  - {tag}\n  - {kind}\n"
        header += f"updated: {day}\n"
        path.write_text(f"---\n{header}{marks}---\n{body}\n", encoding="utf-8")
        os.utime(path, (LONG_AGO, LONG_AGO))
        previous = (ref, name, kind, templates, body)
