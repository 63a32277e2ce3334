"""akm after 0.9.0, by a stand-in that answers as its source reads."""

import hashlib
import json
import os

import pytest

from reviewer.disk import files
from reviewer.hosts.akm.host import HOT_IS_NOT_ENOUGH
from tests.support.akm_stand_in import AkmStandIn
from tests.support.stashes import note, only

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")


@pytest.fixture
def akm(tmp_path, home):
    stand_in = AkmStandIn(tmp_path / "bin", "0.10.261130")
    (home / "config.toml").write_text(f'akm = "{stand_in.path}"\n')
    return stand_in


def queue(akm, ref, source, payload, writes):
    listed = {"id": "1a", "ref": f"stash//{ref}", "source": source, "createdAt": "2099-01-01", "payload": payload}
    akm.reply("proposal list", {"proposals": [listed]})
    akm.reply("proposal accept", {"ok": True}, writes=writes)


@pytest.mark.parametrize("moved_by", ["nothing", "XDG_STATE_HOME", "AKM_STATE_DIR", "config"])
def test_the_moved_lock_is_heeded_at_any_age_and_held_while_we_write(stash, run, home, monkeypatch, moved_by):
    state = home / (".local/state/akm" if moved_by == "nothing" else "elsewhere/akm")
    (home / "akm.json").write_text(json.dumps({"paths": {"state": str(state)}} if moved_by == "config" else {}))
    monkeypatch.setenv("AKM_CONFIG_FILE", str(home / "akm.json"))
    if moved_by.isupper():
        monkeypatch.setenv(moved_by, str(state.parent if moved_by == "XDG_STATE_HOME" else state))
    lock = state / "locks" / hashlib.sha256(bytes(stash.root)).hexdigest()[:8] / "improve.lock"
    lock.parent.mkdir(parents=True)
    lock.write_text(json.dumps({"pid": os.getppid()}))
    os.utime(lock, (0, 0))
    stash.add("a", "Fact.")
    assert "akm improve is running" in run("lock", "a", status=1).stderr
    lock.unlink()
    swap, held = files.swap, []
    monkeypatch.setattr(files, "swap", lambda *arguments: held.append(lock.exists()) or swap(*arguments))
    run("lock", "a")
    assert (held, lock.exists()) == ([True], False)


def test_observed_dates_a_memory_and_a_new_one_gets_it(stash, akm, run):
    stash.add("a", "Fact.", observed="2026-03-04")
    assert run("show", "a").data["since"].startswith("2026-03-04")
    run("contradict", "a", "--new", "Other.")
    assert "\nobserved: " in stash.read("other") and "observed_at" not in stash.read("other")


def test_a_retire_proposal_is_shown_as_an_archive_and_undo_brings_both_files_back(stash, akm, run):
    stash.add("a", "Fact.")
    stash.add("a.derived", "Summary.")
    run("lock", "a")
    before = stash.snapshot()
    queue(akm, "memories/a", "consolidate-pair", {"content": ""}, dict.fromkeys(before))
    proposal = only(run("proposals").data)
    assert (proposal["kind"], proposal["retires"], "+++ /dev/null" in proposal["diff"]) == ("archive", ["a"], True)
    assert "a is locked, and akm will archive it" in run("accept", proposal["id"], status=1).stderr
    run("accept", proposal["id"], "--force")
    assert (stash.snapshot(), run("changes").data) == ({}, [])
    run("undo")
    assert (stash.snapshot(), run("show", "a").data["seal"]) == (before, "intact")


@pytest.mark.parametrize(("version", "archives"), [("0.9.0", False), ("0.9.17", True)])
def test_a_promotion_says_where_it_archives_its_source(stash, akm, run, version, archives):
    akm.reply("--version", version)
    stash.add("a", "Fact.")
    payload = {"content": note("Fact."), "frontmatter": {"xrefs": ["memories/a"]}}
    writes = {"knowledge/a.md": note("Fact.")} | ({"memories/a.md": None} if archives else {})
    queue(akm, "knowledge/a", "consolidate", payload, writes)
    proposal = only(run("proposals").data)
    assert ("also archive a." in run("accept", proposal["id"], status=1).stderr) == archives
    assert run("accept", proposal["id"], "--force").data["changed"] == list(writes)
    run("undo")
    assert list(stash.snapshot()) == ["memories/a.md"]


@pytest.mark.parametrize(("version", "warned"), [("0.9.31", False), ("0.10.0", True)])
def test_from_0_10_a_lock_comes_with_the_advice_to_use_run(stash, akm, run, version, warned):
    akm.reply("--version", version)
    stash.add("a", "Fact.")
    assert [HOT_IS_NOT_ENOUGH in run(*words).stderr for words in (["lock", "a"], ["check"])] == [warned] * 2


def test_a_mark_under_metadata_is_moved_to_where_akm_reads_it(stash, run):
    stash.write("a", "---\nmetadata:\n  captureMode: hot\n  owner: ops\n---\nFact.\n")
    run("check", "--mend")
    assert stash.read("a") == "---\nmetadata:\n  owner: ops\ncaptureMode: hot\n---\nFact.\n"
