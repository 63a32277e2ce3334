"""TOKI's three anomalies. Each scenario runs twice: with its defence, and with the defence taken out."""

import random
import subprocess
import sys

import pytest

from reviewer.errors import Refused
from reviewer.ledger.database import Ledger
from reviewer.memory.digests import digest_of
from tests.support.stashes import states

defence = pytest.mark.parametrize("defended", [True, False], ids=["defended", "defence taken out"])


@defence
def test_n1_a_coin_flip_judge_gives_no_changed_verdict_over_100_rescans(stash, ollama, open_review, defended):
    coin = random.Random(1)
    ollama.reply = lambda request: coin.choice(["Yes", "No"])
    stash.add_conflict()
    review, outcomes = open_review(judge="ollama"), set()
    for _ in range(100 if defended else 10):
        if not defended:
            review.stash.ledger.rows("DELETE FROM verdicts")
        review.scan()
        outcomes.add(tuple((proposal.id, proposal.finding.unsure) for proposal in review.proposals()))
    assert (len(outcomes) == 1) == defended
    assert any(outcomes)


RIVAL = """
import sys
from reviewer import Review, ReviewerError
from reviewer.writes import actions
from reviewer.writes import commit
from reviewer.memory.states import State

root, loser, winner, defended = sys.argv[1:]
if defended == "False":
    commit._verify = lambda plan: None
review = Review(root)
plan = actions.retire(review.stash, [review.memory(loser)], State.CONTRADICTED, review.memory(winner))
print("planned", flush=True)
input()
try:
    commit.commit(plan)
except ReviewerError:
    sys.exit(3)
"""


@defence
def test_n2_of_two_processes_that_resolve_a_pair_in_opposite_directions_one_succeeds(stash, open_review, defended):
    stash.add_conflict()
    rivals = [
        subprocess.Popen(
            [sys.executable, "-c", RIVAL, stash.root, *pair, str(defended)], stdin=-1, stdout=-1, text=True
        )
        for pair in (("old", "new"), ("new", "old"))
    ]
    assert [rival.stdout.readline() for rival in rivals] == ["planned\n"] * 2
    for rival in rivals:
        print(file=rival.stdin, flush=True)
    for rival in rivals:
        rival.communicate()
    assert sorted(rival.returncode for rival in rivals) == ([0, 3] if defended else [0, 0])
    assert ("active" in states(open_review()).values()) == defended


@defence
def test_n3_every_overwritten_text_can_be_had_back(stash, scanned, monkeypatch, defended):
    if not defended:
        monkeypatch.setattr(Ledger, "store", lambda self, contents: None)
    stash.add_overlap()
    review, texts = scanned(), [stash.read("two")]
    for overwrite in (
        lambda: review.accept(review.proposals()[0]),
        lambda: review.notes.edit("two", b"By a person.\n"),
        lambda: stash.write("two", "By the agent.\n"),
    ):
        overwrite()
        review.refresh()
        texts.append(stash.read("two"))
    stash.path("two").unlink()
    review.refresh()
    recovered = []
    for text in texts:
        try:
            review.history.revert_to("two", digest_of(text.encode()))
            recovered.append(stash.read("two"))
        except Refused:
            pass
    assert len(set(texts)) == 4 and recovered == (texts if defended else [])
