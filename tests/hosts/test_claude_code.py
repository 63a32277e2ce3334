import os
import subprocess

import pytest

from reviewer.memory.dates import day
from tests.support.stashes import Stash, only, states

INDEX = (
    "# Index\r\n\r\n- [Old](old.md) — the staging database listens on port 5433\r\n- [New](new.md) — moved\r\n"
    "- [Guide](guide.md) — see [[first-hook]]\r\nWrite lines as `- [Title](file.md) — hook`."
)


def conflicts(review):
    return [proposal for proposal in review.proposals() if proposal.finding.relation == "conflict"]


@pytest.fixture
def stash(tmp_path):
    store = Stash(tmp_path / "agent-memory", "dev")
    store.write("MEMORY", INDEX)
    store.add_conflict()
    store.add("guide", "Hooks: [[first-hook]], but not `[[first-hook]]`.", name="guide")
    return store


def test_the_index_is_no_memory_and_no_note_is_retired_for_another_agents(stash, scanned):
    other = Stash(stash.root, "qa")
    other.write("MEMORY", "- [Old](old.md) — port\n")
    other.add("old", "The staging database listens on port 1.", "2026-09-01")
    review = scanned()
    assert (review.stash.host.name, len(review.memories()), review.check()[1:]) == ("claude-code", 4, [])
    conflict = only(conflicts(review))
    assert (conflict.kind, conflict.winner.ref, conflict.retires) == ("revise", "qa/old", [])
    assert (stash.root / ".reviewer/.gitignore").read_text() == "*\n"


def test_retiring_takes_the_index_line_and_restoring_puts_it_back(stash, open_review):
    review, before = open_review(), stash.snapshot()
    assert set(review.supersede("dev/old", by="dev/new").changed) == {"dev/old.md", "dev/MEMORY.md"}
    assert "old.md" not in stash.read("MEMORY") and "Read new.md instead." in stash.read("old")
    open_review().restore("dev/old")
    assert stash.read("MEMORY") == INDEX and "instead" not in stash.read("old")
    for _ in range(2):
        open_review().undo()
    assert stash.snapshot() == before


def test_a_new_successor_gets_an_index_line(stash, open_review):
    open_review().contradict("dev/old", new="It has no fixed port.")
    assert stash.read("MEMORY").endswith(
        "\r\n- [It has no fixed port](it-has-no-fixed-port.md) — It has no fixed port.\r\n"
    )


def test_a_merge_repoints_links_by_name_and_lists_the_survivor(stash, scanned):
    stash.add_overlap()
    stash.write("one", stash.read("one").replace("---\n", "---\nname: first-hook\n", 1))
    stash.write("MEMORY", INDEX + "\r\n- [One](one.md) — hooks\r\n")
    review, before = scanned(), stash.snapshot()
    review.accept(next(proposal for proposal in review.proposals() if proposal.kind == "merge"))
    assert "Hooks: [[two]], but not `[[first-hook]]`." in stash.read("guide")
    assert all(text in stash.read("MEMORY") for text in ("(two.md)", "see [[two]]")) and "(one.md)" not in stash.read(
        "MEMORY"
    )
    assert [problem.kind for problem in review.check()] == ["pending_conflict"]
    review.undo()
    assert stash.snapshot() == before


def test_a_revision_carries_the_value_into_the_index_line(stash, scanned):
    stash.write("old", stash.read("old") + "It is reset each night.\n")
    review = scanned()
    review.accept(only(conflicts(review)))
    assert stash.read("MEMORY") == INDEX.replace("5433", "6432")


def test_check_finds_and_mends_dead_lines_orphans_and_lines_that_disagree(stash, run):
    stash.path("guide").unlink()
    stash.add("orphan", "Unlisted.")
    stash.add("old", "The staging database listens on port 7000.", description="Staging port")
    stash.add("new", "Wrong.", state="contradicted")
    assert sorted((finding["kind"], finding["ref"]) for finding in run("check", status=1).data["findings"]) == [
        ("dead_index_line", "dev/guide"),
        ("index_disagrees", "dev/new"),
        ("index_disagrees", "dev/old"),
        ("orphan", "dev/orphan"),
    ]
    assert run("check", "--mend").data == {"ok": True, "findings": [], "warnings": [], "unread": 4, "due": 0}


def test_a_memory_file_that_is_no_index_is_a_memory(tmp_path, open_review):
    folder = Stash(tmp_path / "claw", "")
    folder.write("MEMORY", "# Memory\n\nInes lives in Porto.\nSee [the diary](memory/day.md).\n")
    folder.write("memory/day", "No header here.")
    folder.write(".obsidian/hidden", "Not a memory.")
    review = open_review(folder.root)
    assert (review.stash.host.name, states(review)) == ("plain", {"MEMORY": "active", "memory/day": "active"})


def test_an_undated_note_takes_its_date_from_git_through_a_rename_and_a_lock(stash, open_review):
    def git(*words, on="2026-01-01"):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{on}T12:00:00Z")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(
            ["git", *identity, *words], cwd=stash.root, env=os.environ | dates, check=True, capture_output=True
        )

    git("init")
    git("add", ".")
    git("commit", "-m", "Add", on="2025-03-03")
    git("mv", "dev/guide.md", "dev/manual.md")
    git("commit", "-m", "Rename", on="2025-09-09")
    open_review().lock("dev/manual")
    git("commit", "-am", "Lock", on="2026-02-02")
    memory = open_review().memory("dev/manual")
    assert (day(memory.since), memory.dated_by) == ("2025-03-03", "git")
