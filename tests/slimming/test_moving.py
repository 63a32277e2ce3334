"""Moving a section into a note, putting archived notes away, and what the start then costs."""

import pytest

from reviewer.errors import Refused
from tests.slimming.conftest import files_in
from tests.support.scripted_claude import call, run_scripted

HARBOUR = (
    "# Harbour\n\nIt opens at six.\n\n## Tides\n\nSee [the pier](pier.md).\n\n"
    "### Spring\n\nThey are high.\n\n## Fees\n\nNone.\n"
)
INDEX = "- [Harbour](harbour.md) — opening hours\n- [Pier](pier.md) — its keeper\n"


def test_a_section_moves_and_leaves_a_pointer(store, open_review):
    root = store(INDEX, harbour=HARBOUR.strip(), pier="It has a keeper.")
    before, review = files_in(root), open_review(root)
    review.slimming.move_section("harbour", 12)
    assert "## Tides\n\n- [Tides](tides.md) — Spring\n\n## Fees" in review.body("harbour")
    assert review.body("tides") == "# Tides\n\nSee [the pier](pier.md).\n\n### Spring\n\nThey are high.\n"
    assert (root / "MEMORY.md").read_text() == INDEX
    assert review.check(strict=True) == []
    review.undo()
    assert files_in(root) == before


def test_a_section_of_a_main_file_goes_where_the_agent_searches(workspace):
    review, file = workspace(HARBOUR)
    review.slimming.move_section("MEMORY", 5)
    assert "(memory/tides.md)" in file.read_text()
    assert "[the pier](../pier.md)" in review.body("memory/tides")


@pytest.mark.parametrize(("title", "ref"), [("Pier", "pier-2"), ("Memory", "memory-2"), ("조수 표", "조수-표")])
def test_the_new_note_takes_no_name_that_is_in_use(store, open_review, title, ref):
    review = open_review(store(INDEX, harbour=f"## {title}\n\nIt is long.", pier="It has a keeper."))
    review.slimming.move_section("harbour", 6)
    assert review.body(ref) == f"# {title}\n\nIt is long.\n"


@pytest.mark.parametrize(("line", "cause"), [(1, "in no section"), (99, "in no section"), (10, "locked claim")])
def test_what_cannot_be_moved_is_refused(store, open_review, line, cause):
    review = open_review(store(INDEX, harbour=HARBOUR.strip(), pier="It has a keeper."))
    review.lock_claim("harbour", 16)
    with pytest.raises(Refused, match=cause):
        review.slimming.move_section("harbour", line)


@pytest.mark.parametrize("archived_before", [False, True])
def test_a_note_is_put_away_and_restored(store, open_review, archived_before):
    root = store(INDEX, harbour="See [[pier]] and [it](pier.md).", pier="It has a keeper.")
    review = open_review(root)
    if archived_before:
        review.archive("pier")
    before = files_in(root)
    review.slimming.put_away("pier")
    assert not [file for file in root.rglob("*.md") if "keeper" in file.read_text()]
    assert (root / "retired" / ".ignore").read_text() == "*.markdown\n"
    assert review.check() == []
    assert review.slimming.archived_in_reach() == []
    review.undo()
    assert files_in(root) == before
    review.redo()
    review.restore("pier")
    assert (root / "MEMORY.md").read_text() == INDEX
    assert review.memory("pier").current
    assert review.memory("pier").description == "On pier"
    assert review.check(strict=True) == []


def test_a_second_note_of_the_same_name_overwrites_nothing(stash, open_review):
    review = open_review()
    for text in ("The first.", "The second."):
        stash.add("plan", text)
        review.refresh()
        review.slimming.put_away("plan")
    assert sorted(review.by_ref) == ["retired-2/plan.markdown", "retired/plan.markdown"]
    review.restore("retired/plan.markdown")
    with pytest.raises(Refused, match="not overwritten"):
        review.restore("retired-2/plan.markdown")


def test_archiving_never_makes_the_index_larger(store, open_review):
    piers = {f"pier{number}": "It has a keeper." for number in range(5)}
    index = "- [Log](log.md) — see " + ", ".join(f"[[{name}]]" for name in piers) + "\n"
    review = open_review(root := store(index, log="It is done.", **piers))
    before = review.slimming.start_tokens()
    review.slimming.watch_start_costs()
    review.archive("log")
    after = (root / "MEMORY.md").read_text()
    assert len(after) < len(index)
    assert after.count("\n") == 1
    assert review.check() == []
    (line,) = review.slimming.start_costs()
    assert f"it was {before['Claude Code']}" in line


def test_list_sorts_by_size_and_by_what_is_loaded(stash, run):
    stash.folder.rmdir()
    (stash.root / "MEMORY.md").write_text(INDEX)
    (stash.root / "harbour.md").write_text("It opens at six.\n")
    (stash.root / "pier.md").write_text("It has a keeper. " * 20)
    assert [record["ref"] for record in run("list", "--sort", "size").data] == ["pier", "MEMORY", "harbour"]
    by_load = run("list", "--sort", "loaded").data
    assert [(record["ref"], record["at_start"]) for record in by_load[:2]] == [("MEMORY", True), ("pier", False)]
    assert by_load[1]["tokens"] == 85
    run("archive", "--away", "pier")
    assert (stash.root / "retired" / "pier.markdown").exists()
    assert run("slim").data == []


def test_no_section_is_moved_out_of_a_file_that_its_host_generates(tmp_path, open_review):
    root = tmp_path / ".codex" / "memories"
    root.mkdir(parents=True)
    (root / "MEMORY.md").write_text(HARBOUR)
    with pytest.raises(Refused, match="would not last"):
        open_review(root).slimming.move_section("MEMORY", 5)


def test_the_real_claude_code_does_not_find_a_note_that_was_put_away(store, open_review, home):
    root = store(INDEX, harbour="Its keeper is Ana.", pier="Its keeper is Bo.")
    review = open_review(root)
    review.archive("harbour")
    review.slimming.put_away("pier")
    searches = [call("Grep", pattern="keeper is", path=str(root)), call("Glob", pattern="**/*.md", path=str(root))]
    command = ["claude", "-p", "go", "--tools", "Grep,Glob", "--allowedTools", "Grep,Glob"]
    done = run_scripted(command, [*searches, {"text": "bye"}], home=home, cwd=root.parent.parent)
    assert [("harbour" in text, "pier" in text) for text, _ in done.results] == [(True, False)] * 2


def test_a_note_that_was_put_away_answers_to_its_former_ref(stash, open_review):
    stash.add("plan", "It is done.")
    review = open_review()
    review.slimming.put_away("plan")
    review.restore("plan")
    assert list(review.by_ref) == ["plan"]
