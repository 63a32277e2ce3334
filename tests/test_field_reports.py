"""Faults that people reported against other memory tools, each named by its report."""

import time

import pytest

from reviewer.errors import Refused, Stale
from tests.support.ollama_stub import asked
from tests.support.stashes import Stash, note, only, states

PORT = "The staging database listens on port {}."


def test_claude_code_47959_files_removed_by_a_clean_up_are_listed_and_restored(stash, open_review):
    for number in range(23):
        stash.add(f"sub/n{number}", f"Fact {number}.")
    open_review()
    before = stash.snapshot()
    for path in list(stash.folder.rglob("*.md")):
        path.unlink()
    (stash.folder / "sub").rmdir()
    review = open_review()
    assert [change.kind for change in review.history.changes()] == ["deleted"] * 23
    review.history.revert(*review.history.changes())
    assert stash.snapshot() == before


def test_claude_code_65064_only_what_is_new_since_the_last_look_is_shown(stash, open_review):
    review = open_review()
    stash.add("monday", "One.")
    review.refresh()
    review.history.mark_seen(*review.history.changes())
    stash.add("tuesday", "Two.")
    assert only(open_review().history.changes()).ref == "tuesday"


def test_claude_code_69847_wrong_needs_no_successor_and_leaves_what_the_agent_loads(tmp_path, open_review):
    stash = Stash(tmp_path / "claude", "")
    stash.write("MEMORY", "# Index\n- [Config](config.md) — it is in /invented\n")
    stash.add("config", "The config is in /invented.")
    open_review(stash.root).contradict("config")
    assert stash.read("MEMORY") == "# Index\n" and "This note is wrong. Do not rely on it." in stash.read("config")


@pytest.mark.parametrize(("lines", "hook", "cut"), [(203, "x", 3), (30, "x" * 975, 5)])
def test_claude_code_40210_the_index_budget_and_the_lines_past_it_are_shown(tmp_path, open_review, lines, hook, cut):
    stash = Stash(tmp_path / "claude", "")
    stash.write("MEMORY", "".join(f"- [N](n{number:03}.md) — {hook}\n" for number in range(lines)))
    health = open_review(stash.root).reports.health()
    assert f"{lines} of 200 lines" in only(health.index) and len(health.cut_off) == cut
    assert f"n{lines - 1:03}" in health.cut_off[-1]


def test_claude_code_58736_two_writers_do_not_lose_each_others_edits(stash, open_review):
    stash.add("a", "Fact.")
    first, second = open_review(), open_review()
    first.notes.edit("a", note("Edited by the first.").encode())
    with pytest.raises(Stale):
        second.deprecate("a")
    second.refresh()
    second.deprecate("a")
    assert stash.read("a") == note("Edited by the first.", state="deprecated")


def test_claude_code_76868_an_unreadable_header_is_never_treated_as_empty(stash, open_review):
    stash.write("a", broken := "---\ntags: [a, b\nowner: ines\n---\nFact.\n")
    with pytest.raises(Refused, match="memories/a.md: Its header cannot be read"):
        open_review().lock("a")
    assert stash.read("a") == broken


def test_basic_memory_1171_headers_are_never_stacked_and_stacked_ones_are_flagged(stash, open_review):
    stash.write("bom", "\ufeff\n--- \nowner: ines\n---\nFact.\n")
    stash.write("stacked", "---\ntitle: x\n---\n---\ncaptureMode: hot\n---\nFact.\n")
    review = open_review(layout="plain")
    review.lock("bom")
    assert stash.read("bom").count("---") == 2 and "second header" in only(review.check()).message


def test_basic_memory_408_an_unquoted_colon_or_hash_is_read_as_meant(stash, open_review):
    stash.add("a", "x", description="Fix: PR #34 failed", source="see: the wiki")
    assert (open_review().memory("a").description, open_review().memory("a").problems) == ("Fix: PR #34 failed", ())


def test_mem0_4536_no_run_of_accepts_retires_both_sides(stash, scanned):
    for number, ref in enumerate("abc", 1):
        stash.add(ref, PORT.format(number), f"2026-0{number}-01")
    review = scanned()
    review.findings.decisions.choose_winner(only(review.proposals()), "a")
    review.accept(*review.proposals())
    assert list(states(review).values()).count("active") == 1 and review.check() == []


def test_mem0_1674_of_the_same_text_added_twice_one_copy_survives(stash, scanned):
    stash.add("a", "Fact.")
    stash.add("b", "Fact.")
    for _ in range(2):
        review = scanned()
        review.findings.decisions.accept_in_bulk(review.proposals())
    assert sorted(states(review).values()) == ["active", "superseded"]


def test_mem0_4573_hundreds_of_copies_are_one_proposal_and_one_undo(stash, scanned):
    for number in range(668):
        stash.add(f"n{number}", f"The user prefers Vim for editing{'.' if number % 2 else '!' * (number % 40 + 1)}")
    review, before = scanned(), stash.snapshot()
    assert len(review.accept(only(review.proposals())).changed) == 667
    review.undo()
    assert stash.snapshot() == before


def test_graphiti_1728_both_true_keeps_both_and_settles_the_check(stash, scanned):
    stash.add_conflict()
    review, before = scanned(), stash.snapshot()
    review.reject(only(review.proposals()), both_true=True)
    assert (scanned().check(), stash.snapshot()) == ([], before)


def test_vellum_24045_the_same_topic_is_not_a_duplicate(stash, scanned):
    for number, fact in enumerate(("is backed up nightly", "has two replicas", "is owned by Ines", "stores bookings")):
        stash.add(f"n{number}", f"The orders database {fact}.")
    assert scanned().proposals() == []


def test_marm_224_each_claim_that_a_merge_would_lose_is_shown(stash, ollama, scanned):
    stash.add_overlap()
    ollama.reply = lambda request: "The webhook is retried 5 times."
    review = scanned(judge="ollama")
    lost = [
        flag.text for flag in review.findings.decisions.preview(only(review.proposals())).flags if flag.what == "claim"
    ]
    assert sorted(text.split()[0] for text in lost) == ["A", "Dead", "Each"]


def test_muninndb_747_a_contradiction_is_directed_and_hides_one_side(stash, open_review):
    stash.add_conflict()
    review = open_review()
    review.contradict("old", by="new")
    with pytest.raises(Refused):
        review.contradict("new", by="old")
    assert states(review) == {"new": "active", "old": "contradicted"}


def test_openclaw_89444_one_claim_of_a_big_memory_file_can_be_cut(tmp_path, open_review):
    stash = Stash(tmp_path / "claw", "")
    stash.write("MEMORY", "# Memory\n\n- Ines lives in Porto.\n- Heartbeat check passed.\n- Deploys are daily.\n")
    review = open_review(stash.root)
    review.accept(only(review.search.forget("heartbeat check")[0]))
    assert stash.read("MEMORY") == "# Memory\n\n- Ines lives in Porto.\n- Deploys are daily.\n"


def test_akm_363_a_rejection_sticks_until_a_text_changes(stash, scanned):
    stash.add_conflict()
    review = scanned()
    review.reject(only(review.proposals()))
    review.lock("new")
    stash.path("old").rename(stash.path("renamed"))
    assert scanned().proposals() == []
    stash.add("renamed", PORT.format(5434), "2026-01-01")
    assert len(scanned().proposals()) == 1


def test_the_librarian_443_an_old_proposal_never_overwrites_a_hand_edit(stash, run):
    stash.add_overlap()
    run("scan", "--judge", "builtin")
    proposal = only(run("proposals").data)
    stash.write("two", edited := stash.read("two") + "A hand edit.\n")
    assert "stale: memories/two.md has changed" in run("accept", proposal["id"], status=1).stderr
    assert stash.read("two") == edited


def test_ollama_17427_a_long_note_is_asked_about_claim_by_claim_within_the_context(stash, ollama, open_review):
    filler = "\n".join(f"- Service number {number} keeps its own settings file." for number in range(90))
    stash.add("old", f"{PORT.format(5433)}\n\n{filler}", "2026-01-01")
    ollama.reply, review = lambda request: "No", open_review(judge="ollama", context_tokens=2048)
    assert review.audit.run(review.audit.reader()).ranked == 91
    for request in ollama.chats:
        assert request["options"]["num_ctx"] == 2048
        assert sum(len(message["content"].encode()) for message in request["messages"]) < 2048 / 2 * 3
    assert PORT.format(5433) in asked(ollama.chats[0])


def test_ollama_15502_a_reply_that_loops_is_capped_and_counted_as_failed(stash, ollama, open_review):
    stash.add_conflict()
    ollama.reply = lambda request: {"content": "well well well", "done_reason": "length"}
    assert open_review(judge="ollama").scan().failed == 1 and only(ollama.chats)["options"]["num_predict"] <= 500


def test_cline_12839_a_slow_load_is_announced_and_a_timeout_explained(stash, ollama, open_review):
    stash.add_conflict()
    ollama.reply = lambda request: time.sleep(0.3) or "No"
    review, stages = open_review(judge="ollama"), []
    review.report = lambda stage, *_: stages.append(stage)
    assert review.stash.settings.timeout_seconds >= 300 and review.scan().failed == 0
    assert "Loading stub:latest, which can take minutes" in stages
    ollama.reply, ollama.models = ollama.hang, {"slow:latest": ["completion"]}
    assert "minutes to load" in only(open_review(judge="ollama", timeout_seconds=0.5).scan().failures)


def test_dsh_mneme_135_every_failed_call_is_counted_in_read_file(stash, ollama, run):
    for number in range(6):
        stash.add(f"n{number}", PORT.format(number))
    ollama.reply = lambda request: ""
    assert (
        run("scan", "--judge", "ollama", status=1).data["failed"] == run("health").data["failed"] == len(ollama.chats)
    )
