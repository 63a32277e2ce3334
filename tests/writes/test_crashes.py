"""The write path is failed or killed at every step of an operation over several files."""

import errno
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import suppress

import pytest

from reviewer import Review, ReviewerError, Settings
from reviewer.disk import files
from reviewer.ledger import database, schema
from reviewer.ledger.database import Ledger, LedgerError
from reviewer.stash import recovery
from reviewer.writes import commit
from tests.support.stashes import Stash, only, states

RUNS = 1100  # at least twice the steps of the operations, so that each step both fails and is killed
SETTINGS = Settings(judge="builtin", embeddings="lexical", clock=lambda: 1_800_000_000.0)
WRITE_PATH = {module.__file__ for module in (commit, files, recovery)}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGKILL")


def operate(review):
    """It creates one file and changes three, a twin among them."""
    review.contradict("a", "b", new="The truth.")


def fill(stash):
    for ref in ("a", "b", "a.derived"):
        stash.add(ref, f"Fact {ref}.")
    Review(stash.root, SETTINGS).close()


class Steps:
    """Calls `strike` before the chosen line of the write path."""

    def __init__(self, at=None, strike=None):
        self.count, self.at, self.strike = 0, at, strike

    def __call__(self, frame, event, argument):
        if frame.f_code.co_filename not in WRITE_PATH:
            return None
        if event == "line":
            self.count += 1
            if self.count == self.at:
                self.strike()
        return self

    def during(self, work):
        sys.settrace(self)
        try:
            work()
        finally:
            sys.settrace(None)


def killed(at, work):
    if (child := os.fork()) == 0:
        try:
            Steps(at, lambda: os.kill(os.getpid(), signal.SIGKILL)).during(work)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def failed(at, work, code):
    def strike():
        raise OSError(code, os.strerror(code))

    with suppress(ReviewerError, OSError):
        Steps(at, strike).during(work)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_thousand_runs_failed_or_killed_at_every_step_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # a killed process loses nothing that it wrote
    fill(template := Stash(tmp_path / "template"))
    before, stash = template.snapshot(), Stash(tmp_path / "run")

    def fresh():
        shutil.rmtree(stash.root)
        shutil.copytree(template.root, stash.root)

    def work():
        with Review(stash.root, SETTINGS) as review:
            operate(review)

    fresh()
    (counter := Steps()).during(work)
    after, chance = stash.snapshot(), random.Random(0)
    assert len(after) == len(before) + 1 and counter.count * 2 <= RUNS
    cases = [(step, how) for how in ("kill", errno.ENOSPC) for step in range(1, counter.count + 1)]
    cases += [
        (chance.randint(1, counter.count), chance.choice([errno.EACCES, "kill twice"]))
        for _ in range(RUNS - len(cases))
    ]
    endings = set()
    for step, how in cases:
        fresh()
        if isinstance(how, str):
            assert killed(step, work)
        else:
            failed(step, work, how)
        mixed = {k: v for k, v in stash.snapshot().items() if k.endswith(".md")} not in (before, after)
        if how == "kill twice":
            killed(chance.randint(1, 60), lambda: Review(stash.root, SETTINGS))
        with Review(stash.root, SETTINGS) as review:
            found = {path: data for path, data in stash.snapshot().items() if path.endswith(".md")}
            assert found in (before, after), (step, how)
            assert review.history.changes() == [], (step, how)
            if mixed and how == "kill":
                assert "rolled back" in only(review.notices())
            if found == before:
                operate(review)
            review.undo()
            assert stash.snapshot() == before, (step, how)
        endings.add((found == after, mixed))
    assert endings == {(False, False), (False, True), (True, False)}


@posix_only
def test_the_command_says_that_it_rolled_back_after_a_real_sigkill(stash, run):
    fill(stash)
    before = stash.snapshot()
    script = """
import os, signal
from reviewer.cli.main import main
replace = os.replace
def replace_and_die(*paths):
    replace(*paths)
    os.kill(os.getpid(), signal.SIGKILL)
os.replace = replace_and_die
main()
"""
    done = subprocess.run([sys.executable, "-c", script, "archive", "a", "b", "--stash", stash.root])
    assert done.returncode == -signal.SIGKILL and "archived" in stash.read("a") and "archived" not in stash.read("b")
    assert "was interrupted and has been rolled back" in run("list").stderr
    assert {path: data for path, data in stash.snapshot().items() if path != ".akm/improve.lock"} == before


def test_recovery_leaves_a_file_that_the_agent_has_written_since(stash, open_review, monkeypatch):
    fill(stash)
    with monkeypatch.context() as patch:
        patch.setattr(commit, "_finish", lambda *_: sys.exit())
        patch.setattr(commit, "_abandon", lambda *_: None)
        with pytest.raises(SystemExit):
            open_review().archive("a", "b")
    stash.add("b", "Written after the crash.")
    review = open_review()
    assert "left alone: memories/b.md" in only(review.notices())
    assert (states(review)["a"], review.body("b")) == ("active", "Written after the crash.\n")


def test_a_write_that_slips_in_just_before_the_rename_is_kept(stash, open_review, monkeypatch):
    fill(stash)
    review, replace = open_review(), os.replace

    def agent_first(source, target):
        monkeypatch.setattr(os, "replace", replace)
        stash.add("b", "The agent was faster.")
        replace(source, target)

    monkeypatch.setattr(os, "replace", agent_first)
    with pytest.raises(ReviewerError, match="changed on disk"):
        review.lock("b")
    assert "The agent was faster." in stash.read("b")


def test_a_full_ledger_refuses_the_action_and_still_lists_new_files(stash, open_review):
    fill(stash)
    review = open_review()
    review.stash.ledger.rows("PRAGMA max_page_count = 1")
    stash.add("long", random.Random(0).randbytes(50_000).hex())
    before = stash.snapshot()
    review.refresh()
    assert "long" in states(review) and "not being recorded" in only(review.notices())
    with pytest.raises(ReviewerError, match="full"):
        review.lock("long")
    assert stash.snapshot() == before


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 999, lambda data: data[:5000], lambda data: data[:4096] + b"\xff" * (len(data) - 4096)],
)
@pytest.mark.parametrize("checked_at_start", [True, False])
def test_a_corrupt_ledger_is_set_aside_whole_and_the_memories_open(
    stash, open_review, monkeypatch, damage, checked_at_start
):
    fill(stash)
    if not checked_at_start:
        monkeypatch.setattr(database, "_CHECK_WHOLE_UP_TO_BYTES", 0)
    ledger = stash.root / ".akm/reviewer/ledger.sqlite"
    ledger.write_bytes(damaged := damage(ledger.read_bytes()))
    review = open_review()
    assert "set aside" in only(review.notices())
    assert only(list(ledger.parent.glob("ledger.damaged-*"))).read_bytes() == damaged
    assert review.lock("a").operation == 1


@pytest.mark.parametrize("content", [None, b"junk" * 999])
def test_a_lost_or_corrupt_cache_is_rebuilt(stash, open_review, content):
    fill(stash)
    open_review().lock("a")
    cache = stash.root / ".akm/reviewer/cache.sqlite"
    cache.unlink()
    if content:
        cache.write_bytes(content)
    review = open_review()
    assert (len(review.memories()), review.memory("a").seal, review.history.changes()) == (3, "intact", [])
    assert cache.read_bytes().startswith(b"SQLite")


def test_a_cache_that_names_code_does_not_run_it(stash, open_review, tmp_path):
    fill(stash)
    open_review().close()
    made = tmp_path / "made"
    with (connection := sqlite3.connect(stash.root / ".akm/reviewer/cache.sqlite")):
        assert connection.execute("UPDATE summaries SET batch = ?", [f"cos\nmkdir\n(V{made}\ntR.".encode()]).rowcount
    connection.close()
    assert (len(open_review().memories()), made.exists()) == (3, False)


def test_a_ledger_of_a_newer_format_is_refused_and_left_alone(stash, run):
    fill(stash)
    ledger = stash.root / ".akm/reviewer/ledger.sqlite"
    (connection := sqlite3.connect(ledger)).execute("PRAGMA user_version = 99")
    connection.close()
    before = ledger.read_bytes()
    assert "format 99" in run("list", status=1).stderr
    assert ledger.read_bytes() == before


def test_a_migration_runs_whole_or_not_at_all(tmp_path, monkeypatch):
    Ledger(tmp_path, False).set_fact("kept", 1)
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("DELETE FROM facts", "not sql")))
    with pytest.raises(LedgerError):
        Ledger(tmp_path, False)
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS[:-1], ("CREATE TABLE later (x)",)))
    ledger = Ledger(tmp_path, False)
    assert (ledger.fact("kept"), ledger.value("PRAGMA user_version")) == (1, len(schema.MIGRATIONS))


@posix_only
@pytest.mark.parametrize("opened_before", [False, True])
def test_a_read_only_stash_opens_for_reading(stash, open_review, opened_before):
    stash.add("a", "Fact.")
    if opened_before:
        open_review().lock("a")
    as_anyone = []
    if os.geteuid() == 0:  # root ignores permissions, unless it gives that power up
        as_anyone = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        if not shutil.which("setpriv") or subprocess.run([*as_anyone, "true"]).returncode:
            pytest.skip("root cannot be made to mind permissions here")

    def command(*words):
        line = [*as_anyone, sys.executable, "-m", "reviewer", *words, "--stash", stash.root]
        return subprocess.run(line, capture_output=True, text=True)

    subprocess.run(["chmod", "-R", "a-w", stash.root], check=True)
    try:
        listed, refused = command("list"), command("archive", "a", "--force")
    finally:
        subprocess.run(["chmod", "-R", "u+w", stash.root], check=True)
    assert (listed.returncode, "locked" in listed.stdout) == (0, opened_before)
    assert "Fact." in listed.stdout and "reading only" in listed.stderr
    assert refused.returncode == 1 and "Nothing was written" in refused.stderr
