"""What Ollama's docs and source say that a server may do."""

import json
from types import SimpleNamespace

import pytest

from reviewer.errors import BadSetting, ModelError
from reviewer.llm.address import url_of
from tests.support.ollama_stub import passing, saying, weighed
from tests.support.stashes import only

FAULTS = {
    "was empty": "",
    "broke off": {"content": "", "done": False},
    "is malformed": "Sure! They conflict.",
    "malformed: 'half ?": "half \ud83d",
    "cut the prompt to 4096": {"content": "Yes", "prompt_eval_count": 4096},
    "cut the prompt to 2050": {"content": "Yes", "prompt_eval_count": 2050},
    "answered 500: out of memory": (500, '{"error": "out of memory"}'),
    "answered 500: <h1>": (500, "<h1>"),
    "malformed ('list' object": (500, "[1]"),
    "does not fit": (400, '{"error": "the input length exceeds the context length"}'),
    "answered 307": (307, ""),
    "says: the runner died": (200, '{"error": "the runner died"}'),
    "malformed (Expecting": (200, "<html>"),
    "malformed ('list'": (200, "[]"),
    "malformed (1 validation error": (200, '{"message": null}'),
    "malformed (1 validation error for": {"content": 7},
    "malformed (2 validation errors": {"content": "Yes", "logprobs": [{}]},
}


@pytest.fixture(autouse=True)
def notes(stash, monkeypatch):
    monkeypatch.setattr("reviewer.llm.server.PAUSES", (0, 0, 0))
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=16e9))
    stash.add("a", "Ivo commutes to the Lisbon office on tram 28.", "2026-01-01")
    stash.add("b", "Ivo has left Lisbon behind for good, and its office too, for Osaka.", "2026-06-01")


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_reply_is_a_counted_failure_and_is_asked_again_next_time(ollama, run, message):
    ollama.reply = lambda request: FAULTS[message]
    result = run("scan", "--judge", "ollama", status=1)
    assert message in result.stderr and (result.data["failed"], result.data["waiting"]) == (1, 1)
    ollama.reply = lambda request: "Yes"
    assert run("scan", "--judge", "ollama").data["proposals"] == 1


@pytest.mark.parametrize(
    ("reply", "proposals"),
    [
        ("**Yes**: he has left.", 1),
        ("<think>No?</think>\nyes", 1),
        (weighed("No", No=0.4, YES=0.3, **{" yes": 0.3}), 1),
        (weighed("The", The=0.7, Yes=0.1, No=0.2), 0),
    ],
)
def test_an_answer_is_read_by_its_odds_or_else_by_its_first_word(ollama, run, reply, proposals):
    ollama.reply = lambda request: reply
    assert run("scan", "--judge", "ollama").data["proposals"] == proposals


@pytest.mark.parametrize("shown", [{"model_info": {"x.context_length": None}}, {"model_info": 3}, {"details": [1]}])
def test_odd_details_of_a_model_do_no_harm(ollama, run, shown):
    ollama.shown = {"stub:latest": shown}
    assert run("scan", "--judge", "ollama").data["model_calls"] == 1


def test_the_smallest_context_still_has_room_for_a_question(ollama, open_review):
    assert open_review(judge="ollama", context_tokens=1024).scan().failed == 0
    assert only(ollama.chats)["options"]["num_ctx"] == 1024


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_tried_again_but_not_for_ever(ollama, run, status):
    ollama.reply = lambda request: (status, "busy")
    assert f"answered {status}" in run("scan", "--judge", "ollama", status=1).stderr and len(ollama.chats) == 4
    ollama.reply = lambda request: (status, "busy") if len(ollama.chats) < 7 else "Yes"
    assert run("scan", "--judge", "ollama").data["proposals"] == 1


def test_a_missing_server_fails_ollama_but_auto_goes_on_and_says_so(ollama, run):
    ollama.stop()
    assert "ollama serve" in run("scan", "--judge", "ollama", status=1).stderr
    assert "built-in judge works alone" in run("scan").stderr


@pytest.mark.parametrize(("flags", "pull"), [(["--judge", "ollama"], "qwen3.5:9b"), (["--model", "absent"], "absent")])
def test_a_missing_model_says_which_to_pull(ollama, run, flags, pull):
    ollama.models = {"embedder:latest": ["embedding"], "big:120b-cloud": ["completion"]}
    assert f"ollama pull {pull}" in run("scan", *flags, status=1).stderr
    assert ollama.chats == [] and "/api/pull" not in ollama.paths


def test_a_pull_reports_its_progress_and_the_trial_follows(ollama, run, open_review):
    ollama.models, ollama.reply = {}, passing(saying("Both"))
    ollama.pulled = [{"digest": "a", "total": 5_000_000}, {"digest": "a", "total": 5_000_000, "completed": 2_000_000}]
    review, steps = open_review(judge="auto"), []
    review.report = lambda *step: steps.append(step[1:])
    with pytest.raises(ModelError, match="broke off"):
        review.drafts.pull("qwen3.5:9b")
    assert steps == [(0, 5), (2, 5)]
    ollama.pulled.append({"status": "success"})
    assert run("doctor", "--pull").data["trial"]["model"] == "qwen3.5:9b"


@pytest.mark.parametrize("where", ["listed", "shown"])
def test_a_renamed_cloud_model_gets_no_text(ollama, run, where):
    setattr(ollama, where, {"stub:latest": {"remote_host": "https://ollama.com:443"}})
    assert "any chat model" in run("scan").stderr
    assert "cloud" in run("scan", "--model", "stub", status=1).stderr and ollama.chats == []


@pytest.mark.parametrize("name", ["STUB", "Stub:Latest", "library/stub"])
def test_a_name_is_matched_as_ollama_matches_it(ollama, run, name):
    run("scan", "--judge", "ollama", "--model", name)
    assert only(ollama.chats)["model"] == "stub:latest"


def test_the_automatic_choice_prefers_what_fits_and_what_has_passed(ollama, run):
    sizes = {"small:1": 2e9, "medium:1": 5e9, "large:1": 18e9}
    ollama.models, ollama.listed = dict.fromkeys(sizes, ["completion"]), {k: {"size": v} for k, v in sizes.items()}
    assert "medium:1" in run("scan", "--budget", "0").data["judge"]
    ollama.reply = passing(saying("Both"))
    run("doctor", "--model", "small:1")
    assert "small:1" in run("scan").data["judge"]


def thinking(request):
    if request["options"]["num_predict"] < 500:
        return {"content": "", "thinking": "Let me", "done_reason": "length"}
    return {"content": "Yes", "thinking": "Let me see. No doubt."}


def test_gpt_oss_gets_a_level_and_room_to_think_under_any_name(ollama, run):
    ollama.models, ollama.reply = {"mine:1": ["completion", "thinking"]}, thinking
    ollama.shown = {"mine:1": {"details": {"family": "gptoss"}}}
    assert run("scan", "--judge", "ollama").data["proposals"] == 1 and only(ollama.chats)["think"] == "low"


def test_another_model_that_cannot_stop_thinking_is_found_out(ollama, run):
    ollama.models = {"musing:1": ["completion", "thinking"]}
    refusal = (400, json.dumps({"error": 'think value "low" is not supported for this model'}))
    ollama.reply = lambda request: refusal if request["think"] == "low" else thinking(request)
    assert run("scan", "--judge", "ollama").data["proposals"] == 1
    assert [each["think"] for each in ollama.chats] == [False, "low", True]


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("box.lan:70000", "http://box.lan:11434"),
        ("box.lan:-1", "http://box.lan:11434"),
        ("::1", "http://[::1]:11434"),
        ("[::]:99", "http://[::1]:99"),
        (' " 10.0.0.2 " ', "http://10.0.0.2:11434"),
        ("'localhost:99'", "http://localhost:99"),
        ("http://box", "http://box:80"),
        ("https://box/behind/proxy/", "https://box:443/behind/proxy"),
    ],
)
def test_an_address_is_read_as_ollama_reads_it(address, url):
    assert url_of(address) == url


@pytest.mark.parametrize("address", ["two words", "ftp://box", "http://[", "a\x1bb"])
def test_a_bad_address_matters_only_where_a_model_is_needed(run, monkeypatch, address):
    with pytest.raises(BadSetting):
        url_of(address)
    monkeypatch.setenv("OLLAMA_HOST", address)
    assert len(run("list").data) == 2 and "is not an address" in run("scan").stderr
    run("scan", "--host", address, status=2)
