import os

import pytest

from reviewer.errors import NeedsConfirmation, Refused, Stale
from tests.support.stashes import note, states


@pytest.fixture
def review(stash, open_review):
    for name in "abc":
        stash.add(name, f"Fact {name}.", "2026-01-01")
    return open_review()


def test_lock_makes_hot_asserted_and_sealed_and_changes_nothing_else(stash, review):
    assert review.lock("a").changed == ("memories/a.md",)
    assert stash.read("a") == note("Fact a.", "2026-01-01", hot=True, state="asserted")
    assert review.memory("a").seal == "intact"
    assert review.lock("a").operation is None


def test_what_akm_made_hot_is_not_sealed_until_a_person_locks_it(stash, open_review):
    stash.add("a", "Fact.", hot=True, state="asserted")
    review = open_review()
    assert review.memory("a").seal == ""
    assert review.lock("a").changed == ()
    assert review.memory("a").seal == "intact"
    review.unlock("a")
    assert (review.memory("a").hot, review.memory("a").seal, states(review)) == (False, "", {"a": "asserted"})


def test_a_hot_memory_changes_after_one_confirmation_and_stays_hot_and_sealed(stash, review):
    review.lock("a")
    before = stash.snapshot()
    with pytest.raises(NeedsConfirmation):
        review.contradict("a", by="b")
    assert stash.snapshot() == before
    review.contradict("a", by="b", force=True)
    memory = review.memory("a")
    assert (memory.state, memory.hot, memory.seal, memory.contradicted_by) == ("contradicted", True, "intact", ("b",))


def test_a_self_link_and_a_cycle_are_refused(review):
    review.supersede("a", by="b")
    review.contradict("b", by="c")
    for successor in "ca":
        with pytest.raises(Refused, match="cannot be replaced"):
            review.supersede("c", by=successor)
    assert [link.ref for link in review.stash.links.chain("b")] == ["a", "b", "c"]


def test_undoing_an_earlier_operation_cannot_make_a_cycle(review):
    review.supersede("a", by="b")
    restored = review.restore("a").operation
    review.supersede("b", by="a")
    with pytest.raises(Refused, match="leads back"):
        review.undo(restored)


def test_a_new_successor_is_written_in_the_same_operation_and_scope(stash, open_review):
    stash.add("team/day", "Deploys are on Tuesday.", scope_user="ines", tags="[deploy]")
    review, before = open_review(), stash.snapshot()
    review.contradict("team/day", new="Deploys are on Thursday: always.")
    new = review.memory(review.memory("team/day").contradicted_by[0])
    assert (new.ref, new.state, new.scope, new.tags) == (
        "team/deploys-are-on-thursday-always",
        "asserted",
        "user=ines",
        ("deploy",),
    )
    review.undo()
    assert stash.snapshot() == before


def test_restore_clears_the_links(stash, review):
    review.supersede("a", by="b")
    review.restore("a")
    assert stash.read("a") == note("Fact a.", "2026-01-01", state="active")


def test_a_bulk_action_is_one_operation_that_undo_and_redo_turn_after_a_restart(stash, review, open_review):
    before = stash.snapshot()
    review.archive("a", "b", "c")
    after = stash.snapshot()
    open_review().undo()
    assert stash.snapshot() == before
    open_review().redo()
    assert stash.snapshot() == after
    assert [event.kind for event in open_review().history.log()] == ["redo", "undo", "archive"]


def test_redo_follows_the_undos_back_and_ends_with_a_new_action(review):
    review.deprecate("a")
    review.archive("a")
    review.undo()
    review.undo()
    review.redo()
    assert states(review)["a"] == "deprecated"
    review.lock("b")
    with pytest.raises(Refused, match="nothing to redo"):
        review.redo()


def test_undo_refuses_to_overwrite_an_outside_edit_but_an_earlier_operation_can_be_named(stash, review):
    first = review.archive("b").operation
    review.lock("a")
    stash.write("a", edited := stash.read("a") + "More.\n")
    with pytest.raises(Stale, match="memories/a.md"):
        review.undo()
    review.undo(first)
    assert (stash.read("a"), states(review)["b"]) == (edited, "active")


def test_an_action_on_a_file_that_changed_since_it_was_shown_is_refused(stash, review):
    stash.add("b", "The agent's newer text.")
    before = stash.snapshot()
    with pytest.raises(Stale):
        review.archive("a", "b")
    assert stash.snapshot() == before


def test_reviewing_never_makes_a_memory_newer(stash, open_review, clock):
    review = open_review()
    stash.write("a", "No date here.\n")
    review.refresh()
    since = review.memory("a").since
    clock.set("2027-06-01")
    review.lock("a")
    review.notes.edit("a", stash.read("a").replace("here", "at all").encode(), force=True)
    assert (open_review().memory("a").since, review.memory("a").dated_by) == (since, "first seen")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_a_file_keeps_its_permissions(stash, review):
    stash.path("a").chmod(0o600)
    review.lock("a")
    assert stash.path("a").stat().st_mode & 0o777 == 0o600


def test_no_ref_link_or_symlink_leads_a_write_outside(stash, tmp_path, open_review):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "x.md").write_text("Private.\n")
    stash.path("link").symlink_to(outside / "x.md")
    stash.add("sub/x", "Private.")
    stash.add("a", "Fact.", state="superseded", supersededBy="memory:../../outside/x")
    review = open_review()
    assert "symlink" in review.memory("link").problems[0]
    (stash.folder / "sub").rename(tmp_path / "moved")
    (stash.folder / "sub").symlink_to(tmp_path / "moved")
    for ref in ("link", "../../outside/x", str(outside / "x.md"), "sub/x"):
        with pytest.raises(Refused):
            review.lock(ref)
    review.lock("a")
    assert [path.read_text() for path in outside.iterdir()] == ["Private.\n"]
    assert [path.read_text() for path in (tmp_path / "moved").iterdir()] == [note("Private.")]


def test_a_symlinked_state_folder_opens_the_stash_for_reading(stash, tmp_path, open_review):
    stash.add("a", "Fact.")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (stash.root / ".akm").symlink_to(elsewhere)
    review = open_review()
    with pytest.raises(Refused, match="symlink"):
        review.lock("a")
    assert (states(review), list(elsewhere.iterdir())) == ({"a": "active"}, [])


def test_states_can_be_kept_in_the_ledger_and_leave_every_header_alone(stash, review, open_review):
    before = stash.snapshot()
    held = open_review(states="ledger")
    held.lock("b")
    held.contradict("a", by="b")
    again = open_review(states="ledger")
    assert (states(again)["a"], again.memory("a").contradicted_by, again.memory("b").hot) == (
        "contradicted",
        ("b",),
        True,
    )
    with pytest.raises(Refused, match="leads back"):
        again.supersede("b", by="a", force=True)
    again.undo()
    assert (states(again)["a"], stash.snapshot()) == ("active", before)
