"""Repeated blocks, changed values under dated headings, Chinese rewordings, and what is never sure."""

import pytest

from tests.checks.test_claims_compared import FILLER
from tests.support.stashes import only

CHORES = "- Watered the ferns.\n- [ ] Order more clay\n- Firing: cone six\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            f"## Chores\n\n{CHORES}\n" * 3 + "## Later\n\n- Swept up.\n",
            f"## Chores\n\n{CHORES}\n## Later\n\n- Swept up.\n",
        ),
        (CHORES * 4, CHORES),
        (f"{CHORES}- Swept up.\n{CHORES}", f"{CHORES}- Swept up.\n"),
        (f"## A\n\n{CHORES}\n## A\n\n{CHORES}- Swept up.\n", f"## A\n\n{CHORES}\n## A\n\n- Swept up.\n"),
        (f"# Day\n\n## Chores\n\n{CHORES}\n# Day\n\n## Chores\n\n{CHORES}", f"# Day\n\n## Chores\n\n{CHORES}"),
    ],
)
def test_a_block_that_one_file_repeats_is_kept_once(stash, scanned, before, after):
    stash.write("day", before)
    review = scanned()
    proposal = only(review.proposals())
    review.accept(proposal)
    assert not proposal.unsure and stash.read("day") == after


@pytest.mark.parametrize(
    "text",
    [
        f"## 2026-05-01\n\n{CHORES}\n## 2026-05-02\n\n{CHORES}",
        f"## Studio\n\n{CHORES}\n## Shop\n\n{CHORES}",
        "1. Wet it\n2. Knead it\n3. Rest it\n4. Wet it\n5. Knead it\n6. Rest it\n",
    ],
)
def test_a_block_under_another_heading_or_in_a_procedure_is_no_repeat(stash, scanned, text):
    stash.write("day", text)
    assert scanned().proposals() == []


@pytest.mark.parametrize("filler", ["", FILLER])
@pytest.mark.parametrize(
    ("heading", "conflicts"),
    [("Added 2026-04-02", True), ("Update (2 April 2026)", True), ("2026-04-02", True), ("Annex 2026-04-02", False)],
)
def test_a_heading_that_is_only_a_date_does_not_change_the_subject(stash, scanned, filler, heading, conflicts):
    old, new = "- Library loans last 21 days.", "- Library loans last 28 days."
    stash.write("MEMORY", f"# Notes\n\n## Town\n\n{old}\n{filler}\n\n## {heading}\n\n{new}\n")
    review = scanned()
    assert len(review.proposals()) == conflicts
    if conflicts:
        review.accept(*review.proposals())
        assert old not in stash.read("MEMORY") and new in stash.read("MEMORY")


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("提交代码前要运行测试。", "提交代码之前，一定要运行测试。", True),
        ("写文档时，请用简体中文。", "写文档的时候使用简体中文。", True),
        ("不要在周五部署服务。", "请勿在周五部署服务。", True),
        ("写文档时使用中文。", "写文档时使用英文。", False),
        ("周五可以部署服务。", "周五不可以部署服务。", False),
        ("日志文件保留三天。", "日志文件保留三十天。", False),
    ],
)
def test_a_chinese_rewording_is_a_duplicate_and_a_changed_fact_is_not(stash, scanned, a, b, same):
    stash.add("a", a, "2026-01-01")
    stash.add("b", b, "2026-02-01")
    assert ("duplicate" in [proposal.finding.relation for proposal in scanned().proposals()]) == same


@pytest.mark.parametrize(
    "notes",
    [
        [("", "- The public route is `GET /boats`.\n- The public route is `GET /oars`.")],
        [("", "- The side gate opens at 7.\n- The side gate opens at 15."), ("", "The side gate opens at 9.")],
        [("Hull repair", "The tracking issue is #40."), ("New sails", "The tracking issue is #72.")],
        [("Hull repair", "The agreed budget is 400 euros."), ("New sails", "The agreed budget is 900 euros.")],
        [("Hull project", "The project budget is 400 euros."), ("Sail project", "The project budget is 900 euros.")],
        [("", "The pull request for this work: 40"), ("", "The pull request for this work: 72")],
        [("", "The berth code is short, e.g. `B-4`."), ("", "The berth code is short, e.g. `C-9`.")],
        [("", "For example, the fare limit is 40."), ("", "For example, the fare limit is 70.")],
    ],
)
@pytest.mark.parametrize("filler", ["", FILLER])
def test_siblings_fields_and_examples_are_never_a_sure_conflict(stash, scanned, notes, filler):
    for number, (title, body) in enumerate(notes):
        keys = {"description": title} if title else {}
        stash.add(f"note-{number}", f"{body}\n\n{filler * (not number)}", f"2026-0{number + 1}-01", **keys)
    assert [each.id for each in scanned().proposals() if each.finding.relation == "conflict" and not each.unsure] == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("The ferry API listens on port 80 and logs to syslog.", "The ferry API listens on port 90."),
        ("The tide cache holds 512 MB, and Ines clears it by hand.", "The tide cache holds 2 GB."),
        ("The disk sweep runs at 02:00 under the backup user.", "The disk sweep runs at 03:00."),
        ("Badges are 200 pixels wide and cropped square.", "Badges are 300 pixels wide."),
        ("I like rowing. My knee needs a brace.", "I don't like rowing any more."),
        ("I really like rowing. My knee needs a brace.", "I love rowing."),
    ],
)
def test_a_note_with_a_fact_of_its_own_is_never_retired(stash, scanned, older, newer):
    stash.add("older", older, "2026-01-01")
    stash.add("newer", newer, "2026-02-01")
    assert "older" not in only(scanned().proposals()).retires
