"""Starting, following and stopping an audit. The agent is a script that the test writes."""

import json
import os
import shutil
import sys
import threading

import psutil
import pytest

from reviewer.settings import AgentSettings
from reviewer.ui import audit_process
from tests.audit.conftest import CONFIG, NEW_SIZE, POOL, holds, wrong
from tests.ui.conftest import PATIENCE_SECONDS

posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs process groups.")


@pytest.fixture
def stash(project):
    project.stash.write("pool", POOL)
    project.commit("Connect through a pool", {"app/config.py": CONFIG, ".gitignore": ".reviewer/\n"})
    return project.stash


@pytest.fixture
def agent(tmp_path_factory, home, monkeypatch):
    """Return the settings of an agent that prints two verdicts, and the file in which it leaves its process id."""
    folder = tmp_path_factory.mktemp("agent")
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))  # no agent of this machine's may be found

    def configure(then=""):
        verdicts = json.dumps([wrong(6, NEW_SIZE), holds(7)])
        mark = f"open({str(folder / 'pid')!r}, 'w').write(str(os.getpid()))"
        script = f"import os, sys, time; sys.stdin.read(); print({verdicts!r}, flush=True); {mark}; {then}"
        agents = {"mine": AgentSettings(command=(sys.executable, "-c", script))}
        return {"agents": agents, "consent_folder": str(home / "consents")}, folder / "pid"

    return configure


async def test_an_agent_is_started_only_after_consent_which_is_asked_once(sit, agent):
    settings, pid = agent()
    async with sit(**settings) as person:
        await person.press("A")
        assert "Audit every note" in person.sees and "Ollama" in person.sees
        await person.press("enter")
        assert "Let mine read?" in person.sees
        await person.press("n")
        assert not pid.exists() and not person.review.agents.available()[-1].consented
        await person.press("A", "enter", "y")
        assert "Press 2 to decide 1 finding" in person.reads and "1 wrong 2/4 read" in person.reads
        pid.unlink()
        await person.press("A", "enter")
        assert pid.exists()


@posix_only
@pytest.mark.parametrize("how", ["stop", "quit"])
async def test_ending_an_audit_keeps_its_verdicts_and_leaves_no_process(sit, agent, open_review, monkeypatch, how):
    monkeypatch.setattr(audit_process, "_INTERRUPT_AFTER_SECONDS", PATIENCE_SECONDS)  # it stops by itself
    settings, pid = agent(f"time.sleep({PATIENCE_SECONDS})")
    earlier = set(psutil.Process().children(recursive=True))
    async with sit(**settings) as person:
        await person.press("A", "enter")
        await person.press("y", wait=False)
        await person.until(
            lambda: pid.exists() and pid.read_text() and "A stops · 0/1 · mine is reading" in person.sees
        )
        started = set(psutil.Process().children(recursive=True)) - earlier
        if how == "stop":
            await person.press("A")
            assert "The audit was stopped" in person.reads and "A stops" not in person.sees
    assert len(started) >= 2 and not any(process.is_running() for process in started)
    review = open_review()
    assert (review.audit.total().wrong, review.audit.total().holds) == (1, 1)
    assert review.audit.release() == 0


async def test_an_agent_that_is_not_installed_says_so(sit, agent):
    async with sit(**agent()[0]) as person:
        await person.press("A", "j", "j", "enter")
        assert "`claude` is not installed" in person.reads


async def test_with_no_model_an_audit_offers_to_pull_one(sit, agent, ollama):
    ollama.models = {}
    async with sit(judge="auto") as person:
        await person.press("A", "enter")
        await person.until(lambda: "Download" in person.sees)
        await person.press("y")
        assert "Press A to audit with it" in person.reads


@posix_only
async def test_an_audit_stops_while_the_model_gives_no_answer(sit, agent, ollama, open_review):
    asked, go_on = threading.Event(), threading.Event()
    ollama.reply = lambda request: asked.set() or go_on.wait(PATIENCE_SECONDS) and ""
    async with sit(judge="auto") as person:
        await person.press("A")
        await person.press("enter", wait=False)
        await person.until(asked.is_set)
        await person.press("A")
        assert "The audit was stopped" in person.reads and open_review().audit.release() == 0
    go_on.set()


@pytest.mark.parametrize(
    ("keys", "key", "shown"),
    [
        ({}, "Z", "akm has archived nothing"),
        ({"shelved": "A"}, "A", "akm has archived nothing"),
        ({"lock": "A", "archive": "Z"}, "A", "Locked"),
    ],
)
async def test_akms_archive_keeps_a_key_and_a_config_keeps_its_own(sit, keys, key, shown):
    async with sit(keys=keys) as person:
        await person.press(key)
        assert shown in person.reads
