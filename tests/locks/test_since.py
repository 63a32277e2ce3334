import shutil
import subprocess

import pytest

from tests.support.stashes import Stash, only


@pytest.fixture
def stash(tmp_path):
    """In a subfolder of a repository, with no ledger."""
    store = Stash(tmp_path / "app/notes")
    for ref in ("edited", "unlocked", "deleted", "restated", "stamped", "moved"):
        store.add(ref, f"The {ref} one.", hot=True)
    store.add("open", "Not hot.")
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path / "app", check=True, capture_output=True)
    return store


def test_what_was_hot_at_a_commit_counts_as_sealed(stash, run):
    stash.add("edited", "Something else.", hot=True)
    stash.add("unlocked", "The unlocked one.")
    stash.add("restated", "The restated one.", hot=True, state="archived")
    stash.add("stamped", "The stamped one.\r", hot=True, updated="2026-12-02")
    stash.add("open", "Changed freely.")
    stash.path("deleted").unlink()
    stash.path("moved").rename(stash.path("elsewhere"))
    findings = run("check", "--since", "HEAD", status=1).data["findings"]
    assert [(finding["kind"], finding["ref"], finding["message"].split()[-1]) for finding in findings] == [
        ("broken_seal", ref, f"{ref}.") for ref in ("deleted", "edited", "restated", "unlocked")
    ]
    run("check")


def test_a_seal_that_the_ledger_has_too_is_named_once(stash, run):
    run("lock", "edited")
    stash.add("edited", "Something else.", hot=True)
    assert only(run("check", "--since", "HEAD", status=1).data["findings"])["ref"] == "edited"


def test_an_unknown_commit_or_no_repository_is_bad_usage(stash, run):
    for revision in ("HEAD~5", "--all", ""):
        assert "no commit" in run("check", f"--since={revision}", status=2).stderr
    shutil.rmtree(stash.root.parent / ".git")
    assert "not in a git repository" in run("check", "--since", "HEAD", status=2).stderr
