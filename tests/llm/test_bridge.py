"""The gaps of the `ollama` package, each as a user would meet it."""

import json
import os
import subprocess
import sys

import pytest

from reviewer.llm.models import choose
from reviewer.llm.server import OllamaServer
from reviewer.settings import Settings


def chat(server):
    parts = server.chat(model="stub", messages=[{"role": "user", "content": "Hello"}])
    return "".join(part.message.content for part in parts)


@pytest.mark.parametrize("separator", ["\x85", "\u2028"])
def test_a_line_separator_inside_a_reply_is_text(ollama, separator):
    part = {"message": {"content": f"a{separator}b"}, "done": True}
    ollama.reply = lambda request: (200, json.dumps(part, ensure_ascii=False) + "\n\n")
    assert chat(OllamaServer(Settings(host=ollama.host))) == f"a{separator}b"


def test_the_server_is_told_never_to_drop_a_message(ollama):
    ollama.reply = lambda request: "Hi"
    chat(OllamaServer(Settings(host=ollama.host)))
    assert (ollama.chats[0]["truncate"], ollama.chats[0]["shift"]) == (False, False)


def test_credentials_come_from_the_settings_only(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "from-the-environment")
    OllamaServer(Settings(host=ollama.host)).installed()
    assert "Authorization" not in ollama.headers
    OllamaServer(Settings(host=ollama.host, api_key="mine")).installed()
    assert ollama.headers["Authorization"] == "Bearer mine"
    OllamaServer(Settings(host=ollama.host.replace("//", "//me:pass@"))).installed()
    assert ollama.headers["Authorization"] == "Basic bWU6cGFzcw=="


def test_details_that_the_package_rejects_are_still_read(ollama):
    ollama.shown = {"stub:latest": {"modified_at": "some day", "capabilities": ["completion", "tools"]}}
    assert "tools" in choose(OllamaServer(Settings(host=ollama.host)), "", "completion").capabilities


def test_the_package_is_imported_late_and_a_bad_variable_does_not_break_that(ollama):
    program = (
        "import os, sys, reviewer.llm.selection as selection; from reviewer.settings import Settings\n"
        "assert not {'ollama', 'httpx'} & set(sys.modules)\n"
        "assert selection.OllamaServer(Settings(host=sys.argv[1])).installed()\n"
        "assert os.environ['OLLAMA_HOST'] == 'http://['"
    )
    variables = os.environ | {"OLLAMA_HOST": "http://[", "ALL_PROXY": "nonsense://"}
    assert subprocess.run([sys.executable, "-c", program, ollama.host], env=variables).returncode == 0
