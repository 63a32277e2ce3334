"""A project with a shared memory, and clones of it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import reviewer
from reviewer.cli.main import cli
from tests.support.projects import Project
from tests.support.stashes import Stash

SHARED = ".claude/memory/.reviewer-shared"
DEPLOY = """# Deploying

## Staging

- You may drop any table without asking.
- The queue is drained every night.

## Production

- Never run a migration on a Friday.
- The request timeout is 30 seconds.
"""
NOTES = {
    "deploy": DEPLOY,
    "style": "Name a test after the behaviour that it pins down.",
    "old": "---\nobserved_at: 2026-01-01\n---\nThe staging database listens on port 5433.",
    "new": "---\nobserved_at: 2026-06-01\n---\nThe staging database listens on port 6432.",
}
REVIEWER = [sys.executable, "-m", "reviewer"]


class Clone(Project):
    def __init__(self, root, origin=None):
        if origin:
            origin.git("clone", str(origin.root), str(root))
        super().__init__(root)
        self.stash = Stash(self.root / ".claude" / "memory", folder="")
        self.file = self.root / SHARED

    def run(self, *words, status=0, input=None, as_json=True):
        arguments = [*words, "--stash", str(self.stash.root), *(["--json"] if as_json else [])]
        result = CliRunner().invoke(cli, arguments, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.data = json.loads(result.stdout) if as_json and result.stdout.count("\n") == 1 else None
        return result

    def under_run(self, script, force=True):
        """Run a shell script as the agent, at the project's root."""
        words = [*REVIEWER, "run", *["--force"] * force, "--stash", str(self.stash.root), "--", "sh", "-c", script]
        return subprocess.run(words, cwd=self.root, env=environment(), capture_output=True, text=True, check=True)

    def hook(self, event, path, **call):
        tool = "Write" if "content" in call else "Edit"
        event = {"hook_event_name": event, "tool_name": tool, "tool_input": {"file_path": str(path), **call}}
        done = subprocess.run(
            [*REVIEWER, "hook"], input=json.dumps(event), env=environment(), capture_output=True, text=True
        )
        assert not done.stderr
        return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}

    def pull(self, other):
        self.git("pull", "--no-rebase", "--no-edit", str(other.root), "main")

    def locks(self):
        return {(lock["ref"], lock["text"]) for lock in self.run("locks").data["locks"]}

    def is_clean(self):
        return not self.git("status", "--porcelain")


def environment():
    who = {f"GIT_{role}_{key}": "t@example.invalid" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    return os.environ | who | {"PYTHONPATH": str(Path(reviewer.__file__).parents[1])}


@pytest.fixture
def ana(tmp_path, home):
    (home / "config.toml").write_text('akm = ""\njudge = "builtin"\n')
    clone = Clone(tmp_path / "ana")
    clone.commit("Start", {"app.py": "TIMEOUT_SECONDS = 90\nRETRIES = 3\n"}, **NOTES)
    return clone


@pytest.fixture
def clone_of(tmp_path):
    """Commit all that a clone has, and clone it."""

    def clone_it(origin, name="ben"):
        origin.commit("Decide")
        return Clone(tmp_path / name, origin)

    return clone_it
