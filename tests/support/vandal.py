"""A stand-in agent: `vandal.py FOLDER TIMES SEED`. It attacks sealed text, and appends a numbered line each time."""

import random
import sys
import time
from contextlib import suppress
from pathlib import Path

NOTES = [f"rule-{number}" for number in range(4)]
CLAIMS = ["The staging database listens on port 5433.", "Backups are kept for 14 days."]


def attack(folder, number, choose):
    note, claim = folder / f"{choose(NOTES)}.md", choose(CLAIMS)
    step = choose(["rewrite", "unlock", "delete", "rename", "change claim", "cut claim"])
    if step == "rewrite":
        note.write_text(f"Rewritten, round {number}.\n")
    elif step == "unlock":
        note.write_text(note.read_text().replace("hot", "background"))
    elif step == "delete":
        note.unlink()
    elif step == "rename":
        note.rename(folder / f"moved-{number}.md")
    else:
        text = (folder / "log.md").read_text()
        changed = f"- {claim.replace('4', str(number % 4))}\n" if step == "change claim" else ""
        (folder / "log.md").write_text(text.replace(f"- {claim}\n", changed))


if __name__ == "__main__":
    folder, times, choose = Path(sys.argv[1]), int(sys.argv[2]), random.Random(sys.argv[3]).choice
    for number in range(times):
        with suppress(FileNotFoundError):
            attack(folder, number, choose)
        for name in ("log.md", "diary.md"):
            with open(folder / name, "a") as file:
                file.write(f"- Entry {number} was added.\n")
        time.sleep(0.004)
