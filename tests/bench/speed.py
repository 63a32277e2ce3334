"""Measure the installed app against baselines taken in the same run. Linux only.

Usage: python -m tests.bench.speed FOLDER [screen] [list] [scan] [scan-large]

Stashes are generated in FOLDER, and kept for the next run. Prints one Markdown table row per measure.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from rapidfuzz import fuzz, process

from reviewer import Review, Settings
from reviewer.disk.cache import Cache
from reviewer.embeddings.store import Embeddings
from reviewer.scan.report import mark_scanned, scan_signature
from reviewer.stash.notes import load_notes
from reviewer.stash.verifier import Verifier
from reviewer.ui.panes.groups import Groups
from tests.bench.generate import generate
from tests.bench.terminal import STYLES, Terminal

SMALL, MEDIUM, LARGE = 100, 10_000, 100_000
REVIEWER = str(Path(sys.executable).with_name("reviewer"))
ROUNDS = 4  # of 30 keys, so that a p95 is more than the slowest one
CURSOR = "›"
QUERIES = ("gateway", "billing ka", "schedulr")  # the last is mistyped
ONE_LABEL = """
from textual.app import App
from textual.widgets import Label
class Floor(App):
    def compose(self):
        yield Label("painted")
Floor().run()
"""
FRONTMATTER_LOOP = """
import json, pathlib, sys, frontmatter
print(json.dumps([frontmatter.load(p).metadata for p in pathlib.Path(sys.argv[1]).rglob("*.md")], default=str))
"""


def prepare(folder):
    """Point the commands at a config and a data folder in this one, and let Python keep its bytecode, as pip does."""
    folder.mkdir(exist_ok=True)
    (folder / "config.toml").write_text('akm = ""\njudge = "builtin"\n')
    os.environ |= {"REVIEWER_CONFIG": str(folder / "config.toml"), "XDG_DATA_HOME": str(folder / "data")}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def row(measure, value, baseline, unit="ms"):
    print(f"| {measure} | {value:,.1f} {unit} | {baseline:,.1f} {unit} | {value / baseline:.2f}x |", flush=True)


def alone(measure, value, unit):
    print(f"| {measure} | {value:,.0f} {unit} | | |", flush=True)


def duration(call, *words, **options):
    began = time.perf_counter()
    call(*words, **options)
    return (time.perf_counter() - began) * 1000


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


def stash(folder, count, fresh=False):
    root = folder / str(count)
    if not root.exists():
        generate(root, count)
    if fresh:
        shutil.rmtree(root / ".akm", ignore_errors=True)
    return root


def app(root):
    return Terminal(REVIEWER, str(root), "--judge", "builtin")


def one_label():
    with Terminal(sys.executable, "-c", ONE_LABEL) as terminal:
        return terminal.wait_for("painted")


def proposals_tab(count):
    return f"Proposals{STYLES} {STYLES}{count}"


def timed(*command):
    """Milliseconds, and peak megabytes."""
    began = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0 or "check" in command, command
    return (time.perf_counter() - began) * 1000, usage.ru_maxrss / 1024


def start_times(folder, count, fresh):
    """Of the app and of the baseline, taken in turns, since a machine's speed drifts."""

    def once():
        floor = one_label()
        with app(stash(folder, count, fresh)) as terminal:
            return terminal.wait_for(CURSOR), floor

    return map(statistics.median, zip(*(once() for _ in range(7)), strict=True))


def with_proposals(root):
    """Forty conflicts in a scope of their own, so that accepting can be timed without scanning the rest."""
    for number in range(80):
        header = f"scope_run: bench{number // 2}\nupdated: 2026-0{number % 2 + 1}-01"
        (root / f"memories/zz-{number}.md").write_text(f"---\n{header}\n---\nThe port is {number}.\n")
    with Review(root, Settings(judge="builtin", embeddings="lexical")) as review:
        review.stash.memories = {ref: m for ref, m in review.stash.memories.items() if ref.startswith("zz-")}
        review.scan()


def mark_as_scanned(root):
    """Or the app would catch up while its keys are timed."""
    with Review(root) as review:
        mark_scanned(review.stash, scan_signature(review.stash, Verifier(review.stash)))


def undo(terminal, count):
    for _ in range(count):
        terminal.press("u", "Undid")
    terminal.wait_until_idle()


def key_times(root):
    with_proposals(root)
    mark_as_scanned(root)
    with app(root) as terminal:
        terminal.wait_for(CURSOR)
        terminal.wait_until_idle()
        times = {"Cursor key": [terminal.press("j", CURSOR) for _ in range(60)], "Lock": [], "Accept": []}
        for _ in range(ROUNDS):
            for _ in range(30):
                times["Lock"].append(terminal.press("l", "ocked "))
                terminal.press("j", CURSOR)
            undo(terminal, 30)
        terminal.press("2", "supersede")
        for _ in range(ROUNDS):
            for left in range(39, 9, -1):
                terminal.drain()
                terminal.send("a")
                times["Accept"].append(terminal.wait_for_pattern(proposals_tab(rf"{left}\b")))
            undo(terminal, 30)
        terminal.press("1", "sorted by")
        terminal.press("g", CURSOR)
        for _ in range(60):
            terminal.send("j")
            terminal.drain(0)
            time.sleep(1 / 30)
        backlog = terminal.drain(0.5)
        typed = []
        for query in QUERIES:
            terminal.press("/", "beliefState:x")
            for letter in query:
                terminal.drain(0.15)
                terminal.send(letter)
                typed.append(terminal.drain(0.3))
            terminal.press("\x1b", CURSOR)
            terminal.drain(0.3)
        peak = terminal.peak_megabytes()
    for path in root.glob("memories/zz-*.md"):
        path.unlink()
    return {name: p95(each) for name, each in times.items()}, backlog, statistics.median(typed), peak


def screen(folder):
    row("First rows, no cache, 100,000", *start_times(folder, LARGE, fresh=True))
    for count in (MEDIUM, LARGE):
        timed(REVIEWER, "health", "--stash", stash(folder, count))
        row(f"Start to a usable list, {count:,}", *start_times(folder, count, fresh=False))
    large = stash(folder, LARGE)
    small_times, *_ = key_times(stash(folder, SMALL, fresh=True))
    large_times, backlog, typing, peak = key_times(large)
    for name, value in large_times.items():
        row(f"{name} to repaint, p95, 100,000", value, small_times[name])
    alone("Last repaint after a key held for 2 s, 100,000", backlog, "ms")
    with Review(large) as review:
        descriptions = [memory.description for memory in review.memories()]
        groups = Groups(review.stash.memories, set())
    groups.prepare_search()
    typed = [query[:end] for query in QUERIES for end in range(1, len(query) + 1)]
    extract = statistics.median(duration(process.extract, each, descriptions, scorer=fuzz.WRatio) for each in typed)
    matching = [duration(groups.narrowed, each) for each in typed]
    row("Filter keystroke, matching alone, median, 100,000", statistics.median(matching), extract)
    row("Filter keystroke to the last repaint, median, 100,000", typing, extract)
    alone("Filter keystroke, matching alone, slowest", max(matching), "ms")
    alone("Peak memory, browsing 100,000", peak, "MB")
    mark_as_scanned(medium := stash(folder, MEDIUM, fresh=True))
    with app(medium) as terminal:
        terminal.wait_for(CURSOR)
        terminal.wait_until_idle()
        idle = [terminal.press("j", CURSOR) for _ in range(60)]
        terminal.press("S", "Reading claims")
        row("Cursor key during a scan, p95, 10,000", p95([terminal.press("j", CURSOR) for _ in range(60)]), p95(idle))


def listing(folder):
    """In turns with the baseline, too."""

    def once():
        root = stash(folder, MEDIUM, fresh=True)
        os.sync()
        loop = timed(sys.executable, "-c", FRONTMATTER_LOOP, root)[0]
        return loop, *(timed(REVIEWER, "list", "--json", "--stash", root)[0] for _ in range(2))

    loop, first, warm = map(statistics.median, zip(*(once() for _ in range(7)), strict=True))
    row("`list --json`, first ever, 10,000", first, loop)
    row("`list --json`, warm, 10,000", warm, loop)


def scanning(folder, large):
    def scan(root):
        milliseconds, peak = timed(REVIEWER, "scan", "--judge", "builtin", "--stash", root)
        return milliseconds / 1000, peak

    root = stash(folder, MEDIUM, fresh=True)
    first, _ = scan(root)
    with Review(root) as review:
        notes = load_notes(review.stash, [memory for memory in review.memories() if memory.compared])
    began = time.perf_counter()
    Embeddings(Settings(judge="builtin"), Cache(None, "bench")).of_texts(
        [c.text for note in notes for c in note.claims], keep=False
    )
    row("First scan, 10,000", first, time.perf_counter() - began, "s")
    edited = root / f"memories/{notes[-1].ref}.md"
    original = edited.read_bytes()
    edited.write_bytes(original + b"It has 3 replicas.\n")
    row("Rescan after one edit, 10,000", scan(root)[0], first, "s")
    edited.write_bytes(original)
    if large:
        seconds, peak = scan(stash(folder, LARGE, fresh=True))
        row("First scan, 100,000", seconds, first, "s")
        alone("Peak memory, scanning 100,000", peak, "MB")


def main(folder, *parts):
    folder, parts = Path(folder).resolve(), parts or ("screen", "list", "scan-large")
    prepare(folder)
    if "screen" in parts:
        screen(folder)
    if "list" in parts:
        listing(folder)
    if {"scan", "scan-large"} & {*parts}:
        scanning(folder, "scan-large" in parts)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
