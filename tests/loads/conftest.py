import json
import re

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli


def note(name, text):
    return f"---\nname: {name}\ndescription: On {name}\nmetadata:\n  type: project\n---\n\n{text}\n"


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())


def auto_memory(home, folder):
    """Return where Claude Code keeps the memory of a session that was started in this folder."""
    return home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder)) / "memory"


@pytest.fixture
def at_top(project, monkeypatch):
    """Run a command at the top of the project, as a new process would, and return its JSON."""
    project.stash.root.rmdir()
    project.stash.root.parent.rmdir()
    monkeypatch.chdir(project.root)

    def run(*words, as_json=True):
        result = CliRunner().invoke(cli, [*map(str, words), *["--json"] * as_json], catch_exceptions=False)
        assert result.exit_code == 0 or words[0] == "check", result.output
        return json.loads(result.stdout) if as_json else result.stdout

    return run
