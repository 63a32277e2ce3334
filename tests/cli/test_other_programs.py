"""The terminal, the editor, git and the scan's process, when they do not behave."""

import os
import subprocess
import sys
from functools import partial

import pytest

from reviewer import ReviewerError, Settings
from reviewer.ui.scan_process import ScanProcess
from tests.support.stashes import only

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a pty")
RETURNS_AT_ONCE = f'"{sys.executable}" -S -c pass'
# On a busy machine, even an editor that does nothing may take longer than "at once".
AT_ONCE_SECONDS = 600
PATIENT_REVIEWER = f"""
from reviewer.__main__ import main
from reviewer.ui import editor
editor._AT_ONCE_SECONDS = {AT_ONCE_SECONDS}
main()
"""


def terminal(*words):
    from tests.bench.terminal import Terminal

    app = Terminal(sys.executable, "-c", PATIENT_REVIEWER, *map(str, words))
    app.wait_for = partial(app.wait_for, timeout=180)
    return app


@posix_only
def test_sigterm_gives_the_terminal_back(stash):
    stash.add("a", "Tabs are preferred.")
    with terminal(stash.root) as app:
        app.wait_for("preferred")
        app.terminate()
        app.wait_for("\x1b[?1049l")
        assert app.exit_code() == 143


@posix_only
@pytest.mark.parametrize("in_app", [False, True])
def test_an_editor_that_returns_at_once_is_waited_for(stash, monkeypatch, in_app):
    stash.add("a", "Before.")
    monkeypatch.setenv("EDITOR", "true")
    with terminal(*([] if in_app else ["edit", "a", "--stash"]), stash.root) as app:
        if in_app:
            app.wait_for("Before")
            app.send("e")
        app.wait_for("press Enter")
        only(list(stash.root.rglob("unsaved-*"))).write_text("After.")
        app.send("\n")
        app.wait_for("Edited")
    assert (stash.read("a"), list(stash.root.rglob("unsaved-*"))) == ("After.", [])


def test_with_nobody_to_wait_for_the_editors_copy_is_kept_and_named(stash, run, monkeypatch):
    stash.add("a", "Before.")
    monkeypatch.setenv("EDITOR", RETURNS_AT_ONCE)
    monkeypatch.setattr("reviewer.ui.editor._AT_ONCE_SECONDS", AT_ONCE_SECONDS)
    said = run("edit", "a").stderr
    assert "returned at once" in said and str(only(list(stash.root.rglob("unsaved-*")))) in said


def test_a_git_that_takes_too_long_is_reported(stash, open_review, monkeypatch):
    def too_slow(command, timeout, **_):
        raise subprocess.TimeoutExpired(command, timeout)

    stash.add("a", "Fact.")
    (stash.root / ".git").mkdir()
    monkeypatch.setattr(subprocess, "run", too_slow)
    assert "`git rev-parse` took over 60 s" in only(open_review().notices())
    stash.add_conflict()
    review = open_review()
    review.scan()
    assert "so its evidence is missing" in " ".join(review.notices())


def test_the_last_words_of_a_scan_that_dies_are_reported(stash, tmp_path, monkeypatch):
    stash.add_conflict()
    (tmp_path / "numpy.py").write_text("raise RuntimeError('built for another processor')")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    with pytest.raises(ReviewerError, match="status 1. It said: RuntimeError: built for another processor"):
        ScanProcess(stash.root, Settings(judge="builtin", embeddings="lexical")).follow(print)


@pytest.mark.parametrize("words", ["lock a --reason", "contradict a --new", "ask", "forget", "lock a"])
def test_an_argument_in_another_encoding_is_named(stash, run, words):
    stash.add("a", "Fact.")
    assert "'caf\\udce9' is not valid UTF-8" in run(*words.split(), "caf\udce9", status=1).stderr
