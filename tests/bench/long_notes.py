"""Measure the commands on real-shaped notes, against baselines taken in the same run. Linux only.

Usage: python -m tests.bench.long_notes FOLDER PROJECT [first-findings] [first-scan] [commands] [growth]

PROJECT is a clone with its agent's memory in it. It is copied to FOLDER, where notes are generated too.
Prints one Markdown table row per measure.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

from reviewer import Review, Settings
from reviewer.disk.cache import Cache
from reviewer.embeddings.store import Embeddings
from reviewer.stash.notes import load_notes
from tests.bench.generate import generate_long
from tests.bench.real import MEMORY_FOLDERS
from tests.bench.speed import REVIEWER, alone, app, one_label, prepare, proposals_tab, row, timed

ROUNDS = 5
SCAN = ("scan", "--judge", "builtin")
QUESTIONS = (
    "how are tests run",
    "which version is pinned",
    "what blocks a merge",
    "where are logs kept",
    "who reviews",
)


def in_turns(command, baseline):
    """Return the median of each. They take turns, since a machine's speed drifts."""
    return map(statistics.median, zip(*((command(), baseline()) for _ in range(ROUNDS)), strict=True))


def runs(root, *words):
    return lambda: timed(REVIEWER, *words, "--stash", root)[0]


def forget_state(root):
    for name in (".reviewer", ".akm"):
        shutil.rmtree(root / name, ignore_errors=True)


def rescan(name, root):
    note = max(root.rglob("*.md"), key=lambda path: path.stat().st_size)
    original, numbers = note.read_bytes(), count()

    def edit_and_scan():
        note.write_bytes(original + f"\nThe nightly export holds {next(numbers)} batches.\n".encode())
        return runs(root, *SCAN)()

    row(f"Rescan after one edit, {name}", *in_turns(edit_and_scan, runs(root, "list")))
    note.write_bytes(original)


def rescan_after_commit(root):
    project, numbers = root.parents[1], count()

    def git(*words):
        author = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "core.hooksPath=/dev/null")
        return subprocess.check_output(["git", *author, *words], cwd=project, text=True).strip()

    source = git("ls-files", "*.py").splitlines()[0]

    def commit_and_scan():
        with (project / source).open("a") as file:
            file.write(f"\nBATCHES = {next(numbers)}\n")
        git("add", source)
        tree = git("write-tree", "--missing-ok")  # `git commit` refuses a clone that lacks a blob
        git("update-ref", "HEAD", git("commit-tree", tree, "-p", "HEAD", "-m", "Set the batches"))
        return runs(root, *SCAN)()

    runs(root, *SCAN)()
    row("Rescan after one commit to the code", *in_turns(commit_and_scan, runs(root, "list")))


def commands(folder, root):
    for flag in ("--version", "--help"):
        row(
            f"`{flag}`",
            *in_turns(lambda flag=flag: timed(REVIEWER, flag)[0], lambda: timed(sys.executable, "-c", "")[0]),
        )
    for words in (SCAN, ("ask", "warm"), ("proposals", "--json")):
        runs(root, *words)()
    questions, listing = iter(QUESTIONS), runs(root, "list")
    row("`ask`, warm, a new question", *in_turns(lambda: runs(root, "ask", next(questions))(), listing))
    row("`check` with nothing changed", *in_turns(runs(root, "check"), listing))
    row("`proposals --json`", *in_turns(runs(root, "proposals", "--json"), listing))
    rescan("the real folder", root)
    rescan_after_commit(root)
    for size in (100, 200):
        runs(small := generated(folder, size), *SCAN)()
        rescan(f"{size} generated notes", small)


def first_findings(root):
    def once():
        forget_state(root)
        with app(root) as terminal:
            return terminal.wait_for_pattern(proposals_tab("[1-9]"), 600)

    row("First findings on screen, never opened", *in_turns(once, one_label))


def first_scan(root):
    forget_state(root)
    seconds = runs(root, *SCAN)() / 1000
    with Review(root) as review:
        texts = [claim.text for note in load_notes(review.stash, review.memories()) for claim in note.claims]
    began = time.perf_counter()
    Embeddings(Settings(judge="builtin"), Cache(None, "bench")).of_texts(texts, keep=False)
    row("First scan, `verify` included", seconds, time.perf_counter() - began, "s")


def growth(folder):
    """Compare processor time, since the two runs are minutes apart."""

    def scan(size):
        root, before = generated(folder, size), os.times()
        peak, after = timed(REVIEWER, *SCAN, "--stash", root)[1], os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system, peak

    (small, _), (large, peak) = scan(1000), scan(10_000)
    row("First scan, 10,000 generated notes", large, small, "s")
    alone("Its peak memory", peak, "MB")


def generated(folder, size):
    root = folder / f"long-{size}"
    if not root.exists():
        generate_long(root, size)
    forget_state(root)
    return root


def copied(project, folder):
    """Copy a project into the folder, unless it is there, and return its memory folder."""
    prepare(folder)
    copy = folder / Path(project).name
    if not copy.exists():
        shutil.copytree(project, copy, symlinks=True)
    return next(copy / name for name in MEMORY_FOLDERS if (copy / name).is_dir())


def main(folder, project, *parts):
    folder, parts = Path(folder).resolve(), parts or ("first-findings", "first-scan", "commands", "growth")
    root = copied(project, folder)
    if "first-findings" in parts:
        first_findings(root)
    if "first-scan" in parts:
        first_scan(root)
    if "commands" in parts:
        commands(folder, root)
    if "growth" in parts:
        growth(folder)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else sys.exit(__doc__)
