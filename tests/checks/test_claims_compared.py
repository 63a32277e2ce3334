"""Claims inside one file, in the index, in the instructions and in other agents' stores."""

import pytest

from reviewer.errors import Refused
from tests.support.stashes import Stash, only

FILLER = "\n".join(
    f"- The {thing} is looked after by the {team} team."
    for thing, team in zip(
        [
            "ferry",
            "kiosk",
            "gangway",
            "timetable",
            "radio",
            "canteen",
            "lifeboat",
            "depot",
            "crane",
            "gate",
            "buoy",
            "pier",
            "tug",
        ],
        [
            "deck",
            "sales",
            "dock",
            "planning",
            "bridge",
            "galley",
            "safety",
            "stores",
            "yard",
            "guard",
            "pilot",
            "works",
            "tow",
        ],
        strict=True,
    )
)


def test_a_note_that_goes_against_the_instructions_is_corrected_and_they_are_not(tmp_path, scanned):
    rules = "# Rules\n\n- Use poetry to build wheels in this project.\n- Always sign a release tag.\n"
    (tmp_path / "AGENTS.md").write_text(rules)
    store = Stash(tmp_path / ".claude/memory", "")
    store.add("wheels", "Use hatch to build wheels in this project.", "2026-11-01")
    store.add("tags", "Never sign a release tag.", "2026-11-01")
    review = scanned(root=store.root)
    assert sorted(p.refs for p in review.proposals()) == [["tags", "AGENTS.md"], ["wheels", "AGENTS.md"]]
    assert {finding.kind for finding in review.check()} == {"pending_conflict"}
    with pytest.raises(Refused, match="outside this stash"):
        review.findings.decisions.choose_winner(review.proposals()[0], None)
    for proposal in review.proposals():
        review.accept(proposal)
    assert "poetry" in store.read("wheels") and "Always" in store.read("tags")
    assert (tmp_path / "AGENTS.md").read_text() == rules


def test_an_entry_that_one_file_repeats_is_kept_once(stash, scanned):
    rule, other = "Water the ferns before noon.", "The shed key hangs by the door."
    stash.write("MEMORY", "\n§\n".join([rule, other, rule, f"Always {rule.lower()}"]) + "\n")
    review = scanned()
    assert [(p.unsure, p.refs) for p in review.proposals()] == [(each, ["MEMORY", "MEMORY"]) for each in (False, True)]
    for _ in range(2):
        review.accept(review.proposals()[0])
    assert stash.read("MEMORY") == f"{other}\n§\nAlways {rule.lower()}\n"


def test_a_step_or_a_line_of_another_section_is_no_repeat(stash, scanned):
    stash.write(
        "steps", "1. Run the linter.\n2. Edit.\n3. Run the linter.\n\n# A\nKeep it small.\n# B\nKeep it small.\n"
    )
    assert scanned().proposals() == []


def test_two_values_in_one_file_conflict_and_either_can_stay(stash, scanned, run):
    stash.write("facts", "- The mail relay listens on port 25.\n- Be brief.\n- The mail relay listens on port 587.\n")
    proposal = only(scanned().proposals())
    assert proposal.refs == ["facts", "facts"] and "order in the file" in proposal.warnings[-1]
    assert sorted(each["line"] for each in only(run("proposals").data)["evidence"]) == [1, 3]
    run("accept", proposal.id, "--winner", "facts:1")
    assert stash.read("facts") == "- The mail relay listens on port 25.\n- Be brief.\n"


def test_a_date_in_a_file_name_says_which_note_is_newer(stash, scanned):
    stash.write("2026-08-03", "- The choir rehearses on Fridays.\n- Bought candles.\n")
    stash.write("2026-02-11", "- The choir rehearses on Tuesdays.\n- Swept the hall.\n")
    assert only(scanned().proposals()).winner.ref == "2026-08-03"


def test_a_rule_saved_twice_in_chinese_is_a_duplicate(stash, scanned):
    stash.add("a", "发布新版本之前必须先跑完测试。", "2026-01-01")
    stash.add("b", "发布新版本之前，必须先跑完所有测试。", "2026-02-01")
    assert only(scanned().proposals()).finding.relation == "duplicate"


@pytest.mark.parametrize(
    "line",
    [
        "Stage {n} done. {n}1 checks pass.",
        "**Date:** 2026-04-0{n}",
        "**更新时间**: 2026-04-0{n}",
        "**Punktzahl:** 9{n}%",
        "Related: [[note-{n}]].",
        "The nightly batch holds {n}0 rows.",
    ],
)
def test_records_and_per_note_fields_never_conflict(stash, scanned, line):
    for number, topic in enumerate(["Tides are read hourly.", "Invoices go by post.", "Ropes rot in sun."], 1):
        stash.add(f"note-{number}", f"{topic}\n\n{line.format(n=number)}", f"2026-0{number}-01")
    assert scanned().proposals() == []


def test_a_fact_in_the_index_is_compared_searched_and_watched(stash, scanned):
    entries = "".join(f"- [{name}]({name}.md) — about {name}\n" for name in ("pool", "oars", "sails"))
    stash.write("MEMORY", f"- The upload pool size is 4.\n- Charts are kept in the map room.\n{entries}")
    for name, text in (("pool", "The upload pool size is 9."), ("oars", "Oil them."), ("sails", "Dry them.")):
        stash.add(name, text)
    review = scanned()
    assert set(only(review.proposals()).refs) == {"MEMORY", "pool"}
    assert review.ask("where are the charts kept").rows[0].ref == "MEMORY"
    stash.write("MEMORY", entries)
    review.refresh()
    assert (only(review.history.changes()).ref, review.proposals()) == ("MEMORY", [])


def test_one_changed_number_in_a_long_note_is_mended_in_that_claim_alone(stash, scanned):
    stash.add("long", f"{FILLER}\n- The mail worker holds 12 jobs.", "2026-01-01")
    stash.add("short", "The mail worker holds 92 jobs.", "2026-02-01")
    before, review = stash.read("long"), scanned()
    assert not only(review.proposals()).unsure
    review.accept(*review.proposals())
    assert stash.read("long") == before.replace("12", "92")


def test_many_notes_with_one_stale_value_are_one_decision(stash, scanned):
    for number in range(6):
        stash.add(
            f"old-{number}",
            f"The backup window is 3 hours.\n\n{FILLER.replace('The', f'Spare {number}')}",
            "2026-01-01",
        )
    stash.add("new", "The backup window is 5 hours.", "2026-05-01")
    review = scanned()
    review.accept(only([each for each in review.proposals() if each.finding.relation == "conflict"]))
    assert all("5 hours" in stash.read(f"old-{number}") for number in range(6))


def test_a_rejection_holds_through_other_edits_until_its_claim_changes(stash, scanned):
    stash.add_conflict()
    review = scanned()
    review.reject(*review.proposals())
    stash.write("old", stash.read("old") + "\nIt is backed up at night.\n")
    assert scanned().proposals() == []
    stash.write("old", stash.read("old").replace("5433", "5434"))
    assert only(scanned().proposals()).finding.relation == "conflict"


def test_a_proposal_outlives_an_edit_elsewhere_in_its_file(stash, scanned):
    stash.add_conflict()
    review = scanned()
    stash.write("old", stash.read("old") + "\nIt is backed up at night.\n")
    review.refresh()
    review.accept(only(review.proposals()))
    assert "6432" in stash.read("old") and "backed up" in stash.read("old")


def test_a_fault_on_one_note_is_named_and_the_rest_is_scanned(stash, open_review, monkeypatch):
    from reviewer.text import roles

    stash.add_conflict()
    stash.add("odd", "Boom.")
    monkeypatch.setattr(roles, "role_of", lambda claim: {"Boom.": None}.get(claim.text, "standing").lower())
    report = open_review().scan()
    assert (report.proposals, report.failed) == (1, 1) and only(report.failures).startswith("odd: ")


def test_a_rescan_finds_the_conflicts_of_a_changed_note_and_keeps_the_others(stash, scanned):
    for number in range(25):
        stash.write(f"berth{number}", f"Berth {number} is painted each spring.\n")
    stash.write("harbour", f"{FILLER}\n- The staging gateway listens on port 8443.\n")
    stash.write("gateway", "The staging gateway listens on port 9443.\n")
    stash.write("depot", f"{FILLER.replace('looked after', 'insured')}\n- The nightly export holds 30 batches.\n")

    def conflicts():
        return sorted(sorted(p.refs) for p in scanned().proposals() if p.finding.relation == "conflict")

    assert conflicts() == conflicts() == [["gateway", "harbour"]]
    stash.write("export", "The nightly export holds 45 batches.\n")
    assert conflicts() == [["depot", "export"], ["gateway", "harbour"]]
    stash.write("gateway", "The staging gateway is behind the firewall.\n")
    assert conflicts() == [["depot", "export"]]
