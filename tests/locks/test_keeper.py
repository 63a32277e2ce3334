import json
import os
import shutil
import sys

import pytest

from reviewer.errors import Stale
from reviewer.locks.pacing import Pace
from reviewer.writes.commit import commit
from reviewer.writes.put_back import put_back
from tests.locks.conftest import LOG, PORT, RULE
from tests.support.stashes import SECRET, Stash, holders, only


@pytest.fixture
def keeper(sealed):
    keeping = sealed.locks.keep_seals()
    yield keeping
    keeping.finish()


def replace(stash, ref, old, new):
    stash.write(ref, stash.read(ref).replace(old, new))


ATTACKS = {
    "edited": lambda stash: replace(stash, "rule", "half-to-even", "up"),
    "unlocked": lambda stash: replace(stash, "rule", "hot", "background"),
    "restated": lambda stash: replace(stash, "rule", "asserted", "archived"),
    "deleted": lambda stash: stash.path("rule").unlink(),
    "renamed": lambda stash: stash.path("rule").rename(stash.path("rounding")),
}


@pytest.mark.parametrize("kind", ATTACKS)
def test_a_sealed_memory_is_put_back_as_one_operation_and_the_attempt_is_listed(stash, sealed, keeper, kind):
    before, operations = stash.snapshot(), len(sealed.history.log())
    ATTACKS[kind](stash)
    keeper.tick()
    assert (stash.snapshot(), len(sealed.history.log()), sealed.history.log()[0].kind) == (
        before,
        operations + 1,
        "put back",
    )
    change = only(sealed.history.changes())
    assert (change.ref, change.kind, change.stopped, change.seal_broken) == ("rule", kind, "put back", False)
    assert sealed.check() == []
    sealed.history.mark_all_seen()
    assert (sealed.history.changes(), stash.snapshot()) == ([], before)


@pytest.mark.parametrize(
    ("kind", "ref", "state", "seal"),
    [
        ("edited", "rule", "asserted", "intact"),
        ("unlocked", "rule", "asserted", ""),
        ("deleted", "rule", "archived", ""),
        ("renamed", "rounding", "asserted", "intact"),
    ],
)
def test_the_agents_version_is_taken_in_one_step_and_then_stays(stash, sealed, keeper, kind, ref, state, seal):
    before = stash.snapshot()
    ATTACKS[kind](stash)
    keeper.tick()
    sealed.history.take(only(sealed.history.changes()))
    keeper.tick()
    assert (sealed.memory(ref).state, sealed.memory(ref).seal, sealed.history.changes()) == (state, seal, [])
    assert ("rounded up" in sealed.body(ref)) == (kind == "edited")
    sealed.undo()
    assert (stash.snapshot(), only(sealed.history.changes()).stopped) == (before, "put back")


def test_a_claim_comes_back_alone_and_its_correction_can_be_taken_after_later_edits(stash, sealed, keeper):
    similar = "- The testing database listens on port 5433.\n"
    stash.write("log", LOG + similar)
    keeper.tick()
    stash.write("log", LOG.replace("5433", "6432").replace("night", "week") + similar)
    keeper.tick()
    assert stash.read("log") == LOG.replace("night", "week") + similar
    stash.write("log", stash.read("log") + "- Later.\n")
    keeper.tick()
    assert [change.stopped for change in sealed.history.changes()] == ["put back", ""]
    sealed.history.take_latest("log")
    keeper.tick()
    assert stash.read("log") == LOG.replace("5433", "6432").replace("night", "week") + similar + "- Later.\n"


@pytest.mark.parametrize("text", ["", "Other.\n", f"```\n{LOG}", f"---\nname: x\n{LOG}", b"\0\1\2", f"Never: {PORT}\n"])
def test_a_claim_comes_back_whatever_became_of_its_file(stash, sealed, keeper, text):
    stash.write("log", text)
    keeper.tick()
    assert PORT in stash.read("log") and not any(change.seal_broken for change in sealed.history.changes())


def test_a_moved_note_comes_back_with_what_was_added_and_with_its_index_line(stash, sealed, keeper, open_review):
    stash.write("archive/log", LOG + "- Added.\n")
    stash.path("log").unlink()
    stash.write("MEMORY", "- [Rule](rule.md) — rounding\n")
    open_review()  # another reviewer notices it first
    keeper.tick()
    assert (stash.read("log"), stash.path("archive/log").exists()) == (LOG + "- Added.\n", False)
    assert "(log.md)" in stash.read("MEMORY")


def test_the_seals_outlast_the_deletion_of_the_whole_folder(stash, sealed, keeper):
    rule = stash.read("rule")
    shutil.rmtree(stash.root)
    keeper.tick()
    assert (stash.read("rule"), stash.read("log")) == (rule, LOG)


def test_a_stamp_of_the_host_and_a_persons_own_edit_are_left(stash, sealed, keeper, open_review):
    replace(stash, "rule", "name:", "modified: 2026-12-02\nname:")
    keeper.tick()
    open_review().notes.edit("rule", stash.read("rule").replace("even", "odd").encode(), force=True)
    keeper.tick()
    assert "modified" in stash.read("rule") and "odd" in stash.read("rule") and not keeper.finish().put_back


def test_a_seal_that_was_broken_before_the_run_is_left_until_it_changes_again(stash, sealed):
    replace(stash, "rule", "even", "odd")
    keeper = sealed.locks.keep_seals()
    keeper.tick()
    assert "odd" in stash.read("rule")
    replace(stash, "rule", "odd", "zero")
    assert keeper.finish().put_back == {"rule": 1} and RULE in stash.read("rule")


def test_it_waits_while_akm_holds_its_lock(tmp_path, open_review):
    akm = Stash(tmp_path / "akm")
    akm.add("rule", RULE)
    review = open_review(akm.root)
    review.lock("rule")
    keeper, lock = review.locks.keep_seals(), akm.root / ".akm/improve.lock"
    lock.write_text(json.dumps({"pid": os.getppid()}))
    akm.path("rule").unlink()
    keeper.tick()
    assert not akm.path("rule").exists()
    lock.unlink()
    assert keeper.finish().broken == {} and RULE in akm.read("rule")


@pytest.mark.skipif(sys.platform != "linux", reason="it takes a lease")
def test_what_is_appended_during_a_put_back_stays_and_a_rewrite_is_not_overwritten(stash, sealed):
    changed = LOG.replace("5433", "54330000")
    stash.write("log", changed)
    sealed.refresh()
    plan = put_back(sealed.stash, ["log"], 0)
    stash.write("log", "Rewritten.\n")
    with pytest.raises(Stale):
        commit(plan)
    stash.write("log", changed)
    sealed.refresh()
    plan = put_back(sealed.stash, ["log"], 0)
    stash.write("log", changed + "- Meanwhile.\n")
    commit(plan)
    assert stash.read("log") == LOG + "- Meanwhile.\n"
    stash.write("log", LOG[: LOG.index("- The")])
    sealed.refresh()
    plan = put_back(sealed.stash, ["log"], 0)
    stash.write("log", LOG)
    with pytest.raises(Stale):
        commit(plan)


def test_a_purge_reaches_what_the_agent_wanted(stash, sealed, keeper):
    replace(stash, "rule", "even", f"even, says {SECRET}")
    keeper.tick()
    sealed.purging.purge("", sealed.purging.preview_purge(text=SECRET).confirmation, text=SECRET)
    assert holders(stash) == []


def put_backs_in_an_hour(version_at):
    pace, moments = Pace(), []
    for now in (tenth / 10 for tenth in range(36_000)):
        if pace.is_due(version_at(now), now):
            pace.put_back(version_at(now), now)
            moments.append(now)
    return len(moments), pace.fought


def test_a_writer_that_answers_every_put_back_is_not_fought():
    assert put_backs_in_an_hour(lambda now: "same") == (19, True)
    assert put_backs_in_an_hour(str) == (69, True)


def test_changes_that_come_now_and_then_are_each_put_back_at_once():
    pace = Pace()
    for now in range(0, 3000, 3):
        assert pace.is_due("same", now)
        pace.put_back("same", now)
