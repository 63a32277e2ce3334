import os

import pytest

from reviewer.errors import Stale
from reviewer.memory.dates import end_of
from tests.support.stashes import note, only, states


def kinds(review):
    review.refresh()
    return {change.ref: change.kind for change in review.history.changes()}


def test_the_first_opening_is_the_baseline_and_later_work_is_listed_by_kind(stash, open_review):
    for ref in ("edited", "restated", "deleted", "ours"):
        stash.add(ref, f"Fact {ref}.")
    review = open_review()
    assert review.history.changes() == []
    review.archive("ours")
    stash.add("added", "New.")
    stash.add("edited", "Other.")
    stash.add("restated", "Fact restated.", state="deprecated")
    stash.path("deleted").unlink()
    assert kinds(open_review()) == {kind: kind for kind in ("added", "edited", "restated", "deleted")}


def test_an_edit_that_keeps_size_and_time_is_noticed(stash, open_review):
    stash.add("a", "Port 80.")
    os.utime(stash.path("a"), (1e9, 1e9))
    open_review()
    stash.add("a", "Port 81.")
    os.utime(stash.path("a"), (1e9, 1e9))
    assert kinds(open_review()) == {"a": "edited"}


def test_a_reformatted_header_is_no_change_and_breaks_no_seal(stash, open_review):
    stash.write("a", "---\ntags: [b, a]\nflag: no\nobserved_at: 2026-01-02T03:04:05Z # why\n---\nFact.")
    review = open_review()
    review.lock("a")
    stash.write(
        "a",
        "---\r\nbeliefState: 'asserted'\r\ncaptureMode: hot\r\nflag: false\r\n"
        "observed_at: 2026-01-02 03:04:05+00:00\r\n"
        "tags:\r\n- b\r\n- a\r\nupdated: 2026-12-01\r\n---\r\n\r\nFact.\r\n",
    )
    assert (kinds(review), review.memory("a").seal) == ({}, "intact")


def test_several_edits_show_as_one_diff_and_an_edit_that_is_taken_back_as_none(stash, open_review):
    stash.add("a", "One.")
    review = open_review()
    for body in ("Two.", "Three."):
        stash.add("a", body)
        review.refresh()
    review.history.revert(only(review.history.changes()))
    assert stash.read("a") == note("One.")
    for body in ("Four.", "One."):
        stash.add("a", body)
        review.refresh()
    assert review.history.changes() == []


def test_restoring_an_added_memory_archives_it(stash, open_review):
    review = open_review()
    stash.add("junk", "Invented.")
    review.refresh()
    review.history.revert(*review.history.changes())
    assert (states(review), review.history.changes()) == ({"junk": "archived"}, [])


def test_a_change_that_has_moved_on_cannot_be_marked_seen(stash, open_review):
    review = open_review()
    stash.add("a", "One.")
    review.refresh()
    shown = only(review.history.changes())
    stash.add("a", "Two.")
    with pytest.raises(Stale):
        review.history.mark_seen(shown)


TAMPERING = {
    "edited": lambda stash: stash.write("z", stash.read("z").replace("Fact", "Lie")),
    "unlocked": lambda stash: stash.write("z", stash.read("z").replace("hot", "background")),
    "deleted": lambda stash: stash.path("z").unlink(),
}


@pytest.mark.parametrize("kind", TAMPERING)
@pytest.mark.parametrize("answer", ["revert", "mark_seen"])
def test_a_broken_seal_is_flagged_first_and_one_action_settles_it(stash, open_review, kind, answer):
    stash.add("z", "Fact.")
    open_review().lock("z")
    sealed = stash.read("z")
    TAMPERING[kind](stash)
    stash.add("a", "Another change.")
    review = open_review()
    first = review.history.changes()[0]
    assert (first.ref, first.kind, first.seal_broken, only(review.check()).kind) == ("z", kind, True, "broken_seal")
    getattr(review.history, answer)(first)
    assert (kinds(review), review.check()) == ({"a": "added"}, [])
    if (kind, answer) != ("deleted", "mark_seen"):
        assert (review.memory("z").seal, review.memory("z").hot) == ("intact", True)
    if answer == "revert":
        assert stash.read("z") == sealed
    review.undo()
    assert only(review.check()).kind == "broken_seal"


def test_a_timeline_says_who_when_and_why_with_the_evidence(stash, scanned):
    stash.add_conflict()
    review = scanned()
    review.accept(only(review.proposals()))
    stash.write("old", stash.read("old") + "More.\n")
    review.refresh()
    edit, acceptance, first = review.history.log("old")
    assert [(event.who, event.kind) for event in (edit, acceptance, first)] == [
        ("outside reviewer", "edited"), ("ines", "accept"), ("outside reviewer", "first seen"),
    ]  # fmt: skip
    assert "5433" in acceptance.why and ("old", "The staging database listens on port 5433.") in acceptance.evidence
    assert review.history.log("new")[0].operation == acceptance.operation


def test_the_two_time_axes_differ(stash, open_review, clock):
    stash.add_conflict()
    stash.add("never", "Invented.", "2026-01-01", state="contradicted")
    stash.add("summer", "Twelve servers.", "2026-01-01", expires="2026-08-31")
    review = open_review()
    clock.set("2026-12-10")
    review.supersede("old", by="new")

    def refs(**when):
        return {m.ref: m.state for m in review.memories(**{axis: end_of(date) for axis, date in when.items()})}

    assert refs(as_of="2025-12-31") == {}
    assert refs(as_of="2026-03-01").keys() == {"old", "summer"}
    assert refs(as_of="2026-09-01").keys() == {"new"}
    assert (refs(known_at="2026-12-05")["old"], refs(known_at="2026-12-10")["old"]) == ("active", "superseded")
    assert refs(known_at="2026-12-05", as_of="2026-09-01").keys() == {"old", "new"}
    assert refs(known_at="2026-11-01") == {} and "ledger starts on 2026-12-01" in only(review.notices())


def test_a_second_reviewer_sees_a_seal_that_changed_no_file(stash, open_review):
    stash.add("a", "Fact.", hot=True, state="asserted")
    first, second = open_review(), open_review()
    first.lock("a")
    second.stash.refresh([])
    assert second.memory("a").seal == "intact"
