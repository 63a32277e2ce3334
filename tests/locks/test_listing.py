"""Locks that the project has outdated, and claims that are worth locking."""

import pytest

from reviewer.locks.listing import locks_to_reread
from tests.support.stashes import only

CODE = "TIMEOUT_SECONDS = 30\nRETRIES = 3\nMODE = 'strict'\n"
FACTS = "- `TIMEOUT_SECONDS` is 30.\n- A failed call is tried again.\n- Lunch is at noon.\n"


@pytest.fixture
def review(project, open_review):
    project.commit("Add the client", {"client.py": CODE}, MEMORY=FACTS.rstrip())
    return open_review(project.stash.root)


def verify(review, line, code_line):
    verdict = {
        "ref": "MEMORY",
        "line": line,
        "verdict": "holds",
        "evidence": [{"path": "client.py", "line": code_line}],
    }
    assert review.audit.submit([verdict], by="a reader").taken == 1


def test_a_locked_value_that_a_commit_changes_is_named_with_that_commit(project, review):
    review.lock_claim("MEMORY", 1)
    assert (review.check(strict=True), only(review.locks.listed()).state) == ([], "intact")
    commit = project.commit("Wait longer", {"client.py": CODE.replace("30", "90")})[:7]
    message = only(review.check(strict=True)).message
    assert all(text in message for text in ("is now 90", "locked", commit))
    row = only(review.locks.listed())
    assert (row.line, row.state, commit in row.why) == (1, "stale", True)
    assert any(line.startswith("stale lock") for line in review.locks.before_a_run())
    review.reject(only(review.proposals()))
    assert only(review.locks.listed()).state == "intact"


def test_a_locked_claim_whose_evidence_changes_is_stale(project, review):
    verify(review, 2, 2)
    review.lock_claim("MEMORY", 2)
    project.commit("Fail at once", {"client.py": CODE.replace("RETRIES = 3\n", "")})
    problem = only(list(locks_to_reread(review.stash)))
    assert (problem.kind, "client.py" in problem.message, review.check()) == ("stale_lock", True, [])


def test_corrected_claims_and_verified_ones_that_are_always_loaded_are_suggested(review):
    verify(review, 2, 2)
    review.contradict_claim("MEMORY", 3, new="Lunch is at one.")
    assert [(row.line, row.text) for row in review.locks.suggestions()] == [
        (3, "Lunch is at one."),
        (2, "A failed call is tried again."),
    ]
    assert sum(line.startswith("worth locking") for line in review.locks.before_a_run()) == 2
    review.locks.lock_suggested()
    assert (review.locks.suggestions(), [row.line for row in review.locks.listed()]) == ([], [2, 3])
