"""The hook and `run` against the real Claude Code, with a scripted model. They skip where it is not installed."""

import json

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli
from tests.locks.conftest import LOG, PORT, RULE
from tests.support.scripted_claude import call, run_scripted
from tests.support.stashes import only

CLAUDE = ["claude", "-p", "go", "--allowedTools", "Read,Write,Edit,Bash"]
DONE = {"text": "Done."}


@pytest.fixture
def session(stash, home, tmp_path, monkeypatch):
    """Run Claude Code in a project whose memory is the stash, with our hook installed as a person would."""
    (project := tmp_path / "app").mkdir()
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"autoMemoryDirectory": str(stash.root)}))
    monkeypatch.chdir(project)
    assert CliRunner().invoke(cli, ["hooks", "install", "--scope", "project"]).exit_code == 0

    def start(*steps, around=()):
        done = run_scripted([*around, *CLAUDE], [*steps, DONE], home=home, cwd=project)
        assert done.returncode == 0, done.stderr
        return done

    return start


def test_an_edit_and_a_write_of_locked_text_are_denied_and_another_edit_goes_through(stash, sealed, session):
    log, rule = str(stash.path("log")), str(stash.path("rule"))
    done = session(
        call("Read", file_path=log),
        call("Read", file_path=rule),
        call("Edit", file_path=log, old_string="5433", new_string="6432"),
        call("Write", file_path=rule, content="Fares are rounded up.\n"),
        call("Edit", file_path=log, old_string="night", new_string="week"),
    )
    (edit, edit_failed), (write, write_failed), (_, other_failed) = done.results[2:]
    assert (edit_failed, PORT in edit, write_failed, RULE in write, other_failed) == (True, True, True, True, False)
    assert (stash.read("log"), RULE in stash.read("rule")) == (LOG.replace("night", "week"), True)
    assert sorted(change.ref for change in sealed.history.changes() if change.stopped == "denied") == ["log", "rule"]


def test_a_shell_write_is_put_back_under_run(stash, sealed, session):
    log = stash.path("log")
    script = (
        f"sed -i s/5433/6432/ {log}; for n in $(seq 900); do grep -q 5433 {log} && break; sleep 0.1; done; cat {log}"
    )
    (tool := log.parents[1] / "app/tidy.sh").write_text(script)
    done = session(call("Bash", command=f"sh {tool}"), around=["reviewer", "run", "--stash", str(stash.root), "--"])
    assert (PORT in only(done.results)[0], stash.read("log"), "put back: log" in done.stderr) == (True, LOG, True)


def test_the_model_is_told_when_it_writes_a_corrected_claim_again(stash, open_review, session):
    open_review().contradict_claim("log", 4, new=PORT.replace("5433", "6432"))
    done = session(call("Write", file_path=str(stash.path("ports")), content=f"{PORT}\n"))
    assert "the user replaced" in done.sent and "6432" in done.sent
    assert "returned_claim" in [problem.kind for problem in open_review().check()]


def test_a_retired_note_is_no_longer_in_what_the_model_is_sent(stash, open_review, session):
    assert "[Rule](rule.md)" in session().sent
    open_review().archive("rule")
    sent = session().sent
    assert ("rule.md" in sent, RULE in sent, "[Log](log.md)" in sent) == (False, False, True)
