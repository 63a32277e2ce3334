"""A small repository with an agent's memory in it. Each commit is a day later than the last."""

import os
import subprocess
from datetime import date, timedelta
from pathlib import Path

from tests.support.stashes import Stash


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.stash = Stash(self.root / ".claude" / "memory", folder="")
        self.day = date(2026, 1, 1)
        self.git("init", "--initial-branch=main")

    def git(self, *words):
        who = {"NAME": "test", "EMAIL": "test@example.invalid", "DATE": f"{self.day}T12:00:00Z"}
        given = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        environment = os.environ | given | {"GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(["git", *words], cwd=self.root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """None deletes a file."""
        for path, text in files.items():
            file = self.root / path
            if text is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode())

    def commit(self, subject, files=None, move=None, **notes):
        self.write(files or {})
        for old, new in (move or {}).items():
            os.renames(self.root / old, self.root / new)
        for ref, body in notes.items():
            self.stash.write(ref, f"{body}\n")
        self.day += timedelta(1)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")


def source(name):
    """A file that is like no other."""
    return "".join(f"{name}_{number} = {len(name) * number}\n" for number in range(8))
