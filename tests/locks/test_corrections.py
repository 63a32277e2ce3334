"""A claim that the person cut or corrected is caught when it comes back."""

import pytest

from reviewer.ledger.decisions import Correction
from reviewer.text.taken_back import TakenBackClaims
from tests.locks.test_hook import answer, event
from tests.support.stashes import only

OLD, NEW = "The relay listens on port 2525.", "The relay listens on port 587."
CUT = "Invoices are mailed every Friday by the finance team."
CACHE = "Caching is enabled for image uploads in every region."
NOTE = f"# Mail\n\n- {OLD}\n- {CUT}\n- Bounces go to the help desk.\n"


@pytest.mark.parametrize(
    ("claim", "likeness", "mended"),
    [
        (OLD, "same", NEW),
        ("**The relay** listens on port `2525`", "same", NEW),
        ("Note: the mail relay is listening on port 2525.", "near", "Note: the mail relay is listening on port 587."),
        ("The relay runs on port 2525.", "near", "The relay runs on port 587."),
        ("Reach the relay at localhost:2525 from tests.", "old value", "Reach the relay at localhost:587 from tests."),
        ("The finance team mails invoices every Friday.", "near", ""),
        ("Invoices are mailed Friday by the finance team.", "near", ""),
        (NEW, None, None),
        ("The relay listens on port 465.", None, None),
        ("The proxy listens on port 2525.", None, None),
        ("The relay no longer listens on port 2525.", None, None),
        ("The relay moved from port 2525 to 587.", None, None),
        ("The relay doesn't listen on port 2525.", None, None),
        ("Invoices are mailed every Monday by the finance team.", None, None),
        (CACHE.replace("enabled", "disabled"), None, None),
        ("Not yet.", None, None),
    ],
)
def test_the_same_or_nearly_the_same_words_count_and_another_fact_does_not(claim, likeness, mended):
    decisions = [Correction("mail", old, new, 0) for old, new in ((OLD, NEW), (CUT, ""), (CACHE, ""), ("Not yet.", ""))]
    found = TakenBackClaims(decisions, {NEW}).returned_in(claim, "other")
    assert (found and found.likeness, found and found.mended) == (likeness, mended)


@pytest.fixture
def corrected(stash, open_review):
    stash.write("mail", NOTE)
    stash.write("MEMORY", stash.read("MEMORY") + "- [Mail](mail.md) — the relay\n")
    review = open_review()
    review.contradict_claim("mail", 3, new=NEW)
    review.contradict_claim("mail", 4)
    return review


def write(stash, review, ref, text):
    """Write as the agent does, and return what the hook tells it."""
    stash.write(ref, text)
    review.refresh()
    return (answer(event(stash.path(ref), "PostToolUse", content=text)) or {}).get("additionalContext", "")


def test_it_is_a_finding_that_quotes_the_decision_and_the_hook_says_so_at_once(stash, corrected):
    log = stash.read("log")
    told = write(stash, corrected, "log", f"{log}- {CUT}\n- {OLD}\n")
    assert f"On 2026-12-01, in mail, the user cut “{CUT}”" in told and f"replaced “{OLD}” with “{NEW}”" in told
    problems = corrected.check()
    assert [(problem.kind, problem.ref) for problem in problems] == [("returned_claim", "log")] * 2
    assert any(f"Line 6: On 2026-12-01, in mail, you cut “{CUT}”" in problem.message for problem in problems)
    corrected.accept(*corrected.proposals())
    assert stash.read("log") == f"{log}- {NEW}\n"


def test_in_its_own_note_it_is_cut_and_a_note_of_nothing_else_is_retired(stash, corrected):
    mail = stash.read("mail")
    write(stash, corrected, "mail", f"{mail}- {OLD}\n")
    write(stash, corrected, "billing", f"{CUT}\n")
    corrected.scan()
    corrected.accept(*corrected.proposals())
    assert (stash.read("mail"), corrected.memory("billing").state) == (mail, "contradicted")


def test_a_rejection_or_an_undo_lets_it_stand(stash, corrected):
    text = f"{stash.read('log')}- {CUT}\n"
    write(stash, corrected, "log", text)
    corrected.scan()
    corrected.reject(only(corrected.proposals()))
    assert (write(stash, corrected, "log", text), corrected.check()) == ("", [])
    corrected.undo()
    assert only(corrected.check()).kind == "returned_claim"
    corrected.undo()
    assert "returned_claim" not in [problem.kind for problem in corrected.check()]


def test_cutting_one_of_two_copies_says_nothing_against_the_other(stash, open_review):
    stash.write("log", f"{stash.read('log')}- {CUT}\n")
    stash.write("mail", NOTE)
    review = open_review()
    review.contradict_claim("mail", 4)
    assert "returned_claim" not in [problem.kind for problem in review.check()]


@pytest.mark.parametrize("how", ["corrected here", "edited elsewhere", "in the editor", "by a successor"])
def test_the_old_value_of_a_locked_fact_is_caught_in_any_wording_and_always_stops_a_run(stash, open_review, how):
    stash.write("mail", f"{OLD}\n")
    review, ref = open_review(), "mail"
    if how == "corrected here":
        review.contradict_claim("mail", 1, new=NEW)
    elif how == "edited elsewhere":
        write(stash, review, "mail", f"{NEW}\n")
    elif how == "in the editor":
        review.notes.edit("mail", f"{NEW}\n".encode())
    else:
        review.contradict("mail", new=NEW)
        ref = only(review.memory("mail").successors)
    review.lock(ref)
    assert NEW in write(stash, review, "log", stash.read("log") + "- Tests reach the relay at localhost:2525.\n")
    review.locks.acknowledge(review.check())
    problem = only(review.locks.sort_for_run(review.check()).stopping)
    assert (problem.kind, f"“{NEW}”, which is locked" in problem.message) == ("old_value", True)


def test_a_claim_without_spaces_is_caught_too():
    known = TakenBackClaims([Correction("mail", "中继监听端口2525。", "中继监听端口587。", 0)], set())
    assert known.returned_in("邮件中继监听端口2525", "other").mended == "邮件中继监听端口587"
