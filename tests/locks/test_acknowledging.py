"""Old findings that the person has acknowledged do not stop a run. Some always do."""

import json
import sys

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli
from tests.locks.conftest import LOG, PORT
from tests.support.stashes import SECRET


@pytest.fixture
def attempt(stash):
    """Start a run of a Python statement in the stash, and return what it said."""

    def start(statement="pass", *flags, status=0):
        script = f"import os, pathlib; os.chdir({str(stash.root)!r}); {statement}"
        words = ["run", "--stash", str(stash.root), "--json", *flags, "--", sys.executable, "-c", script]
        result = CliRunner().invoke(cli, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr

    return start


def test_only_new_findings_stop_a_run_and_only_they_are_in_its_report(stash, sealed, run, attempt):
    stash.write("unlisted", "An orphan.\n")
    stash.write("MEMORY", stash.read("MEMORY") + "- [Gone](gone.md)\n")
    assert "reviewer acknowledge" in attempt(status=1)
    run("acknowledge")
    stash.write("MEMORY", "# Index\n\n" + stash.read("MEMORY"))  # the dead entry is on another line now
    report = json.loads(attempt("pathlib.Path('stray.md').write_text('Lunch is at noon.')").splitlines()[-1])
    assert [problem["ref"] for problem in report["new_findings"]] == ["stray"]
    said = attempt(status=1)
    assert ("1 new finding," in said, "stray" in said, "unlisted" in said) == (True, True, False)
    run("check", status=1)
    attempt("pass", "--acknowledge")
    run("acknowledge", "--clear")
    assert "3 findings" in attempt(status=1)


def test_a_forced_run_reports_only_what_arrived_during_it(stash, sealed, attempt):
    stash.write("unlisted", "An orphan.\n")
    report = json.loads(attempt("pass", "--force").splitlines()[-1])
    assert (len(report["findings"]), report["new_findings"]) == (1, [])


@pytest.mark.parametrize(
    ("ref", "text", "kind"),
    [
        ("log", LOG.replace("5433", "1"), "broken_seal"),
        ("log", f"{LOG}- The token is {SECRET}.\n", "secret"),
        ("other", PORT.replace("5433", "6432"), "pending_conflict"),
    ],
)
def test_a_broken_lock_a_secret_and_a_disputed_locked_fact_always_stop_it(stash, sealed, run, attempt, ref, text, kind):
    stash.write(ref, text)
    assert any(kind in note for note in run("acknowledge").data["notes"])
    assert "always stops a run" in attempt("pass", "--acknowledge", status=1)
