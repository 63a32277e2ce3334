"""Locks on instruction files, under the hook and under `run`, and a project that has nothing else."""

import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli
from reviewer.locks.hook import _answer
from tests.instructions.conftest import RULES


def is_denied(file, old, new):
    call = {"file_path": str(file), "old_string": old, "new_string": new}
    reply = _answer(json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": call}).encode())
    return bool(reply) and reply["permissionDecision"] == "deny"


def run_agent(kiln, script, *options):
    command = [sys.executable, "-m", "reviewer", "run", *options, "--", sys.executable, "-c", script]
    return subprocess.run(command, cwd=kiln.root, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def plain(*words, status=0):
    result = CliRunner().invoke(cli, [*words, "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


@pytest.fixture
def alone(kiln, monkeypatch):
    """The project without its memory folder, as the working directory."""
    shutil.rmtree(kiln.root / ".claude")
    kiln.commit("Drop the memory")
    monkeypatch.chdir(kiln.root / "kiln")
    return kiln


@pytest.fixture
def far_away(tmp_path):
    """A stash outside the project."""
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/tone.md").write_text("Keep answers short.\n")
    return tmp_path / "notes"


def test_the_hook_finds_a_lock_wherever_the_stash_is(kiln, open_review, far_away, agents):
    review = open_review(far_away, project=str(kiln.root))
    assert not (kiln.root / ".reviewer.project").exists()
    review.lock_claim("AGENTS.md", 4)
    assert is_denied(agents, "1280", "1400") and not is_denied(agents, "clay", "sand")
    assert [change.stopped for change in review.history.changes()] == ["denied"]
    review.undo()
    assert not is_denied(agents, "1280", "1400") and kiln.git("status", "--porcelain") == ""


def test_a_run_puts_back_the_locked_claim_and_keeps_the_rest(kiln, open_review, agents):
    open_review().lock_claim("AGENTS.md", 4)
    run_agent(kiln, f"open('AGENTS.md', 'w').write({RULES.replace('1280', '1400').replace('clay', 'sand')!r})")
    assert agents.read_text() == RULES.replace("clay", "sand")


def test_a_run_leaves_a_checkout_alone(kiln, open_review, far_away, agents):
    kiln.git("checkout", "-b", "hotter")
    kiln.commit("Hotter", {"AGENTS.md": RULES.replace("1280", "1400")})
    kiln.git("checkout", "main")
    open_review(far_away, project=str(kiln.root)).lock("AGENTS.md")
    script = "import subprocess; subprocess.run(['git', 'checkout', 'hotter'])"
    run_agent(kiln, script, "--stash", str(far_away), "--project", str(kiln.root))
    assert "1400" in agents.read_text() and kiln.git("status", "--porcelain") == ""


def test_a_lock_whose_project_is_not_named_writes_nowhere(kiln, open_review, far_away):
    open_review(far_away, project=str(kiln.root)).lock("AGENTS.md")
    assert "--project" in " ".join(open_review(far_away).notices())
    assert open_review(far_away, project=str(kiln.root)).check(strict=True) == []


def test_a_project_with_only_instructions_opens_and_leaves_no_litter(alone, agents):
    alone.commit("Move", move={"kiln/curves.py": "kiln/firing.py"})
    assert [record["ref"] for record in plain("list")] == ["AGENTS.md"]
    assert [finding["ref"] for finding in plain("check")["warnings"]] == ["AGENTS.md"]
    assert alone.git("status", "--porcelain") == ""
    plain("accept", plain("proposals")[0]["id"])
    assert "kiln/firing.py" in agents.read_text() and not plain("check")["warnings"]


def test_its_lock_outlives_a_deletion_and_a_clean_under_a_run(alone, agents):
    plain("lock", "AGENTS.md")
    run_agent(alone, "import os, subprocess; subprocess.run(['git', 'clean', '-fdx']); os.remove('AGENTS.md')")
    assert agents.read_text() == RULES and is_denied(agents, "clay", "sand")


def test_its_locks_move_to_the_memory_folder_that_the_agent_makes_later(alone, agents):
    plain("lock", "AGENTS.md")
    alone.commit("Remember", MEMORY="- [tone](tone.md) — How to answer", tone="Keep answers short.")
    run_agent(alone, "open('AGENTS.md', 'w').write('Anything goes.')")
    assert agents.read_text() == RULES and is_denied(agents, "clay", "sand")
    plain("unlock", "AGENTS.md")
    assert not is_denied(agents, "clay", "sand")
