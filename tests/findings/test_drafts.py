"""What a model writes: condensed notes, corrected claims and merges."""

import pytest

from reviewer.errors import ModelError, Refused
from tests.support.ollama_stub import data_of, is_question, saying
from tests.support.stashes import only

RULE = "Never restart the broker during a drain, because it forgets its leases."
LOG = f"""# Broker

- Ran the soak test on the new build, 88 tests pass.
- {RULE}

```sh
broker --drain
```

## Limits

The queue holds 500 jobs, and a job that is older than 20 minutes is dropped without a retry.
It took us a long while to find that out.
"""


def passage_of(request):
    return data_of(request).partition("Passage:\n")[2].partition("\n\nThe owner")[0]


def condensing(request):
    return f"- {RULE}" if "soak" in passage_of(request) else "The queue holds 500 big jobs."


@pytest.fixture
def review(stash, ollama, open_review):
    stash.add("log", LOG)
    ollama.reply = condensing
    return open_review(judge="auto")


def test_each_hunk_has_its_own_flags_and_a_record_is_told_from_a_standing_claim(review, ollama):
    first, second = review.drafts.hunks(review.drafts.condense("log"))
    assert first.is_safe and only(first.flags) == (
        "drops",
        "record",
        "Ran the soak test on the new build, 88 tests pass.",
    )
    said = " ".join(map(str, second.flags))
    assert not second.is_safe and all(fact in said for fact in ("20 minutes", "without a retry", "big"))
    assert not any("--drain" in data_of(each) or "# " in data_of(each) for each in ollama.chats)


def test_the_hunks_that_are_taken_are_one_operation_that_can_be_undone(stash, review, run):
    before = stash.snapshot()
    proposal = only(run("condense", "log").data)
    assert (stash.snapshot(), proposal["unsure"], [each["line"] for each in proposal["hunks"]]) == (
        before,
        True,
        [5, 14],
    )
    assert "no hunk 3" in run("accept", proposal["id"], "--leave", "3", status=1).stderr
    assert "No hunk is taken" in run("accept", proposal["id"], "--leave", "1,2", status=1).stderr
    run("accept", proposal["id"], "--leave", "flagged")
    assert stash.read("log").endswith(LOG.replace("- Ran the soak test on the new build, 88 tests pass.\n", "") + "\n")
    run("undo")
    assert stash.snapshot() == before


def test_patch_asks_for_each_hunk(stash, review, run):
    result = run("condense", "log", "--patch", input="n\ny\n", as_json=False)
    assert "@@ hunk 2, line 14 @@" in result.stdout and "soak" in stash.read("log") and "big" in stash.read("log")


def test_a_sealed_claim_is_not_sent_and_a_later_seal_ends_its_hunk(review, ollama, run, open_review):
    proposal = review.drafts.condense("log")
    run("lock", "log", "--line", "14")
    review = open_review(judge="auto")
    assert [each.number for each in review.drafts.hunks(review.findings.proposal(proposal.id))] == [1]
    ollama.chats.clear()
    review.drafts.condense("log", "Be brief.")
    assert "500 jobs" not in data_of(only(ollama.chats))


def test_hunks_outlive_an_edit_elsewhere_and_only_a_changed_passage_is_asked_again(stash, review, ollama):
    proposal = review.drafts.condense("log")
    stash.add(
        "log", f"{LOG}\n## New\n\nThe agent went on, and wrote down a good deal more here while the model was at work."
    )
    review.refresh()
    assert len(review.drafts.hunks(review.findings.proposal(proposal.id))) == 2
    ollama.reply = lambda request: "The agent wrote down more."
    review.drafts.condense("log")
    assert len(ollama.chats) == 3 and len(review.proposals()) == 1


def test_a_note_of_any_length_is_sent_in_passages(stash, review, ollama):
    stash.add("long", " ".join(f"Worker {n} drains shard {n} at night." for n in range(600)))
    ollama.reply = lambda request: passage_of(request).replace(" at night", "")
    review.refresh()
    review.accept(review.drafts.condense("long"))
    assert review.body("long") == " ".join(f"Worker {n} drains shard {n}." for n in range(600)) + "\n"
    assert len(ollama.chats) > 15


@pytest.mark.parametrize("nothing", ["(nothing)", "`(nothing)`", "*Nothing.*"])
def test_the_model_is_shown_what_a_later_section_says(stash, review, ollama, nothing):
    stash.add("w", "## 1\n\nThe lease renewal bug is still open.\n\n## 2\n\nThe lease renewal bug is now fixed.")
    ollama.reply = lambda request: nothing
    review.refresh()
    review.accept(review.drafts.condense("w"))
    assert "Later: The lease renewal bug is now fixed." in data_of(only(ollama.chats))
    assert review.body("w") == "## 1\n\n## 2\n\nThe lease renewal bug is now fixed.\n"


def test_a_passage_on_which_the_model_fails_stays(review, ollama):
    ollama.reply = lambda request: condensing(request) if "soak" in data_of(request) else ""
    proposal = review.drafts.condense("log")
    assert len(review.drafts.hunks(proposal)) == 1 and "failed on 1 passage" in proposal.finding.reason
    ollama.reply = lambda request: ""
    with pytest.raises(ModelError, match="empty"):
        review.drafts.condense("log", "Try harder.")


@pytest.mark.parametrize(
    ("answer", "fault"),
    [("(Nothing needed changing here.)", "in other words"), ("1. Lanes: north and south", "out of their table")],
)
def test_an_answer_that_cannot_stand_in_the_passages_place_is_no_hunk(stash, review, ollama, answer, fault):
    rows = "| north | takes the lorries that come off the night ferry |\n| south | takes cars, bicycles and walkers |"
    stash.add("lanes", f"| Lane | Use |\n|---|---|\n{rows}")
    ollama.reply = lambda request: answer
    review.refresh()
    with pytest.raises(ModelError, match=fault):
        review.drafts.condense("lanes")


def test_an_index_is_condensed_to_shorter_lines_with_the_same_links(tmp_path, ollama, open_review):
    (folder := tmp_path / "memory").mkdir()
    (folder / "tides.md").write_text("---\nname: tides\ndescription: Tides\ntype: project\n---\nAsk the harbour.\n")
    entry = "- [Tides](tides.md) — where the tide tables come from"
    (folder / "MEMORY.md").write_text(f"{entry}, and how we came to find that out over two long weeks\n", "utf-8")
    ollama.reply = lambda request: entry
    review = open_review(folder, judge="auto")
    review.accept(review.drafts.condense("MEMORY"))
    assert (folder / "MEMORY.md").read_text("utf-8") == f"{entry}\n"
    assert "Keep every line, with its link" in only(ollama.chats)["messages"][0]["content"]


def test_one_hunk_can_be_asked_for_again_and_streams_in(review, ollama):
    proposal, seen = review.drafts.condense("log"), []
    parts = (
        '{"message": {"role": "assistant", "content": "The queue "}}\n'
        '{"message": {"role": "assistant", "content": "holds 500 jobs."}, "done": true}\n'
    )
    ollama.reply = lambda request: (200, parts)
    again = review.drafts.redraft(proposal, "Keep the numbers.", seen.append, hunk=2)
    assert seen == ["The queue ", "The queue holds 500 jobs."] and "Keep the numbers." in data_of(ollama.chats[-1])
    assert [each.hunk.new for each in review.drafts.hunks(again)] == [f"- {RULE}", seen[-1]]


def test_a_long_log_and_an_index_over_its_budget_are_suggested(stash, scanned, tmp_path):
    folder = tmp_path / "project/.claude/agent-memory/coder"
    folder.mkdir(parents=True)
    (folder / "log.md").write_text("".join(f"- Merged the fix for ticket {n} into the trunk.\n" for n in range(200)))
    (folder / "rules.md").write_text("".join(f"- Shard {n} belongs to the team of floor {n}.\n" for n in range(200)))
    (folder / "MEMORY.md").write_text("".join(f"- [Log {n}](log.md) — entry {n}\n" for n in range(210)))
    assert scanned(root=folder).findings.last_scan().to_condense == ["MEMORY", "log"]


@pytest.mark.parametrize(
    ("draft", "dropped"),
    [
        ("The `relay_pool` hands bounces to a webhook, and retries 4 times.", ["postmaster inbox"]),
        ("The `relay_pool` hands bounces to a webhook, and retries.", ["postmaster inbox, and retries 4 times"]),
    ],
)
def test_a_corrected_claim_is_drafted_and_what_it_drops_is_named(stash, ollama, scanned, draft, dropped):
    old = "The `relay_pool` hands bounces to the postmaster inbox, and retries 4 times."
    stash.add("a", f"- {old}\n- Mail is signed.", "2026-01-01")
    stash.add("b", "Bounces from `relay_pool` feed a webhook, bypassing postmaster.", "2026-06-01")
    ollama.reply = lambda request: saying("Changed")(request) if is_question(request) else draft
    review = scanned(judge="ollama")
    proposal = only(review.proposals())
    assert [each.text for each in review.findings.decisions.preview(proposal).flags] == dropped
    stash.add("a", f"- {old}\n- Mail is signed twice.", "2026-01-01")
    review.refresh()
    review.accept(proposal.id)
    assert review.body("a") == f"- {draft}\n- Mail is signed twice.\n"
    review.undo()
    review.accept(review.findings.decisions.toggle_plain(only(review.proposals())))
    assert "4 times (Outdated: see b.md)." in review.body("a")


def test_a_bad_merge_is_flagged_and_a_plain_union_is_offered(stash, ollama, scanned):
    stash.add_overlap()
    draft = "The webhook is retried 5 times. Dead events land in `dead-letter`."
    ollama.reply = lambda request: saying("Both")(request) if is_question(request) else draft
    review = scanned(judge="ollama")
    proposal = only(review.proposals())
    warnings = " ".join(review.findings.decisions.preview(proposal).warnings)
    assert "drops the number “429”" in warnings
    assert (proposal.finding.origin.by, proposal.case.drafted_by) == ("builtin", "ollama:stub:latest")
    assert review.findings.decisions.accept_in_bulk([proposal]).operation is None
    assert review.accept(review.findings.decisions.toggle_plain(proposal)).operation and "429" in review.body("two")


def test_a_merge_that_invents_a_number_is_dropped_and_the_plain_union_stays(stash, ollama, scanned):
    stash.add_overlap()
    ollama.reply = lambda request: "The webhook is retried 5 times, 30 seconds apart."
    review = scanned(judge="ollama")
    proposal = only(review.proposals())
    assert (proposal.case.drafted_by, review.findings.last_scan().failed, len(ollama.chats)) == ("", 0, 2)
    with pytest.raises(ModelError, match="invented “30 seconds”"):
        review.drafts.redraft(proposal)


def test_long_notes_are_merged_claim_by_claim(stash, ollama, run):
    shared = "".join(f"- Shard {n} is drained by worker {n} at night.\n" for n in range(100))
    stash.add("one", f"{shared}- The relay signs outgoing mail hourly.\n- Lunch is at noon.\n- Tea is free.")
    stash.add("two", f"{shared}- The relay signs outgoing mail using DKIM.\n- Parking needs a badge.")
    ollama.reply = lambda request: "The relay signs outgoing mail hourly, using DKIM."
    run("scan", "--judge", "builtin")
    merge = only([each for each in run("proposals").data if each["kind"] == "merge"])
    run("accept", only(run("draft", merge["id"]).data)["id"])
    merged = "- The relay signs outgoing mail hourly, using DKIM.\n- Lunch is at noon.\n- Tea is free.\n- Parking"
    assert shared + merged in stash.read("one") and "Shard" not in data_of(only(ollama.chats))


def test_a_persons_own_draft_survives_a_rescan(stash, ollama, scanned):
    stash.add_overlap()
    review = scanned(judge="ollama")
    review.findings.decisions.set_draft(only(review.proposals()), "Mine.")
    review.scan()
    assert review.findings.decisions.draft(only(review.proposals())) == "Mine."


def test_a_rewrite_is_a_proposal_and_never_touches_a_hot_memory(stash, ollama, open_review):
    stash.add("a", "So, well, the port is like 80.")
    stash.add("hot", "Fact.", hot=True)
    ollama.reply = lambda request: "Rewritten note:\nThe port is 80."
    review = open_review(judge="auto")
    for ask in (review.drafts.rewrite, review.drafts.condense):
        with pytest.raises(Refused, match="no proposal rewrites"):
            ask("hot")
    proposal = review.drafts.rewrite("a")
    assert "well" in review.body("a")
    review.accept(proposal)
    assert review.body("a") == "The port is 80.\n"
