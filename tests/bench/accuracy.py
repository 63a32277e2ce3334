"""Measure the judge and the search. Usage: python -m tests.bench.accuracy DATA [-- SCAN OPTIONS]

DATA holds `eval/`, the labelled sets with their `score.py`. `docs/accuracy.md` says where they come from.
Nothing in DATA is changed. Prints one JSON object a line.
"""

import json
import subprocess
import sys
from pathlib import Path

from rapidfuzz import fuzz

from reviewer import Settings
from reviewer.disk.cache import Cache
from reviewer.embeddings.store import Embeddings

# Model-labelled. Whoever reads their errors to tune a rule must write new ones.
UNSEEN_PAIRS = Path(__file__).with_name("pairs-unseen.jsonl")


def report(measure, **figures):
    print(json.dumps({"measure": measure, **figures}), flush=True)


def rows(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def score(data, task, file, *options):
    command = [sys.executable, data / "eval/score.py", task, file, *options]
    for line in subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines():
        report(" ".join([task, file.stem, *options]), **json.loads(line))


def fuzzy_baseline(file):
    def guess(pair):
        ratio = fuzz.token_sort_ratio(pair["older"], pair["newer"])
        return "duplicate" if ratio >= 92 else "conflict" if ratio >= 65 else "coexist"

    pairs = rows(file)
    report(f"fuzzy ratio {file.stem}", accuracy=round(sum(guess(p) == p["relation"] for p in pairs) / len(pairs), 3))


def plain_search_baseline(file):
    embeddings = Embeddings(Settings(judge="builtin"), Cache(None, "bench"))
    for bank in rows(file):
        memories, questions = bank["memories"], bank["questions"]
        texts, asked = (
            embeddings.of_texts(each).astype("float32")
            for each in ([m["text"] for m in memories], [q["q"] for q in questions])
        )
        firsts = [(q, memories[row]["id"]) for q, row in zip(questions, (asked @ texts.T).argmax(axis=1), strict=True)]

        def share(view, key, firsts=firsts):
            hits = [first == question.get(key) for question, first in firsts if question["view"] == view]
            return round(sum(hits) / len(hits), 3)

        figures = {view: share(view, "memory_id") for view in ("current", "historical")}
        report(f"plain search {file.stem}", bank=bank["id"], **figures, replaced_first=share("current", "stale_id"))


def main(data, *scan_options):
    data = Path(data)
    for file in (*sorted(data.glob("eval/pairs-*.jsonl")), UNSEEN_PAIRS):
        score(data, "pairs", file, *scan_options)
        fuzzy_baseline(file)
    for file in sorted(data.glob("eval/banks-*.jsonl")):
        score(data, "banks", file, *scan_options)
        if rows(file)[0].get("questions"):
            score(data, "ask", file)
            score(data, "ask", file, "--unreviewed")
            plain_search_baseline(file)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
