"""Our writes meet what else happens to files: renames, new index lines, modes, links and open handles."""

import os
import shutil
import stat
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.errors import Refused, Stale
from reviewer.markdown.merge import reapply
from tests.support.stashes import Stash, only, states

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs leases and extended attributes")


def kinds(review):
    return [
        (change.kind, change.ref, change.renamed_from) for change in review.history.changes() if change.ref != "MEMORY"
    ]


@pytest.fixture
def indexed(tmp_path):
    stash = Stash(tmp_path / "claude", "")
    stash.write("MEMORY", "- [a](a.md) — A\n- [b](b.md) — B\n")
    stash.add("a", "A.", description="A")
    stash.add("b", "B.", description="B")
    return stash


@pytest.mark.parametrize("ref", ["a", "b"])
def test_undo_and_redo_keep_a_line_that_was_added_to_the_index(indexed, open_review, ref):
    before, added = indexed.read("MEMORY"), "- [c](c.md) — C\n"
    open_review(indexed.root).archive(ref)
    indexed.write("MEMORY", archived := indexed.read("MEMORY") + added)
    review = open_review(indexed.root)
    review.undo()
    assert (indexed.read("MEMORY"), states(review)[ref]) == (before + added, "active")
    review.redo()
    assert indexed.read("MEMORY") == archived


def test_undo_does_not_overwrite_the_index_line_that_was_changed(indexed, open_review):
    review = open_review(indexed.root)
    review.archive("a"), review.restore("a")
    indexed.write("MEMORY", indexed.read("MEMORY").replace("— A", "— reworded"))
    with pytest.raises(Stale, match="Put its line back"):
        review.undo()


@given(st.sets(st.integers(0, 9)), st.sets(st.integers(0, 9)), st.sets(st.integers(0, 9)))
def test_a_change_made_again_keeps_every_line_that_others_added(before, after, added):
    def text(rows):
        return "".join(f"{row}\n" for row in sorted(rows)).encode()

    theirs = {row + 0.5 for row in added}
    merged = reapply(text(before), text(after), text(before | theirs))
    assert sorted(merged.split()) == sorted(text(after | theirs).split())


def test_a_rename_takes_its_seal_links_history_and_undo_along(stash, open_review):
    stash.add("old", "Port 1.")
    stash.add("b", "Port 2.")
    original, review = stash.read("b"), open_review()
    review.supersede("old", by="b")
    review.lock("b")
    before_the_rename = review.settings.clock()
    stash.path("b").rename(stash.path("c"))
    review = open_review()
    assert (kinds(review), review.memory("c").seal, review.check()) == ([("renamed", "c", "b")], "intact", [])
    assert [link.ref for link in review.notes.chain("c")] == ["old", "c"]
    assert [event.kind for event in review.history.log("c")] == ["renamed", "lock", "first seen"]
    assert {memory.ref for memory in review.memories(known_at=before_the_rename)} == {"old", "b"}
    review.undo()
    assert (stash.read("c"), stash.path("b").exists(), review.memory("c").seal) == (original, False, "")


def test_a_rename_is_reverted_without_a_copy_and_that_can_be_undone(stash, open_review):
    stash.add("b", "Fact.")
    review = open_review()
    review.lock("b")
    stash.path("b").rename(stash.path("c"))
    for path in ("memories/c.md", "memories/b.md"):  # a watcher may name the two ends apart
        review.refresh([path])
    for act, ref, waiting in (
        (lambda: review.history.revert(*review.history.changes()), "b", []),
        (review.undo, "c", [("renamed", "c", "b")]),
        (review.redo, "b", []),
    ):
        act()
        assert ([(m.ref, m.seal) for m in review.memories()], kinds(review)) == ([(ref, "intact")], waiting)


def test_a_rename_hides_neither_a_new_note_nor_a_changed_header(stash, open_review):
    stash.add("sealed", "Fact.")
    open_review().lock("sealed")
    stash.add("new", "Unseen.")
    open_review()
    stash.path("new").rename(stash.path("newer"))
    stash.path("sealed").unlink()
    stash.add("moved", "Fact.")
    assert kinds(open_review()) == [("unlocked", "moved", ""), ("added", "newer", "")]


def test_two_copies_of_a_deleted_note_are_no_rename(stash, open_review):
    stash.add("a", "Fact.")
    open_review()
    shutil.copy(stash.path("a"), stash.path("b"))
    stash.path("a").rename(stash.path("c"))
    assert sorted(change.kind for change in open_review().history.changes()) == ["added", "added", "deleted"]


@linux_only
def test_the_mode_and_extended_attributes_outlast_a_write_and_a_deletion(stash, open_review):
    stash.add("a", "Private.")
    stash.path("a").chmod(0o600)
    try:
        os.setxattr(stash.path("a"), "user.tag", b"\xffred")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    open_review().lock("a")
    open_review()
    stash.path("a").unlink()
    review = open_review()
    review.history.revert(*review.history.changes())
    assert (stat.S_IMODE(stash.path("a").stat().st_mode), os.getxattr(stash.path("a"), "user.tag")) == (
        0o600,
        b"\xffred",
    )


def test_a_hard_link_that_a_write_parts_is_named(stash, open_review, tmp_path):
    stash.add("a", "Fact.")
    os.link(stash.path("a"), tmp_path / "other.md")
    review = open_review()
    assert "a.md was a hard link" in only(review.lock("a").notes)
    assert review.unlock("a").notes == ()


@linux_only
def test_a_file_that_a_program_is_writing_is_not_replaced_under_it(stash, open_review):
    stash.add("a", "Fact.")
    review = open_review()
    with open(stash.path("a"), "a") as log:
        with pytest.raises(Refused, match="open for writing"):
            review.lock("a")
        log.write("Later.\n")
    with open(stash.path("a")):
        open_review().lock("a")
    assert stash.read("a").endswith("Later.\n")


@pytest.mark.parametrize("lose", [lambda path: path.write_bytes(b""), os.unlink])
def test_a_lost_ledger_is_reported_once(stash, open_review, lose):
    stash.add("a", "Fact.")
    review = open_review()
    assert review.notices() == []
    review.close()
    lose(review.stash.ledger.path)
    assert "emptied or deleted" in only(open_review().notices())
    assert open_review().notices() == []


@linux_only
def test_a_state_folder_that_is_deleted_while_open_comes_back_private_and_whole(stash, open_review):
    stash.add("a", "Fact.")
    review = open_review()
    review.lock("a")
    shutil.rmtree(review.state_folder)
    review.deprecate("a", force=True)
    assert "put back" in only(review.notices()) and stat.S_IMODE(review.state_folder.stat().st_mode) == 0o700
    assert (review.state_folder / ".gitignore").exists()
    assert [event.kind for event in open_review().history.log()] == ["deprecate", "lock"]


@linux_only
def test_a_stash_that_is_deleted_and_made_again_is_followed_and_its_notes_can_be_restored(stash, open_review):
    stash.add("a", "Fact.")
    review, stop = open_review(), threading.Event()
    ticks = review.watch(stop)
    next(ticks)
    shutil.rmtree(stash.root)
    review.refresh(next(ticks))
    assert "is gone" in only(review.notices()) and not stash.root.exists()
    stash.add("b", "Back.")
    review.refresh(next(ticks))
    stash.add("c", "Later.")
    assert any(paths is None or "memories/c.md" in paths for _, paths in zip(range(5), ticks, strict=False))
    stop.set()
    review.history.revert(*review.history.changes("a"))
    assert states(review) == {"a": "active", "b": "active"}
