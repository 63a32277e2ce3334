"""How many outdated claims reach the worklist. Usage: python -m tests.bench.worklist PAIRS.jsonl PROJECT...

Each PROJECT is a clone with its agent's memory in it. In a copy of that memory, each conflict of PAIRS that came from
it is put back: each claim into its file, under its heading. A stand-in model then answers from the labels.
Prints one JSON object a line.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rapidfuzz import fuzz

from reviewer import Review, Settings
from reviewer.markdown.claims import flat
from tests.bench.accuracy import report
from tests.bench.real import MEMORY_FOLDERS
from tests.support.ollama_stub import OllamaStub, asked, saying


def split(text):
    """Its heading, and the rest."""
    head, _, rest = text.partition("\n")
    return (head, rest) if head.startswith("#") and rest else ("", text)


def put_back(path, text):
    heading, claim = split(text)
    body = path.read_text(encoding="utf-8") if path.exists() else ""
    if flat(claim) not in flat(body):
        at = body.find(f"{heading}\n") + len(heading) if heading and f"{heading}\n" in body else None
        body = f"{body}\n\n{heading}\n\n{claim}\n" if at is None else f"{body[:at]}\n\n{claim}\n{body[at:]}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(body, encoding="utf-8")


def is_part(claim, text):
    claim = flat(re.sub(r"^(\[.*?\] )?(\((to do|done)\) )?", "", claim).replace("**", ""))
    return len(claim) > 10 and fuzz.partial_ratio(claim, flat(split(text)[1].replace("**", ""))) > 99


def joins(texts, pair):
    older, newer = ({text for text in texts if is_part(text, pair[side])} for side in ("older", "newer"))
    return any(a != b for a in older for b in newer)


def came_from(project, pair):
    commit = pair["origin"].partition("@")[2].partition(":")[0]
    return not subprocess.run(["git", "-C", project, "cat-file", "-e", commit], capture_output=True).returncode


def measure(project, pairs, apart):
    """With `apart`, each outdated claim stands in another note than its correction."""
    name = next(each for each in MEMORY_FOLDERS if (project / each).is_dir())
    stub = OllamaStub()

    def from_labels(request):
        return saying("Changed" if any(joins(asked(request), pair) for pair in pairs) else "Both")(request)

    stub.reply = from_labels
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(project / name, Path(scratch, name)))
        for pair in pairs:
            older, newer = (Path(scratch, pair[key].partition(":")[2]) for key in ("origin_older", "origin"))
            others = [each for each in sorted(newer.parent.glob("*.md")) if each != newer and each.name != "MEMORY.md"]
            put_back(newer, pair["newer"])
            put_back(others[int(pair["id"][-4:], 16) % len(others)] if apart and others else older, pair["older"])
        with Review(folder, Settings(judge="ollama", host=stub.host)) as review:
            questions = [[each.text for each in question.passages] for question in review.findings.questions()]
            reached = [pair for pair in pairs if any(joins(texts, pair) for texts in questions)]
            notes = review.scan().memories
            proposals = [[each.text for each in proposal.finding.evidence] for proposal in review.proposals()]
    stub.stop()
    proposed = [pair for pair in pairs if any(joins(texts, pair) for texts in proposals)]
    counts = {"put_back": len(pairs), "reached": len(reached), "of_those_proposed": sum(p in proposed for p in reached)}
    report(f"{project.name}{' apart' * apart}", notes=notes, questions=len(questions), **counts, proposed=len(proposed))
    return [pair for pair in pairs if pair not in reached]


if __name__ == "__main__":
    file, *projects = sys.argv[1:] or sys.exit(__doc__)
    every = [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]
    for each in map(Path, projects):
        own = [pair for pair in every if pair["relation"] == "conflict" and came_from(each, pair)]
        for apart in (False, True):
            measure(each, own, apart)
