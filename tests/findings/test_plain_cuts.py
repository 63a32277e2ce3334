"""Condensing starts from a reader's verdicts, and asks a model only for the rest."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.errors import Refused
from reviewer.findings.case import Draft
from reviewer.findings.submit import adjust
from reviewer.markdown.passages import Hunk
from tests.support.ollama_stub import data_of
from tests.support.stashes import only

RULE = "Never restart the broker during a drain, because it forgets its leases, as we found out the hard way."
NOTE = f"""# Broker

1. The queue holds 500 jobs. It is drained at night.
2. The retry is still missing.
3. On Monday we ran the soak test.

- {RULE}
- Leases last an hour.
- Leases last an hour.
- In March we tried sharding.
  - Shards must not share a disk.
"""
EVIDENCE = [{"ref": "facts", "line": 1}]


@pytest.fixture
def audited(stash, open_review):
    stash.write("log", NOTE)
    stash.write("facts", "The queue holds 900 jobs, and retries.\n")
    review = open_review()
    ids = {claim.text: claim.id for claim in review.audit.claims("log")}
    wrong = {"verdict": "wrong", "why": "It has changed.", "evidence": EVIDENCE}
    verdicts = [
        wrong | {"id": ids["The queue holds 500 jobs."], "new": "The queue holds 900 jobs."},
        wrong | {"id": ids["The retry is still missing."]},
        {"ids": [ids["On Monday we ran the soak test."], ids["In March we tried sharding."]], "verdict": "record"},
    ]
    assert review.audit.submit(verdicts).refused == []
    return review


def test_what_is_wrong_past_or_repeated_goes_without_a_model(audited, ollama):
    proposal = audited.drafts.condense("log")
    assert len(audited.drafts.hunks(proposal)) == 4 and "The rest stays" in proposal.finding.reason
    audited.accept(proposal)
    assert audited.body("log") == (
        f"# Broker\n\n1. The queue holds 900 jobs. It is drained at night.\n\n- {RULE}\n- Leases last an hour.\n"
        "- In March we tried sharding.\n  - Shards must not share a disk.\n"
    )
    assert ollama.paths == [] and audited.proposals() == []


def test_the_model_is_asked_only_for_the_rest(audited, ollama, open_review):
    ollama.reply = lambda request: "Never restart the broker during a drain.\nLeases last an hour."
    review = open_review(judge="auto")
    hunks = review.drafts.hunks(review.drafts.condense("log"))
    assert not any(word in data_of(chat) for chat in ollama.chats for word in ("500", "retry", "soak"))
    assert [placed.line for placed in hunks] == [3, 4, 5, 7, 9]
    assert hunks[3].hunk.new == "- Never restart the broker during a drain.\n- Leases last an hour."


def test_a_locked_claim_and_a_rejected_verdict_are_not_cut(audited, run, open_review):
    audited.reject(only(audited.proposals()))
    run("lock", "log", "--line", "5")
    review = open_review()
    assert only(review.drafts.hunks(review.drafts.condense("log"))).hunk.old == "- Leases last an hour."


def test_a_spent_note_is_for_the_archive(audited):
    audited.audit.submit([{"ref": "log", "verdict": "spent", "why": "It is over."}])
    with pytest.raises(Refused, match="spent"):
        audited.drafts.condense("log")


@settings(max_examples=40)
@given(st.text("ab1.-#>|` \n\r\0\x0b\x85\u2028", max_size=20))
def test_no_stored_draft_stops_the_proposals_from_being_listed(audited, run, text):
    proposal = audited.drafts.condense("log")
    adjust(audited.queue, proposal, proposal.case.choice, Draft("old", hunks=(Hunk(f"- {RULE}", f"Never {text}"),)))
    assert "condense" in [row["kind"] for row in run("proposals").data]
