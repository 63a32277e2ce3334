"""What a model can read: only what git would track, with secrets masked, and never much at once."""

import pytest

from reviewer.disk.cache import Cache
from reviewer.local_reader.index import ProjectIndex
from reviewer.local_reader.opening import opening_search
from reviewer.local_reader.tools import BadCall, ReadingTools

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"


def index_of(shop, cache=None):
    return ProjectIndex(shop.root, shop.stash.root, cache)


@pytest.fixture
def call(shop):
    return lambda name, **arguments: ReadingTools(index_of(shop), lambda query: [], 3000).call(name, arguments)


def test_a_search_finds_lines_then_paths_and_else_the_nearest_words(call):
    assert call("search_code", query="pool_size") == "== src/db.py\n1 POOL_SIZE = 20\n5     return open_pool(POOL_SIZE)"
    assert call("search_code", query="mail.py") == "1 path: src/mail.py"
    nearest = call("search_code", query='size of the "pool" (OR NOT*')
    assert nearest.startswith("No path or line contains") and "1 POOL_SIZE = 20" in nearest
    assert "db.py" not in call("search_code", query="pool", path="mail")


def test_lines_and_folders_are_read(call):
    assert call("read_lines", path="./src/db.py", line="4", end=4).endswith("== src/db.py\n4 def connect(retries=3):")
    assert call("read_lines", path="src") == "The folder holds: db.py, mail.py"
    assert "src/db.py" in call("read_lines", path="db.py") and "has 5 lines" in call(
        "read_lines", path="src/db.py", line=9
    )


def test_the_log_is_searched_by_words_by_path_and_by_commit(call, shop):
    assert shop.grown[:10] in call("search_log", query="growing pools")
    assert "winter" not in call("search_log", path="src/mail.py")
    assert call("search_log", query=shop.grown[:8]).endswith("Files: M src/db.py")
    unmatched = call("search_log", query="zebra", path="src/db.py")
    assert unmatched.startswith("No message matches") and shop.grown[:10] in unmatched
    assert call("search_log", query="zebra") == "Nothing found."
    assert call("search_log", query="--all", path="--output=x") == "Nothing found."


def test_notes_ignored_files_and_files_outside_are_not_read(call, shop, tmp_path):
    (tmp_path / "outside.txt").write_text("zebra\n")
    (shop.root / "link.txt").symlink_to(tmp_path / "outside.txt")
    shop.write({".gitignore": ".env\n", ".env": "zebra\n", "new.py": "untracked = 1\n", "blob.py": "zebra\0"})
    assert "new.py" in call("search_code", query="untracked") and "==" not in call("search_code", query="zebra")
    assert "==" not in call("search_code", query="Ines likes")
    for path in (".env", "link.txt", "../outside.txt", str(tmp_path / "outside.txt"), ".git/config", "blob.py"):
        assert "==" not in call("read_lines", path=path)
    assert "inside the project" in call("search_log", path="..")


def test_secrets_are_masked_in_all_that_is_shown(call, shop):
    key = f"-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\n{KEY_LINE[::-1]}\nAb1=\n-----END PRIVATE KEY-----\nafter = 1\n"
    files = {"deploy.py": f"deploy_token = '{TOKEN}'\n{'x = 1; ' * 26}'{TOKEN}'\n", "deploy.pem": key}
    shop.commit(f"Deploy with {TOKEN}\n\nIt is {TOKEN}.", files)
    shown = [
        call("search_code", query="deploy_token"),
        call("read_lines", path="deploy.py"),
        call("read_lines", path="deploy.pem", line=3),
        call("search_log", query="deploy"),
        opening_search(index_of(shop), ["The deploy token and private key"], 3000).text,
    ]
    for text in shown:
        assert "[secret]" in text and not any(part in text for part in (TOKEN[:12], KEY_LINE, KEY_LINE[::-1], "Ab1="))
    assert "after = 1" in shown[2]


def test_output_is_bounded(call, shop):
    shop.commit("Grow", {f"gen/{n}.py": f"wide = '{'é' * 900}'\n" * 200 for n in range(40)})
    for text in (call("search_code", query="wide"), call("read_lines", path="gen/1.py", end=9999)):
        assert len(text.encode()) <= 3000 and text.endswith("Ask for less.)")
    assert len(opening_search(index_of(shop), ["wide pool"] * 9, 9000).text.encode()) <= 9000


@pytest.mark.parametrize("arguments", [{}, {"path": ["a"]}, {"path": "a\0"}, {"path": "src/db.py", "line": -1}])
def test_unusable_arguments_are_named(call, arguments):
    with pytest.raises(BadCall, match=r"`(path|line)`"):
        call("read_lines", **arguments)


def test_every_claim_gets_its_best_hit_before_any_gets_a_second(shop):
    shop.commit("Pools", {f"src/pool_{n}.py": "maxPoolSize = 1\n" * 9 for n in range(9)})
    opening = opening_search(index_of(shop), ["The max pool size is 1.", "The sender is the shop."], 500)
    assert "src/mail.py" in [piece.path for piece in opening.pieces[:2]] and "maxPoolSize" in opening.text


def test_the_index_is_cached_until_the_project_changes_and_a_damaged_one_is_rebuilt(shop, monkeypatch):
    cache, builds, build = Cache(None, "test"), [], ProjectIndex._build
    monkeypatch.setattr(ProjectIndex, "_build", lambda self: builds.append(1) or build(self))
    first = index_of(shop, cache)
    assert first.pieces("pool", 1) == index_of(shop, cache).pieces("pool", 1) != [] and len(builds) == 1
    shop.write({"src/tax.py": "VAT = 19\n"})
    first.refresh()
    assert first.lines("src/tax.py") == ["VAT = 19"]
    assert index_of(shop, cache).pieces("vat", 1) == [("src/tax.py", 1)]
    cache.put("code-index", [("index", b"not a database")])
    assert index_of(shop, cache).pieces("vat", 1) and len(builds) == 3
    cache.close()
