"""The cache forgets by itself what other code worked out."""

import sqlite3
from contextlib import closing

from reviewer.disk.cache import Cache, source_stamps


def opened_by(version, path, monkeypatch):
    monkeypatch.setattr("reviewer.disk.cache.code_version", lambda: version)
    return closing(Cache(path, "test"))


def test_an_upgrade_drops_results_and_keeps_vectors(tmp_path, monkeypatch):
    path = tmp_path / "cache.sqlite"
    with opened_by("one", path, monkeypatch) as cache:
        cache.put("claims", [("note", b"split")])
        cache.put_vectors("model", [("text", b"vector")])
    with opened_by("one", path, monkeypatch) as cache:
        assert dict(cache.get("claims", ["note"])) == {"note": b"split"}
    with opened_by("two", path, monkeypatch) as cache:
        assert not dict(cache.get("claims", ["note"]))
        assert dict(cache.get_vectors("model", ["text"])) == {"text": b"vector"}
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT count(*) FROM derived").fetchone() == (0,)


def test_a_process_that_outlives_an_upgrade_shares_no_results(tmp_path, monkeypatch):
    path = tmp_path / "cache.sqlite"
    with opened_by("one", path, monkeypatch) as old, opened_by("two", path, monkeypatch) as new:
        old.put("claims", [("note", b"split the old way")])
        assert not dict(new.get("claims", ["note"]))


def test_an_edit_anywhere_in_the_source_changes_the_version(tmp_path):
    (tmp_path / "checks/__pycache__").mkdir(parents=True)
    (tmp_path / "checks/rule.py").write_text("LIMIT = 1\n")
    before = list(source_stamps(str(tmp_path)))
    (tmp_path / "checks/__pycache__/rule.pyc").write_bytes(b"compiled")
    assert list(source_stamps(str(tmp_path))) == before
    (tmp_path / "checks/rule.py").write_text("LIMIT = 10\n")
    assert list(source_stamps(str(tmp_path))) != before
