"""Lock and contradict one claim."""

from tests.support.stashes import only

NOTE = "# Harbour\n\n- The tide gate closes at 18:00.\n- Dogs ride free.\n"


def test_a_locked_claim_leaves_the_rest_of_its_note_open(stash, run):
    stash.write("harbour", NOTE)
    run("lock", "harbour", "--line", "3")
    assert stash.read("harbour") == NOTE
    stash.write("harbour", NOTE.replace("Dogs", "Cats"))
    assert only(run("check").data["warnings"])["kind"] == "unseen_changes"
    run("check", "--strict", status=1)
    stash.write("harbour", NOTE.replace("18:00", "19:00").replace("Dogs", "Cats"))
    assert only(run("check", status=1).data["findings"])["kind"] == "broken_seal"


def test_reverting_a_broken_claim_keeps_the_other_edits(stash, open_review):
    stash.write("harbour", NOTE)
    open_review().lock_claim("harbour", 3)
    stash.write("harbour", NOTE.replace("18:00", "19:00") + "- Bikes cost extra.\n")
    review = open_review()
    review.history.revert(only(review.history.changes()))
    assert stash.read("harbour") == NOTE + "- Bikes cost extra.\n"


def test_a_locked_claim_wins_over_a_newer_note(stash, scanned, open_review):
    stash.add_conflict()
    open_review().lock_claim("old", 4)
    assert only(scanned().proposals()).winner.ref == "old"


def test_contradicting_a_line_cuts_or_replaces_it_and_can_be_undone(stash, run):
    stash.write("harbour", NOTE)
    run("contradict", "harbour", "--line", "4", "--new", "Dogs need a ticket.")
    run("contradict", "harbour", "--line", "3")
    assert stash.read("harbour") == "# Harbour\n\n- Dogs need a ticket.\n"
    assert "holds no claim" in run("contradict", "harbour", "--line", "2", status=1).stderr
    run("undo")
    run("undo")
    assert stash.read("harbour") == NOTE


def test_check_finds_a_conflict_that_was_written_after_the_last_scan(stash, run):
    stash.add("other", "Dogs ride free.")
    run("scan", "--judge", "builtin")
    stash.add_conflict()
    assert only(run("check", status=1).data["findings"])["kind"] == "pending_conflict"


def test_a_section_is_named_by_any_of_its_lines(stash, run):
    stash.write("harbour", NOTE + "\n# Town\n\nIt is small.\n")
    run("lock", "harbour", "--line", "4", "--section")
    assert "holds locked text" in run("contradict", "harbour", "--line", "1", "--section", status=1).stderr
    run("unlock", "harbour", "--line", "1", "--section")
    run("contradict", "harbour", "--line", "1", "--section")
    assert stash.read("harbour") == "# Town\n\nIt is small.\n"
    run("lock", "harbour", "--section", status=2)
