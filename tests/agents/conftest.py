import json
import sys
import textwrap

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli

WRONG = {
    "ref": "pool",
    "line": 1,
    "verdict": "wrong",
    "why": "The pool now holds 20.",
    "evidence": [{"path": "src/db.py", "line": 1}],
    "new": "- The pool holds 20 connections.",
}
HOLDS = {"ref": "pool", "line": 2, "verdict": "holds", "evidence": [{"path": "src/db.py", "line": 2}]}


@pytest.fixture
def shop(project):
    """A project with one note, whose first claim is wrong and whose second holds."""
    files = {"src/db.py": "POOL_SIZE = 20\nTIMEOUT = 5\n", ".gitignore": "keys/\n"}
    project.commit("Enlarge the pool", files, pool="- The pool holds 10 connections.\n- A query times out after 5 s.")
    return project


@pytest.fixture
def in_shop(shop):
    """Run a command on the shop's memory, check its exit code, and return the result with its JSON as `data`."""

    def run_it(*words, status=0):
        result = CliRunner().invoke(cli, [*words, "--stash", str(shop.stash.root), "--json"], catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.data = json.loads(result.stdout) if result.stdout else None
        return result

    return run_it


@pytest.fixture
def verdicts(in_shop):
    return lambda: [claim["verdict"] for claim in in_shop("claims", "pool").data]


@pytest.fixture
def stand_in(tmp_path, home):
    """Configure an agent that is a Python script. It has `prompt`, and the folder `here` for its marks."""

    def configure(source, name="mine", arguments=(), **keys):
        script = tmp_path / f"{name}.py"
        preamble = (
            "import json, os, subprocess, sys, time\nfrom pathlib import Path\nprompt = sys.stdin.read()\n"
            f"here, WRONG, HOLDS = Path({str(tmp_path)!r}), {WRONG!r}, {HOLDS!r}\n(here / 'started').touch()\n"
        )
        script.write_text(preamble + textwrap.dedent(source))
        table = {"command": [sys.executable, str(script), *arguments], **keys}
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
        (home / "config.toml").write_text(f'akm = ""\n[agents.{name}]\n{lines}')

    return configure


def files_of(project):
    """Return every file of a project with its content, but for git's state and ours."""
    paths = (path for path in project.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if not {".git", ".reviewer"} & set(path.parts)}
