"""Time `reviewer verify`, first and again, on a copy of a repository that holds its agent's memory.

Usage: python -m tests.bench.verify REPOSITORY MEMORY

MEMORY is the stash's folder inside REPOSITORY, such as `.serena/memories`.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
MEASURES = ("First, with no ledger and no cache", "Again", "After an edit to one note")


def verify(stash):
    """Seconds on the clock and of processor time, git's included; and what it found."""
    began, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run([sys.executable, "-m", "reviewer", "verify", "--json", "--stash", stash], capture_output=True)
    return (time.perf_counter() - began, sum(os.times()[2:4]) - used), json.loads(done.stdout)


def one_round(stash):
    shutil.rmtree(stash / ".reviewer", ignore_errors=True)
    first, found = verify(stash)
    again, found_again = verify(stash)
    assert found == found_again
    stale = (stash / f"{citation['ref']}.md" for citation in found)  # an instruction file is not in the stash
    note = next(filter(Path.exists, stale), None) or next(stash.rglob("*.md"))
    note.write_bytes(note.read_bytes() + b"\n")
    return first, again, verify(stash)[0]


def main(repository, memory):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(repository, Path(scratch, "copy"), symlinks=True)
        rounds = [one_round(copy / memory) for _ in range(ROUNDS)]
    for measure, times in zip(MEASURES, zip(*rounds, strict=True), strict=True):
        clock, processor = map(statistics.median, zip(*times, strict=True))
        print(f"| {measure} | {clock:.2f} s | {processor:.2f} s |")


if __name__ == "__main__":
    main(*sys.argv[1:])
