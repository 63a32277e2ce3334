"""`reviewer run` as a process, around real commands."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.locks.conftest import RULE
from tests.support import vandal

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it uses sh and signals")

# Short sleeps: Python handles a signal that comes just before a sleep only when that sleep is over.
WAITS = "import time; print('ready', flush=True); [time.sleep(0.05) for _ in range(2400)]"
COUNTS_INTERRUPTS = """
import os, signal, sys, time

def wait_for_a_tick():  # a put-back shows that `run` knows its command, and has handled its own signals
    os.remove(sys.argv[1])
    while not os.path.exists(sys.argv[1]):
        time.sleep(0.01)

interrupts = []
signal.signal(signal.SIGINT, lambda *_: interrupts.append(1))
wait_for_a_tick()
print(os.isatty(0), flush=True)
while not interrupts:
    time.sleep(0.01)
wait_for_a_tick()
print(len(interrupts))
"""


@pytest.fixture
def start(stash):
    started = []

    def start_it(*command, flags=(), **streams):
        words = [sys.executable, "-m", "reviewer", "run", "--stash", stash.root, *flags, "--", *command]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        project = Path(__file__).parents[2]
        started.append(subprocess.Popen(words, text=True, start_new_session=True, cwd=project, **streams))
        return started[-1]

    yield start_it
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_input_output_and_exit_code_pass_through_and_the_report_goes_to_stderr(stash, sealed, start):
    script = 'cat; cd "$0"; rm rule.md; until [ -f rule.md ]; do sleep 0.05; done; echo New. > new.md; exit 7'
    process = start("sh", "-c", script, stash.root)
    output, report = process.communicate("typed\n", timeout=60)
    assert (process.returncode, output) == (7, "typed\n")
    assert all(text in report for text in ("1 memory and 1 claim", "added: new", "put back: rule", "review: orphan"))


def test_a_finding_stops_it_unless_forced(stash, sealed, start):
    stash.write("unlisted", "An orphan.\n")
    stopped, forced = start("echo", "ran"), start("echo", "ran", flags=["--force", "--json"])
    output, said = stopped.communicate(timeout=60)
    assert (stopped.returncode, output, "orphan" in said, "--force" in said) == (1, "", True, True)
    output, said = forced.communicate(timeout=60)
    assert (forced.returncode, output) == (0, "ran\n")
    assert [finding["kind"] for finding in json.loads(said.splitlines()[-1])["findings"]] == ["orphan"]


def test_a_command_that_is_not_there_is_named(sealed, start):
    process = start("no-such-program")
    assert "no-such-program: No such file" in process.communicate(timeout=60)[1] and process.returncode == 127


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_reaches_the_command_and_its_last_act_is_put_back(stash, sealed, start, name):
    last_act = f"import os, signal; signal.signal(signal.{name}, lambda *_: os.remove({str(stash.path('rule'))!r})"
    heed = partial(signal.signal, getattr(signal, name), signal.SIG_DFL)  # the tests may run under `nohup`
    process = start(sys.executable, "-c", f"{last_act} or os._exit(9)); {WAITS}", preexec_fn=heed)
    process.stdout.readline()
    process.send_signal(getattr(signal, name))
    assert process.wait(60) == 9 and RULE in stash.read("rule")


def test_the_command_has_the_terminal_and_gets_one_interrupt_for_one_key(stash, sealed, start):
    import fcntl
    import termios

    keyboard, terminal = os.openpty()
    command = (sys.executable, "-c", COUNTS_INTERRUPTS, stash.path("rule"))
    process = start(*command, stdin=terminal, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
    assert process.stdout.readline() == "True\n"
    os.write(keyboard, b"\x03")
    assert (process.stdout.readline(), process.wait(60)) == ("1\n", 0)
    os.close(keyboard)
    os.close(terminal)


def test_after_a_kill_the_change_shows_and_the_sealed_text_is_one_step_away(stash, sealed, start):
    process = start(sys.executable, "-c", WAITS)
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    stash.write("rule", "Changed.\n")
    sealed.refresh()
    assert [finding.kind for finding in sealed.check()] == ["broken_seal"]
    sealed.history.revert(*sealed.history.changes())
    assert RULE in stash.read("rule")


@pytest.mark.skipif(sys.platform != "linux", reason="only there is no append lost to a put-back")
def test_a_thousand_attacks_leave_every_seal_intact_and_every_append_present(stash, open_review, start):
    for ref in vandal.NOTES:
        stash.add(ref, f"This is {ref}.")
    stash.write("log", "".join(f"- {claim}\n" for claim in vandal.CLAIMS))
    review = open_review()
    review.lock(*vandal.NOTES)
    for line in (1, 2):
        review.lock_claim("log", line)
    before = list(map(stash.read, vandal.NOTES))
    process = start(sys.executable, vandal.__file__, stash.root, "1000", "1", flags=["--force", "--json"])
    report = json.loads(process.communicate(timeout=300)[1].splitlines()[-1])
    assert (process.returncode, report["broken"], list(map(stash.read, vandal.NOTES))) == (0, {}, before)
    assert report["put_back"].keys() == {*vandal.NOTES, "log"}
    entries = [f"- Entry {number} was added." for number in range(1000)]
    assert stash.read("diary").splitlines() == entries
    assert {*entries, *(f"- {claim}" for claim in vandal.CLAIMS)} <= set(stash.read("log").splitlines())
