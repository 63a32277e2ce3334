"""A purge and a migration are failed or killed at each of their steps."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from reviewer import Review
from reviewer.ledger import blobs, database, erasing
from reviewer.ledger.database import Ledger
from reviewer.writes.purge import erase
from tests.released.conftest import released  # noqa: F401
from tests.support.stashes import SECRET, Stash, holders, only
from tests.writes import test_crashes
from tests.writes.test_crashes import SETTINGS, Steps, failed, killed, posix_only

pytestmark = [posix_only, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]


class FirstVisits(Steps):
    """Notes the step at which each line is first reached."""

    def __init__(self):
        super().__init__()
        self.steps = {}

    def __call__(self, frame, event, argument):
        tracer = super().__call__(frame, event, argument)
        if tracer and event == "line":
            self.steps.setdefault((frame.f_code.co_filename, frame.f_lineno), self.count)
        return tracer


def runs(template, root, work):
    """Yield after each run that was struck, on a fresh copy of the template."""

    def fresh():
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(template, root)

    fresh()
    (visits := FirstVisits()).during(work)
    for step in visits.steps.values():
        fresh()
        assert killed(step, work)
        yield step, "kill"
        fresh()
        failed(step, work, errno.ENOSPC)
        yield step, "full disk"


@pytest.mark.parametrize("text", ["", SECRET], ids=["memory", "text"])
def test_a_purge_that_is_cut_short_at_any_line_is_not_begun_or_is_finished_at_the_next_start(
    tmp_path, monkeypatch, text
):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    shared = set() if text else test_crashes.WRITE_PATH  # both kinds run the same lines there
    monkeypatch.setattr(test_crashes, "WRITE_PATH", shared | {erase.__file__, erasing.__file__})
    template, stash = Stash(tmp_path / "template", ""), Stash(tmp_path / "run", "")
    template.write("MEMORY", f"- [Leak](leak.md) — {SECRET}\n- [Keep](keep.md) — tabs\n")
    template.add("leak", f"The token is {SECRET}.")
    template.add("keep", f"Use tabs. Key: {SECRET}.")
    Review(template.root, SETTINGS).close()
    template.add("keep", "Use tabs.")
    before, endings = template.snapshot(), set()

    def work():
        with Review(stash.root, SETTINGS) as review:
            review.purging.purge("leak", "leak", text=text)

    for case in runs(template.root, stash.root, work):
        with Review(stash.root, SETTINGS) as review:
            is_begun = stash.snapshot() != before
            assert bool(holders(stash)) != is_begun, case
            assert b"Use tabs. Key: " in review.history.diff_of_change(only(review.history.changes())).before, case
            endings.add((is_begun, any("now finished" in notice for notice in review.notices())))
    assert endings == {(False, False), (True, True), (True, False)}


def test_a_migration_that_is_cut_short_at_any_line_loses_no_version(released, monkeypatch):  # noqa: F811
    monkeypatch.setattr(test_crashes, "WRITE_PATH", {blobs.__file__, database.__file__})
    template, place = released / "akm/.akm/reviewer", released / "run"
    with closing(sqlite3.connect(template / "ledger.sqlite")) as old:
        contents = dict(old.execute("SELECT digest, content FROM blobs"))
    for case in runs(template, place, lambda: Ledger(place, False).close()):
        with closing(Ledger(place, False)) as ledger:
            assert ({digest: ledger.blob(digest) for digest in contents}, ledger.notices) == (contents, []), case


def test_a_note_that_is_written_anew_before_a_purge_is_finished_is_kept(stash, open_review, monkeypatch):
    stash.add("leak", f"The token is {SECRET}.")
    with monkeypatch.context() as patch:
        patch.setattr(erase, "_clean_state", lambda *_: exit())
        with pytest.raises(SystemExit):
            open_review().purging.purge("leak", "leak")
    stash.add("leak", "The token is in the vault.")
    assert (open_review().body("leak"), holders(stash)) == ("The token is in the vault.\n", [])
