"""Measure the judge and the search. Usage: python -m tests.bench.accuracy DATA [-- SCAN OPTIONS]

DATA holds `eval/`, the labelled sets with their `score.py`, and `real-stashes/`, folders of real notes.
`docs/accuracy.md` says where they come from. Nothing in DATA is changed. Prints one JSON object a line.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rapidfuzz import fuzz

from reviewer import Review, Settings
from reviewer.disk.cache import Cache
from reviewer.embeddings.store import Embeddings
from reviewer.markdown.claims import split_claims

# Model-labelled. Whoever reads their errors to tune a rule must write new ones.
UNSEEN_PAIRS = Path(__file__).with_name("pairs-unseen.jsonl")
LONG_NOTE_BYTES = 3000
PLANTED_PER_FOLDER = 20
NUMBER = re.compile(r"(?<![\w.:/#§-])\d+(?![\w.:/-])")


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


def real_folder(folder):
    """Its proposals as it is, then with one number changed in a claim of a long note, written as a new note."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(folder, Path(scratch, "stash"), copy_function=shutil.copyfile))
        for each in (root, *root.glob("*/")):
            each.chmod(0o755)
        review = Review(root, Settings(judge="builtin"))
        review.scan()
        ids = [proposal.id for proposal in review.proposals()]
        calls, same = review.scan().model_calls, [proposal.id for proposal in review.proposals()] == ids
        report(
            f"real {folder.name}",
            notes=len(review.memories()),
            proposals=len(ids),
            rescan_calls=calls,
            rescan_same=same,
        )
        chance, planted = random.Random(0), {}
        claims = [
            (memory.ref, claim.text)
            for memory in review.memories()
            if len(body := review.body(memory)) > LONG_NOTE_BYTES
            for claim in split_claims(body)
            if claim.kind == "sentence" and NUMBER.search(claim.text) and len(claim.text) > 30
        ]
        for number, (ref, text) in enumerate(chance.sample(claims, PLANTED_PER_FOLDER)):
            found = chance.choice(list(NUMBER.finditer(text)))
            changed = f"{text[: found.start()]}{int(found[0]) + 7}{text[found.end() :]}"
            planted[new := f"{ref.rpartition('/')[0]}/planted-{number}"] = ref
            (root / f"{new}.md").write_text(f"{changed}\n", encoding="utf-8")
        review.refresh()
        review.scan()
        conflicts = [set(each.refs) for each in review.proposals() if each.finding.relation == "conflict"]
        retired = {ref for each in review.proposals() for ref in each.retires}
        found = sum({new, old} in conflicts for new, old in planted.items())
        report(
            f"planted {folder.name}",
            planted=len(planted),
            found=found,
            long_notes_retired=len(retired & {*planted.values()}),
        )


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
    for folder in sorted(data.glob("real-stashes/*/")):
        real_folder(folder)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
