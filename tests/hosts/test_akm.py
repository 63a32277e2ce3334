import json
import os
import subprocess
import sys
import time

import pytest

from reviewer.disk import files
from reviewer.errors import NeedsConfirmation, Refused, Stale
from reviewer.hosts.akm.host import AT_RISK
from tests.support.akm_stand_in import AkmStandIn
from tests.support.stashes import note, only, states

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")


@pytest.fixture(params=["0.8.14", "0.9.0"])
def akm(request, tmp_path, home):
    stand_in = AkmStandIn(tmp_path / "bin", request.param)
    (home / "config.toml").write_text(f'akm = "{stand_in.path}"\n')
    return stand_in


HIDDEN = {
    "a BOM": "\ufeff---\ncaptureMode: hot\n---\nFact.\n".encode(),
    "utf-16-le encoding": "\ufeff---\ncaptureMode: hot\n---\nFact.\n".encode("utf-16-le"),
    "starts the file": b"\n---\ncaptureMode: hot\n---\nFact.\n",
    "two exact": b"--- \ncaptureMode: hot\n...\nFact.\n",
    "lower case": b"---\ncaptureMode: Hot\n---\nFact.\n",
}


@pytest.mark.parametrize("cause", HIDDEN)
def test_what_would_hide_a_mark_is_reported_then_mended_in_sight_and_undoably(stash, open_review, cause):
    stash.write("a", HIDDEN[cause])
    review = open_review()
    assert only(review.check()).kind == "misread_by_host" and cause in review.check()[0].message
    assert cause in only(review.lock("a").notes)
    assert (stash.read("a"), review.check()) == (note("Fact.", hot=True, state="asserted"), [])
    review.undo()
    assert stash.path("a").read_bytes() == HIDDEN[cause]


def test_a_comment_after_a_mark_moves_above_it_and_an_invalid_description_is_quoted(stash, open_review):
    stash.write("a", "---\ndescription: Rule: never\nbeliefState: active # by Ines\n  # in May\n---\nFact.\n")
    stash.add("b", "Other.")
    open_review().supersede("a", by="b")
    assert stash.read("a") == (
        "---\ndescription: 'Rule: never'\n# by Ines\n# in May\nbeliefState: superseded\n"
        "supersededBy:\n  - memory:b\n---\nFact.\n"
    )


def test_a_twin_is_deprecated_with_its_parent_and_restored_with_it(stash, open_review):
    stash.add("a", "Fact.")
    stash.add("a.derived", "Summary.", inferred="true")
    review, twin = open_review(), stash.read("a.derived")
    assert AT_RISK in review.contradict("a").notes
    assert states(review) == {"a.derived": "deprecated", "a": "contradicted"}
    review.restore("a")
    assert stash.read("a.derived") == twin
    review.contradict("a.derived")
    assert states(review)["a.derived"] == "deprecated"


def test_nothing_is_written_while_improve_runs_and_the_lock_is_ours_while_we_write(stash, run, monkeypatch):
    stash.add("a", "Fact.")
    run("list")
    lock, swap, holders = stash.root / ".akm/improve.lock", files.swap, []
    lock.write_text(json.dumps({"pid": os.getppid()}))
    assert "akm improve is running" in run("lock", "a", status=1).stderr and stash.read("a") == note("Fact.")
    (ended := subprocess.Popen([sys.executable, "-c", ""])).wait()
    monkeypatch.setattr(
        files, "swap", lambda *arguments: holders.append(json.loads(lock.read_text())["pid"]) or swap(*arguments)
    )
    for stale, age, command in ((os.getppid(), 5 * 3600, "lock"), (ended.pid, 0, "undo"), ("junk", 0, "redo")):
        lock.write_text(json.dumps({"pid": stale}))
        os.utime(lock, (time.time() - age,) * 2)
        run(command, *(["a"] if command == "lock" else []))
    assert (holders, lock.exists()) == ([os.getpid()] * 3, False)


def test_akm_reindexes_once_after_a_batch_and_a_failure_loses_nothing(stash, akm, run):
    stash.add_conflict()
    run("list")
    run("lock", "old", "new")
    assert [call["bundle"] for call in akm.calls("index")] == [str(stash.root)]
    akm.reply("index", {"ok": False, "error": "The config is invalid."}, status=78)
    assert "not indexed" in (said := run("undo").stderr) and "The config is invalid." in said


def test_akms_proposal_gets_our_diff_and_guard_and_is_accepted_through_akm(stash, akm, run):
    stash.add("a", "Retry 5 times.")
    akm.propose("memories/a.md", note("Retry often."))
    proposal = only(run("proposals").data)
    assert (proposal["judge"], "+Retry often." in proposal["diff"], "“5”" in proposal["warnings"][0]) == (
        "akm",
        True,
        True,
    )
    assert run("accept", "--all").data["operation"] is None
    assert run("accept", proposal["id"]).data["changed"] == ["memories/a.md"]
    assert only(akm.calls("proposal accept"))["words"] == ["proposal", "accept", "1a2b-3c", "--format", "json"]
    assert (stash.read("a"), run("changes").data) == (note("Retry often."), [])
    akm.reply("proposal list", {"proposals": []})
    run("undo")
    assert (stash.read("a"), run("proposals").data) == (note("Retry 5 times."), [])


def test_a_stale_proposal_is_refused_by_us_on_0_8_and_by_akm_on_0_9(stash, akm, open_review):
    stash.add("a", "Edited since.")
    akm.propose("memories/a.md", note("Old draft."), created="2020-01-01T00:00:00.000Z")
    if akm.version == "0.9.0":
        akm.reply("proposal accept", {"ok": False, "error": "The target has changed."}, status=2)
    review = open_review(akm=str(akm.path))
    review.findings.fetch_host_proposals()
    with pytest.raises(Stale if akm.version == "0.8.14" else Refused, match="has changed"):
        review.accept(only(review.proposals()))
    assert (stash.read("a"), len(akm.calls("proposal accept"))) == (note("Edited since."), akm.version == "0.9.0")
    assert len(review.proposals()) == 1


@pytest.mark.parametrize(
    ("path", "decide", "warning"),
    [
        ("memories/a.md", "accept", "is locked"),
        ("knowledge/a.md", "accept", "cannot take"),
        ("memories/a.md", "reject", "cannot take"),
    ],
)
def test_the_person_is_asked_first_where_akm_is_unguarded_or_final(stash, akm, open_review, path, decide, warning):
    stash.add("a", "Fact.", hot=True)
    akm.propose(path, note("Fact, reworded."))
    review = open_review(akm=str(akm.path))
    review.findings.fetch_host_proposals()
    with pytest.raises(NeedsConfirmation, match=warning):
        getattr(review, decide)(only(review.proposals()))
    assert akm.calls(f"proposal {decide}") == []
    getattr(review, decide)(only(review.proposals()), force=True)
    assert (len(akm.calls(f"proposal {decide}")), review.proposals()) == (1, [])


@pytest.mark.parametrize("output", ["not json", {"proposals": [{}]}])
def test_an_unknown_reply_from_akm_is_a_message(stash, akm, run, output):
    akm.reply("proposal list", output)
    result = run("proposals")
    assert result.data == [] and "akm" in result.stderr


def test_an_improve_plan_becomes_proposals_that_lose_no_claim(stash, run, tmp_path):
    stash.add_conflict()
    stash.add_overlap()
    stash.add("junk", "Scratch note.")
    stash.add("rule", "Fares are rounded half-to-even.", hot=True)
    planned = [
        {"op": "merge", "primary": "memories/one", "secondaries": ["stash//memories/two"]},
        {"op": "contradict", "ref": "memory:old", "contradictedByRef": "memory:new", "reason": "Moved."},
        {"op": "delete", "ref": "memory:junk", "reason": "Noise."},
        {"op": "promote", "ref": "memory:rule", "knowledgeRef": "knowledge:rule"},
        {"op": "delete", "ref": "memory:rule"},
        {"op": "delete", "ref": "memory:../../etc/x"},
        "nonsense",
    ]
    (plan := tmp_path / "plan.json").write_text(json.dumps({"consolidation": {"planned": planned}}))
    result = run("import", str(plan), status=1)
    assert (result.data["imported"], len(result.data["skipped"])) == (4, 3)
    found = {proposal["kind"]: proposal for proposal in run("proposals").data}
    assert {kind: proposal["retires"] for kind, proposal in found.items()} == {
        "merge": ["two"], "contradict": ["old"], "archive": ["junk"], "promote": [],
    }  # fmt: skip
    assert "+Dead events" in found["merge"]["diff"]
    plan.write_text("{}")
    assert "no `consolidation.planned`" in run("import", str(plan), status=1).stderr


def test_both_of_akms_archives_are_listed_and_restored(stash, run):
    record = stash.root / ".akm/memory-cleanup/archive/2026-03-04T10-00-00-000Z-memory-a-b"
    (record / "memories/a").mkdir(parents=True)
    (record / "memories/a/b.md").write_text(note("Cleaned up."))
    (record / "cleanup.md").write_text(note("", originalPath="memories/a/b.md", archivedAt="2026-03-04"))
    (stash.root / ".akm/archive").mkdir()
    merged = note("Merged away.", owner="ines", status="superseded", superseded_at="2026-03-05")
    (stash.root / ".akm/archive/2026-03-05T10-00-00-000Z-2-lint-b.md").write_text(merged)
    assert [entry["ref"] for entry in run("shelved").data] == ["lint-b", "a/b"]
    run("restore", "--shelved", "a/b")
    run("restore", "--shelved", "lint-b")
    assert (stash.read("a/b"), stash.read("lint-b")) == (note("Cleaned up."), note("Merged away.", owner="ines"))
    assert "not overwritten" in run("restore", "--shelved", "a/b", status=1).stderr
