"""A history is read from git once for each commit."""

from reviewer.disk.cache import Cache
from reviewer.memory.dates import parse_date
from reviewer.project.git_dates import GitDates
from reviewer.project.history import cached_log


def test_a_log_is_kept_until_its_stamp_changes_and_a_failure_never():
    cache, answers = Cache(None, "test"), iter([None, b"first", b"second"])
    read = [cached_log(cache, "history", stamp, lambda: next(answers)) for stamp in "aaab"]
    assert read == [None, b"first", b"first", b"second"]


def test_a_damaged_log_is_read_again():
    cache = Cache(None, "test")
    cached_log(cache, "history", "a", lambda: b"whole")
    ((name, stored),) = cache.get("git log", ["history"])
    cache.put("git log", [(name, stored[:-3])])
    assert cached_log(cache, "history", "a", lambda: b"again") == b"again"


def test_a_later_commit_dates_its_notes_whatever_they_are_called(project):
    cache = Cache(None, "test")
    for name, text, day in (("plain.md", "One.", "02"), ("größe 2.MD", "Two.", "03")):
        project.commit("Note", {name: text})
        assert GitDates(project.root, cache, print).date_of(text.encode()) == parse_date(f"2026-01-{day}T12:00:00Z")
