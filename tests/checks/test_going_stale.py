"""The ways in which real memory goes stale, and their near misses."""

import pytest

from tests.checks.test_claims_compared import FILLER
from tests.support.stashes import Stash, only


def found(review):
    return [(each.detector, each.refs) for each in review.proposals()]


def test_an_open_status_that_a_later_note_reports_settled_is_cut(stash, scanned):
    stash.add("plan", f"{FILLER}\n- The seat map export to PDF is not built yet.", "2026-01-01")
    stash.add("log", "Met the printers.\n\nThe seat map export to PDF is now shipped.", "2026-03-01")
    review = scanned()
    assert found(review) == [("settled-status", ["plan", "log"])] and only(review.proposals()).unsure
    review.accept(*review.proposals())
    assert "seat map" not in stash.read("plan") and FILLER in stash.read("plan")


def test_a_matter_that_was_opened_again_stays_open(stash, scanned):
    stash.add("plan", f"{FILLER}\n- The seat map export to PDF is still broken.", "2026-05-01")
    stash.add(
        "log", f"The seat map export to PDF is now fixed.\n\n{FILLER.replace('looked after', 'paid')}", "2026-03-01"
    )
    assert "settled-status" not in dict(found(scanned()))


def test_an_index_line_that_its_note_has_overtaken_is_marked_and_keeps_its_link(tmp_path, scanned):
    store = Stash(tmp_path / "memory", "")
    store.write("MEMORY", "- [Refunds](refunds.md) — partial refund flow for season tickets, not built yet\n")
    store.add("refunds", "The partial refund flow for season tickets is now implemented.")
    review = scanned(root=store.root)
    review.accept(only(review.proposals()))
    assert store.read("MEMORY").startswith("- [Refunds](refunds.md)") and "(Outdated: see refunds.md)" in store.read(
        "MEMORY"
    )
    assert scanned(root=store.root).proposals() == []


def test_an_update_lower_in_a_note_takes_back_what_it_quotes(stash, scanned):
    top, update = "The cache is shared by all kiosks.", 'My line "the cache is shared by all kiosks" was wrong.'
    stash.add("cache", f"# Cache\n\n{top}\n\n{FILLER}\n\n# Update\n\n{update}")
    review = scanned()
    assert found(review) == [("later-correction", ["cache", "cache"])]
    review.accept(*review.proposals())
    assert "kiosks (Outdated: see below)." in stash.read("cache") and update in stash.read("cache")


def test_a_rename_is_one_decision_and_leaves_history_alone(stash, scanned):
    stash.add("import", "Pass `--dry` to preview an import.", "2026-01-01")
    stash.add("export", "Exports take `--dry` too. Keep `--dry-run` for the old tool.", "2026-01-01")
    stash.add("log", "Added `--dry` to the importer.", "2026-01-01")
    stash.add("change", "We renamed `--dry` to `--preview`.\n\n# Next\nThat frees `--dry` for the dryer.", "2026-02-01")
    review = scanned()
    review.accept(only([each for each in review.proposals() if each.detector == "old-name"]))
    assert "`--preview`" in stash.read("import") and "take `--preview` too. Keep `--dry-run`" in stash.read("export")
    assert "`--dry`" in stash.read("log") and "frees `--dry`" in stash.read("change")


@pytest.mark.parametrize(
    ("later", "is_gone"),
    [
        ("`fare_cache` has been fully removed from the codebase.", True),
        ("The `fare_cache` table no longer exists.", True),
        ("`fare_cache` was removed from the nightly backup.", False),
        ("`fare_cache` is deleted when the day ends.", False),
    ],
)
def test_a_name_that_is_said_to_be_gone(stash, scanned, later, is_gone):
    stash.add("use", f"{FILLER}\n- Prices come out of `fare_cache`.", "2026-01-01")
    stash.add("news", later, "2026-02-01")
    assert ("old-name" in dict(found(scanned()))) == is_gone


def test_the_mark_on_an_outdated_claim_overtakes_no_other(stash, scanned):
    stash.add("use", f"{FILLER}\n- Prices come out of `fare_cache`.", "2026-01-01")
    stash.add("mended", "Refunds skip the till (Outdated: `fare_cache` is gone since 1a2b3c4).", "2026-02-01")
    assert found(scanned()) == []


@pytest.mark.parametrize(
    ("body", "keys", "kind"),
    [
        ("Use the red pier.", {"description": "Superseded by [[berths]]"}, "supersede"),
        ("**DEPRECATED (2026-02-01)**: kept for reference.", {}, "deprecate"),
        ("# Old piers (historical)\n\nUse the red pier.", {}, "deprecate"),
        ("Historical tide tables are in the cellar.", {}, None),
        ("Do not call deprecated endpoints.", {}, None),
    ],
)
def test_a_note_that_calls_itself_outdated(stash, scanned, body, keys, kind):
    stash.add("piers", body, **keys)
    stash.add("berths", "Ships moor at berth four.")
    assert [each.kind for each in scanned().proposals()] == ([kind] if kind else [])


def test_guesses_are_rationed_and_the_next_comes_once_there_is_room(stash, scanned):
    for name in ("first", "second"):
        stash.add(name, f"**Status:** superseded.\n\n{FILLER.replace('The', name).replace('team', name)}")
    review = scanned()
    assert (len(review.proposals()), review.findings.last_scan().held_back) == (1, 1)
    review.reject(*review.proposals())
    assert (review.scan().held_back, len(review.proposals())) == (0, 1)


@pytest.mark.parametrize(
    ("later", "closed"),
    [
        ("BUG-12 (the kiosk freeze) is closed.", True),
        ("BUG-120 is closed.", False),
        ("We have not fixed BUG-12.", False),
        ("BUG-11/BUG-12/BUG-14 are already done.", True),
        ("The spring sweep (BUG-12) closed on Friday.", True),
        ("This closes BUG-12 for good.", True),
        ("This closes BUG-12 warning noise.", False),
        ("Test the kiosk before calling BUG-12 closed.", False),
    ],
)
def test_a_ticket_that_was_open_and_is_reported_closed(stash, scanned, later, closed):
    stash.add("spring", f"{FILLER}\n- Still open: BUG-12.", "2026-01-01")
    stash.add("summer", later, "2026-06-01")
    assert found(scanned()) == ([("settled-status", ["spring", "summer"])] if closed else [])


@pytest.mark.parametrize(("left", "stale"), [("BUG-12", True), ("BUG-12 cleanup items", False)])
def test_an_index_is_read_line_by_line_and_what_a_ticket_left_over_stays_open(tmp_path, scanned, left, stale):
    memory = Stash(tmp_path / "memory", "")
    memory.write("week-1", "The kiosk was looked at.\n")
    memory.write("week-2", "The tills were counted.\n")
    lines = f"- [Week 1](week-1.md) — kiosk; {left} still open\n- [Week 2](week-2.md) — tills; BUG-12 closed\n"
    memory.write("MEMORY", lines)
    assert ("settled-status" in dict(found(scanned(root=memory.root)))) == stale


GAP = "## Gaps\n\n- Booking service: no refund webhook endpoint, so clerks poll."


@pytest.mark.parametrize(
    ("gap", "later", "day", "filled"),
    [
        (GAP, "The booking service now has a signed refund webhook endpoint under `/hooks`.", "2026-06-01", True),
        (GAP, "The booking service now has a signed refund webhook endpoint under `/hooks`.", "2025-06-01", False),
        (GAP, "The booking service should have a refund webhook endpoint.", "2026-06-01", False),
        (GAP, "## Ideas\n\n- The booking service has a refund webhook endpoint.", "2026-06-01", False),
        (
            GAP.replace("Gaps", "Common mistakes"),
            "The booking service has a refund webhook endpoint.",
            "2026-06-01",
            False,
        ),
    ],
)
def test_a_thing_called_missing_that_a_later_claim_reports_there(stash, scanned, gap, later, day, filled):
    stash.add("audit", f"{FILLER}\n\n{gap}", "2026-01-01")
    stash.add("tour", f"{FILLER.replace('looked after', 'paid')}\n\n{later}", day)
    review = scanned()
    gaps = [each for each in review.proposals() if each.detector == "filled-gap"]
    assert [each.unsure for each in gaps] == [True] * filled
    if filled:
        review.accept(*gaps)
        assert "so clerks poll (Outdated: refund webhook endpoint is there, see tour.md)." in stash.read("audit")
        review.scan()
        assert "filled-gap" not in dict(found(review))


def test_like_pieces_of_code_in_one_list_do_not_conflict(stash, scanned):
    stash.add(
        "labels",
        f'{FILLER}\n\n## Toolbar\n\n- `title="Seat menu"` -- hardcoded\n- `title="Open fare menu"` -- hardcoded',
    )
    assert found(scanned()) == []
