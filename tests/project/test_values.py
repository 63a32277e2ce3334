"""Values that git can prove: they were right when their line was written, and the project now has another."""

import pytest

from tests.support.projects import source
from tests.support.stashes import only


@pytest.mark.parametrize(
    "path, code, old, new, claim, expected",
    [
        ("a.py", "MAX_ROWS: int = {}\n", "500", "800", "`MAX_ROWS` is 500.", {"500": "800"}),
        (
            "a.rs",
            "const MAX_ROWS: u32 = {};\n",
            "5_000",
            "12_000",
            "At 5,000 rows (`MAX_ROWS`) it stops.",
            {"5,000": "12,000"},
        ),
        ("a.go", 'const defaultHost = "{}"\n', "quay", "pier", '`defaultHost = "quay"`', {"quay": "pier"}),
        (
            "app.yml",
            "web:\n  port: {}\ndb:\n  port: 5432\n",
            "8080",
            "9090",
            "Port 8080, in `app.yml`.",
            {"8080": "9090"},
        ),
        (".env.example", "DEV_PORT={}\n", "3100", "3200", "It answers at localhost:3100.", {"3100": "3200"}),
        ("pyproject.toml", 'version = "{}"\n', "1.4.0", "2.0.1", "We are at version 1.4.0.", {"1.4.0": "2.0.1"}),
        ("package.json", '{{\n"react": "^{}"\n}}', "18.2.0", "19.0.0", "It is built on React 18.", {"18": "19"}),
        ("package.json", '{{\n"react": "^{}"\n}}', "18.2.0", "18.3.0", "It is built on React 18.", {}),
        (
            "package.json",
            '{{\n"react": "^{}"\n}}',
            "18.2.0",
            "19.0.0",
            "Effects run twice since React 18.",
            {"18": "19"},
        ),
        ("a.py", "MAX_ROWS = {}\n", "400", "800", "`MAX_ROWS` is 500.", {}),
        ("a.py", "MAX_ROWS = {}\n", "500", "800", "`MAX_ROWS` went from 500 to 800.", {}),
        ("a.py", "MAX_ROWS = {} * 2\n", "500", "800", "`MAX_ROWS` is 500.", {}),
        ("a.py", "retries = {}\n", "3", "4", "`a.py` has 3 parts.", {}),
    ],
)
def test_a_value_beside_its_name(project, verified, path, code, old, new, claim, expected):
    project.commit("Start", {path: code.format(old)}, note=claim)
    project.commit("Change", {path: code.format(new)})
    assert verified() == expected


def test_a_value_comes_with_the_commit_that_ended_it_and_the_line_that_has_the_new_one(project, open_review):
    project.commit("Start", {"a.py": "MAX_ROWS = 5\n"}, note="`MAX_ROWS` is 5.")
    project.commit("Other", {"a.py": "import os\nMAX_ROWS = 5\n"})
    project.commit("Raise", {"a.py": "import os\nMAX_ROWS = 6\n"})
    project.commit("Raise again", {"a.py": "import os\nMAX_ROWS = 7\n"})
    stale = only(open_review().verify())
    assert (stale.now, stale.commit.subject, stale.code, stale.sure) == ("7", "Raise", (2, "MAX_ROWS = 7"), True)


def test_a_line_number_follows_its_symbol(project, verified):
    code = "def settle(bill):\n    return bill.total\n"
    body = "`settle()` is at `a.py:1-2`.\n\n`settle()` is at `b.py:1`.\n\n`settle()` is at `c.py:9`."
    project.commit("Start", {"a.py": code, "b.py": code, "c.py": code + source("c")}, note=body)
    project.commit("Grow", {"a.py": source("a") + code, "b.py": "\n" + code, "c.py": source("x") + code + source("c")})
    assert verified() == {"a.py:1-2": "a.py:9-10"}


def test_a_count_of_a_folder(project, verified):
    files = {f"{folder}/{name}.py": source(name) for folder in ("jobs", "views", "forms") for name in "abc"}
    body = "- `jobs/` has 3 jobs.\n- The 3 files of `views/` draw.\n- `forms/` tries 5 times."
    project.commit("Start", files | {"jobs/__init__.py": ""}, note=body)
    project.commit("More", {"jobs/d.py": source("d"), "forms/d.py": source("e")})
    assert verified() == {"3": "4"}


@pytest.mark.parametrize(
    "path, before, after",
    [
        ("package.json", '{\n"quill": "^3.0.0",\n"inkpot": "^9.0.0"\n}', '{\n"inkpot": "^9.0.0"\n}'),
        ("requirements.txt", "quill==3.0\ninkpot>=9\n", "inkpot>=9\n"),
        ("pyproject.toml", 'dependencies = ["quill>=3", "inkpot>=9"]\n', 'dependencies = ["inkpot"]\n'),
    ],
)
def test_a_dependency_that_was_taken_out(project, verified, path, before, after):
    project.commit("Start", {path: before}, note="Test with `quill --all`, and lint with `inkpot`.")
    project.commit("Drop", {path: after})
    assert verified() == {"quill": None}


def test_a_pull_request_that_the_log_shows_merged(project, verified):
    body = "- PR #7 is still open.\n- PR #8 is still open.\n- PR #9 has the reasons.\n- Issue #10 is open."
    project.commit("Start", {"a.py": source("a")}, note=body)
    for number in (7, 9, 10):
        project.commit(f"Add a thing (#{number})")
    assert verified() == {"#7": "merged"}
