"""What people stored with the second release opens whole."""

import json
import sqlite3
from contextlib import closing
from functools import partial

import pytest

SHOP = "shop/.claude/memory"
PORTS = "2c31d5adabed"


@pytest.fixture
def shop(call):
    return partial(call, stash=SHOP)


@pytest.fixture
def store(released):
    """Add keys to the pending finding, as that release did when the person adjusted it."""

    def add(**keys):
        with closing(sqlite3.connect(released / SHOP / ".reviewer/ledger.sqlite")) as ledger, ledger:
            finding_id, data = ledger.execute("SELECT id, data FROM findings WHERE id LIKE '2c31%'").fetchone()
            ledger.execute(
                "UPDATE findings SET data = ? WHERE id = ?", [json.dumps(json.loads(data) | keys), finding_id]
            )

    return add


def test_a_pending_proposal_keeps_its_id_and_can_be_accepted(shop):
    assert [(proposal["id"], proposal["detector"]) for proposal in shop("proposals")] == [(PORTS, "rival-number")]
    shop("accept", PORTS)
    assert shop("show", "port-old")["superseded_by"] == ["port-new"]


def test_a_rejection_holds_through_a_scan_and_its_undo_brings_the_stored_finding_back(shop):
    shop("undo", "2")
    (fax,) = [proposal for proposal in shop("proposals") if proposal["refs"] == ["fax"]]
    assert fax["commit"].startswith("8ec8118") and fax["detector"] == "gone-name"
    shop("redo")
    shop("scan", "--judge", "builtin")
    assert not [proposal for proposal in shop("proposals") if "fax" in proposal["refs"]]


@pytest.mark.parametrize("edit", [{}, {"becomes": ""}], ids=["mark", "cut"])
def test_a_pending_finding_on_a_gone_name_still_has_an_edit(shop, store, released, edit):
    claim, note = "The help desk opens at ten, and `src/fax.py` never dials before that.", released / SHOP / "desk.md"
    note.write_text(note.read_text().replace("The help desk opens at ten.", claim))
    anchors = [{"ref": "desk", "text": claim, "values": ["src/fax.py"], **edit}]
    store(remedy="gone", relation="none", anchors=anchors, details={"commit": "8ec8118cc", "fact": "src/fax.py"})
    (proposal,) = shop("proposals")
    shop("accept", proposal["id"])
    assert "`src/fax.py` (removed in 8ec8118) never dials" in note.read_text()


def test_locks_pins_changes_and_the_log_are_kept(shop, released):
    assert shop("show", "freeze")["seal"] == "intact"
    assert shop("pin") == [{"question": "when is the release freeze?", "ref": "freeze"}]
    assert {(change["ref"], change["stopped"]) for change in shop("changes")} == {
        ("payments", "put back"),
        ("payments", None),
        ("desk", None),
    }
    kinds = [event["kind"] for event in shop("log")]
    assert kinds == ["put back", "pin", "contradict", "lock", "lock", "reject", "accept"]
    note = released / SHOP / "payments.md"
    note.write_text(note.read_text().replace("a second person", "nobody"))
    assert "broken_seal" in [finding["kind"] for finding in shop("check", status=1)["findings"]]


def test_a_chosen_winner_survives_the_upgrade_and_a_scan(shop, store):
    store(winner="port-old", winning_text="The staging database listens on port 5432.")
    assert shop("proposals")[0]["successor"] == "port-old"
    shop("scan", "--judge", "builtin")
    assert [each["successor"] for each in shop("proposals") if each["relation"] == "conflict"] == ["port-old"]


@pytest.mark.parametrize("by", ["you", "ollama:some-model"])
def test_a_stored_draft_is_what_accepting_writes(shop, store, released, by):
    anchors = [{"ref": "port-old", "text_hash": "02a87090cf88cef2723d"}]
    store(remedy="rewrite", relation="none", detector="requested", anchors=anchors, draft="Port 5432.", drafted_by=by)
    (rewrite,) = [proposal for proposal in shop("proposals") if proposal["kind"] == "rewrite"]
    assert rewrite["drafted_by"] == by
    shop("accept", rewrite["id"])
    assert (released / SHOP / "port-old.md").read_text().endswith("---\nPort 5432.\n")


def test_hunks_that_were_left_out_stay_left_out(shop, store):
    hunks = [
        ["The help desk opens at ten.", "Opens at ten.", 0, [], False],
        ["Tickets are answered within a day.\nParcels leave at noon.", "Parcels leave at noon.", 0, [], True],
    ]
    store(remedy="condense", relation="none", detector="requested", anchors=[{"ref": "desk"}], hunks=hunks)
    assert [hunk["taken"] for hunk in shop("proposals")[0]["hunks"]] == [False, True]
