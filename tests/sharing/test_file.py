"""The file itself: how it may be saved or damaged, what stays out of it, and where it stands."""

import json

import pytest

from reviewer.ledger.shared_file import Record, parse, render
from tests.sharing.test_travel import DROP, FRIDAY, WRONG, reject_all
from tests.support.projects import Project
from tests.support.stashes import Stash, holders

PASSWORD = "Zx81Kq77LmPw"


@pytest.mark.parametrize("ref", ["a b", "#1", "=======", "<<<<<<< x", "50%20", "tab\there", "메모/배포", "a\u2028b"])
def test_any_ref_and_text_stay_on_one_line(ref):
    record = Record(ref, "pin", "1a", {"question": 'Why\n"this"\u2028\u202e\x85?'})
    data = render([record], [ref])
    assert len(data.decode().splitlines()) == 3
    assert parse(data).records == {"1a": record} and not parse(data).fault


@pytest.mark.parametrize(("codec", "newline"), [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")])
def test_it_is_read_however_it_was_saved(ana, clone_of, codec, newline):
    ana.run("lock", "deploy", "--line", "5")
    ana.run("share")
    ana.file.write_bytes(ana.file.read_text().replace("\n", newline).encode(codec))
    ben = clone_of(ana)
    ben.run("lock", "deploy", "--line", "10")
    assert ben.locks() == {("deploy", DROP), ("deploy", FRIDAY)}
    assert (b"\r\n" in ben.file.read_bytes()) == (newline == "\r\n")


@pytest.mark.parametrize(
    "line",
    [
        "deploy lock 1a {",
        'deploy lock 1a {"text": 5, "on": "2026-01-01"}',
        'deploy lock 1a {"text": "x", "on": "2026-02-31"}',
        'deploy lock 1a {"text": "x", "on": "2026-01-01", "commit": "--all"}',
        '../../outside lock-note 1a {"hash": "00", "on": "2026-01-01"}',
        'deploy pin 1a {"question": "\\ud800"}',
        'deploy verdict 1a {"verdict": "wrong"}',
        "deploy pin 1a " + "[" * 100_000,
    ],
    ids=range(8),
)
def test_a_bad_line_is_named_and_lifts_nothing(ana, line):
    ana.run("lock", "deploy", "--line", "5")
    ana.run("share")
    ana.file.write_text(f"{ana.file.read_text().splitlines()[0]}\n{line}\n")
    assert "Line 2 is not a valid record" in ana.run("check", status=1).data["findings"][0]["message"]
    assert "Line 2" in ana.run("share", status=1).stderr
    assert ana.locks() == {("deploy", DROP)}


def test_an_emptied_file_is_written_again(ana):
    ana.run("lock", "deploy", "--line", "5")
    ana.run("share")
    whole = ana.file.read_bytes()
    ana.file.write_bytes(b"")
    assert "first line" in ana.run("check", status=1).stdout
    ana.run("share")
    assert ana.file.read_bytes() == whole and ana.locks() == {("deploy", DROP)}


def test_a_newer_format_is_left_alone_and_an_unknown_kind_is_kept(ana):
    ana.run("share")
    ana.file.write_text(ana.file.read_text() + 'style vote 1a {"for": 3}\n')
    ana.run("lock", "deploy", "--line", "5")
    assert 'style vote 1a {"for": 3}' in ana.file.read_text()
    ana.file.write_text(newer := ana.file.read_text().replace("format 1", "format 12"))
    assert "Upgrade reviewer" in ana.run("lock", "style").stderr
    assert ana.file.read_text() == newer


def test_secrets_paths_and_ignored_notes_stay_out(ana, clone_of):
    lines = [f"The admin password is {PASSWORD}.", "Logs go to /home/ana/logs.", f"The root is {ana.root}/src."]
    ana.commit("Add", {".gitignore": "diary.md\n"}, ops="\n".join(f"- {line}" for line in lines), diary="I am tired.")
    ana.run("lock", "diary")
    for line in "12":
        ana.run("lock", "ops", "--line", line)
    ana.run("contradict", "ops", "--line", "3", "--new", "The root is src.")
    why = f"See {ana.root}/app.py, and log in with {PASSWORD}."
    ana.run("submit", "-", input=json.dumps([{"ref": "ops", "line": 1, "verdict": "uncheckable", "why": why}]))
    reject_all(ana)
    assert "2 decisions" in ana.run("share").stderr
    text = ana.file.read_text()
    assert not [private for private in (PASSWORD, "/home/ana", str(ana.root), "diary") if private in text]
    assert "See ./app.py" in text
    assert clone_of(ana).locks() == {("ops", "The admin password is [secret]."), ("ops", lines[1])}


@pytest.mark.parametrize("whole", [False, True])
def test_purge_covers_the_file_and_its_stored_versions(ana, open_review, whole):
    phrase = 'the "blue heron" door'
    ana.commit("Add", **{"heron-notes": f"- Knock at {phrase} twice.\n- Ring at {phrase} once."})
    ana.run("lock", "heron-notes", "--line", "1")
    ana.run("contradict", "heron-notes", "--line", "2", "--new", "Do not ring.")
    ana.run("submit", "-", input=json.dumps([WRONG, {"ref": "heron-notes", "line": 1, "verdict": "record"}]))
    ana.run("lock", "deploy", "--line", "5")
    ana.run("share")
    assert "blue heron" in ana.file.read_text()
    review = open_review(ana.stash.root)
    outcome = (
        review.purging.purge("heron-notes", "heron-notes") if whole else review.purging.purge("", "purge", text=phrase)
    )
    assert ".reviewer-shared" in outcome.changed
    assert holders(ana.stash, "heron-notes" if whole else "blue heron") == holders(ana.stash, "blue heron") == []
    assert ("deploy", DROP) in ana.locks() and "It is 90." in ana.file.read_text()
    assert not [change for change in ana.run("changes").data if change["lock_removed"]]


@pytest.mark.parametrize(
    ("root", "folder", "layout", "path"),
    [
        ("akm", "memories", "akm", "memories/.reviewer-shared"),
        (".serena", "memories", "auto", "memories/.reviewer-shared"),
        (".codex/memories", "", "auto", "../.reviewer-shared-memories"),
        ("plain", "", "plain", ".reviewer-shared"),
    ],
)
def test_no_host_takes_it_for_memory(tmp_path, open_review, root, folder, layout, path):
    stash = Stash(tmp_path / root, folder)
    stash.write("rule", "Never deploy on a Friday.\n")
    review = open_review(stash.root, layout=layout)
    review.lock_claim("rule", 1)
    problems = review.check(strict=True)
    assert review.sharing.start().changed[0] == path
    review.lock("rule")
    review.refresh()
    assert list(review.by_ref) == ["rule"] and review.check(strict=True) == problems
    assert " lock-note " in (stash.root / path).read_text()


def test_share_says_when_git_ignores_the_file(ana):
    ana.write({".gitignore": ".reviewer*\n"})
    assert "git ignores the file, because of .gitignore:1:.reviewer*" in ana.run("share").stderr


def test_a_host_that_needs_a_clean_tree_gets_each_change_committed(tmp_path, open_review):
    memory = Project(tmp_path / "memory")
    memory.commit("Start", {"system/human.md": "---\ndescription: The user\n---\nThe user prefers tea.\n"})
    review = open_review(memory.root)
    review.sharing.start()
    review.lock_claim("system/human", 4)
    assert review.host_name == "letta" and not memory.git("status", "--porcelain")
    assert "prefers tea" in memory.git("show", "HEAD:.reviewer-shared")


def test_a_name_in_the_file_is_not_taken_for_code(ana, clone_of):
    ana.commit("Add", jobs="`drain_queue` empties the queue.")
    absent = {
        "ref": "jobs",
        "line": 1,
        "verdict": "wrong",
        "why": "It is gone.",
        "evidence": [{"absent": "drain_queue"}],
    }
    ana.run("submit", "-", input=json.dumps([absent]))
    ana.run("share")
    assert [claim["verdict"] for claim in clone_of(ana).run("claims", "jobs").data] == ["wrong"]
