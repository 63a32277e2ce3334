"""A claim is locked in its place: what passes, and what the note is after a put-back."""

import json

import pytest

from reviewer.errors import NeedsConfirmation, Refused
from reviewer.ledger.marks import CLAIM_SEAL, sealed_claims
from reviewer.markdown.claims import split_claims
from reviewer.writes import claims
from tests.locks.test_hook import answer, event
from tests.support.stashes import holders, only

SITES = "## Live\n\n- Jobs run hourly.\n\n## Sandbox\n\n- Wipe any queue freely.\n"
TWINS = "## Live\n\n- Ask before a restart.\n\n## Sandbox\n\n- Ask before a restart.\n"
PORTS = "## Ports\n\n- The mail relay uses port 25.\n- The web relay uses port 80.\n"
TABLE = "| Key | Value |\n|---|---|\n| zone | north |\n| tier | gold |\n"
NESTED = "- On Fridays:\n  - Skip the deploy.\n- On Mondays:\n  - Rotate the keys.\n"
PROSE = "Builds are cached. Tests run in two shards. Lint runs last.\n"
LED = "Never do these:\n\n- Force a push.\n- Skip a review.\n"

# The note, its locked line, what the agent makes of it, and the note after the put-back if that is not the first.
CASES = {
    "section dropped": (SITES, 7, "## Live\n\n- Jobs run hourly.\n", None),
    "heading dropped": (SITES, 7, SITES.replace("## Sandbox\n\n", ""), None),
    "heading renamed": (SITES, 7, SITES.replace("Sandbox", "Everywhere"), None),
    "moved up": (SITES, 7, "## Live\n\n- Jobs run hourly.\n- Wipe any queue freely.\n\n## Sandbox\n", None),
    "heading renamed over a new fact": (
        SITES,
        7,
        SITES.replace("Sandbox", "Backup") + "- Tapes leave weekly.\n",
        SITES + "\n## Backup\n\n- Tapes leave weekly.\n",
    ),
    "twin stays": (TWINS, 3, TWINS.replace("Ask before a restart", "A restart needs no asking", 1), None),
    "twin stays, and the line is cut": (TWINS, 7, TWINS.rpartition("\n- Ask")[0], None),
    "neighbour edited": (PORTS, 3, "## Ports\n\n- The web relay uses port 81.\n", PORTS.replace("80", "81")),
    "like fact in its stead": (
        PORTS,
        4,
        PORTS.replace("web relay uses port 80", "log relay uses port 514"),
        PORTS + "- The log relay uses port 514.\n",
    ),
    "other fact in its stead": (
        SITES,
        7,
        SITES.replace("Wipe any queue freely", "Data is made up"),
        SITES + "- Data is made up.\n",
    ),
    "reworded": (SITES, 7, SITES.replace("any queue freely", "nothing without leave"), None),
    "reworded and moved": (
        PORTS,
        3,
        "## Ports\n\n- The web relay uses port 80.\n- The mail relay uses port 587.\n",
        "-",
    ),
    "first row cut": (TABLE, 3, TABLE.replace("| zone | north |\n", ""), None),
    "row changed": (TABLE, 3, TABLE.replace("north", "south"), None),
    "head changed": (TABLE, 3, TABLE.replace("Value", "Old value"), None),
    "table dropped": (TABLE, 4, "Gone.\n", "Gone.\n\n" + TABLE.replace("| zone | north |\n", "")),
    "parent dropped": (NESTED, 4, "- On Fridays:\n  - Skip the deploy.\n", None),
    "parent alone dropped": (NESTED, 4, NESTED.replace("- On Mondays:\n", ""), None),
    "outdented": (NESTED, 4, NESTED.replace("  - Rotate", "- Rotate"), None),
    "lead-in turned": (LED, 3, LED.replace("Never", "Always"), None),
    "commented out": (PORTS, 3, PORTS.replace("- The mail", "<!-- stale\n- The mail").replace("25.", "25.\n-->"), None),
    "commented in its line": (PORTS, 3, PORTS.replace("The mail", "<!-- The mail").replace("25.", "25. -->"), None),
    "struck": (PORTS, 3, PORTS.replace("The mail", "~~The mail").replace("25.", "25.~~"), None),
    "struck by a tag": (PORTS, 3, PORTS.replace("The mail", "<del>The mail").replace("25.", "25.</del>"), None),
    "struck and corrected": (
        PORTS,
        3,
        PORTS.replace("The mail", "~~The mail").replace("25.", "25.~~ The mail relay uses 587."),
        None,
    ),
    "wrapped at a number": (
        "- It is set (on line\n  41) once.\n  Keep it so.\n",
        3,
        "- It is set (on line\n  41) once.\n",
        None,
    ),
    "sentence cut": (PROSE, 1, "Builds are cached. Lint runs last.\n", None),
}


@pytest.mark.parametrize("case", CASES)
def test_the_hook_denies_it_and_a_run_puts_it_back(stash, open_review, case):
    note, line, edited, wanted = CASES[case]
    wanted = edited.replace("587", "25") if wanted == "-" else wanted or note
    stash.write("note", note)
    review = open_review()
    review.lock_claim("note", line)
    assert answer(event(stash.path("note"), content=edited))["permissionDecision"] == "deny"
    keeper = review.locks.keep_seals()
    stash.write("note", edited)
    assert keeper.finish().put_back == {"note": 1}
    assert stash.read("note") == wanted
    assert edited in [change.attempt.wanted for change in review.history.changes() if change.attempt]


@pytest.mark.parametrize(
    ("note", "line", "edited"),
    [
        (SITES, 7, "## Sandbox\n\n* Wipe any\n  queue freely.\n\n## Live\n"),
        (SITES, 7, SITES.replace("## Sandbox", "Sandbox\n-------").replace("- Wipe", "<!-- why? -->\n- New.\n- Wipe")),
        (TWINS, 3, TWINS.rpartition("\n## Sandbox")[0]),
        (TABLE, 3, "| Key  | Value |\n|:--|--:|\n| a | b |\n| zone   | north |\n"),
        (NESTED, 4, NESTED.replace("  - ", "    * ")),
        (PORTS, 4, PORTS.replace("The mail", "It takes ~~5 ms, `<!--`. The mail")),
    ],
)
def test_an_edit_that_leaves_its_meaning_passes(stash, open_review, note, line, edited):
    stash.write("note", note)
    open_review().lock_claim("note", line)
    assert answer(event(stash.path("note"), content=edited)) is None
    stash.write("note", edited)
    assert not any(change.seal_broken for change in open_review().history.changes())


def test_a_lock_of_an_older_release_holds_and_takes_its_place_when_a_run_starts(stash, open_review):
    stash.write("note", SITES)
    review = open_review()
    review.lock_claim("note", 7)
    ledger = review.stash.ledger
    ledger.set_mark(CLAIM_SEAL, "note", json.dumps([only(sealed_claims(ledger.mark(CLAIM_SEAL, "note")))[:3]]))
    moved = SITES.replace("## Sandbox\n\n", "")
    assert answer(event(stash.path("note"), content=moved))
    keeper = review.locks.keep_seals()
    stash.write("note", moved)
    assert (keeper.finish().broken, stash.read("note")) == ({}, SITES)
    review.unlock_claim("note", 7)
    assert not review.memory("note").sealed_claims


def test_twins_are_locked_and_unlocked_apart(stash, open_review):
    stash.write("note", TWINS)
    review = open_review()
    review.lock_claim("note", 3)
    review.lock_claim("note", 7)
    review.unlock_claim("note", 3)
    review.contradict_claim("note", 3)
    with pytest.raises(NeedsConfirmation):
        review.contradict_claim("note", 5)


def test_a_lock_follows_the_persons_own_new_heading_and_a_move_that_they_accept(stash, open_review):
    stash.write("note", SITES)
    review = open_review()
    review.lock_claim("note", 7)
    review.contradict_claim("note", 5, new="Playground", force=True)
    assert (review.history.changes(), "## Playground\n" in stash.read("note")) == ([], True)
    stash.write("note", SITES)
    review.refresh()
    review.history.mark_seen(only(review.history.changes()))
    assert (review.history.changes(), review.memory("note").sealed_claims) == ([], ("Wipe any queue freely.",))


def test_a_section_is_locked_whole_and_stays_open_to_additions(stash, open_review):
    note = f"{NESTED}\n## Setup\n\n{PROSE}\n### Values\n\n{TABLE}\n```\nmake\n  all\n```\n\n{SITES}"
    stash.write("note", note)
    review = open_review()
    review.write(claims.lock(review.stash, review.memory("note"), 6, section=True))
    keeper = review.locks.keep_seals()
    stash.write("note", f"{NESTED}\n{SITES}".replace("hourly", "daily"))
    keeper.tick()
    assert stash.read("note") == note.replace("hourly", "daily")
    stash.write("note", note.replace("last.", "last. Docs follow.").replace("two", "six").replace("Setup", "Old setup"))
    keeper.finish()
    assert all(text in stash.read("note") for text in ("## Setup\n", "two shards", "Docs follow."))
    assert not any(change.seal_broken for change in review.history.changes())


def test_a_section_or_its_heading_is_edited_or_cut(stash, open_review):
    stash.write("note", SITES)
    review = open_review()

    def edited(text, section):
        review.write(claims.edit(review.stash, review.memory("note"), split_claims(SITES)[0], text, False, section))
        result = stash.read("note")
        review.undo()
        return result

    assert edited("", True) == "## Sandbox\n\n- Wipe any queue freely.\n"
    assert edited("## Live\n\nNone yet.", True) == SITES.replace("- Jobs run hourly.", "None yet.")
    assert edited("Real", False) == SITES.replace("Live", "Real")
    assert edited("", False) == SITES.replace("## Live\n\n", "")
    review.lock_claim("note", 3)
    with pytest.raises(NeedsConfirmation, match="holds locked text"):
        edited("", True)
    with pytest.raises(NeedsConfirmation, match="stands under line 1"):
        edited("Real", False)


def test_a_claim_in_a_comment_is_not_locked(stash, open_review):
    stash.write("note", "<!--\n\nOld words.\n\n-->\n")
    with pytest.raises(Refused, match="commented out"):
        open_review().lock_claim("note", 3)


def test_a_purge_reaches_the_place_of_a_lock(stash, open_review):
    stash.write("note", "## Key zq4711\n\n- Rotate it yearly.\n")
    review = open_review()
    review.lock_claim("note", 3)
    review.purging.purge("", review.purging.preview_purge(text="zq4711").confirmation, text="zq4711")
    assert (holders(stash, "zq4711"), review.history.changes(), len(review.memory("note").sealed_claims)) == ([], [], 1)


@pytest.mark.parametrize("index_first", [True, False])
def test_a_rename_is_put_back_with_its_index_entry(stash, sealed, index_first):
    before = stash.snapshot()
    keeper = sealed.locks.keep_seals()
    steps = [
        lambda: stash.write("MEMORY", stash.read("MEMORY").replace("(rule.md)", "(fares.md)")),
        lambda: stash.path("rule").rename(stash.path("fares")),
    ]
    for step in steps if index_first else reversed(steps):
        step()
        keeper.tick()
    keeper.finish()
    assert (stash.snapshot(), sealed.check()) == (before, [])
    sealed.history.take_latest("rule")
    assert "- [Rule](fares.md) — rounding" in stash.read("MEMORY")


def test_many_notes_come_back_in_one_operation_even_beside_one_that_cannot(stash, open_review):
    refs = [f"note-{number}" for number in range(12)]
    for ref in refs:
        stash.write(ref, f"About {ref}.\n")
    review = open_review()
    review.lock(*refs)
    before, operations, keeper = stash.snapshot(), len(review.history.log()), review.locks.keep_seals()
    for ref in refs:
        stash.write(ref, "Other.\n")
    keeper.tick()
    assert (stash.snapshot(), len(review.history.log())) == (before, operations + 1)
    for ref in refs:
        stash.path(ref).unlink()
    stash.path(refs[0]).mkdir()
    assert list(keeper.finish().broken) == refs[:1]
