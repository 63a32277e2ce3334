"""`check` for a CI service and for pre-commit."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import reviewer
from reviewer.cli.main import cli
from tests.sharing.test_travel import WRONG

PASSWORD = "Zx81Kq77LmPw"


def sarif(clone, *words, status=1):
    return json.loads(clone.run("check", "--format", "sarif", *words, status=status, as_json=False).stdout)


def test_annotations_name_the_file_and_line_and_escape_text(ana, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    ana.stash.path("deploy").rename(ana.stash.path("a,b"))
    ana.run("submit", "-", input=json.dumps([WRONG | {"ref": "a,b", "why": "It is 300% of that."}]))
    lines = ana.run("check", "--format", "github", status=1, as_json=False).stdout.splitlines()
    (wrong,) = [line for line in lines if "wrong_claim" in line]
    assert wrong.startswith("::error file=.claude/memory/a%2Cb.md,line=11,title=reviewer%3A wrong_claim::Line 11")
    assert wrong.endswith("It is 300%25 of that.")
    assert [line for line in lines if line.startswith("::error file=.claude/memory/old.md,line=4,")]
    assert lines[-1] == "2 errors."
    assert "    .claude/memory/a,b.md:11: error: wrong_claim" in summary.read_text()


def test_sarif_has_what_github_needs_and_follows_a_moved_line(ana):
    ana.stash.write("two words", f"The admin password is {PASSWORD}.\n\nSee [that](gone.md).\n")
    log = sarif(ana)
    (run,) = log["runs"]
    assert log["version"] == "2.1.0" and PASSWORD not in json.dumps(log)
    rules = run["tool"]["driver"]["rules"]
    assert all(rule[part]["text"] for rule in rules for part in ("shortDescription", "fullDescription", "help"))
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in run["results"])

    def dead_link(log):
        (result,) = [result for result in log["runs"][0]["results"] if result["ruleId"] == "dead_link"]
        place = result["locations"][0]["physicalLocation"]
        assert place["artifactLocation"]["uri"] == ".claude/memory/two%20words.md"
        return result["level"], place["region"]["startLine"], result["partialFingerprints"]["primaryLocationLineHash"]

    level, line, fingerprint = dead_link(log)
    assert (level, line) == ("warning", 3)
    ana.stash.write("two words", "# Notes\n\n" + ana.stash.read("two words"))
    assert dead_link(sarif(ana, "--strict")) == ("error", 5, fingerprint)


def test_a_clean_stash_gives_an_empty_run(ana):
    ana.stash.path("old").unlink()
    assert sarif(ana, status=0)["runs"][0]["results"] == []
    assert ana.run("check", "--format", "json", as_json=False).stdout == ana.run("check").stdout
    assert "Leave one out" in ana.run("check", "--format", "sarif", status=2).stderr


@pytest.mark.parametrize("words", [["--all", "--format", "sarif"], None])
def test_it_finds_the_stash_from_the_root_of_the_repository(ana, monkeypatch, words):
    """Without `words`, it runs the command that pre-commit would."""
    manifest = (Path(reviewer.__file__).parents[1] / ".pre-commit-hooks.yaml").read_text()
    entry = shlex.split(manifest.partition("entry:")[2].splitlines()[0])
    monkeypatch.chdir(ana.root)
    result = CliRunner().invoke(cli, ["check", *words] if words else entry[1:], catch_exceptions=False)
    assert result.exit_code == 1 and "pending_conflict" in result.stdout
    assert ana.is_clean()


@pytest.mark.parametrize(("where", "line"), [(("--line", "10"), 10), ((), 14)])
def test_a_broken_lock_is_annotated_where_it_was_edited(ana, clone_of, where, line):
    ana.run("lock", "deploy", *where)
    ana.run("share")
    ana.commit("Lock")
    ana.stash.write("deploy", ana.stash.read("deploy").replace("a Friday", "a Sunday"))
    printed = clone_of(ana).run("check", "--format", "github", status=1, as_json=False).stdout
    assert ana.stash.read("deploy").splitlines()[line - 1].endswith("Sunday.")
    assert f"deploy.md,line={line},title=reviewer%3A broken_seal" in printed


def test_since_names_a_lock_that_a_branch_removed_but_not_one_that_moved(ana, clone_of):
    ana.run("lock", "deploy", "--line", "10")
    ana.run("lock", "style", "--line", "1")
    ana.run("share")
    base = ana.commit("Lock")
    ana.run("unlock", "deploy", "--line", "10")
    ana.stash.path("style").rename(ana.stash.path("naming"))
    ana.run("list")
    found = clone_of(ana).run("check", "--since", base, status=1).data["findings"]
    assert [problem["ref"] for problem in found if problem["kind"] == "broken_seal"] == ["deploy"]
