"""A file that moved in an unusual way is not called gone, and history is left alone."""

import json

import pytest

from tests.support.projects import source
from tests.support.stashes import only


def functions(*names):
    return "".join(
        f"def {name}(rows):\n    total = sum_of_{name}(rows)\n    return rounded_{name}(total)\n\n" for name in names
    )


SHAPES = ["draw_circle", "draw_square", "draw_star", "draw_line"]


def test_a_file_that_became_a_folder(project, verified):
    files = {
        "src/shape.rs": functions(*SHAPES),
        "app/store.py": functions("load_one", "load_two", "save_one", "save_two"),
    }
    project.commit(
        "Start", files, note="`src/shape.rs` draws.\n\n`app/store.py` keeps.\n\n`save_two` is in `store.py`."
    )
    folders = {
        "src/shape/mod.rs": "pub mod all;\n",
        "app/store/__init__.py": "",
        "app/store/load.py": functions("load_one", "load_two"),
        "app/store/save.py": functions("save_one", "save_two"),
    }
    project.commit("Split", dict.fromkeys(files) | folders)
    assert verified() == {
        "src/shape.rs": "src/shape/mod.rs",
        "app/store.py": "app/store",
        "store.py": "app/store/save.py",
    }


def test_a_file_that_was_rewritten_each_time_it_moved(project, verified):
    project.commit("Start", {"a/ferry.py": source("one")}, note="See `a/ferry.py`.")
    project.commit("Move", {"a/ferry.py": None, "b/ferry.py": source("two")})
    project.commit("Again", {"b/ferry.py": None, "c/ferry.py": source("three")})
    assert verified() == {"a/ferry.py": "c/ferry.py"}


def test_a_file_that_was_copied_first_and_deleted_later(project, verified):
    project.commit("Start", {"a/draw.py": functions(*SHAPES)}, note="See `a/draw.py`.")
    project.commit("Copy", {"b/draw.py": functions(*SHAPES)})
    project.commit("Delete", {"a/draw.py": None})
    assert verified() == {"a/draw.py": "b/draw.py"}


def test_a_cited_symbol_decides_where_a_split_file_went(project, open_review):
    names = [*SHAPES, "fill_one", "fill_two", "fill_three", "fill_four", "erase_all", "erase_one"]
    body = "`erase_all` is in `src/big.py`.\n\n`draw_star` is in `src/big.py`.\n\nAll drawing is in `src/big.py`."
    project.commit("Start", {"src/big.py": functions(*names)}, note=body)
    project.commit("Split", {"src/big.py": None, "src/a.py": functions(*names[:8]), "src/b.py": functions(*names[8:])})
    stale = open_review().verify()
    assert [citation.replacement for citation in stale] == ["src/b.py", "src/a.py", ""]
    assert stale[2].fate == "was split into src/a.py, src/b.py"


def test_manifests_that_are_alike_go_with_their_folders_and_a_scope_is_renamed_as_a_whole(project, verified):
    def package(folder, scope, name):
        manifest = json.dumps({"name": f"@{scope}/{name}", "private": True, "type": "module", "main": "x.js"}, indent=1)
        return {f"{folder}/{name}/package.json": manifest, f"{folder}/{name}/{name}.js": source(name)}

    before = package("libs", "old", "core") | package("libs", "old", "ui")
    project.commit("Start", before, note="`@old/core`, `@old/ui/button`, `@old/*`, `libs/ui/package.json`, `@mui/base`")
    project.commit("Rename", dict.fromkeys(before) | package("pkg", "new", "core") | package("pkg", "new", "ui"))
    assert verified() == {
        "@old/core": "@new/core",
        "@old/ui": "@new/ui",
        "@old/": "@new/",
        "libs/ui/package.json": "pkg/ui/package.json",
    }


def test_a_path_whose_top_folder_has_left_is_stale_though_its_note_was_committed_later(project, verified, open_review):
    project.commit("Start", {"engine/core/a.py": source("a"), "engine/ui/b.py": source("b"), "app/engine/c.py": "c"})
    project.commit("Restructure", move={"engine": "packages"})
    body = "Start in `engine/core/a.py`. The libraries are `engine/*`. Write `engine/core/new.py`."
    body += "\n\nWe moved everything, such as `engine/ui/b.py`."
    project.commit("Commit the memory", note=body)
    assert verified() == {
        "engine/core/a.py": "packages/core/a.py",
        "engine/": "packages",
        "engine/core/new.py": "packages/core/new.py",
    }
    assert open_review().freshness("note")["note"].holding == 0


def test_the_folder_that_moved_is_named_and_not_the_one_around_it(project, open_review):
    files = {f".agent/{path}.md": source(path[-1]) for path in ("plans/a", "plans/b", "rules/c")}
    project.commit("Start", files, note="See `.agent/plans/a.md`.")
    project.commit("Move", move={".agent/plans": "docs/plans"})
    assert only(open_review().verify()).folder == ".agent/plans/ → docs/plans/"


@pytest.mark.parametrize(
    "before, after, name",
    [
        (
            "type RowQuery = (int, str)\nrun(RowQuery)\nsee(RowQuery)\n",
            "struct RowAsk {\n  a: int\n}\nrun(RowAsk)\nsee(RowAsk)\n",
            "RowQuery",
        ),
        (
            "const shownIds = all()\nlog(shownIds)\nsave(shownIds)\nif (shownIds.has(a)) show()\n",
            "const hiddenIds = none()\nlog(hiddenIds)\nsave(hiddenIds)\nif (!hiddenIds.has(a)) show()\n",
            "shownIds",
        ),
    ],
)
def test_another_thing_in_a_symbols_place_is_no_rename(project, verified, before, after, name):
    project.commit("Start", {"a.ts": before}, note=f"`{name}` holds them.")
    project.commit("Change", {"a.ts": after})
    assert verified() == {name: None}


def test_words_and_other_tools_files_are_no_paths_of_the_project(project, verified):
    files = {"pkg/audio/video/a.py": source("a"), "tools/figma/plugin.json": "{}", "b.py": source("b")}
    project.commit("Start", files, note="Text only (no audio/video). The editor reads its `plugin.json`.")
    project.commit("Move", {"tools/figma/plugin.json": None}, move={"pkg/audio/video": "pkg/audio/src/film"})
    assert verified() == {}


@pytest.mark.parametrize(
    "body, is_reported",
    [
        ("## 2026-01-02\n\n- The parser is in `old/a.py`.", False),
        ("## Changelog\n\n- New parser in `old/a.py`.", False),
        ("- `1a2b3c4` parser in `old/a.py`", False),
        ("## Phase 2 (done)\n\n- Write `old/a.py`.", False),
        ("# Parser plan\n\nStatus: complete\n\n- Write `old/a.py`.", False),
        ("Compare with `git show v1.0:old/a.py`.", False),
        ("The tidy version is `old/a.py` at tag 1.0.", False),
        ("`b.py` (promoted from `old/a.py`) parses.", False),
        ("`old/a.py` ELIMINATED", False),
        ("The bug was in `old/a.py`.", False),
        ("Finished rows are moved to the archive by `old/a.py`.", True),
        ("`old/a.py` retries when a connection has been dropped.", True),
        ("`old/a.py` lists the deleted users.", True),
        ("Import it as `old/a.py:3`, as of now.", True),
        ("## Parser (2026-01-02)\n\n- It is in `old/a.py`.", True),
    ],
)
def test_history_is_left_alone_but_an_everyday_word_hides_nothing(project, verified, body, is_reported):
    project.commit("Start", {"old/a.py": source("a"), "b.py": source("b")}, note=body)
    project.commit("Move", move={"old": "new"})
    assert verified() == ({"old/a.py": "new/a.py"} if is_reported else {})


def test_a_script_that_was_rewritten_in_another_language_is_a_guess_and_no_command_is_edited(project, stash, scanned):
    body = "Rosters come from `tools/Sync-Crew.ps1`.\n\nStart it with `pwsh tools/Sync-Crew.ps1 -All`."
    project.commit("Start", {"tools/Sync-Crew.ps1": source("ps")}, note=body)
    project.commit("Port", {"tools/Sync-Crew.ps1": None, "tools/sync_crew.py": source("python")})
    review = scanned()
    assert only(review.proposals()).unsure
    review.accept(only(review.proposals()))
    assert stash.read("note") == body.replace("Sync-Crew.ps1", "sync_crew.py", 1) + "\n"


def test_two_copies_of_a_moved_file_are_no_split(project, verified):
    project.commit("Start", {"Kit/draw.py": functions(*SHAPES)}, note="See `Kit/draw.py`.")
    changed = functions(*SHAPES[:3], "draw_arc")
    project.commit("Move", {"Kit/draw.py": None, "Kit/new/draw.py": changed, "mirror/draw.py": changed})
    assert verified() == {"Kit/draw.py": "Kit/new/draw.py"}
