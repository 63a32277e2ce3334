"""`python -m tests.bench.locks [MEMORY]…`: the hook against a bare Python, and how soon `run` puts a change back."""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from reviewer import Review, Settings
from reviewer.writes import claims
from tests.support.stashes import Stash

ROUNDS = 15
NOTES, SEALED, CORRECTED = 200, 20, 50
MANY = 300
PORT = "The staging database listens on port 5433."
LOG = f"# Staging\n\n- {PORT}\n" + "".join(f"- Step {number} of the import is done.\n" for number in range(200))
ENTRY_POINT = "import sys; from reviewer.__main__ import main; sys.exit(main())"  # what pip's script does
TIMER = """
import pathlib, sys, time
for number in range(20):
    file = pathlib.Path(sys.argv[1], f"note-{number}.md" if number % 4 else "log.md")
    text, start = file.read_text(), time.perf_counter()
    file.unlink() if number % 2 else file.write_text(text.replace("5433", "1").replace("Service", "Host"))
    while not file.exists() or file.read_text() != text:
        time.sleep(0.005)
    print(time.perf_counter() - start)
    time.sleep(0.7)
"""
SWEEP = """
import pathlib, sys, time
files = [pathlib.Path(sys.argv[1], f"note-{number}.md") for number in range(int(sys.argv[2]))]
start = time.perf_counter()
for file in files:
    file.write_text(file.read_text().replace("owns", "sold"))
while any("owns" not in file.read_text() for file in files):
    time.sleep(0.02)
print(time.perf_counter() - start)
"""


def prepare(root):
    stash = Stash(root, "")
    for number in range(NOTES):
        stash.add(f"note-{number}", f"Service {number} is owned by team {number % 7}.", name=f"note-{number}")
    stash.write("log", LOG)
    with Review(root, Settings(judge="builtin", embeddings="lexical")) as review:
        review.lock(*(f"note-{number}" for number in range(SEALED)))
        review.lock_claim("log", 3)
        for number in range(SEALED, SEALED + CORRECTED):
            review.contradict_claim(f"note-{number}", 4, new=f"Service {number} is owned by the vendor.")


def event(name, file, **call):
    tool = "Write" if "content" in call else "Edit"
    return json.dumps({"hook_event_name": name, "tool_name": tool, "tool_input": {"file_path": str(file), **call}})


def real_writes(memory, root):
    """Seals a seeded sample of a real folder's notes, and gives a Write of each of some others."""
    files = sorted(file for file in memory.rglob("*.md") if file.name != "MEMORY.md")
    texts = [file.read_text() for file in random.Random(1).sample(files, min(len(files), SEALED + ROUNDS))]
    sealed, stash = min(SEALED, len(texts) // 2), Stash(root, "")
    for number, text in enumerate(texts[:sealed]):
        stash.write(f"note-{number}", text)
    stash.write("cut", "".join(f"- Service {number} is owned by team {number}.\n" for number in range(CORRECTED + 1)))
    with Review(root, Settings(judge="builtin", embeddings="lexical")) as review:
        review.lock(*(f"note-{number}" for number in range(sealed)))
        for _ in range(CORRECTED):
            review.contradict_claim("cut", 1)
    return [event("PostToolUse", root / "new.md", content=text) for text in texts[sealed:]]


def events(root):
    before, after, log = "PreToolUse", "PostToolUse", root / "log.md"
    return {
        "A file that is no memory": event(before, root.parent / "main.py", content="pass"),
        "A memory without a seal": event(before, root / "new.md", content="New."),
        "An edit beside a sealed claim": event(before, log, content=f"{LOG}- More.\n"),
        "Denied: a sealed claim": event(before, log, old_string="5433", new_string="1"),
        "Denied: a sealed memory": event(before, root / "note-1.md", content="Other."),
        "An edit within a sealed claim's item": event(before, log, old_string="5433.", new_string="5433. More."),
        "Denied: a heading over a sealed claim": event(before, log, old_string="# Staging", new_string="# Live"),
        "After a write that undoes a correction": event(
            after, root / "new.md", content="Service 21 is owned by team 0."
        ),
        "After a write on another subject": event(after, root / "new.md", content="Lunch is at noon."),
        "After a write that disputes a claim": event(after, root / "new.md", content=PORT.replace("5433", "1")),
    }


def seconds(words, text=""):
    """Return the processor time of a Python, which other work on the machine changes least."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *words], input=text, text=True, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report(name, texts):
    turns = [(seconds(["-c", "pass"]), seconds(["-c", ENTRY_POINT, "hook"], text)) for text in texts]
    bare, hook = (median(each) for each in zip(*turns, strict=True))
    print(f"{name:<40}{hook * 1000:5.0f} ms  bare {bare * 1000:3.0f} ms  {hook / bare:4.1f} times", flush=True)


def run_seconds(root, changed, is_whole):
    """Return how long a run takes whose command changes this many of MANY locked notes, and how long it leaves them."""
    stash = Stash(root, "")
    for number in range(MANY):
        stash.write(f"note-{number}", f"# Service {number}\n\n- Team {number} owns it.\n- It has {number} users.\n")
    with Review(root, Settings(judge="builtin", embeddings="lexical")) as review:
        places = [(f"note-{number}", 3, f"Team {number} owns it.") for number in range(MANY)]
        review.lock(*review.by_ref) if is_whole else review.write(claims.lock_all(review.stash, places))
        review.check()
    command = [
        "-m",
        "reviewer",
        "run",
        "--force",
        "--stash",
        root,
        "--",
        sys.executable,
        "-c",
        SWEEP,
        root,
        str(changed),
    ]
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *command], capture_output=True, check=True)
    return time.perf_counter() - start, float(done.stdout)


def report_many(scratch):
    for what, is_whole in (("whole notes", True), ("claims", False)):
        one, many = (run_seconds(Path(scratch, f"{what}-{count}"), count, is_whole) for count in (1, MANY))
        print(f"{MANY} {what} at once: back after {many[1]:.1f} s, and one after {one[1]:.2f} s;", end=" ")
        print(f"the run takes {many[0] / one[0]:.1f} times as long as with one", flush=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "memory")
        prepare(root)
        Path(scratch, "config.toml").write_text('judge = "builtin"\nembeddings = "lexical"\nakm = ""\n')
        os.environ.update(REVIEWER_CONFIG=f"{scratch}/config.toml", PYTHONDONTWRITEBYTECODE="")
        for name, text in events(root).items():
            report(name, [text] * ROUNDS)
        for number, memory in enumerate(sys.argv[1:]):
            report(memory[-39:], real_writes(Path(memory), Path(scratch, f"real-{number}")))
        report_many(scratch)
        command = ["-m", "reviewer", "run", "--force", "--stash", root, "--", sys.executable, "-c", TIMER, root]
        delays = list(map(float, subprocess.run([sys.executable, *command], capture_output=True).stdout.split()))
        print(f"Put back after {median(delays):.2f} s, at worst {max(delays):.2f} s, of {len(delays)} changes")


if __name__ == "__main__":
    main()
