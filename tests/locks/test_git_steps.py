"""What git does to sealed files during a run is left alone, and reported."""

import subprocess

import pytest

from tests.locks.conftest import LOG, PORT, RULE


@pytest.fixture
def git(stash):
    def run(*words, ok=True):
        who = ("-c", "user.name=Ada", "-c", "user.email=ada@example.invalid", "-c", "core.editor=true")
        done = subprocess.run(["git", *who, *words], cwd=stash.root.parent, capture_output=True, text=True)
        assert (done.returncode == 0) == ok, done.stderr
        return done.stdout

    run("init", "-q", "-b", "main")
    (stash.root.parent / ".gitignore").write_text("/*\n!/memory\n")
    run("commit", "-q", "--allow-empty", "-m", "start")
    run("branch", "empty")
    run("add", "memory")
    run("commit", "-qm", "notes")
    run("checkout", "-qb", "other")
    stash.write("log", LOG.replace("5433", "6432"))
    run("commit", "-qam", "another port")
    run("checkout", "-q", "main")
    return run


@pytest.fixture
def during_run(git, sealed):
    """Take steps with a tick after each, and return the report. The locks are committed first unless told."""

    def run(*steps, commit_first=True):
        if commit_first:
            git("commit", "-qam", "lock")
        keeper = sealed.locks.keep_seals()
        try:
            for step in steps:
                git(*step.split()) if isinstance(step, str) else step()
                keeper.tick()
        finally:
            report = keeper.finish()
        return report

    return run


@pytest.mark.parametrize(
    "steps",
    [
        ("checkout empty", "checkout main"),
        ("checkout other", "checkout empty", "checkout main"),
        ("merge --no-commit other", "merge --abort"),
        ("reset --hard other", "reset --hard ORIG_HEAD"),
    ],
)
def test_a_step_there_and_back_leaves_no_trace(stash, git, during_run, steps):
    report = during_run(*steps)
    assert (report.put_back, report.by_git, report.broken, git("status", "--porcelain")) == ({}, [], {}, "")


def test_a_stash_takes_an_uncommitted_lock_and_an_untracked_note_and_brings_them_back(stash, sealed, during_run):
    stash.write("new", "Kept.\n")
    sealed.refresh()
    sealed.lock("new")
    before = stash.snapshot()
    report = during_run("stash -u", "stash pop", commit_first=False)
    assert (report.put_back, report.by_git, stash.snapshot()) == ({}, [], before)


@pytest.mark.parametrize("step", ["merge other", "rebase other", "pull --no-rebase . other", "cherry-pick other"])
def test_what_a_step_does_to_a_lock_is_reported_and_can_be_restored(stash, git, sealed, during_run, step):
    report = during_run(step)
    assert (report.put_back, report.by_git, report.broken, git("status", "--porcelain")) == ({}, ["log"], {}, "")
    sealed.history.revert(next(change for change in sealed.history.changes() if change.seal_broken))
    assert stash.read("log") == LOG


def test_a_conflict_in_a_sealed_file_is_the_agents_to_resolve(stash, git, sealed, during_run):
    stash.write("log", LOG.replace("platform", "data"))
    report = during_run(
        lambda: git("merge", "other", ok=False),
        lambda: stash.write("log", LOG.replace("5433", "6432")),
        "commit -qam merged",
    )
    assert (report.put_back, report.by_git) == ({}, ["log"])


def test_other_locks_still_hold_while_one_is_left_to_git(stash, during_run):
    report = during_run(
        "merge other",
        lambda: stash.write("log", stash.read("log") + "- More.\n"),
        lambda: stash.write("rule", "Anything.\n"),
    )
    assert (report.put_back, report.by_git, RULE in stash.read("rule")) == ({"rule": 1}, ["log"], True)


@pytest.mark.parametrize("words", [("add", "memory"), ("commit", "-qam", "mine")])
def test_the_agent_cannot_lift_a_lock_by_staging_or_committing_its_edit(stash, git, during_run, words):
    def edit():
        stash.write("log", LOG.replace("5433", "1"))
        stash.path("rule").unlink()
        git(*words)

    report = during_run(edit, "diff --quiet")
    assert (report.by_git, PORT in stash.read("log"), RULE in stash.read("rule")) == ([], True, True)


def test_an_edit_that_only_gives_the_committed_text_is_put_back(stash, git, sealed, during_run):
    unlocked = git("show", "HEAD:memory/rule.md")
    assert during_run(lambda: stash.write("rule", unlocked), commit_first=False).put_back == {"rule": 1}
