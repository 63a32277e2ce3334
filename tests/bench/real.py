"""Scan real projects. Usage: python -m tests.bench.real PROJECT...

Each PROJECT is a clone with its agent's memory in it. A copy is scanned, as it is and then with planted changes.
Prints one JSON object a line.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from reviewer import Review, Settings
from reviewer.markdown.claims import split_claims
from tests.bench.accuracy import report

MEMORY_FOLDERS = (".claude/agent-memory", ".serena/memories")
LONG_NOTE_BYTES = 3000
PLANTED = 20
NUMBER = re.compile(r"(?<![\w.:/#§-])\d+(?![\w.:/-])")


def plant(review):
    """Change one number in sentences of long notes, and write each as a new note. Returns their sources, by ref."""
    chance, planted = random.Random(0), {}
    claims = [
        (memory.ref, claim.text)
        for memory in review.memories()
        if len(body := review.body(memory)) > LONG_NOTE_BYTES
        for claim in split_claims(body)
        if claim.kind == "sentence" and NUMBER.search(claim.text) and len(claim.text) > 30
    ]
    for number, (ref, text) in enumerate(chance.sample(claims, min(PLANTED, len(claims)))):
        found = chance.choice(list(NUMBER.finditer(text)))
        planted[new := str(Path(ref).with_name(f"planted-{number}"))] = ref
        changed = f"{text[: found.start()]}{int(found[0]) + 7}{text[found.end() :]}\n"
        (review.root / f"{new}.md").write_text(changed, encoding="utf-8")
    return planted


def measure(project):
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(project, Path(scratch, "project"), symlinks=True))
        folder = next(copy / name for name in MEMORY_FOLDERS if (copy / name).is_dir())
        with Review(folder, Settings(judge="builtin")) as review:
            scan = review.scan()
            rules = Counter(f"{each.detector}{'?' * each.unsure}" for each in review.proposals())
            report(f"real {project.name}", notes=scan.memories, held_back=scan.held_back, proposals=rules)
            planted = plant(review)
            review.refresh()
            review.scan()
            conflicts = [set(each.refs) for each in review.proposals() if each.finding.relation == "conflict"]
            found = sum(any({new, old} <= refs for refs in conflicts) for new, old in planted.items())
            report(f"planted {project.name}", planted=len(planted), found=found)


if __name__ == "__main__":
    for name in sys.argv[1:] or sys.exit(__doc__):
        measure(Path(name))
