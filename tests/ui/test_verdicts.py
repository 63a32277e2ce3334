"""What the list, the reader, the queue, Ask and Check show of a reader's verdicts, and how they are decided."""

import pytest

from tests.audit.conftest import CONFIG, NEW_SIZE, POOL, SIZE, holds, take, wrong

SMALL = (80, 24)
SLOW = "- A query times out after 5 seconds."


@pytest.fixture
def stash(project):
    project.stash.write("pool", POOL)
    project.stash.write("about", "The shop sells kites.\n")
    project.commit("Connect through a pool", {"app/config.py": CONFIG, ".gitignore": ".reviewer/\n"})
    return project.stash


@pytest.fixture
def audited(open_review):
    def submit(*verdicts):
        take(open_review(), *verdicts)

    return submit


def row_of(person, text):
    return " ".join(next(row for row in person.sees.split("\n") if text in row).split())


async def test_the_list_says_what_is_unread_wrong_and_due_and_sorts_by_it(project, sit, audited):
    audited(wrong(6, NEW_SIZE), holds(7))
    project.commit("Wait longer", {"app/config.py": CONFIG.replace("= 30", "= 60")})
    async with sit(size=SMALL) as person:
        assert "unread" in row_of(person, "about") and "1 wrong 1 due 1/4 read" in row_of(person, "pool")
        await person.press(*"oooo")
        assert "sorted by wrong" in person.sees and person.on.ref == "pool"
        assert "4 claims: 1 wrong · 1 due · 2 unread" in person.sees
        await person.press("o")
        assert "sorted by unread" in person.sees and person.on.ref == "pool"


async def test_verdicts_from_another_program_appear_while_the_app_is_open(sit, audited):
    async with sit() as person:
        audited(holds(7))
        await person.until(lambda: "1 holds 1/4 read" in person.reads)


async def test_the_reader_tells_each_claims_verdict_who_gave_it_and_its_evidence(sit, audited):
    audited(wrong(6, NEW_SIZE), holds(7))
    async with sit(size=SMALL) as person:
        await person.press("j", "z")
        assert "4 claims: 1 wrong · 2 unread · 1 holds" in person.sees
        assert row_of(person, "• The pool").startswith("✗") and row_of(person, "times out").startswith("✓")
        await person.press("i")
        for shown in ("Wrong, says tester. It is 20 now.", "app/config.py:3", "POOL_SIZE = 20", f"+ {NEW_SIZE}"):
            assert shown in person.reads
        await person.press("j")
        assert "Holds, says tester" in person.reads and "4 TIMEOUT_SECONDS = 30" in person.reads
        await person.press("j")
        assert "Unread. Nobody has checked it" in person.reads


async def test_a_row_that_also_has_an_unread_claim_is_not_ticked(stash, sit, audited, open_review):
    stash.write("about", "Queries time out. The shop sells kites.\n")
    audited({"id": open_review().audit.claims("about")[0].id, "verdict": "holds", "evidence": [SIZE]})
    async with sit(size=SMALL) as person:
        await person.press("z")
        assert "1 unread · 1 holds" in person.sees and "✓" not in person.sees


async def test_a_long_finding_has_claim_wording_and_code_above_the_fold(project, stash, sit, audited):
    old, new = (
        "\n".join(f"- {word} step {n} of the [b]launch[/b] is slow." for n in range(30)) for word in ("Old", "New")
    )
    code = "".join(f"filler_{n} = None\n" for n in range(15))
    project.commit("Launch", {"launch.py": f"{code}warm_start = True\n"}, plan=old)
    why = "It is a warm_start now. " * 12
    audited(wrong(1, new, {"path": "launch.py", "line": 1, "end": 16}, ref="plan", end=30, why=why))
    async with sit(size=SMALL) as person:
        for key in ("2", "enter"):
            await person.press(key)
            for shown in (
                "- - Old step 0 of the [b]launch",
                "+ - New step 0",
                "launch.py:1-16",
                "16 warm_start = True",
            ):
                assert shown in person.reads
        await person.press("v")
        assert "Old step 10" in person.sees


async def test_a_notes_corrections_are_one_row_and_a_left_hunk_stays_as_it_is(stash, sit, audited):
    audited(wrong(6, NEW_SIZE), wrong(7, SLOW))
    before = stash.snapshot()
    async with sit(size=SMALL) as person:
        await person.press("2")
        assert "pool 2 wrong claims correct" in person.reads and len(person.review.proposals()) == 1
        await person.press("enter")
        assert "Hunk 1, line 6" in person.sees and "Neither the claim nor the evidence has “5" in person.reads
        await person.press("n", "n", "a")
        assert "No hunk is taken" in person.reads
        await person.press("k", "y", "a")
        assert NEW_SIZE in stash.read("pool") and "after 30 seconds" in stash.read("pool")
        await person.press("u")
        assert stash.snapshot() == before


async def test_space_pages_through_the_hunks_and_skips_none(project, stash, sit, audited):
    project.commit("Add a list", many="\n".join(f"- Pool {n} holds 10 connections." for n in range(12)))
    audited(*(wrong(n + 1, f"- Pool {n} holds 20 connections.", ref="many") for n in range(12)))
    async with sit(size=SMALL) as person:
        await person.press("2", "enter")
        seen = person.sees
        for _ in range(5):
            await person.press("space")
            seen += person.sees
        assert all(f"+ - Pool {n} holds 20" in seen for n in range(12))
        await person.press("a")
        assert "10 connections" not in stash.read("many")


async def test_a_wrong_claim_without_a_wording_is_worded_by_the_person(stash, sit, audited):
    audited(wrong(6))
    async with sit(size=SMALL) as person:
        await person.press("2")
        assert "The reader gave no wording" in person.reads
        await person.press("a", "enter")
        assert "same as the old" in person.reads
        await person.press("ctrl+u")
        await person.type("It holds 20.")
        assert "your wording" in person.sees and "It holds 20" not in stash.read("pool")
        await person.press("a")
        assert "\n- It holds 20.\n- A query" in stash.read("pool")


async def test_a_locked_claim_comes_first_and_is_asked_about(stash, sit, audited, open_review):
    open_review().lock_claim("pool", 7)
    audited(wrong(6, NEW_SIZE), wrong(7, SLOW))
    async with sit(size=SMALL) as person:
        await person.press("2")
        assert "Locked, and wrong" in person.reads
        await person.press("enter", "a")
        assert "You locked this" in person.reads
        await person.press("n")
        assert SLOW not in stash.read("pool")
        await person.press("a", "y")
        assert SLOW in stash.read("pool")


async def test_a_spent_note_is_one_row_that_archives_it(sit, audited):
    audited(wrong(6, NEW_SIZE), {"ref": "pool", "verdict": "spent", "why": "The move is over.", "evidence": [SIZE]})
    async with sit(size=SMALL) as person:
        assert "spent" in row_of(person, "pool")
        await person.press("2")
        assert len(person.review.proposals()) == 1
        assert "Spent, says tester. The move is over." in person.reads and "POOL_SIZE = 20" in person.sees
        await person.press("z", "i")
        assert "The whole note is spent" in person.reads and "POOL_SIZE = 20" in person.sees
        await person.press("z", "a")
        assert not person.review.memory("pool").current


async def test_rejecting_one_claim_in_the_reader_leaves_the_other_corrections_open(stash, sit, audited):
    audited(wrong(6, NEW_SIZE), wrong(7, SLOW))
    async with sit(size=SMALL) as person:
        await person.press("j", "z", "j", "r")
        assert "Hunk 2, line 7: left" in person.sees
        await person.press("a")
        assert NEW_SIZE in stash.read("pool") and "Kept by you" not in row_of(person, "• The pool")
        assert "1 kept by you" in person.sees


async def test_accepting_a_group_of_guesses_leads_to_the_first(stash, sit, audited):
    audited(wrong(6, NEW_SIZE), wrong(1, "The shop sells 20 kites.", ref="about"))
    before = stash.snapshot()
    async with sit(size=SMALL) as person:
        await person.press("2", "k", "a")
        assert "Each of these 2 needs a look first" in person.reads and person.on.refs == ["about"]
        assert stash.snapshot() == before


async def test_ask_marks_a_wrong_claim(sit, audited):
    audited(wrong(7, SLOW))
    async with sit(size=SMALL) as person:
        await person.press("4")
        await person.type("When does a query time out?")
        assert "wrong" in row_of(person, "›") and "✗ Wrong. It is 20 now." in person.reads


async def test_check_shows_each_reason_whole_and_counts_the_unread(sit, audited):
    why = "The pool was made larger when the shop began to sell in three more countries, and it has stayed so."
    audited(wrong(6, NEW_SIZE), wrong(7, SLOW, why=why))
    async with sit(size=SMALL) as person:
        await person.press("5")
        assert "Of 5 claims, 3 unread" in person.sees
        assert f"wrong claim pool Line 7 is wrong, says tester. {why}" in person.reads
        await person.press("x")
        assert person.sees.count("wrong claim (acknowledged)") == 2
        await person.press("j", "enter")
        assert person.main.tab == "proposals"


async def test_a_wording_that_would_break_the_note_is_refused_while_it_is_typed(stash, sit, audited):
    audited(wrong(6))
    async with sit(size=SMALL) as person:
        await person.press("2", "e", "ctrl+u")
        await person.type("It holds 20 (at most.")
        assert "a bracket without its partner" in person.reads
        await person.type(")")
        await person.press("a")
        assert "- It holds 20 (at most.)" in stash.read("pool")
