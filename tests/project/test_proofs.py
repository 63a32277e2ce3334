"""What git proves about a cited name, and what is left unsaid since nothing proves it."""

import os

import pytest

from reviewer.memory.dates import parse_date
from tests.support.projects import source
from tests.support.stashes import only


def test_verify_gives_the_line_the_commit_and_the_new_place(project, run):
    project.commit("Start", {"src/net/retry.py": source("retry")}, note="# Net\n\nRetries: `src/net/retry.py:3`.")
    run("verify")
    moved = project.commit("Split the network code", move={"src/net/retry.py": "src/io/retry.py"})
    project.commit("Name it better", move={"src/io/retry.py": "src/io/backoff.py"})
    assert run("verify", status=1).data == [
        {
            "ref": "note",
            "line": 3,
            "name": "src/net/retry.py",
            "kind": "path",
            "status": "moved",
            "now": "src/io/backoff.py",
            "commit": moved,
            "date": "2026-01-03T12:00:00Z",
            "subject": "Split the network code",
            "unsure": False,
        }
    ]


def test_only_what_was_there_when_the_line_was_written_is_reported(project, verified):
    project.commit("Start", {name: source(name[4]) for name in ("src/a.py", "src/b.py", "src/c.py", "src/d.py")})
    project.commit("Drop b", {"src/b.py": None})
    project.commit("Note", note="Read `src/a.py`, `src/b.py` and `src/c.py`.\nWe will write `src/plan.py`.")
    project.commit("Plan", {"src/plan.py": source("plan")})
    project.commit("Drop more", {"src/a.py": None, "src/plan.py": None})
    assert verified() == {"src/a.py": None}


def test_a_line_written_on_a_branch_is_checked_against_that_branch(project, verified):
    project.commit("Start", {"a.py": source("a")})
    project.git("switch", "-c", "topic")
    project.commit("Topic", {"lib/topic.py": source("topic")}, note="It is in `lib/topic.py`.")
    project.git("switch", "main")
    project.commit("Meanwhile", {"b.py": source("b")})
    project.git("merge", "--no-edit", "topic")
    project.commit("Drop", {"lib/topic.py": None})
    assert verified() == {"lib/topic.py": None}


def test_a_note_keeps_its_age_when_it_is_moved_or_laid_out_anew(project, verified):
    project.commit("Start", {"lib/a.py": source("a"), "docs/note.md": "* Parsing is in `lib/a.py`\n" + source("n")})
    project.commit("Drop", {"lib/a.py": None})
    project.commit("Move", move={"docs/note.md": ".claude/memory/note.md"})
    project.commit("Lint", note="- Parsing is in `lib/a.py`.\n" + source("n"))
    assert verified() == {"lib/a.py": None}


def test_a_path_holds_by_its_ending_unless_the_whole_of_it_moved(project, verified):
    files = {"web/ui/Nav.tsx": source("nav"), "src/main.py": source("main"), "web/ui/Old.tsx": source("old")}
    project.commit("Start", files, note="`Nav.tsx`, `ui/Nav.tsx`, `ui/Old.tsx` and `src/main.py`.")
    project.commit("Move", move={"web": "apps/web", "src": "apps/api/src"})
    project.commit("Drop", {"apps/web/ui/Old.tsx": None})
    assert verified() == {"ui/Old.tsx": None, "src/main.py": "apps/api/src/main.py"}


def test_files_that_are_merely_alike_are_no_rename(project, verified):
    files = {"a/__init__.py": "", "one/index.ts": "export {}\n", "two/index.ts": "export {}\n"}
    project.commit("Start", files, note="`a/__init__.py` and `one/index.ts`.")
    project.commit("Other", dict.fromkeys(files) | {"b/py.typed": "", "three/index.ts": "export {}\n"})
    assert verified() == {"a/__init__.py": None, "one/index.ts": None}


def test_a_folder_moves_only_if_it_stays_a_folder_of_its_own(project, verified):
    files = {path: source(path[-4]) for path in ("net/a.py", "net/b.py", "misc/c.py", "lib/d.py")}
    project.commit("Start", files, note="See `net/` and `misc/`.")
    project.commit("Move", move={"net": "transport", "misc/c.py": "lib/c.py"})
    assert verified() == {"net/": "transport", "misc/": None}


def test_the_working_tree_is_the_present(project, open_review):
    files = {"a/one.py": source("one"), "a/two.py": source("two"), "a/back.py": source("back")}
    project.commit(
        "Start", files | {"b.py": "def load_all():\n  pass\n"}, note="`a/one.py` `a/two.py` `a/back.py` `load_all`"
    )
    project.commit("Drop", {"a/back.py": None})
    project.write({"a/one.py": None, "a/two.py": None, "c/zwei.py": source("two"), "a/back.py": "", "b.py": ""})
    found = {each.name: (each.now, each.commit) for each in open_review().verify()}
    assert found == {"a/one.py": (None, None), "a/two.py": ("c/zwei.py", None), "load_all": (None, None)}


def test_a_file_that_is_ignored_now_is_not_reported(project, verified):
    project.commit("Start", {"conf/local.ini": "a", "out/app.js": "b"}, note="`conf/local.ini`, `out/`, `out/app.js`")
    project.commit("Ignore", {"conf/local.ini": None, "out/app.js": None, ".gitignore": "local.ini\nout/\n"})
    assert verified() == {}


@pytest.mark.parametrize(
    "file, code, name",
    [
        ("a.py", "async def load_rows(path):\n    pass\n", "load_rows"),
        ("a.go", "func (s *Store) ReadRow(id int) error {\n}\n", "ReadRow"),
        ("a.go", "type T struct {\n\tChainFiles []string\n}\n", "ChainFiles"),
        ("a.ts", "export const useThread = () => 1\n", "useThread"),
        ("a.rs", "pub(crate) fn parse_header(b: &[u8]) {}\n", "parse_header"),
        ("A.java", "  private static int countSeats(Row row) {\n  }\n", "countSeats"),
        ("a.c", "static int read_frame(int fd) {\n}\n", "read_frame"),
        ("a.sh", "run_shim() { echo; }\n", "run_shim"),
        ("a.ps1", "function Get-Report {\n}\n", "Get-Report"),
        ("a.py", 'url = os.environ["SHOP_URL"]\n', "SHOP_URL"),
        ("a.py", 'parser.add_argument("--dry-run")\n', "--dry-run"),
    ],
)
def test_a_symbol_is_gone_in_any_language_though_the_changelog_names_it(project, verified, file, code, name):
    project.commit("Start", {file: code}, note=f"Use `{name}` for that.")
    project.commit("Drop", {file: "\n", "CHANGELOG.md": f"{name} is no more\n"})
    assert verified() == {name: None}


def test_names_of_other_programs_are_not_the_projects(project, verified):
    code = (
        "from itertools import zip_longest\nrows = zip_longest(a, b)\nref = env['GITHUB_REF']\nadd_option('--force')\n"
    )
    project.commit("Start", {"a.py": code}, note="`zip_longest` pads. `GITHUB_REF` is set. Never `git push --force`.")
    project.commit("Drop", {"a.py": "\n"})
    assert verified() == {}


def test_a_symbol_holds_in_another_file_but_not_as_part_of_a_longer_word(project, verified):
    project.commit("Start", {"a.py": "def load_one(): ...\ndef load_two(): ...\n"}, note="`load_one` and `load_two`.")
    project.commit("Move", {"a.py": None, "b.js": "function load_one() {}\nfunction reload_two_more(x) {}\n"})
    assert verified() == {"load_two": None}


def test_a_renamed_symbol_is_followed_but_a_replaced_one_is_gone(project, verified):
    def code(fee, other):
        return {"a.py": f"def {fee}(sum):\n    return sum / 50\n\n\n{other}\n", "b.py": f"print({fee}(1))\n"}

    project.commit("Start", code("card_fee", "def get_user(id):\n    return users[id]"), note="`card_fee`, `get_user`")
    project.commit("Rename", code("bank_fee", "def get_order(id):\n    return orders[id]"))
    project.commit("Again", code("charge", "def get_order(id):\n    return orders[id]"))
    assert verified() == {"card_fee": "charge", "get_user": None}


def test_scripts_are_checked_against_their_own_list(project, verified):
    def files(scripts, targets):
        return {"package.json": '{\n"scripts": {\n' + ",\n".join(scripts) + "\n}}", "Makefile": targets}

    before = files(
        ['"verify": "tsc && jest"', '"serve": "vite"', '"lint": "eslint"'], "seed:\n\tpsql -f x\nall:\n\tcc a\n"
    )
    project.commit("Start", before, note="`npm run verify`, `yarn serve`, `npm run lint`, `make seed`, `npm install`")
    project.commit(
        "Tidy", files(['"check": "tsc && jest"', '"lint": "serve seed"'], "docs:\n\tsphinx . out\nall:\n\tcc a\n")
    )
    assert verified() == {"verify": "check", "serve": None, "seed": None}


def test_memory_outside_git_is_dated_by_its_file_and_stays_so_through_edits(project, tmp_path, verified):
    project.commit("Start", {"lib/a.py": source("a"), "lib/b.py": source("b")})
    project.commit("Drop", {"lib/a.py": None, "lib/b.py": None})
    (outside := tmp_path / "memory").mkdir()
    for name, written in (("a", "2026-01-02T18:00"), ("b", "2026-01-05")):
        (outside / f"{name}.md").write_text(f"It is in `lib/{name}.py`.\n")
        os.utime(outside / f"{name}.md", (parse_date(written),) * 2)
    assert verified(outside, project=str(project.root)) == {"lib/a.py": None}
    (outside / "a.md").write_text("It is in `lib/a.py`.\nAnd one more line.\n")
    assert verified(outside, project=str(project.root)) == {"lib/a.py": None}


def test_a_note_may_cite_work_that_is_committed_just_after_it(project, tmp_path, verified):
    project.commit("Start", {"a.py": source("a")})
    project.commit("Work", {"lib/done.py": source("done"), "lib/next.py": source("next")})
    project.commit("Drop", {"lib/done.py": None, "lib/next.py": None})
    (outside := tmp_path / "memory").mkdir()
    (outside / "a.md").write_text("It is in `lib/done.py`.\nThe rest will go in `lib/next.py`.\n")
    os.utime(outside / "a.md", (parse_date("2026-01-03T11:50"),) * 2)
    assert verified(outside, project=str(project.root)) == {"lib/done.py": None}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_note_saved_by_windows_gives_the_same_result(project, open_review, encoding):
    project.stash.write("note", "---\r\nname: a\r\n---\r\n\r\nSee `lib/größe.py`.\r\n".encode(encoding))
    project.commit("Start", {"lib/größe.py": source("a")})
    project.commit("Move", move={"lib": "app"})
    found = only(open_review().verify())
    assert (found.line, found.now) == (5, "app/größe.py")


def test_a_lock_records_the_commit_and_so_proves_what_the_line_cannot(project, run):
    project.commit("Start", {"a.py": source("a")}, whole="Use `lib/new.py`.", part="Intro.\n\nUse `lib/new.py`.")
    confirmed = project.commit("Build it", {"lib/new.py": source("new")})
    run("lock", "whole")
    run("lock", "part", "--line", "3")
    assert run("show", "whole").data["locked_at"] == confirmed
    assert run("check").data["warnings"] == []
    project.commit("Drop", {"lib/new.py": None})
    warnings = run("check").data["warnings"]
    assert [(each["kind"], each["ref"]) for each in warnings] == [
        ("stale_citation", "part"),
        ("stale_citation", "whole"),
    ]
    assert all(f"You locked it at {confirmed[:7]}" in each["message"] for each in warnings)
    run("check", "--strict", status=1)


def test_freshness_counts_citations_and_shows_what_to_reread(project, open_review, run):
    body = "`a.py` parses, and `b.py` prints.\n\n- [ ] Handle tabs in `c.py`.\n- `os.path` is Python's."
    files = {f"{name}.py": source(name) for name in "abc"}
    project.commit("Start", files, worn=body, fine="`a.py` is short.", mute="Be kind.")
    project.commit("Handle tabs", {"c.py": "tabs = 1\n"})
    project.commit("Drop the printer", {"b.py": None})
    project.commit("Unrelated", {"d.py": source("d")})
    freshness = open_review().freshness("worn")["worn"]
    assert str(freshness) == "2 of 3 cited names still exist; 2 commits since"
    assert (only(freshness.to_reread).line, only(only(freshness.to_reread).commits).subject) == (3, "Handle tabs")
    listed = run("list", "--sort", "freshness").data
    assert [(each["ref"], each["freshness"]["cited"]) for each in listed] == [("worn", 3), ("fine", 1), ("mute", 0)]


def test_a_second_run_reads_no_history_until_the_project_changes(project, verified, monkeypatch):
    project.commit("Start", {"a.py": "def load_all(): ...\n", "lib/b.py": source("b")}, note="`load_all`, `lib/b.py`")
    project.commit("Drop", {"lib/b.py": None})
    assert verified() == {"lib/b.py": None}
    with monkeypatch.context() as patch:
        patch.delattr("reviewer.project.history.History.read")
        assert verified() == {"lib/b.py": None}
    project.write({"a.py": "\n"})
    assert verified() == {"lib/b.py": None, "load_all": None}
