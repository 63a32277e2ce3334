"""Seals on single claims, findings and quotations all hold text, and a purge or a rename must reach them."""

import pytest

from reviewer.errors import Refused
from reviewer.stash import notes
from tests.support.stashes import SECRET, Stash, holders, only


def test_sealed_claims_are_blanked_and_can_still_be_put_back(stash, open_review):
    stash.write("a", f"Deploy with {SECRET} daily.\n\nUse tabs.\n")
    review = open_review()
    review.lock_claim("a", 1)
    review.lock_claim("a", 3)
    review.purging.purge("", "purge", text=SECRET)
    assert (holders(stash), review.history.changes()) == ([], [])
    assert review.memory("a").sealed_claims == ("Deploy with (purged) daily.", "Use tabs.")
    stash.write("a", "Deploy with (purged) daily.\n")
    review.refresh()
    review.history.revert(*review.history.changes())
    assert "Use tabs." in stash.read("a")


def test_a_purged_claim_loses_its_seal_and_the_next_sentence_keeps_its_own(stash, open_review):
    stash.write("a", "The door code is zq4711.\nUse tabs.\n")
    review = open_review()
    review.lock_claim("a", 1)
    review.lock_claim("a", 2)
    review.purging.purge("a", "a", line=1)
    assert (holders(stash, "zq4711"), review.history.changes(), review.memory("a").sealed_claims) == (
        [],
        [],
        ("Use tabs.",),
    )
    review.undo(), review.undo()
    review.redo(), review.redo()
    assert (holders(stash, "zq4711"), review.memory("a").sealed_claims) == ([], ("Use tabs.",))


def test_a_seal_stays_on_a_claim_that_another_note_still_holds(stash, open_review):
    stash.add("leak", f"The token is {SECRET}.")
    stash.write("copy", f"Deploy with {SECRET} daily.\n")
    review = open_review()
    review.lock_claim("copy", 1)
    review.purging.purge("leak", "leak")
    assert review.history.changes() == []
    review.purging.purge("", "purge", text=SECRET)
    assert (holders(stash), review.history.changes()) == ([], [])


@pytest.mark.parametrize("decide", ["", "accept", "reject"])
@pytest.mark.parametrize("what", [{}, {"line": 4}, {"text": "471159"}], ids=["memory", "line", "text"])
def test_findings_the_log_and_cached_claims_lose_the_text(stash, open_review, monkeypatch, what, decide):
    monkeypatch.setattr(notes, "_CACHED_FROM", 1)
    stash.write("old", "---\ncreated: 2026-01-01\n---\nThe door code is 582260.\n")
    stash.write("new", "---\ncreated: 2026-02-01\n---\nThe door code is 471159.\n")
    review, other = open_review(), open_review()
    review.scan()
    proposal = only(other.proposals())
    if decide:
        getattr(review, decide)(proposal.id)
    assert {"cache.sqlite", "ledger.sqlite"} <= set(holders(stash, "471159"))
    review.purging.purge("new", "new", **what)
    assert (holders(stash, "471159"), other.proposals(), review.body("old")) == ([], [], "The door code is 582260.\n")


@pytest.mark.parametrize("whole", [True, False], ids=["index", "line"])
def test_a_sealed_index_gives_up_its_line_and_keeps_its_undos(tmp_path, open_review, whole):
    stash = Stash(tmp_path / "claude", "")
    stash.write("MEMORY", "- [Door](leak.md) — say swordfish. Then say marlin.\n- [Other](other.md) — fine\n")
    stash.add("leak", "Knock twice.")
    stash.add("other", "Fine.")
    review = open_review(stash.root)
    review.lock("MEMORY") if whole else review.lock_claim("MEMORY", 1)
    review.archive("other")
    review.purging.purge("leak", "leak")
    assert (holders(stash, "swordfish"), holders(stash, "marlin"), review.history.changes()) == ([], [], [])
    review.undo()
    assert (stash.read("MEMORY"), review.history.changes()) == ("- [Other](other.md) — fine\n", [])


def test_another_stores_note_that_holds_the_text_is_named_and_left(tmp_path, open_review):
    stash = Stash(tmp_path / "project/.claude/memory", "")
    stash.add("leak", f"The token is {SECRET}.")
    neighbour = Stash(tmp_path / "project/.serena/memories", "")
    neighbour.write("use", f"Use {SECRET}.")
    review = open_review(stash.root)
    assert review.purging.purge("", "purge", text=SECRET).notes[-1].startswith(".serena/memories/use.md holds the")
    assert SECRET in neighbour.read("use")
    with pytest.raises(Refused, match="only in .serena"):
        review.purging.purge("", "purge", text=SECRET)


def test_a_rename_takes_the_seals_on_claims_along(stash, open_review):
    stash.write("first", "Use tabs.\n\nDeploy daily.\n")
    open_review().lock_claim("first", 1)
    stash.path("first").rename(stash.path("second"))
    review = open_review()
    assert (review.memory("second").sealed_claims, only(review.history.changes()).seal_broken) == (
        ("Use tabs.",),
        False,
    )
    review.history.revert(*review.history.changes())
    assert (review.memory("first").sealed_claims, review.history.changes()) == (("Use tabs.",), [])
    review.undo()
    assert review.memory("second").sealed_claims == ("Use tabs.",)
    stash.write("second", "Deploy daily.\n")
    assert only(open_review().history.changes()).seal_broken


def test_a_text_that_is_in_a_files_name_is_said_to_stay_there(stash, open_review):
    stash.write("key-zq4711x", "The key is zq4711x.\n")
    purging = open_review().purging
    preview = purging.preview_purge(text="zq4711x")
    for said in (preview.notes, purging.purge("", preview.confirmation, text="zq4711x").notes):
        assert any("NOT gone from the name of memories/key-" in note and "zq4711x" not in note for note in said)
