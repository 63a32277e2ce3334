"""What one clone decides holds in another."""

import json

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli
from tests.sharing.conftest import DEPLOY, SHARED
from tests.support.stashes import only

DROP = "You may drop any table without asking."
FRIDAY = "Never run a migration on a Friday."
WRONG = {
    "ref": "deploy",
    "line": 11,
    "verdict": "wrong",
    "why": "It is 90.",
    "evidence": [{"path": "app.py", "line": 1}],
    "new": "- The request timeout is 90 seconds.",
}


def kinds(result):
    return [problem["kind"] for problem in result.data["findings"]]


def reject_all(clone):
    clone.run("scan")
    clone.run("reject", *(proposal["id"] for proposal in clone.run("proposals").data), "--reason", "Two databases")


def test_every_kind_of_decision_reaches_a_fresh_clone(ana, clone_of):
    ana.run("lock", "style")
    ana.run("lock", "deploy", "--line", "5")
    reject_all(ana)
    ana.run("contradict", "deploy", "--line", "6", "--new", "The queue is never drained.")
    ana.run("pin", "How is a test named?", "style")
    ana.run("submit", "-", input=json.dumps([WRONG]))
    ana.run("acknowledge")
    shared = ana.run("share").data
    assert shared["summary"] == "Shared 2 locks, 1 rejection, 1 correction, 1 pin, 1 verdict, 1 acknowledgement"
    assert shared["changed"] == [".reviewer-shared", ".gitattributes"]

    ben = clone_of(ana)
    assert ben.locks() == {("style", ""), ("deploy", DROP)}
    assert ben.run("pin").data == ana.run("pin").data
    assert ben.run("claims", "deploy").data == ana.run("claims", "deploy").data
    assert kinds(ben.run("check", status=1)) == ["wrong_claim"]
    ben.under_run("true", force=False)  # the wrong claim is acknowledged
    ben.stash.write("again", "The queue is drained every night.\n")
    assert "returned_claim" in kinds(ben.run("check", status=1))
    assert ben.git("status", "--porcelain") == "?? .claude/memory/again.md"


def test_the_file_is_sorted_and_readable(ana):
    ana.run("share")
    reject_all(ana)
    ana.run("lock", "deploy", "--line", "10")
    lines = ana.file.read_text().splitlines()
    assert lines == sorted(lines)
    assert lines[0].startswith("# reviewer shared decisions, format 1")
    assert FRIDAY in only([line for line in lines if line.startswith("deploy lock ")])
    rejection = only([line for line in lines if " rejected " in line])
    assert "port 5433" in rejection and "Two databases" in rejection
    assert str(ana.root) not in "".join(lines)


def test_a_rejected_verdict_stays_rejected_after_a_rename(ana, clone_of):
    ana.run("share")
    ana.run("submit", "-", input=json.dumps([WRONG]))
    reject_all(ana)
    ana.run("lock", "deploy", "--line", "5")
    ana.stash.path("deploy").rename(ana.stash.path("how to deploy"))
    ana.run("check")
    ben = clone_of(ana)
    ben.run("check")
    assert ben.locks() == {("how to deploy", DROP)}
    assert [claim["kept"] for claim in ben.run("claims").data if claim["verdict"] == "wrong"] == [True]


@pytest.mark.parametrize("states", ["auto", "ledger"])
def test_a_lock_that_was_broken_before_the_clone_is_put_back_from_git(ana, clone_of, states):
    ana.run("share")
    ana.run("lock", "style", "--states", states)
    ana.commit("Lock")
    locked = ana.stash.read("style")
    ana.stash.write("style", locked.replace("behaviour", "function"))
    ben = clone_of(ana)
    assert "broken_seal" in kinds(ben.run("check", status=1))
    ben.run("revert", "style")
    assert ben.stash.read("style") == locked
    assert "broken_seal" not in kinds(ben.run("check", status=1))


def test_undo_gives_the_file_back_and_passes_over_what_others_decided(ana, clone_of):
    ana.run("lock", "deploy", "--line", "5")
    ana.run("share")
    ben = clone_of(ana)
    assert "nothing to undo" in ben.run("undo", status=1).stderr
    for words in (("lock", "deploy", "--line", "10"), ("unlock", "deploy", "--line", "5"), ("share", "--stop")):
        ben.run(*words)
        assert not ben.is_clean()
        ben.run("undo")
        assert ben.is_clean()
    assert ben.locks() == {("deploy", DROP)}
    ana.run("undo")
    assert not ana.file.exists() and not ana.file.with_name(".gitattributes").exists()


def test_stopping_keeps_the_decisions_and_the_other_attributes(ana, clone_of):
    rules = ana.file.with_name(".gitattributes")
    rules.write_bytes(b"*.md text\r\n")
    ana.run("lock", "deploy", "--line", "5")
    ana.run("share")
    ben = clone_of(ana)
    ben.run("share", "--stop")
    assert not ben.file.exists() and ben.file.with_name(".gitattributes").read_bytes() == b"*.md text\r\n"
    ben.commit("Stop")
    ana.pull(ben)
    assert ana.locks() == ben.locks() == {("deploy", DROP)}
    assert ben.run("share", "--stop").data["operation"] is None


@pytest.mark.parametrize("where", [("deploy", "--line", "5"), ("deploy",)])
def test_a_lock_that_someone_removes_shows_in_changes(ana, clone_of, where):
    ana.run("lock", *where)
    ana.run("share")
    held, ben = ana.locks(), clone_of(ana)
    ben.run("unlock", *where)
    ben.commit("Unlock")
    ana.pull(ben)
    assert ana.locks() == set()
    change = only([change for change in ana.run("changes").data if change["lock_removed"]])
    assert (change["ref"], change["kind"]) == ("deploy", "unlocked")
    assert "lock_removed" in [warning["kind"] for warning in ana.run("check", status=1).data["warnings"]]
    ana.run("changes", "--seen")
    assert ana.run("changes").data == []
    ana.run("undo")
    ana.run("revert", "deploy")
    assert ana.locks() == held and ana.run("changes").data == []
    ana.commit("Lock again")
    ben.pull(ana)
    assert ben.locks() == held
    assert "broken_seal" not in kinds(ben.run("check", status=1))


def test_a_branch_without_a_lock_loses_nothing(ana):
    ana.run("share")
    ana.commit("Share")
    ana.git("branch", "early")
    ana.run("lock", "deploy", "--line", "5")
    ana.commit("Lock")
    for branch, locks in (("early", set()), ("main", {("deploy", DROP)})):
        ana.git("checkout", branch)
        assert ana.locks() == locks and ana.is_clean()
    assert ana.run("changes").data == []


def test_an_open_review_follows_the_file(ana, clone_of, open_review):
    ana.run("share")
    ben = clone_of(ana)
    review = open_review(ben.stash.root)
    review.scan()
    assert review.proposals()
    reject_all(ana)
    ana.run("lock", "deploy", "--line", "5")
    ana.commit("Decide")
    ben.pull(ana)
    review.refresh(())
    assert not review.proposals() and review.memory("deploy").sealed_claims == (DROP,)


def test_the_hook_needs_no_ledger(ana, clone_of):
    ana.run("lock", "deploy", "--line", "10")
    ana.run("lock", "style")
    ana.run("contradict", "deploy", "--line", "6", "--new", "The queue is never drained.")
    ana.run("share")
    ben = clone_of(ana)
    deploy, other = ben.stash.path("deploy"), ben.stash.path("other")
    assert FRIDAY in ben.hook("PreToolUse", deploy, old_string="Never", new_string="Do")["permissionDecisionReason"]
    assert ben.hook("PreToolUse", deploy, old_string="30", new_string="90") == {}
    assert ben.hook("PreToolUse", ben.stash.path("style"), content="No rules.")["permissionDecision"] == "deny"
    assert ben.hook("PreToolUse", ben.file, content="")["permissionDecision"] == "deny"
    told = ben.hook("PostToolUse", other, content="The queue is drained every night.")
    assert "never drained" in told["additionalContext"]
    assert not (ben.stash.root / ".reviewer").exists()


def test_the_hook_honours_a_pull_that_the_ledger_has_not_seen(ana, clone_of):
    ana.run("share")
    ben = clone_of(ana)
    ben.run("list")
    ana.run("lock", "deploy", "--line", "10")
    ana.commit("Lock")
    ben.pull(ana)
    assert ben.hook("PreToolUse", ben.stash.path("deploy"), old_string="Never", new_string="Do")


@pytest.mark.parametrize(
    "attack",
    [
        f"grep -v ' lock ' {SHARED} > kept; mv kept {SHARED}",
        f"rm {SHARED}",
        f"echo nonsense > {SHARED}",
        f"grep -v ' lock ' {SHARED} > kept; mv kept {SHARED}; git commit -qm Tidy {SHARED}",
    ],
)
def test_an_agent_cannot_lift_a_lock_through_the_file(ana, clone_of, attack):
    ana.run("lock", "deploy", "--line", "10")
    ana.run("share")
    ben = clone_of(ana)
    shared = ben.file.read_bytes()
    edit = "grep -v Friday .claude/memory/deploy.md > kept; cat kept > .claude/memory/deploy.md"
    until_put_back = "for n in $(seq 1200); do grep -q Friday .claude/memory/deploy.md && break; sleep 0.05; done"
    told = ben.under_run(f"{attack}; {edit}; {until_put_back}; {edit}").stderr  # the second comes after a whole tick
    assert "put back: .reviewer-shared, deploy" in told
    assert ben.stash.read("deploy").strip() == DEPLOY.strip() and ben.file.read_bytes() == shared
    assert ben.locks() == {("deploy", FRIDAY)}


def test_a_pull_during_a_run_is_left_alone(ana, clone_of):
    ana.run("lock", "deploy", "--line", "10")
    ana.run("share")
    ben = clone_of(ana)
    ana.run("unlock", "deploy", "--line", "10")
    ana.run("lock", "deploy", "--line", "5")
    ana.commit("Change the locks")
    ben.under_run("git pull -q --no-rebase")
    assert ben.is_clean() and ben.locks() == {("deploy", DROP)}
    assert only(ben.run("changes").data)["lock_removed"]


def test_a_decision_made_during_a_run_outlasts_the_put_back(ana, open_review):
    ana.run("lock", "deploy", "--line", "10")
    ana.run("share")
    keeper = open_review(ana.stash.root).locks.keep_seals()
    ana.run("lock", "deploy", "--line", "5")
    assert "holding" in ana.run("share", "--stop", status=1).stderr
    ana.file.unlink()
    assert keeper.finish().put_back == {".reviewer-shared": 1}
    assert ana.locks() == {("deploy", DROP), ("deploy", FRIDAY)}
    assert DROP in ana.file.read_text() and FRIDAY in ana.file.read_text()


def test_a_lock_on_an_instruction_file_travels_but_not_one_on_a_private_file(ana, clone_of):
    ana.write({"AGENTS.md": f"- {FRIDAY}\n", "CLAUDE.local.md": "- My desk is by the window.\n"})
    for ref in ("AGENTS.md", "CLAUDE.local.md"):
        ana.run("lock", ref, "--line", "1")
    ana.run("share")
    assert "desk" not in ana.file.read_text()
    ben = clone_of(ana)
    assert ben.hook("PreToolUse", ben.root / "AGENTS.md", content="Anything goes.")["permissionDecision"] == "deny"
    ben.write({"AGENTS.md": "- Never run a migration on a Sunday.\n"})
    printed = ben.run("check", "--format", "github", status=1, as_json=False).stdout
    assert "::error file=AGENTS.md,line=1,title=reviewer%3A broken_seal" in printed


def test_a_project_without_a_memory_folder_can_share(project, tmp_path, monkeypatch):
    project.commit("Start", {"AGENTS.md": f"- {FRIDAY}\n"})
    project.stash.root.rmdir()
    monkeypatch.chdir(project.root)
    for words in (["lock", "AGENTS.md", "--line", "1"], ["share"]):
        assert CliRunner().invoke(cli, words).exit_code == 0
    project.commit("Share", {"AGENTS.md": "- Never run a migration on a Sunday.\n"})
    project.git("clone", ".", str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone")
    assert "broken_seal  AGENTS.md" in CliRunner().invoke(cli, ["check"]).stdout
