"""The ways in which real memory goes stale, and their near misses."""

import pytest

from tests.checks.test_claims_compared import FILLER
from tests.support.stashes import Stash, only


def found(review):
    return [(each.detector, each.refs) for each in review.proposals()]


def test_an_update_lower_in_a_note_takes_back_what_it_quotes(stash, scanned):
    top, update = "The cache is shared by all kiosks.", 'My line "the cache is shared by all kiosks" was wrong.'
    stash.add("cache", f"# Cache\n\n{top}\n\n{FILLER}\n\n# Update\n\n{update}")
    review = scanned()
    assert found(review) == [("later-correction", ["cache", "cache"])]
    review.accept(*review.proposals())
    assert "kiosks (Outdated: see below)." in stash.read("cache") and update in stash.read("cache")


@pytest.mark.parametrize(
    ("body", "keys", "kind"),
    [
        ("Use the red pier.", {"description": "Superseded by [[berths]]"}, "supersede"),
        ("**DEPRECATED (2026-02-01)**: kept for reference.", {}, "deprecate"),
        ("# Old piers (historical)\n\nUse the red pier.", {}, "deprecate"),
        ("Use the red pier.", {"description": "Map of the piers. Old log dropped; superseded by [[berths]]"}, None),
        ("Use the red pier.", {"description": "The piers; the night ban is lifted (superseded 2026-02-01)"}, None),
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


def test_like_pieces_of_code_in_one_list_do_not_conflict(stash, scanned):
    stash.add(
        "labels",
        f'{FILLER}\n\n## Toolbar\n\n- `title="Seat menu"` -- hardcoded\n- `title="Open fare menu"` -- hardcoded',
    )
    assert found(scanned()) == []


def test_an_index_line_with_another_value_than_its_note_is_corrected(tmp_path, scanned):
    stash = Stash(tmp_path / "memory", "")
    stash.write("MEMORY", "- [Fares](fares.md) — The child fare is 3 euros.\n")
    stash.add("fares", "The child fare is 4 euros.")
    review = scanned(root=stash.root)
    review.accept(only(review.proposals()))
    assert stash.read("MEMORY") == "- [Fares](fares.md) — The child fare is 4 euros.\n"
