"""Claude Code's index, in the forms that people give it."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.hosts.claude_code.index import Index
from reviewer.stash.notes import note_of
from tests.support.stashes import Stash, note, only

A, B, C = "[A](a.md)", "[B](b.md)", "[C](c.md)"
HEAD = "| Note | About |\n|---|---|\n"
FORMS = [  # an index, and what is left once `b` is retired
    (f"- {A} · {B} · {C}\n", f"- {A} · {C}\n"),
    (f"- {B}, {A}, {C} - deploy notes\n", f"- {A}, {C} - deploy notes\n"),
    (f"- {A}, {C} and {B} - deploy notes\n", f"- {A}, {C} - deploy notes\n"),
    (f"- {A} — one; {C} — three; {B} — two\n", f"- {A} — one; {C} — three\n"),
    (f"- {A} (one), {B} (two), {C}\n", f"- {A} (one), {C}\n"),
    (f"- **Deploy:** {B} · Build: **{A}** · {C}\n", f"- **Deploy:** Build: **{A}** · {C}\n"),
    (f"1. {A} - x\n2. {B} - y\n   wrapped\n   1. {C}\n", f"1. {A} - x\n   1. {C}\n"),
    (f"- ⚠ {B} — y\n- Deploy: {A}\n- [x] {C}\n", f"- Deploy: {A}\n- [x] {C}\n"),
    (f"- {A}\n- Deploy → {B}\n  {C}\n", f"- {A}\n  {C}\n"),
    (f"{HEAD}| {A} | x |\n| {B} | y |\n| z | {C} |\n", f"{HEAD}| {A} | x |\n| z | {C} |\n"),
    (f"{HEAD}| Deploy | {A}, {B} |\n| {C} | z |\n", f"{HEAD}| Deploy | {A} |\n| {C} | z |\n"),
    (f"{HEAD}| {A} | x |\n| {B} | {C} |\n", f"{HEAD}| {A} | x |\n|  | {C} |\n"),
    ("- [[a]] - x\n- [[second|B]] - y\n- [[c#top]]\n", "- [[a]] - x\n- [[c#top]]\n"),
    (f'- {A}\n- [B [old]](./b.md#top "Title") — y\n- {C}\n', f"- {A}\n- {C}\n"),
    (f"- {A}\n- `b.md` — y\n- {C}\n- README.md — the project's\n", f"- {A}\n- {C}\n- README.md — the project's\n"),
    (f"- {A}\n- {B}\n- {C}\n<!--\n- [Z](z.md)\n-->\n", f"- {A}\n- {C}\n<!--\n- [Z](z.md)\n-->\n"),
]


@pytest.fixture
def stash(tmp_path):
    store = Stash(tmp_path / "memory", "")
    for ref, name in (("a", "first"), ("b", "second"), ("c", "third")):
        store.add(ref, f"The {name} fact.", name=name, description=f"About {ref}", type="project")
    return store


def faults(review):
    return sorted((problem.kind, problem.ref) for problem in review.check())


@pytest.mark.parametrize(("index", "left"), FORMS)
def test_retiring_takes_out_that_entry_alone_and_restoring_brings_it_back(stash, open_review, index, left):
    stash.write("MEMORY", index)
    review = open_review()
    assert faults(review) == []
    review.archive("b")
    assert (stash.read("MEMORY"), faults(review)) == (left, [])
    review.restore("b")
    assert stash.read("MEMORY") == index


@pytest.mark.parametrize("name", ["b (1)", "b c", unicodedata.normalize("NFD", "café")])
def test_an_odd_file_name_is_matched_to_its_entry(stash, open_review, name):
    stash.write("MEMORY", f"- [B]({unicodedata.normalize('NFC', name)}.md) - x\n- {A}\n")
    stash.add(name, "A fact.")
    open_review().archive(name)
    assert stash.read("MEMORY") == f"- {A}\n"


def test_a_mention_is_left_and_named_and_a_note_named_only_in_a_removed_hook_stays_listed(stash, open_review):
    stash.write("MEMORY", f"- {A} — goes with {B}\n- {B} — see {C}\n")
    assert "line 1 still mentions b" in only(open_review().archive("b").notes)
    assert stash.read("MEMORY") == f"- {A} — goes with {B}\n- {C} — About c\n"


def test_restoring_one_of_two_neighbours_does_not_list_the_other(stash, open_review):
    stash.write("MEMORY", f"- {A} — one · {B} — two · {C}\n")
    review = open_review()
    review.archive("a")
    review.archive("b")
    review.restore("a")
    assert (stash.read("MEMORY"), faults(review)) == (f"- {C}\n- {A} — one\n", [])


def test_a_dead_row_of_a_table_is_found_and_mended(stash, run):
    stash.write("MEMORY", f"{HEAD}| {A} · {B} | x |\n| [Z](z.md) | gone |\n| {C} · [[y]] | z |\n")
    assert [(finding["kind"], finding["ref"]) for finding in run("check", status=1).data["findings"]] == [
        ("dead_index_line", "z"),
        ("dead_index_line", "y"),
    ]
    run("check", "--mend")
    assert stash.read("MEMORY") == f"{HEAD}| {A} · {B} | x |\n| {C} | z |\n"


def test_a_new_description_reaches_the_hook_of_its_own_entry_alone(stash, open_review):
    stash.write("MEMORY", text := f"{HEAD}| {A} | About a |\n\n- {B} — About b · {C} — About c\n")
    review = open_review()
    for ref in ("a", "b"):
        review.notes.edit(ref, stash.read(ref).replace("About", "On | of").encode())
    assert stash.read("MEMORY") == text.replace("About a", "On \\| of a").replace("About b", "On | of b")


def test_a_sub_index_lists_notes_is_no_memory_and_gets_its_entry_back(stash, scanned):
    stash.write("MEMORY", f"- [Work](topics/work.md) — two notes\n- {C}\n")
    stash.write("topics/work", text := "# Work\n\n- [A](../a.md) — The first fact.\n- [B](b.md) — The second fact.\n")
    review = scanned()
    assert (review.proposals(), faults(review), len(review.memories())) == ([], [], 3)
    assert set(review.archive("a").changed) == {"a.md", "topics/work.md"}
    review.archive("b")
    review.restore("b")
    review.restore("a")
    assert stash.read("topics/work") == text


def test_claims_of_an_index_know_the_same_entries(stash, open_review):
    stash.write("MEMORY", f"1. Deploy: {A} — one.\n\n{HEAD}| x | {B} |\n\nRead {C} first.\n")
    review = open_review()
    index = note_of(review.memory("MEMORY"), review.stash.document(review.memory("MEMORY")))
    assert [(index.entry_of(claim) or [None])[0] for claim in index.claims] == ["a", "b", None]


def test_the_budget_leaves_out_the_header_and_block_comments(stash, open_review):
    filler = "<!--\n" + "x" * 200 * 130 + "\n" * 300 + "-->\n"
    stash.write("MEMORY", f"---\nname: index\n---\n{filler}- {A}\n- {B}\n- {C}\n\n\n")
    review = open_review()
    assert (faults(review), review.reports.health().index) == ([], ["MEMORY.md: 3 of 200 lines, 0.0 of 25 KB"])


def test_a_mend_uses_the_room_that_there_is_and_no_more(stash, run):
    stash.write("MEMORY", "- [Z](z.md)\n" + "# Heading\n" * 198 + f"- {A}\n")
    result = run("check", "--mend", status=1)
    assert [(finding["kind"], finding["ref"]) for finding in result.data["findings"]] == [("orphan", "c")]
    assert "is full" in result.stderr and stash.read("MEMORY").endswith(f"- {A}\n- {B} — About b\n")


def test_a_name_or_description_cannot_break_out_of_its_line(stash, run):
    stash.write("MEMORY", f"- {A}\n- {B}\n- {C}\n")
    stash.write("x\n# y", "X \x1b[2J.\n")
    run("check", "--mend")
    assert stash.read("MEMORY").split("\n")[3:] == ["- [X # y](x%0A%23%20y.md) — X \\x1b[2J.", ""]


NESTED = (
    "---\nname: b\nmetadata:\n  type: project\n  beliefState: contradicted # sure\n  contradictedBy:\n    - memory:a\n"
)


def test_marks_under_metadata_are_read_are_not_listed_again_and_change_where_they_stand(stash, run, open_review):
    stash.write("MEMORY", f"- {A}\n- {C}\n")
    stash.write("b", f"{NESTED}---\nFact.\n")
    stash.add("archive/old", "Put away by hand.")
    run("check", "--mend")
    review = open_review()
    assert (review.memory("b").state, review.memory("b").successors) == ("contradicted", ("a",))
    assert stash.read("MEMORY") == f"- {A}\n- {C}\n"
    review.restore("b")
    assert stash.read("b") == "---\nname: b\nmetadata:\n  type: project\n  beliefState: active # sure\n---\nFact.\n"


@pytest.mark.parametrize("metadata", ["metadata: {supersededBy: a}", "metadata:\n  supersededBy: a\nsupersededBy: c"])
def test_a_nested_link_does_not_outlast_a_restore(stash, open_review, metadata):
    stash.write("b", f"---\nbeliefState: superseded\n{metadata}\n---\nFact.\n")
    review = open_review()
    review.restore("b")
    assert (review.memory("b").state, review.memory("b").successors) == ("active", ())


def test_a_seal_holds_when_its_marks_are_moved_under_metadata(stash, open_review):
    stash.write("b", "---\nname: b\nmetadata:\n  type: user\n---\nFact.\n")
    open_review().lock("b")
    stash.write("b", "---\nname: b\nmetadata:\n  type: user\n  captureMode: hot\n  beliefState: asserted\n---\nFact.\n")
    assert (open_review().memory("b").hot, open_review().memory("b").seal) == (True, "intact")


def test_a_retired_notes_description_says_so_until_it_is_restored(stash, open_review):
    stash.write("MEMORY", f"- {A}\n- {B}\n- {C}\n")
    review = open_review()
    review.deprecate("b")
    review.contradict("b", by="a")
    assert "\ndescription: Retired (wrong; read a.md instead). About b\n" in stash.read("b")
    review.restore("b")
    assert stash.read("b") == note("The second fact.", name="second", description="About b", type="project").replace(
        "project\n", "project\nbeliefState: active\n"
    )


PARTS = st.sampled_from(
    [A, B, C, "[[b]]", " · ", ", ", "; ", " — hook", " | ", "Label: ", "**", " see ", "\n- ", "\n| "]
)


@given(st.lists(PARTS, max_size=12))
def test_no_line_loses_a_neighbours_entry(parts):
    index = Index("MEMORY.md", f"- {''.join(parts)}\n".encode(), lambda link: link.target)
    neighbours = {listed.ref for listed in index.entries()} - {"b"}
    index.remove("b")
    assert not index.entries("b") and neighbours <= index.named().keys()


@pytest.mark.parametrize(("letter", "is_over"), [("한", False), ("🙂", True)])
def test_the_size_of_an_index_is_counted_in_utf_16_units(letter, is_over):
    data = f"- [Note](note.md) — {letter * 150}\n".encode() * 140
    assert Index("MEMORY.md", data, lambda _: "").budget().is_over == is_over
