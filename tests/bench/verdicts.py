"""Measure the audit's commands and the MCP server with a verdict on every claim. Linux only.

Usage: python -m tests.bench.verdicts FOLDER PROJECT [commands] [growth]

PROJECT is a clone with its agent's memory in it. It is copied to FOLDER. The verdicts are made up, and
quote lines of its code at random. Prints one Markdown table row per measure.
"""

import json
import random
import subprocess
import sys
from itertools import count
from pathlib import Path

from reviewer import Review, Settings
from tests.bench.generate import generate_long
from tests.bench.long_notes import QUESTIONS, SCAN, copied, forget_state, in_turns, runs
from tests.bench.speed import REVIEWER, duration, row, timed

BATCH = 50  # verdicts that a reader submits at once
MOST_AT_ONCE = 20_000
FILES_OF_A_NOTE = 4
SIZES = (100, 1000)  # generated notes
# A child's peak memory starts at its parent's, so a small Python stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def quotable_lines(project):
    """Return the numbers of the lines that can start a quote, by each file of code that has any."""
    found = {}
    for name in subprocess.check_output(["git", "ls-files", "*.py"], cwd=project, text=True).splitlines():
        lines = (project / name).read_text(errors="replace").split("\n")[:-6]
        if numbers := [number for number, line in enumerate(lines, 1) if line.strip()]:
            found[name] = numbers
    return found


def made_up_verdicts(claims, lines):
    """Yield a verdict for each claim: about 56% hold, 40% are records, and 4% are wrong."""
    chance, files, files_of = random.Random(1), list(lines), {}
    for claim in claims:
        path = chance.choice(files_of.setdefault(claim.ref, chance.sample(files, FILES_OF_A_NOTE)))
        line, luck = chance.choice(lines[path]), chance.random()
        evidence = [{"path": path, "line": line, "end": line + 3}]
        if luck < 0.4:
            yield {"id": claim.id, "verdict": "record"}
        elif luck < 0.44:
            yield {"id": claim.id, "verdict": "wrong", "why": "It changed.", "evidence": evidence}
        else:
            yield {"id": claim.id, "verdict": "holds", "evidence": evidence}


def fill(root, project):
    """Give every claim a verdict, and return a batch of them to submit again."""
    forget_state(root)
    with Review(root, Settings(judge="builtin", embeddings="lexical")) as review:
        verdicts = list(made_up_verdicts(review.audit.claims(), quotable_lines(project)))
        for start in range(0, len(verdicts), MOST_AT_ONCE):
            review.audit.submit(verdicts[start : start + MOST_AT_ONCE])
    runs(root, *SCAN)()
    return [verdict for verdict in verdicts[len(verdicts) // 2 :] if "evidence" in verdict][:BATCH]


def audit_commands(folder, batch):
    (folder / "batch.json").write_text(json.dumps(batch))
    return {
        "`audit --next`": ("audit", "--next", "5"),
        f"`submit` of {BATCH} verdicts": ("submit", folder / "batch.json"),
        "`check`": ("check",),
    }


class Server:
    """A running `reviewer mcp`, spoken to as a client would."""

    def __init__(self, root):
        command = (REVIEWER, "mcp", "--stash", root)
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._ids = count()
        client = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def call(self, tool, **arguments):
        result = self._ask("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result

    def close(self):
        self._process.communicate()

    def _ask(self, method, **params):
        self._send(id=next(self._ids), method=method, params=params)
        return json.loads(self._process.stdout.readline())["result"]

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)


def commands(folder, root):
    batch, listing = fill(root, root.parents[1]), runs(root, "list")
    for name, words in audit_commands(folder, batch).items():
        row(f"{name}, with a verdict on every claim", *in_turns(runs(root, *words), listing))
    server, questions = Server(root), iter(QUESTIONS)
    server.call("search_memory", query="warm")
    calls = {
        "next_notes": lambda: server.call("next_notes"),
        "submit_verdicts": lambda: server.call("submit_verdicts", verdicts=batch),
        "search_memory": lambda: server.call("search_memory", query=next(questions)),
    }
    for tool, call in calls.items():
        row(f"`{tool}` of a running `reviewer mcp`", *in_turns(lambda call=call: duration(call), listing))
    server.close()


def cost(*words):
    """Return the least of three times of a command in milliseconds, and its peak memory in megabytes."""
    milliseconds = min(timed(REVIEWER, *words)[0] for _ in range(3))
    return milliseconds, int(subprocess.check_output([sys.executable, "-c", PEAK, REVIEWER, *words])) / 1024


def growth(folder, project):
    """Compare generated notes at two sizes, inside the project so that their verdicts can quote it."""
    results = {}
    for size in SIZES:
        root = project / f"generated-{size}"
        if not root.exists():
            generate_long(root, size)
        for name, words in audit_commands(folder, fill(root, project)).items():
            results.setdefault(name, []).append(cost(*words, "--stash", root))
    for name, (small, large) in results.items():
        row(f"{name}, at ten times the notes", large[0], small[0])
        row("Its peak memory", large[1], small[1], "MB")


def main(folder, project, *parts):
    folder, parts = Path(folder).resolve(), parts or ("commands", "growth")
    root = copied(project, folder)
    if "commands" in parts:
        commands(folder, root)
    if "growth" in parts:
        growth(folder, root.parents[1])


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else sys.exit(__doc__)
