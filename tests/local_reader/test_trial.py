"""A model gives verdicts only once it has passed the trial. Until then its answers only rank claims."""

from functools import partial
from types import SimpleNamespace

import pytest

from reviewer.llm import trust
from reviewer.local_reader import trial
from tests.support.ollama_stub import auditing, data_of, is_question, note_of, shrugging, weighed

DIGEST = "digest-of-stub:latest"


def doubting(request):
    yes = 0.9 if "CLAIM: The pool" in data_of(request) else 0.2
    return weighed("No", Yes=yes, No=1 - yes)


def model(with_tools):
    return lambda request: doubting(request) if is_question(request) else with_tools(request)


def test_the_invented_notes_have_each_kind_of_claim_and_a_history():
    assert set(trial.labels().values()) == {"holds", "wrong", "record", "uncheckable"}
    with trial.invented_stash() as stash:
        assert len(stash.memories) == 3 and (stash.project / ".git/refs").is_dir()
    assert not stash.project.exists()


def test_the_first_audit_holds_the_trial_once_and_a_good_model_then_gives_verdicts(audit, ollama):
    ollama.reply = auditing
    assert audit("db", judge="auto").read == 2 and audit("mail", judge="auto").read == 1
    assert [note_of(request) for request in ollama.chats] == ["gaps", "rules", "setup", "db", "mail"]
    assert "Write manifests with the csv module" in data_of(ollama.chats[0])
    result = trust.kept_audit(audit.review.stash, DIGEST)
    assert (result.passed, result.found, result.wrong, result.false_alarms, result.sound) == (True, 6, 6, 0, 8)


@pytest.mark.parametrize(
    "reading",
    [shrugging, partial(auditing, but=["wrong"]), partial(auditing, but=["holds"]), lambda request: "Looks fine."],
    ids=["shrugs", "finds nothing", "flags what holds", "never submits"],
)
def test_a_weak_model_gives_no_verdict_and_only_ranks(audit, ollama, reading):
    ollama.reply = model(reading)
    report = audit(judge="auto")
    assert (report.read, report.ranked, report.left, report.failed) == (0, 3, 2, False)
    assert report.look_first[0].startswith("db:1 The pool holds 5") and audit.review.proposals() == []


def test_a_model_without_tools_gets_one_question_a_claim_and_none_twice(audit, ollama, shop):
    ollama.models, ollama.reply = {"stub:latest": ["completion"]}, doubting
    assert audit(judge="auto").ranked == len(ollama.chats) == 3
    assert "POOL_SIZE = 20" in data_of(ollama.chats[0]) and "winter sale" in data_of(ollama.chats[0])
    assert [(claim.verdict, claim.doubt) for claim in audit.review.audit.claims("db")] == [
        ("unread", 0.9),
        ("unread", 0.2),
    ]
    assert (
        audit(judge="auto").ranked == 3 and len(ollama.chats) == 3 and not any(chat["tools"] for chat in ollama.chats)
    )


def test_a_fault_of_the_server_is_not_held_against_the_model(audit, ollama):
    ollama.reply = lambda request: (500, "out of memory")
    assert "out of memory" in audit(judge="auto").stopped and trust.kept_audit(audit.review.stash, DIGEST) is None
    ollama.reply = auditing
    assert audit(judge="auto").read == 3


def test_a_budget_that_ends_in_the_trial_keeps_no_result(audit, ollama):
    ollama.reply = ollama.hang
    report = audit(judge="auto", budget=1)
    assert "budget" in report.stopped and not report.failed and trust.kept_audit(audit.review.stash, DIGEST) is None


def test_a_model_with_tools_is_chosen_over_a_larger_one_without(audit, ollama):
    ollama.models, ollama.reply = {"a:1": ["completion", "tools"], "larger:1": ["completion"]}, shrugging
    assert audit().reader == "a:1"


def doctor(run):
    return {check["name"]: check["detail"] for check in run("doctor").data["checks"]}


@pytest.mark.parametrize(
    ("memory", "size", "advice"), [(8e9, 1e9, "qwen3.5:4b"), (16e9, 2e9, "qwen3.5:9b"), (64e9, 7e9, "qwen3.5:27b")]
)
def test_doctor_says_what_a_weak_model_may_do_and_which_would_do_better(ollama, run, monkeypatch, memory, size, advice):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=memory))
    ollama.listed, ollama.reply = {"stub:latest": {"size": size}}, lambda request: "No"
    said = doctor(run)
    assert "gives no verdicts" in said["audit"] and "cannot call tools" in said["audit"]
    assert "A note took it" in said["audit"] and said["advice"].endswith(f"`ollama pull {advice}`.")


def test_doctor_gives_the_figures_of_a_model_that_passed_and_tries_it_once(ollama, run):
    ollama.models, ollama.listed = {"stub:latest": ["completion", "tools"]}, {"stub:latest": {"size": 19e9}}
    ollama.reply = lambda request: auditing(request) if request["tools"] else "No"
    said, calls = doctor(run), len(ollama.chats)
    assert said["audit"].startswith("It may audit notes") and "found 6 of 6 wrong claims" in said["audit"]
    assert "advice" not in said and doctor(run)["audit"] == said["audit"] and len(ollama.chats) == calls
