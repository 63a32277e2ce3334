"""Evidence is checked when it is submitted, and a verdict lasts as long as it does."""

import pytest

from tests.audit.conftest import CONFIG, POOL, SIZE, TIMEOUT, holds, refusal, take, verdicts, wrong

DAY = 86_400


def test_we_cut_the_quote_and_record_who_read_at_which_commit(review, project):
    take(review, holds(7, {**TIMEOUT, "text": "made up"}, why="It is set there.", colour="blue"))
    record = review.audit.claims("pool")[1].record()
    assert record["evidence"] == [{"path": "app/config.py", "line": 4, "end": 4, "text": "TIMEOUT_SECONDS = 30"}]
    assert (record["verdict"], record["by"], record["why"]) == ("holds", "tester", "It is set there.")
    assert record["commit"] == project.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("evidence", "reason"),
    [
        ({"path": "config.py", "line": 1}, "Did you mean app/config.py?"),
        ({"path": "app/config.py", "line": 40}, "has 9 lines"),
        ({"path": "app/config.py", "line": 4, "end": 40}, "has 9 lines"),
        ({"path": "app/config.py", "line": 4, "end": 2}, "before its first line"),
        ({"path": "app/config.py", "line": 2}, "blank"),
        ({"path": "app/config.py", "line": 0}, "line number"),
        ({"path": "app/config.py"}, "no `line`"),
        ({"path": "app", "line": 1}, "is a folder"),
        ({"path": ".env", "line": 1}, "ignored"),
        ({"path": ".git/config", "line": 1}, "ignored"),
        ({"path": "../beside.txt", "line": 1}, "outside the project"),
        ({"path": "link.txt", "line": 1}, "is a link"),
        ({"path": "logo.bin", "line": 1}, "not a text file"),
        ({"path": ".claude/memory/pool.md", "line": 6}, "no evidence for itself"),
        ({"ref": "pool", "line": 6}, "no evidence for itself"),
        ({"ref": "nowhere", "line": 1}, "no one memory"),
        ({"commit": "abcdef12"}, "has no commit"),
        ({"commit": "--all"}, "not a commit's id"),
        ({"absent": "POOL_SIZE"}, "has it at app/config.py:3"),
        ({"absent": "connect()"}, "has it at app/config.py:8"),
        ({"absent": "app/config.py"}, "has it at app/config.py"),
        ({"absent": ".env"}, "git ignores it"),
        ({"absent": "POOL_SIZE in the config"}, "is a phrase"),
        ({"absent": "POOL_SIZE", "in": "lib"}, "no file or folder lib"),
        ({"line": 3}, "names no place"),
        ("app/config.py:3", "is an object"),
    ],
)
def test_a_place_that_is_no_evidence_is_refused_with_the_reason(review, project, evidence, reason):
    project.write({".env": "A=1\n", "../beside.txt": "text\n", "logo.bin": "\0\1\2"})
    (project.root / "link.txt").symlink_to(project.root.parent / "beside.txt")
    assert reason in refusal(review, holds(7, evidence))
    assert verdicts(review)[7] == "unread"


def test_holds_and_wrong_need_evidence_and_the_others_do_not(review):
    assert "needs evidence" in refusal(review, {"ref": "pool", "line": 6, "verdict": "wrong"})
    assert "needs evidence" in refusal(review, {"ref": "pool", "line": 6, "verdict": "holds", "evidence": []})
    take(review, *({"ref": "pool", "line": n, "verdict": word} for n, word in ((7, "record"), (8, "uncheckable"))))
    assert verdicts(review) == {6: "unread", 7: "record", 8: "uncheckable", 12: "unread"}


@pytest.mark.parametrize(
    "files",
    [
        {"CHANGES.md": "`oldName` is gone.\n"},
        {"app/a.ts": "/*\n oldName did this\n*/\nrun(); // not oldName\n"},
        {"app/a.py": 'def run():\n    """Unlike oldName."""\n'},
        {"app/a.py": "oldNames = new_oldName\n"},
        {"tasks.unknown": "# oldName\n"},
        {"build/a.js": "oldName()\n"},
    ],
)
def test_comments_prose_and_ignored_files_do_not_have_a_name(review, project, files):
    project.write(files)
    take(review, wrong(12, "", {"absent": "oldName"}))
    assert verdicts(review)[12] == "wrong"


@pytest.mark.parametrize("files", [{"a.py": 'url = "http://x/#" + oldName\n'}, {"a.c": "#define oldName 1\n"}])
def test_a_verdict_on_an_absent_name_is_due_once_the_code_has_it(review, project, files):
    take(review, wrong(12, "", {"absent": "oldName"}))
    assert review.audit.total().wrong == 1
    project.write(files)
    assert verdicts(review)[12] == "due"
    assert (review.audit.total().wrong, review.audit.total().due) == (0, 1)


def test_a_name_may_be_absent_from_one_folder(review, project):
    project.write({"web/page.js": "draw()\n"})
    take(review, wrong(12, "", {"absent": "POOL_SIZE", "in": "web/"}))


def test_only_a_commit_of_this_branch_is_evidence(review, project):
    first = project.git("rev-parse", "HEAD")
    project.git("switch", "--create", "side")
    side = project.commit("Try something")
    project.git("switch", "main")
    assert "not part of the checked-out branch" in refusal(review, holds(7, {"commit": side}))
    take(review, holds(7, {"commit": first[:7]}))
    assert review.audit.claims("pool")[1].evidence[0].subject == "Connect through a pool"


@pytest.mark.parametrize(
    ("files", "verdict", "place"),
    [
        ({"app/config.py": "import os\n\n" + CONFIG}, "holds", "app/config.py:6"),
        ({"app/config.py": CONFIG.replace("\n", "\r\n")}, "holds", "app/config.py:4"),
        ({"app/config.py": CONFIG.replace("= 20", "= 25")}, "holds", "app/config.py:4"),
        ({"app/config.py": None, "core/config.py": CONFIG}, "holds", "core/config.py:4"),
        ({"app/config.py": CONFIG.replace("= 30", "= 45")}, "due", "app/config.py:4"),
        ({"app/config.py": None}, "due", "app/config.py:4"),
    ],
)
def test_a_verdict_lasts_as_long_as_its_lines(review, project, files, verdict, place):
    take(review, holds(7))
    assert review.audit.total().holds == 1
    project.write(files)
    claim = review.audit.claims("pool")[1]
    assert (claim.verdict, str(claim.evidence[0])) == (verdict, place)
    assert review.audit.total().due == (verdict == "due")


def test_another_copy_of_a_line_does_not_stand_in_for_the_one_that_changed(review, project):
    project.write({"app/limits.toml": "[db]\ntimeout = 30\n[mail]\ntimeout = 30\n"})
    take(review, holds(7, {"path": "app/limits.toml", "line": 2}))
    project.write({"app/limits.toml": "[db]\ntimeout = 5\n[mail]\ntimeout = 30\n"})
    assert verdicts(review)[7] == "due"


def test_a_claim_that_names_a_file_is_due_when_that_file_moves(review, project, stash):
    stash.write("where", "The timeout is set in `app/config.py`.\n")
    review.refresh()
    take(review, holds(1, ref="where"))
    project.write({"app/config.py": None, "core/config.py": CONFIG})
    assert verdicts(review, "where") == {1: "due"}


def test_a_line_of_another_note_is_evidence_until_it_changes(review, stash):
    stash.write("limits", "We raised the pool to 20.\n")
    review.refresh()
    take(review, wrong(6, None, {"ref": "limits", "line": 1}))
    stash.write("limits", "# Limits\n\nWe raised the pool to 20.\n")
    assert verdicts(review)[6] == "wrong"
    assert review.audit.claims("pool")[0].evidence[0].line == 3
    review.archive("limits")
    assert (verdicts(review)[6], review.audit.tallies("pool")["pool"].due) == ("due", 1)


def test_a_very_old_verdict_is_due_but_a_record_stays(review, clock):
    take(review, holds(7), {"ref": "pool", "line": 8, "verdict": "record"})
    assert review.audit.total().holds == 1
    clock.now += 200 * DAY
    assert (verdicts(review)[7], verdicts(review)[8], review.audit.total().due) == ("due", "record", 1)


def test_a_verdict_follows_its_claim_and_ends_with_its_wording(review, stash):
    take(review, holds(6, SIZE), holds(7))
    stash.write("pool", POOL.replace("# Database\n", "# Database\n\nNew here.\n").replace("holds 10", "holds 12"))
    assert verdicts(review) == {6: "unread", 8: "unread", 9: "holds", 10: "unread", 14: "unread"}


def test_a_claim_under_another_heading_is_due(review, stash):
    take(review, holds(7))
    stash.write("pool", POOL.replace("# Database", "# Search index"))
    assert verdicts(review)[7] == "due"


def test_verdicts_follow_a_renamed_note(review, stash):
    take(review, holds(7))
    stash.path("pool").rename(stash.path("database"))
    assert verdicts(review, "database")[7] == "holds"


def test_a_project_without_git_has_files_but_no_commits(tmp_path, open_review):
    (tmp_path / "plain" / "notes").mkdir(parents=True)
    (tmp_path / "plain" / "notes" / "pool.md").write_text(POOL)
    (tmp_path / "plain" / "config.py").write_text(CONFIG, "utf-16")
    review = open_review(tmp_path / "plain" / "notes", project=str(tmp_path / "plain"))
    take(review, holds(7, {"path": "config.py", "line": 4}))
    assert "no git history" in refusal(review, holds(6, {"commit": "abcdef12"}))
    assert "has it at config.py:3" in refusal(review, holds(6, {"absent": "POOL_SIZE"}))
