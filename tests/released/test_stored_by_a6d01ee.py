"""What people stored with a release opens whole."""

import json
from collections import Counter

from click.testing import CliRunner

from reviewer.cli.main import cli


def test_states_seals_and_pins_are_kept(call):
    memories = call("list")
    assert len(memories) == 41
    assert {m["ref"]: m["seal"] for m in memories if m["seal"]} == {
        "team/on-call": "intact",
        "timetable/import": "broken",
    }
    assert call("pin") == [{"question": "When do we deploy?", "ref": "deploy/day-thursday"}]


def test_unseen_changes_can_still_be_reverted(call, released):
    assert [(c["ref"], c["kind"]) for c in call("changes")] == [
        ("timetable/import", "edited"),
        ("testing/clock", "deleted"),
    ]
    call("revert", "timetable/import", "testing/clock")
    assert "frozen_clock" in (released / "akm/memories/testing/clock.md").read_text()
    assert call("show", "timetable/import")["seal"] == "intact"


def test_pending_proposals_keep_their_ids_and_can_be_accepted(call):
    proposals = call("proposals")
    assert Counter(p["kind"] for p in proposals) == {"contradict": 2, "supersede": 2, "retire": 2, "archive": 2}
    assert call("accept", "7a931837f766")["changed"] == ["memories/infra/staging-db-port.md"]


def test_a_rejection_holds_through_a_new_scan(call):
    call("scan", "--judge", "builtin")
    assert not [p for p in call("proposals") if "deploy/canary" in p["refs"]]
    call("undo", "2")
    call("scan", "--judge", "builtin")
    assert [p["kind"] for p in call("proposals") if "deploy/canary" in p["refs"]] == ["revise"]


def test_old_operations_can_be_undone(call):
    assert [event["kind"] for event in call("log")] == ["pin", "contradict", "lock", "reject", "accept"]
    call("undo", "1")
    assert call("show", "billing/webhook-retries")["state"] == "active"


def test_a_retired_note_gets_its_index_line_back(call, released):
    assert call("changes", stash="claude") == []
    assert [m["ref"] for m in call("list", stash="claude")] == ["lint-first", "small-commits", "seed-data"]
    call("restore", "seed-data", stash="claude")
    assert "(seed-data.md)" in (released / "claude/MEMORY.md").read_text()


def test_the_hook_reads_a_ledger_that_no_newer_release_has_opened(call, released):
    write = {"file_path": str(released / "akm/memories/team/on-call.md"), "content": "Other."}
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": write})
    assert '"deny"' in CliRunner().invoke(cli, ["hook"], input=event).stdout
    assert [change["ref"] for change in call("changes") if change["stopped"]] == ["team/on-call"]
