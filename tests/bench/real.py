"""Scan real projects. Usage: python -m tests.bench.real PROJECT...

Each PROJECT is a clone with its agent's memory in it. A copy is scanned.
Prints one JSON object a line.
"""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from reviewer import Review, Settings
from tests.bench.accuracy import report

MEMORY_FOLDERS = (".claude/agent-memory", ".serena/memories")


def measure(project):
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(project, Path(scratch, "project"), symlinks=True))
        folder = next(copy / name for name in MEMORY_FOLDERS if (copy / name).is_dir())
        with Review(folder, Settings(judge="builtin")) as review:
            scan = review.scan()
            rules = Counter(f"{each.detector}{'?' * each.unsure}" for each in review.proposals())
            report(f"real {project.name}", notes=scan.memories, held_back=scan.held_back, proposals=rules)


if __name__ == "__main__":
    for name in sys.argv[1:] or sys.exit(__doc__):
        measure(Path(name))
