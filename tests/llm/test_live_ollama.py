"""Against a real Ollama with a tiny model: the real protocol, and answers that must be distrusted."""

import os

import pytest

from reviewer.errors import ModelError
from reviewer.llm.questions import outdated
from reviewer.llm.selection import connect
from reviewer.llm.server import ContextOverflow
from reviewer.local_reader import make_reader
from reviewer.progress import silent
from tests.support.stashes import only

HOST = os.environ.get("REVIEWER_TEST_OLLAMA", "")
pytestmark = pytest.mark.skipif(not HOST, reason="set REVIEWER_TEST_OLLAMA to a server of your own, as .ci/run does")


def test_a_real_model_judges_and_its_answers_are_replayed(stash, open_review):
    stash.add_conflict()
    before, review = stash.snapshot(), open_review(judge="ollama", host=HOST)
    report = review.scan()
    assert (report.waiting, report.failed, stash.snapshot()) == (0, 0, before) and report.model_calls
    ids = [proposal.id for proposal in review.proposals()]
    assert (review.scan().model_calls, [proposal.id for proposal in review.proposals()]) == (0, ids)


def test_a_real_draft_either_fails_in_sight_or_keeps_each_fact_or_is_flagged(stash, open_review):
    stash.add_overlap()
    open_review().scan()
    before, review = stash.snapshot(), open_review(judge="auto", host=HOST)
    proposal = only(review.proposals())
    try:
        proposal = review.drafts.redraft(proposal)
    except ModelError as error:
        assert "cut off" in str(error) or "dropped" in str(error)
    draft, preview = review.findings.decisions.draft(proposal), review.findings.decisions.preview(proposal)
    assert preview.flags or all(fact in draft for fact in ("5", "429", "dead-letter"))
    review.accept(proposal)
    review.undo()
    assert stash.snapshot() == before


def test_a_real_server_weighs_each_answer_and_a_tiny_model_earns_no_judging(stash, open_review):
    stash.add_conflict()
    review = open_review(judge="auto", host=HOST)
    odds = connect(review.stash).odds(*outdated("The port is 80.", "The port is 81."))
    assert sum(odds.values()) == pytest.approx(1) and 0 < max(odds.values()) < 1
    assert not {"short", "long"} & set(review.reports.doctor().trial.earned)


def test_a_real_model_without_tools_ranks_claims_and_gives_no_verdict(stash, open_review):
    stash.add_conflict()
    review = open_review(judge="auto", host=HOST)
    report = review.audit.run(make_reader(review.stash, silent))
    assert (report.read, report.ranked, report.failed) == (0, 2, False)
    assert all(claim.verdict == "unread" and 0 < claim.doubt < 1 for claim in review.audit.claims())


def test_a_real_server_refuses_to_drop_the_start_of_a_long_conversation(stash, open_review):
    model = connect(open_review(judge="auto", host=HOST).stash)
    messages = [{"role": role, "content": "One more line of text. " * 200} for role in ("user", "assistant", "user")]
    with pytest.raises(ContextOverflow):
        model.converse(messages, [], 2048, 5, lambda: None)


def test_a_real_server_streams_an_answer(stash, open_review):
    stash.add_conflict()
    review, parts = open_review(judge="auto", host=HOST), []
    try:
        parts.extend(review.search.answer(review.ask("Which port does the staging database use?"))[1])
    except ModelError as error:
        assert "cut off" in str(error)
    assert len(parts) > 1


def test_a_real_server_without_the_model_says_what_to_pull(stash, run):
    stash.add_conflict()
    assert "ollama pull absent" in run("scan", "--host", HOST, "--model", "absent", status=1).stderr
