"""Opening a 200 KB note, and searching the text of 1,000 long ones, against a cursor key in the same run.

Usage: python -m tests.bench.reading FOLDER
"""

import os
import sys
from pathlib import Path

from tests.bench.generate import LONG_AGO, generate_long
from tests.bench.speed import CURSOR, app, mark_as_scanned, p95, prepare, row

NOTES, BIG = 1000, 200_000
QUERIES = ("gateway", "stalls when", "backfill", "recorded fake", "rotate every")


def stash_with_big_note(folder):
    """The big one sorts first, and is made of the others' text."""
    root = folder / "reading"
    if not root.exists():
        generate_long(root, NOTES)
        notes = sorted(root.rglob("*.md"))
        text = "\n".join(path.read_text() for path in notes[:200])[:BIG]
        (big := notes[0].with_name("0-big.md")).write_text(text)
        os.utime(big, (LONG_AGO, LONG_AGO))
    mark_as_scanned(root)
    return root


def main(folder):
    folder = Path(folder).resolve()
    prepare(folder)
    with app(stash_with_big_note(folder)) as terminal:
        terminal.wait_for("Nothing waits", timeout=120)
        terminal.wait_until_idle()
        cursor, opening, answered, settled = [], [], [], []
        for query in QUERIES:
            for _ in range(12):
                opening.append(terminal.press("\r", "▌"))
                terminal.press("\x1b[D", CURSOR)
            cursor += [terminal.press(key, CURSOR) for key in "j" * 12 + "k" * 12]
            terminal.press("/", "beliefState:x")
            for letter in query:
                terminal.drain(0.15)
                if letter == " ":  # it changes no row
                    terminal.send(letter)
                    continue
                answered.append(terminal.press(letter, CURSOR))
                settled.append(max(answered[-1], terminal.drain(0.2)))
            terminal.press("\x1b", CURSOR)
            terminal.drain(0.3)
            terminal.send("gj")
            terminal.drain(0.3)
    row("Opening a 200 KB note, p95", p95(opening), p95(cursor))
    row("Search keystroke over 1,000 long notes, to its rows, p95", p95(answered), p95(cursor))
    row("The same, to the last repaint, p95", p95(settled), p95(cursor))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
