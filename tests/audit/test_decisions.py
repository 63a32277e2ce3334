"""What verdicts propose, and what the person's decision writes."""

import pytest

from reviewer.cli.demo import SAMPLE_READER, add_sample_audit, build_demo
from reviewer.errors import NeedsConfirmation, Refused, Stale
from tests.audit.conftest import CONFIG, NEW_SIZE, POOL, SIZE, holds, take, verdicts, wrong
from tests.support.stashes import only

GONE = {"absent": "legacy_export"}
SPENT = {"ref": "pool", "verdict": "spent", "why": "The work is done."}
CORRECTED = POOL.replace("- The pool holds 10", "- The pool holds 20")


def failures(review):
    return [problem.message for problem in review.check() if problem.kind == "wrong_claim"]


def test_a_notes_corrections_are_one_proposal_and_one_undo(review, stash):
    take(review, wrong(10, "", GONE, end=12), wrong(6, NEW_SIZE))
    take(review, wrong(2, "description: The pool: 20 connections"))
    proposal = only(review.proposals())
    assert [(hunk.number, hunk.line) for hunk in review.drafts.hunks(proposal)] == [(1, 2), (2, 6), (3, 10)]
    assert proposal.unsure and review.findings.accept_all().operation is None
    review.accept(proposal.id)
    assert review.memory("pool").description == "The pool: 20 connections"
    assert stash.read("pool").endswith(
        f"\n\n{NEW_SIZE}\n- A query times out after 30 seconds.\n- Ines prefers short transactions.\n"
    )
    assert (review.proposals(), failures(review)) == ([], [])
    review.undo()
    assert (stash.read("pool"), only(review.proposals()).id) == (POOL, proposal.id)


@pytest.mark.parametrize(
    ("body", "place", "new", "expected"),
    [
        ("- a is 1.\n- b is 2.\n", 1, "a is 3.", "- a is 3.\n- b is 2.\n"),
        ("- Top.\n  - a is 1.\n", "a is 1.", "- a is 3.", "- Top.\n  - a is 3.\n"),
        ("- It is 1. Keep this.\n", "It is 1.", "It is 3.", "- It is 3. Keep this.\n"),
        ("- It is 1. Keep this.\n", "It is 1.", "", "- Keep this.\n"),
        ("- Keep this. It is 1.\n", "It is 1.", "It is 3.", "- Keep this. It is 3.\n"),
        ("One.\n\nGone now.\n\nThree.\n", 3, "", "One.\n\nThree.\n"),
        ("- [ ] Add a pool.\n", 1, "- [x] Add a pool.", "- [x] Add a pool.\n"),
        ("## Open gaps\n\nNone at all.\n", 1, "## Gaps", "## Gaps\n\nNone at all.\n"),
        ("| a | b |\n|-|-|\n| pool | 10 |\n", 3, "| pool | 20 |", "| a | b |\n|-|-|\n| pool | 20 |\n"),
        ("```\nSIZE = 10\nX = 1\n```\n", 2, "SIZE = 20", "```\nSIZE = 20\nX = 1\n```\n"),
        ("It leaks.\n", 1, "It leaks. Only under load.", "It leaks. Only under load.\n"),
        ("- Open.\n- Open.\n", 1, "- Closed.", "- Closed.\n- Open.\n"),
        ("- a is 1.\r\n- b is 2.\r\n", 2, "- b is 3.\n- c is 4.", "- a is 1.\r\n- b is 3.\r\n- c is 4.\r\n"),
    ],
)
def test_a_correction_replaces_its_lines_or_its_claim_and_then_ends(review, stash, body, place, new, expected):
    stash.write("note", body)
    review.refresh()
    named = {claim.text: {"id": claim.id} for claim in review.audit.claims("note")}.get(place, {})
    take(review, wrong(None if named else place, new, ref="note", **named))
    review.accept(only(review.proposals()))
    assert stash.read("note") == expected
    assert (review.proposals(), review.audit.total().wrong) == ([], 0)


@pytest.mark.parametrize(
    ("header", "end", "new"),
    [
        ('+++\ndescription = "Ten"\n+++\n', 2, 'description = "Now: twenty"'),
        ('{\n  "description": "Ten",\n  "type": "fact"\n}\n', 2, '  "description": "Now: twenty",'),
        ("---\ndescription: >\n  Only\n  ten\nname: a\n---\n", 4, "description: >\n  Now:\n  twenty"),
        ("---\r\ndescription: Ten\r\n---\r\n", 2, "Now: twenty"),
    ],
)
def test_a_description_is_corrected_in_any_header(review, stash, header, end, new):
    stash.write("note", f"{header}It is a pool.\n")
    review.refresh()
    take(review, wrong(2, new, ref=".claude/memory/note.md", end=end))
    review.accept(only(review.proposals()))
    assert (review.memory("note").description, review.body("note")) == ("Now: twenty", "It is a pool.\n")


def test_a_left_hunk_stays_away_and_the_next_reader_is_told(review, stash, run):
    take(review, wrong(6, NEW_SIZE), wrong(12, "", GONE, why="It is dropped."))
    listed = only(run("proposals").data)
    assert listed["hunks"][0]["evidence"][0]["text"] == "POOL_SIZE = 20"
    assert "| POOL_SIZE = 20" in run("proposals", listed["id"], as_json=False).stdout
    run("accept", listed["id"], "--leave", "2")
    assert stash.read("pool") == CORRECTED
    review.refresh()
    take(review, wrong(12, "- It was dropped.", GONE, why="It is dropped."))
    assert [proposal.detector for proposal in review.proposals()] == ["same-fact"]  # the description
    assert (failures(review), review.audit.total().kept) == ([], 1)
    assert review.audit.next(1).notes[0].rejected == ["that line 12 is wrong. It is dropped."]


def test_a_hunk_that_comes_later_changes_the_id_but_not_what_is_left(review):
    take(review, wrong(12, "", GONE), wrong(7, "- It is 45."))
    before = review.drafts.leave_hunks(only(review.proposals()), [2])
    take(review, wrong(6, NEW_SIZE))
    assert [hunk.taken for hunk in review.drafts.hunks(only(review.proposals()))] == [True, True, False]
    with pytest.raises(Stale):
        review.accept(before.id)


def test_the_person_can_word_a_hunk(review, stash):
    ids = [claim.id for claim in review.audit.claims("pool")]
    take(review, wrong(2), wrong(6, NEW_SIZE), wrong(None, ids=[ids[1], ids[3]]))
    proposal = review.drafts.leave_hunks(only(review.proposals()), [2])
    assert [hunk.has_edit for hunk in proposal.hunks] == [False, True, False, False]
    with pytest.raises(Refused, match="same as the old"):
        review.drafts.word_hunk(proposal, 2, proposal.hunks[1].hunk.old)
    for number, text in ((1, "description: Pools"), (2, "- The pool is large."), (4, "")):
        proposal = review.drafts.word_hunk(proposal, number, text)
    assert [(hunk.taken, hunk.is_own) for hunk in proposal.hunks] == [(True, True)] * 2 + [(False, False), (True, True)]
    review.accept(proposal.id)
    assert review.memory("pool").description == "Pools"
    assert "- The pool is large.\n- A query" in stash.read("pool") and "legacy_export" not in stash.read("pool")
    assert only(only(review.proposals()).hunks).line == 7


def test_a_hunk_lands_on_its_claim_after_other_edits(review, stash):
    take(review, wrong(6, NEW_SIZE))
    stash.write("pool", POOL.replace("# Database\n", "# Database\n\nNew here.\n"))
    review.refresh()
    review.accept(only(review.proposals()))
    assert stash.read("pool") == CORRECTED.replace("# Database\n", "# Database\n\nNew here.\n")


def test_a_hunk_goes_with_its_evidence(review, project, stash):
    take(review, wrong(6, NEW_SIZE))
    proposal = only(review.proposals())
    project.write({"app/config.py": CONFIG.replace("= 20", "= 10")})
    with pytest.raises(Stale, match="evidence"):
        review.accept(proposal)
    assert (review.proposals(), failures(review), stash.read("pool")) == ([], [], POOL)
    project.write({"app/config.py": CONFIG})
    review.refresh()
    assert only(review.proposals()).id == proposal.id


def test_check_fails_on_a_wrong_claim_until_it_is_decided_and_counts_the_unread(review, run):
    assert run("check").data["unread"] == 4
    take(review, wrong(6), holds(7))
    result = run("check", status=1).data
    assert (only(result["findings"])["message"], result["unread"]) == ("Line 6 is wrong, says tester. It is 20 now.", 2)
    with pytest.raises(Refused, match="no wording"):
        review.accept(only(review.proposals()))
    review.reject(only(review.proposals()))
    assert "2 unread" in run("check", as_json=False).stdout


def test_a_wrong_claim_that_comes_back_is_caught(review, stash):
    take(review, wrong(12, "", GONE))
    review.accept(only(review.proposals()))
    take(review, holds(7))
    stash.write("pool", POOL)
    review.refresh()
    assert len(failures(review)) == 1


def test_a_spent_note_is_one_row_and_its_corrections_wait(review):
    take(review, wrong(6, NEW_SIZE), SPENT)
    proposal = only(review.proposals())
    assert (proposal.kind, proposal.retires, len(failures(review))) == ("archive", ["pool"], 1)
    review.reject(proposal)
    assert only(review.proposals()).kind == "revise"
    review.undo()
    review.accept(only(review.proposals()))
    assert (review.memory("pool").state, review.proposals()) == ("archived", [])
    review.restore("pool")
    assert only(review.proposals()).kind == "revise"


@pytest.mark.parametrize("whole", [False, True])
def test_a_locked_claim_comes_first_and_is_never_edited_unasked(review, stash, whole):
    stash.write("other", "See [[nowhere]] for it.\n")
    review.refresh()
    review.scan()
    review.lock("pool") if whole else review.lock_claim("pool", 6)
    line = review.audit.claims("pool")[0].line
    take(review, wrong(line, NEW_SIZE), wrong(line + 6, "", GONE))
    first = review.proposals()[0]
    assert (first.detector, len(first.hunks)) == ("wrong-locked", 2 if whole else 1)
    for proposal in [each for each in review.proposals() if each.detector == "wrong"]:
        review.accept(proposal)
    with pytest.raises(NeedsConfirmation):
        review.accept(first.id)
    assert "- The pool holds 10" in stash.read("pool")
    review.accept(first.id, force=True)
    assert NEW_SIZE in stash.read("pool") and "legacy_export" not in stash.read("pool")
    assert failures(review) == [] and review.memory("pool").seal == ("intact" if whole else "")


def test_accepting_with_a_lock_locks_only_the_corrected_claims(review):
    take(review, wrong(6, NEW_SIZE))
    review.accept(only(review.proposals()), lock=True)
    assert [claim.line for claim in review.audit.claims("pool") if claim.locked] == [6]


def test_a_rule_gives_way_where_a_reader_meets_it(project, open_review):
    notes = {"one": "Mail goes out from `app/mail.py`.", "two": "Bounces are counted in `app/mail.py`."}
    project.commit("Send mail", {"app/mail.py": "def send():\n    return post(letter)\n"}, **notes)
    project.commit("Move it", move={"app/mail.py": "core/mail.py"})
    review = open_review(project.stash.root)
    review.scan()
    assert only(review.proposals()).refs == ["one", "two"]
    assert "app/mail.py" in only(review.audit.next(1, "one").notes[0].findings)
    take(review, wrong(1, "Mail is posted by `core/mail.py`.", {"path": "core/mail.py", "line": 2}, ref="one"))
    assert [(each.finding.origin.source, each.refs) for each in review.proposals()] == [
        ("rule", ["two"]),
        ("reader", ["one"]),
    ]
    review.reject(review.proposals()[0])
    assert "app/mail.py" in only(review.audit.next(1, "two").notes[0].rejected)
    review.undo()
    review.accept(review.proposals()[0])
    assert project.stash.read("one") == f"{notes['one']}\n"


@pytest.mark.parametrize(
    ("new", "dropped", "invented"),
    [
        (NEW_SIZE, ["10"], []),
        ("- The pool holds 25 connections.", ["10"], ["25"]),
        ("- The pool holds 20 connections, by `POOL_SIZE` in `app/config.py`.", ["10"], []),
        ("- The pool holds 20 connections, by `MAX_POOL`.", ["10"], ["MAX_POOL"]),
        ("", ["The pool holds 10 connections."], []),
    ],
)
def test_the_guard_names_what_is_dropped_and_what_has_no_source(review, new, dropped, invented):
    take(review, wrong(6, new, SIZE))
    flags = only(only(review.proposals()).hunks).flags
    assert [[flag.text for flag in flags if flag.change == change] for change in ("drops", "invents")] == [
        dropped,
        invented,
    ]


@pytest.mark.parametrize("by", ["reader", "person", "agent"])
def test_a_correction_is_offered_wherever_the_fact_is_repeated(review, stash, by):
    stash.write("agenda", "We meet at 10 on Mondays.\n")
    stash.write("load", "Under load, the pool holds just 10 connections.\n")
    stash.write("setup", "- The pool holds 10 connections.\n")
    review.refresh()
    take(review, holds(1, ref="setup"))
    if by == "reader":
        take(review, wrong(6, NEW_SIZE))
        review.accept(only(review.proposals()))
    elif by == "person":
        review.contradict_claim("pool", 6, new=NEW_SIZE[2:])
    else:
        stash.write("pool", CORRECTED)
        review.refresh()
    assert [note.ref for note in review.audit.next(9).notes] == ["setup", "load", "pool", "agenda"]
    assert "3 other claims may say what was corrected" in only(review.notices())
    assert verdicts(review, "setup") == {1: "due"}
    review.accept(only(review.proposals()))
    assert stash.read("load") == "Under load, the pool holds just 20 connections.\n"
    assert (stash.read("setup"), review.memory("pool").description) == (f"{NEW_SIZE}\n", NEW_SIZE[2:-1])


def test_the_offer_ends_with_an_undo_or_a_readers_verdict(review, stash):
    stash.write("one", "Replicas lag by 5 seconds at most.\n")
    stash.write("two", "Replicas lag by 5 seconds at most.\n")
    review.refresh()
    review.contradict_claim("one", 1, new="Replicas lag by 9 seconds at most.")
    assert only(review.proposals()).refs == ["two"]
    review.undo()
    assert review.proposals() == []
    review.redo()
    assert only(review.proposals()).refs == ["two"]
    take(review, holds(1, ref="two"))
    assert review.proposals() == []


def test_a_rewording_carries_no_value_over_and_does_not_echo_in_itself(review, stash):
    stash.write("one", "Replicas lag behind the primary until `VACUUM` has run there.\n")
    stash.write("two", "The primary and its replicas lag while `VACUUM` runs.\n")
    review.refresh()
    review.contradict_claim("one", 1, new="Replicas no longer lag behind the primary, as `test_lag` has shown there.")
    assert review.proposals() == []
    assert [claim.ref for claim in review.audit.claims() if claim.due_because] == ["two"]


EXCEPTIONS = [
    (
        "Migrations run on every deploy.",
        "Migrations run on every deploy, except for those that rewrite the orders table, which wait for a quiet night.",
    ),
    (
        "Never cache invoice totals.",
        "Unless the accounting period has been closed and signed off by the finance team, never cache invoice totals.",
    ),
]


@pytest.mark.parametrize(("old", "new"), EXCEPTIONS)
@pytest.mark.parametrize("by", ["reader", "person"])
def test_a_new_exception_is_offered_elsewhere_as_a_rewording(review, stash, by, old, new):
    for ref in ("one", "two"):
        stash.write(ref, f"- {old}\n- Note {ref} has a line of its own.\n")
    review.refresh()
    if by == "reader":
        take(review, wrong(1, new, ref="one"))
        review.accept(only(review.proposals()))
    else:
        review.contradict_claim("one", 1, new=new)
    review.accept(only(review.proposals()))
    assert stash.read("two") == f"- {new}\n- Note two has a line of its own.\n"


@pytest.mark.parametrize(("old", "new"), EXCEPTIONS)
def test_a_claim_that_returns_gets_the_exception_from_the_persons_draft(review, stash, old, new):
    stash.write("one", f"- {old}\n")
    review.refresh()
    take(review, wrong(1, ref="one", new="- It depends."))
    review.accept(review.findings.adjusted(only(review.proposals()), None, False, f"- {new}\n"))
    stash.write("two", f"- {old}\n- Ines is on call.\n")
    review.refresh()
    review.accept(only([problem for problem in review.check() if problem.kind == "returned_claim"]).target)
    assert stash.read("two") == f"- {new}\n- Ines is on call.\n"


@pytest.mark.parametrize(("instead", "offers"), [("", 1), ("- Ask Ines before any schema change.\n", 0)])
def test_a_cut_is_offered_elsewhere_only_where_nothing_took_the_claims_place(review, stash, instead, offers):
    for ref in ("one", "two"):
        stash.write(ref, f"- Migrations run on every deploy.\n- Note {ref} has a line of its own.\n")
    review.refresh()
    take(review, wrong(1, ref="one"))
    stash.write("one", f"{instead}- Note one has a line of its own.\n")
    review.refresh()
    assert review.audit.next(1).notes[0].ref == "two"
    assert len(review.proposals()) == offers


@pytest.mark.parametrize("is_spent", [False, True])
def test_ask_marks_a_wrong_answer_and_does_not_put_it_first(review, stash, is_spent):
    stash.write("sizing", "We sized the pool of connections for the summer.\n")
    stash.write("slow", "Now and then a query times out.\n")
    review.refresh()
    size, timeout = "How many connections does the pool hold?", "A query times out after how many seconds?"
    assert review.ask(size).rows[0].ref == "pool"
    take(review, wrong(6, NEW_SIZE), *[SPENT] * is_spent)
    rows = review.ask(size).rows
    assert [(row.ref, row.doubts) for row in rows] == [("sizing", ()), ("pool", (("wrong", "It is 20 now. (tester)"),))]
    assert review.ask(timeout).rows[0].ref == "pool"
    review.reject(only(review.proposals()))
    assert review.ask(size).rows[0].ref == ("sizing" if is_spent else "pool")


def test_the_margin_gives_each_wrong_claim_its_own_reason(review):
    take(review, wrong(6, NEW_SIZE), wrong(12, "", GONE, why="It is dropped."))
    memory = review.memory("pool")
    remarks = review.reading.remarks(memory, review.reading.page(memory), None)
    assert [(remark.kind, remark.claim.line, remark.message) for remark in remarks] == [
        ("wrong", 6, "It is 20 now. (tester)"),
        ("wrong", 12, "It is dropped. (tester)"),
    ]


def test_list_and_show_say_how_much_was_read(review, run):
    assert "unread" in run("list", as_json=False).stdout
    assert "4 claims, none read." in run("show", "pool", as_json=False).stdout
    take(review, wrong(6, NEW_SIZE), holds(7))
    assert "2/4 read, 1 wrong" in run("list", as_json=False).stdout
    assert "Line 6 is wrong. It is 20 now. [tester: app/config.py:3]" in run("show", "pool", as_json=False).stdout
    assert only(run("list").data)["audit"].items() >= {"claims": 4, "unread": 2, "wrong": 1, "holds": 1}.items()


def test_the_demos_audit_is_taken_whole_and_labelled_as_a_sample(tmp_path, open_review):
    stash, project = build_demo(tmp_path)
    review = open_review(stash, project=str(project))
    assert add_sample_audit(review).refused == []
    assert {(each.kind, each.finding.origin.by) for each in review.proposals()} == {
        ("revise", SAMPLE_READER),
        ("archive", SAMPLE_READER),
    }
