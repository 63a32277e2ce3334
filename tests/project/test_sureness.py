"""A proposal is sure only where git proves that its edit is right, and that it leaves nothing half mended."""

import pytest

from tests.support.projects import source
from tests.support.stashes import only

FILES = {f"src/{name}.py": source(name[-3:]) for name in ("net/retry", "net/pool", "fax", "main")}


def rows(review):
    return sorted((proposal.kind, proposal.unsure) for proposal in review.proposals())


@pytest.mark.parametrize(
    "old, written, row",
    [
        ("src/fax.py", "src/telex.py", ("keep", True)),
        ("src/fax.py", "lib/fax_sender.py", ("keep", True)),
        ("docs/fax.md", "decisions/0007.md", ("keep", True)),
        ("src/fax.py", "lib/telex.py", ("revise", True)),
    ],
)
def test_a_file_is_not_called_removed_if_its_commit_wrote_a_possible_heir(project, scanned, old, written, row):
    project.commit("Start", FILES | {"docs/fax.md": "Dial twice.\n"}, note=f"Orders go out through `{old}` at night.")
    project.commit("Rework", {old: None, written: source("other")})
    assert rows(scanned()) == [row]


def test_a_symbol_is_not_called_removed_if_a_longer_name_came_in(project, scanned):
    project.commit(
        "Start", {"a.py": "def check_ticket(t):\n    return t.paid\n"}, note="Gates call `check_ticket()` first."
    )
    project.commit("Rework", {"a.py": "from b import check_ticket_date\n", "b.py": "def check_ticket_date(): ...\n"})
    assert rows(scanned()) == [("keep", True)]


def test_a_folder_whose_files_live_on_is_not_called_removed(project, scanned):
    project.commit("Start", FILES, note="Sockets belong in `src/net/` and nowhere else.")
    project.commit("Spread", move={"src/net/retry.py": "a/retry.py", "src/net/pool.py": "b/pool.py"})
    assert rows(scanned()) == [("keep", True)]


@pytest.mark.parametrize(
    "note",
    [
        "- `src/fax.py` — the sender\n- Be brief.\n\nStart it with /fax at night.",
        "# Audit of 2025-03-04\n\nTwo files.\n\n- `src/fax.py` — fine\n- `src/main.py` — fine",
        "| Where | What |\n|-|-|\n| Night | Orders pass `src/fax.py` twice |",
        "Nothing imports `src/fax.py` or `net/` today.",
    ],
)
def test_a_cut_or_mark_that_mends_only_a_part_is_a_guess(project, scanned, note):
    project.commit("Start", FILES | {"web/net/a.js": source("js")}, note=note)
    project.commit("Drop", dict.fromkeys(["src/fax.py", "src/net/retry.py", "src/net/pool.py"]))
    assert rows(scanned()) == [("revise", True)]


@pytest.mark.parametrize(
    "note, unsure",
    [
        ("Start in `src/main.py`.", False),
        ("`src/main.py` is started by `python src/fax.py`.", True),
        ("`src/main.py` has 3 bugs as of 2025-03-04.\n\nStart in `src/main.py`.", True),
        ("The loop is at `src/main.py:4`.", True),
    ],
)
def test_a_move_is_a_guess_where_the_claim_would_only_look_current(project, scanned, note, unsure):
    project.commit("Start", FILES, note=note)
    project.commit("Move", {"src/fax.py": None}, move={"src/main.py": "app/main.py"})
    project.commit("Grow", {"app/main.py": source("top") + FILES["src/main.py"]})
    assert only([row for row in scanned().proposals() if row.kind == "repoint"]).unsure == unsure


def test_a_link_to_a_note_that_git_never_saw_is_cut_only_as_a_guess(project, scanned):
    project.commit("Start", FILES, note="Dial twice. See [[house-style]].")
    assert rows(scanned()) == [("revise", True)]


def test_a_renamed_scope_is_a_guess(project, scanned):
    manifest = '{{\n"name": "@{}/ropes",\n"version": "1.0.0"\n}}\n'
    project.commit("Start", {"ropes/package.json": manifest.format("dock")}, note="Knots are in `@dock/ropes`.")
    project.commit("Rename", {"ropes/package.json": manifest.format("quay")})
    assert rows(scanned()) == [("repoint", True)]


@pytest.mark.parametrize(
    "more, body, unsure", [("", "total", False), (", and rounds at :2", "total", True), ("", "net", True)]
)
def test_a_line_is_renumbered_surely_only_alone_and_onto_the_same_code(project, scanned, more, body, unsure):
    code = "def settle(bill):\n    return bill.{}\n"
    project.commit("Start", {"a.py": code.format("total")}, note=f"`settle()` is at `a.py:1`{more}.")
    project.commit("Grow", {"a.py": source("a") + code.format(body)})
    assert rows(scanned()) == [("revise", unsure)]


@pytest.mark.parametrize("home, unsure", [("src/net/old", False), ("src/io", True)])
def test_a_path_that_never_existed_does_not_surely_move_with_its_folder(project, stash, scanned, home, unsure):
    project.commit("Start", FILES, note="Copy `net/pool.py`.\n\nName yours `net/my_file.py`.")
    project.commit("Move", move={f"src/net/{name}.py": f"{home}/{name}.py" for name in ("pool", "retry")})
    review = scanned()
    assert rows(review) == [("repoint", unsure)]
    review.findings.accept_all()
    assert "`net/my_file.py`" in stash.read("note")


def test_a_pointer_is_not_surely_cut_if_its_note_may_have_been_merged(project, scanned):
    project.commit("Start", FILES, a="Ferries leave hourly. See [[tides]].", tides="Noon.", sea="It is cold.")
    project.commit("Tidy", {".claude/memory/tides.md": None}, sea="It is cold, and highest at midday.")
    assert rows(scanned()) == [("revise", True)]


@pytest.mark.parametrize("other", ["winter_ferry_times", "crew/night_ferry_times_table"])
def test_a_link_to_a_similar_name_is_neither_surely_cut_nor_led_to_another_folder(project, scanned, other):
    project.commit("Start", FILES, a="Boats leave hourly. See [[night-ferry-times]].", **{other: "At noon."})
    assert rows(scanned()) == [("revise", True)]


def test_a_link_that_may_mean_a_deleted_note_is_not_surely_cut(project, scanned):
    project.commit("Start", FILES, a="Boats leave hourly. See [[ferry-times]].", old_night_ferry_times="At noon.")
    project.commit("Tidy", {".claude/memory/old_night_ferry_times.md": None})
    assert rows(scanned()) == [("revise", True)]


def test_a_count_of_some_files_is_not_taken_for_the_folders(project, verified):
    files = {f"data/{name}.csv": source(name) for name in "abc"}
    project.commit("Start", files, note="Mind the gaps in the 3 hand typed harbour fee tables in `data/`.")
    project.commit("More", {"data/d.csv": source("d")})
    assert verified() == {}


def test_a_note_of_which_one_part_is_superseded_is_not_retired(stash, scanned):
    stash.write("pump", "Why the pump stalls — superseded by the new valve; the wiring below still holds.\n")
    assert rows(scanned()) == []


def test_check_names_only_what_each_note_cites(project, scanned):
    project.commit("Start", FILES, a="Start in `src/main.py`.", b="Dial with `src/fax.py`.")
    project.commit("Move", move={"src/main.py": "app/main.py", "src/fax.py": "wire/fax.py"})
    said = {problem.ref: problem.message for problem in scanned().check(strict=True)}
    assert "`src/main.py` is now `app/main.py`" in said["a"] and "fax" not in said["a"] and "main" not in said["b"]
