import pytest

from reviewer.markdown.document import parse_document
from reviewer.stash.cited import cited_in


def names(text, kind):
    found = [each for each in cited_in(parse_document(text)) if each.citation.kind == kind]
    assert all(text[each.citation.start : each.citation.end] == each.citation.name for each in found)
    return [each.citation.name for each in found]


@pytest.mark.parametrize(
    "text, paths",
    [
        ("See `src/net/retry.py:40-52`, and lib/a.rb.", ["src/net/retry.py", "lib/a.rb"]),
        ("It is in **src/a.py** (and docs/).", ["src/a.py", "docs/"]),
        ("`app/(shop)/[id]/page.tsx` and `.env.local`", ["app/(shop)/[id]/page.tsx", ".env.local"]),
        ("`tests/test_a.py::test_one` and `Dockerfile`", ["tests/test_a.py", "Dockerfile"]),
        (r"On Windows, `tools\build.ps1`.", [r"tools\build.ps1"]),
        ("설정은 src/config.py에 있다. 配置在src/a.py里。", ["src/config.py", "src/a.py"]),
        ("```sh\npython ./tools/seed.py\n```", ["./tools/seed.py"]),
        ("`/etc/app.conf`, `~/bin/a.sh`, `$HOME/a.sh`, `*.py`", []),
        ("`src/*.py`, `lib/<name>.py`, `app/ui/{a,b}.py`", ["src/", "lib/", "app/ui/"]),
        ("https://example.invalid/src/a.py and `git@host:team/a.git` and `C:\\tools\\a.exe`", []),
    ],
)
def test_paths_are_found_as_people_write_them(text, paths):
    assert names(text, "path") == paths


def test_symbols_are_coined_words_in_code():
    text = "`load_all(rows)`, `Store.readRow`, `$MAX_ROWS`, `--dry-run`, `Get-Report`, `flush()`, `true`, `test_*`"
    assert names("`countRef.current` in `load_all.py`", "symbol") == ["countRef"]
    assert names(text, "symbol") == ["load_all", "readRow", "MAX_ROWS", "--dry-run", "Get-Report", "flush"]


def test_scripts_follow_their_runner_and_its_options():
    text = "`npm run test:unit`, `pnpm --filter web build`, `make -j4 lint`, `make X=1`. We make tea."
    assert names(text, "script") == ["test:unit", "build", "lint"]


@pytest.mark.parametrize(
    "text, is_said",
    [
        ("`old/a.py` was removed in March.", True),
        ("We no longer have `old/a.py`.", True),
        ("TODO: delete `old/a.py`.", True),
        ("~~`old/a.py`~~ is the parser.", True),
        ("`old/a.py` held the parser. It was deleted last spring.", True),
        ("## Removed\n\n- `old/a.py`", True),
        ("`old/a.py`는 삭제됐다.", True),
        ("`old/a.py` removes duplicates.", False),
        ("The shell kit was replaced by `old/a.py`.", False),
        ("`old/a.py` parses. Blank lines are dropped first.", False),
        ("`old/a.py` calls `b_c` (Outdated: `b_c` is gone since abc1234).", False),
    ],
)
def test_a_line_may_itself_say_that_a_name_is_gone(text, is_said):
    assert cited_in(parse_document(text))[0].is_said_to_be_gone == is_said
