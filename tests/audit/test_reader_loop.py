"""The loop that has a reader go through a stash."""

import threading
from dataclasses import dataclass, field

import pytest

from reviewer.errors import ModelError, ModelUnavailable
from tests.audit.conftest import NEW_SIZE, holds, verdicts, wrong


@dataclass
class Scripted:
    """A reader that does with each batch what it is told."""

    act: object
    name: str = "scripted"
    batch_notes: int = 1
    batch_chars: int = 20_000
    seen: list = field(default_factory=list)

    def read(self, task):
        self.seen += [note.ref for note in task.batch.notes]
        self.act(task)


def ids(task):
    return [claim.id for note in task.batch.notes for claim in note.claims]


def answer_all(task):
    task.submit({"id": claim_id, "verdict": "uncheckable"} for claim_id in ids(task))


@pytest.fixture
def review(stash, open_review):
    for ref in ("queue", "release", "search", "tickets"):
        stash.write(ref, f"The {ref} job runs at night.\n")
    return open_review()


def test_a_reader_goes_through_every_note_once(review):
    def act(task):
        if task.batch.notes[0].ref == "pool":
            task.submit([wrong(6, NEW_SIZE), holds(7, end=12), holds(99)])
        else:
            task.submit([{"ref": task.batch.notes[0].ref, "verdict": "spent"}])

    report = review.audit.run(reader := Scripted(act))
    expected = {"read": 5, "holds": 4, "wrong": 1, "spent": 4, "refused": 1, "left": 0, "reader": "scripted"}
    assert report.record().items() >= expected.items()
    assert review.audit.run(reader).read == 0
    assert (reader.seen, report.failed) == (["pool", "queue", "release", "search", "tickets"], False)


def test_verdicts_from_another_process_are_counted(review, open_review):
    def act(task):
        open_review().audit.submit({"id": claim_id, "verdict": "record"} for claim_id in ids(task))

    assert review.audit.run(Scripted(act), "pool").read == 4


def test_unanswered_claims_come_again_while_the_reader_advances(review):
    reader = Scripted(lambda task: task.submit([{"id": ids(task)[0], "verdict": "record"}]))
    assert (review.audit.run(reader, "pool").left, reader.seen) == (0, ["pool"] * 4)


def test_a_verdict_that_is_given_again_counts_once(review):
    report = review.audit.run(reader := Scripted(lambda task: task.submit([wrong(6, NEW_SIZE), holds(7)])), "pool")
    assert (reader.seen, report.read, report.holds, report.wrong) == (["pool", "pool"], 2, 1, 1)


def test_a_reader_that_gives_nothing_is_not_asked_for_ever(review):
    report = review.audit.run(reader := Scripted(lambda task: None))
    assert (len(reader.seen), report.failed, report.left) == (3, True, 5)
    assert "no usable verdict" in report.stopped


@pytest.mark.parametrize("ending", [KeyboardInterrupt(), ModelUnavailable("Log in first.")])
def test_an_abrupt_end_keeps_what_was_submitted_and_frees_the_rest(review, ending):
    def act(task):
        task.submit([holds(7)])
        raise ending

    report = review.audit.run(Scripted(act, batch_notes=3))
    assert (report.read, report.left, report.failed, verdicts(review)[7]) == (1, 5, True, "holds")
    assert len(review.audit.next(9).notes) == 5


def test_a_failure_is_named_for_its_note_and_the_rest_go_on(review):
    def act(task):
        if task.batch.notes[0].ref == "queue":
            raise ModelError("It timed out.")
        answer_all(task)

    report = review.audit.run(Scripted(act))
    assert (report.failures, report.left, report.failed) == (["queue: It timed out."], 1, True)


def test_a_stop_or_a_spent_budget_is_no_failure(review):
    stop = threading.Event()
    report = review.audit.run(Scripted(lambda task: (answer_all(task), stop.set())), stop=stop)
    assert (report.left, report.stopped, report.failed) == (4, "It was stopped.", False)
    report = review.audit.run(reader := Scripted(answer_all), budget=0)
    assert (reader.seen, report.stopped, report.failed) == ([], "Its budget is spent.", False)


def test_odds_order_the_next_reading_and_leave_claims_unread(review):
    def act(task):
        task.rank(dict.fromkeys(ids(task), 0.9 if task.batch.notes[0].ref == "search" else 0.1))

    report = review.audit.run(Scripted(act))
    assert (report.ranked, report.read, report.failed) == (8, 0, False)
    assert report.look_first[0] == "search:1 The search job runs at night."
    assert review.audit.next(1).notes[0].ref == "search"
