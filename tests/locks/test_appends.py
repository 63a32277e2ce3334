"""A put-back loses nothing that the agent appends, whichever way it has to write the file.

Each test makes the agent act at one exact step of the put-back, so none depends on timing.
"""

import errno
import os
import sys
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from reviewer.disk import files, overwrite
from reviewer.errors import Stale
from reviewer.writes import commit as commit_module
from reviewer.writes.commit import commit
from reviewer.writes.put_back import put_back
from tests.locks.conftest import LOG, PORT, RULE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")

CHANGED = LOG.replace("5433", "6432")
ENTRY = "- Appended meanwhile.\n"


class Writer:
    """An agent that opens a file just before we rename over it or delete it, and is then held up.

    It writes only once we wait for it, or else when all is over.
    """

    def __init__(self, monkeypatch, path, mode="a", text=ENTRY):
        self._path, self._mode, self._text = path, mode, text
        self._opened, self._may_write = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._write, daemon=True)
        for name in ("replace", "unlink"):
            monkeypatch.setattr(os, name, self._opening_before(getattr(os, name)))
        monkeypatch.setattr(overwrite, "time", SimpleNamespace(sleep=lambda _: self._let_write()))

    def finish(self):
        """Let it write. If the file was never renamed over, it opens the file only now."""
        if not self._thread.ident:
            self._thread.start()
        self._let_write()

    def _let_write(self):
        if self._thread.ident:
            self._may_write.set()
            self._thread.join()

    def _opening_before(self, call):
        def patched(*paths, **options):
            if str(paths[-1]) == str(self._path) and not self._thread.ident:
                inode = self._path.stat().st_ino
                self._thread.start()
                while not (self._opened.is_set() or _is_waiting_for_lease(inode)):
                    time.sleep(0.001)
            return call(*paths, **options)

        return patched

    def _write(self):
        with open(self._path, self._mode) as file:
            self._opened.set()
            self._may_write.wait()
            file.write(self._text)


def _is_waiting_for_lease(inode):
    with open("/proc/locks") as locks:
        return any("BREAKING" in line and f":{inode} " in line for line in locks)


@pytest.fixture
def keeper(sealed):
    keeping = sealed.locks.keep_seals()
    yield keeping
    keeping.finish()


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(overwrite, "time", SimpleNamespace(sleep=lambda _: None))


def planned(review, *refs):
    review.refresh()
    return put_back(review.stash, refs, 0)


def test_a_put_back_waits_for_the_next_tick_while_a_writer_has_the_file_open(stash, keeper, no_pauses):
    stash.write("log", CHANGED)
    with open(stash.path("log"), "a") as file:
        keeper.tick()
        assert stash.read("log") == CHANGED
        file.write(ENTRY)
    keeper.tick()
    assert stash.read("log") == LOG + ENTRY


def test_it_waits_too_for_a_writer_that_comes_after_the_file_was_found_free(stash, keeper, no_pauses, monkeypatch):
    stash.write("log", CHANGED)
    writers, stage = [], files.stage
    with ExitStack() as opened, monkeypatch.context() as patch:

        def stage_and_open(*arguments):
            stage(*arguments)
            writers.append(opened.enter_context(open(stash.path("log"), "a")))

        opened.enter_context(open(stash.path("log")))  # a reader, so that it cannot be written in place
        patch.setattr(files, "stage", stage_and_open)
        keeper.tick()
        writers[0].write(ENTRY)
    keeper.tick()
    assert stash.read("log") == LOG + ENTRY


@pytest.mark.parametrize("obstacle", ["reader", "hard link"])
@pytest.mark.parametrize(("mode", "expected"), [("a", LOG + ENTRY), ("w", ENTRY)], ids=["append", "rewrite"])
def test_a_write_that_starts_just_before_the_rename_is_kept(
    stash, sealed, monkeypatch, tmp_path, obstacle, mode, expected
):
    stash.write("log", CHANGED)
    plan, writer = planned(sealed, "log"), Writer(monkeypatch, stash.path("log"), mode)
    with ExitStack() as opened:
        if obstacle == "reader":
            opened.enter_context(open(stash.path("log")))
        else:
            os.link(stash.path("log"), tmp_path / "backup")
        commit(plan)
    writer.finish()
    assert stash.read("log") == expected


def test_an_append_to_a_renamed_note_that_is_being_moved_back_is_kept(stash, keeper, monkeypatch):
    stash.path("log").rename(stash.path("moved"))
    writer = Writer(monkeypatch, stash.path("moved"))
    keeper.tick()
    writer.finish()
    assert (stash.read("log"), stash.read("moved")) == (LOG, ENTRY)


@pytest.mark.parametrize("was_deleted", [False, True])
def test_an_append_outlasts_the_roll_back_of_a_put_back_of_several_notes(stash, sealed, monkeypatch, was_deleted):
    stash.path("log").unlink() if was_deleted else stash.write("log", CHANGED)
    stash.path("rule").unlink()
    plan = planned(sealed, "log", "rule")
    stash.write("rule", "Written again, so the operation fails after `log` is put back.\n")
    writer = Writer(monkeypatch, stash.path("log"))
    with pytest.raises(Stale):
        commit(plan)
    writer.finish()
    assert stash.read("log") == (ENTRY if was_deleted else CHANGED + ENTRY)
    assert not [name for name in os.listdir(stash.root) if files.is_temporary(name)]


def test_a_roll_back_keeps_what_was_appended_and_leaves_a_file_that_is_in_use(stash, sealed, no_pauses, monkeypatch):
    stash.write("log", CHANGED)
    stash.write("rule", "Changed.\n")
    plan = planned(sealed, "log", "rule")
    with ExitStack() as opened:
        writers = []

        def fail(*_):
            with open(stash.path("log"), "a") as file:
                file.write(ENTRY)
            writers.append(opened.enter_context(open(stash.path("rule"), "a")))
            raise Stale("The ledger has moved on.")

        monkeypatch.setattr(commit_module, "_finish", fail)
        with pytest.raises(Stale):
            commit(plan)
        writers[0].write(ENTRY)
    assert stash.read("log") == CHANGED + ENTRY
    assert RULE in stash.read("rule") and stash.read("rule").endswith(ENTRY)


@pytest.mark.parametrize("code", [errno.EINVAL, errno.EAGAIN], ids=["no leases", "a network file system"])
def test_without_leases_the_text_is_still_put_back(stash, keeper, monkeypatch, code):
    import fcntl

    def refusing(file, command, *arguments, real=fcntl.fcntl):
        if command == fcntl.F_SETLEASE:
            raise OSError(code, os.strerror(code))
        return real(file, command, *arguments)

    monkeypatch.setattr(fcntl, "fcntl", refusing)
    stash.write("log", CHANGED + ENTRY)
    keeper.tick()
    assert stash.read("log") == LOG + ENTRY


@pytest.mark.parametrize("added", ["- Entry 5433 was added.\n", "- Ticket 5433 is closed.\n- Nothing else happened.\n"])
def test_a_new_line_that_shares_only_a_number_is_not_taken_for_a_rewording(stash, open_review, added):
    stash.write("log", f"- It is reset each night.\n- {PORT}\n")
    review = open_review()
    review.lock_claim("log", 2)
    stash.write("log", f"- It is reset each night.\n{added}")
    commit(planned(review, "log"))
    assert {f"- {PORT}", *added.splitlines()} <= set(stash.read("log").splitlines())
