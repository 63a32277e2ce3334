"""Runs the real Claude Code against a scripted model, with no account and no network but loopback.

`REVIEWER_TEST_CLAUDE` names the `claude` program that `.ci/claude.sh` installs. One that the machine has is never used.
The command runs in a network namespace of its own, with a scratch home and none of this process's variables.
"""

import fcntl
import functools
import json
import os
import shlex
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

CLAUDE = os.environ.get("REVIEWER_TEST_CLAUDE", "")
_CHECKOUT = Path(__file__).resolve().parents[2]
_ISOLATE = ["unshare", "--map-root-user", "--net"]
_TIMEOUT_SECONDS = 240


def call(tool, **arguments):
    """Return a step of a script, in which the model calls one tool."""
    return {"name": tool, "input": arguments}


def api_error(status, kind, message, **headers):
    """Return a step of a script, in which the provider refuses the request."""
    return {"status": status, "error": {"type": kind, "message": message}, "headers": headers}


@dataclass
class ScriptedRun:
    returncode: int
    stdout: str
    stderr: str
    requests: list  # each JSON body that Claude Code sent to the model

    @property
    def sent(self):
        """All that the model was sent, as one text."""
        return json.dumps(self.requests, ensure_ascii=False)

    @property
    def tools(self):
        """The names of the tools that the model was offered."""
        return {tool["name"] for request in self.requests for tool in request.get("tools", [])}

    @property
    def results(self):
        """For each call of the last session, the text that the model got back and whether it was an error."""
        messages = [request for request in self.requests if request.get("tools")][-1]["messages"]
        blocks = [block for message in messages if isinstance(message["content"], list) for block in message["content"]]
        return [
            (_text_of(block["content"]), block.get("is_error", False))
            for block in blocks
            if block["type"] == "tool_result"
        ]


def _text_of(content):
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


def run_scripted(command, script, *, home, cwd, variables=None):
    """Run a command that is, or starts, `claude`. In each session the model takes the script's steps, then ends.

    `claude` and this checkout's `reviewer` are on the PATH. `variables` adds to the environment, and None removes one.
    The test is skipped where Claude Code is not installed or cannot be isolated.
    """
    if not CLAUDE:
        pytest.skip("REVIEWER_TEST_CLAUDE names no Claude Code. `.ci/claude.sh` installs one.")
    if not _can_isolate():
        pytest.skip("`unshare` cannot make a network namespace here.")
    with tempfile.TemporaryDirectory(prefix="scripted-claude-") as scratch:
        folder = Path(scratch)
        (folder / "claude").symlink_to(Path(CLAUDE).resolve())
        (folder / "reviewer").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m reviewer "$@"\n')
        (folder / "reviewer").chmod(0o755)
        (folder / "config.toml").write_text('akm = ""\njudge = "builtin"\nembeddings = "lexical"\n')
        (folder / "requests.jsonl").touch()
        plan = {"command": [str(word) for word in command], "script": script, "variables": variables or {}}
        (folder / "plan.json").write_text(json.dumps(plan, default=str))
        environment = {
            "PATH": os.pathsep.join([scratch, os.defpath]),
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(_CHECKOUT),
            "REVIEWER_CONFIG": str(folder / "config.toml"),
        }
        done = subprocess.run(
            [*_ISOLATE, sys.executable, "-P", __file__, scratch],
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        requests = [json.loads(line) for line in (folder / "requests.jsonl").read_text().splitlines()]
    return ScriptedRun(done.returncode, done.stdout, done.stderr, requests)


@functools.cache
def _can_isolate():
    return bool(shutil.which("unshare")) and subprocess.run([*_ISOLATE, "true"], capture_output=True).returncode == 0


# The rest runs inside the namespace.


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock, open(self.server.log, "a") as log:
            print(json.dumps(request), file=log)
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        is_scripted = request.get("tools") and turn < len(self.server.script)
        step = self.server.script[turn] if is_scripted else {"text": "Done."}
        if "status" in step:
            body = json.dumps({"type": "error", "error": step["error"]})
            self._reply(step["status"], {"Content-Type": "application/json", **step["headers"]}, body)
        else:
            events = _events(step, turn, request["model"])
            body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
            self._reply(200, {"Content-Type": "text/event-stream"}, body)

    def _reply(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _events(step, turn, model):
    """Return one answer of the Messages API, as its stream of events."""
    if "text" in step:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
    else:
        block = {"type": "tool_use", "id": f"toolu_{turn}", "name": step["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": model, "content": []}
    stop_reason = "end_turn" if "text" in step else "tool_use"
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _bring_loopback_up():
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as probe:
        fcntl.ioctl(probe, set_interface_flags, struct.pack("16sH22x", b"lo", up))


def _serve_and_run(folder):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("The namespace has a network besides loopback, so Claude Code was not started.")
    _bring_loopback_up()
    plan = json.loads((folder / "plan.json").read_text())
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Model)
    server.script, server.log, server.lock = plan["script"], folder / "requests.jsonl", threading.Lock()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    variables = {
        **os.environ,
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        "ANTHROPIC_API_KEY": "scripted",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        # On a busy machine the script would else call a server's tool before that server is up.
        **dict.fromkeys(("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "MCP_TIMEOUT"), "120000"),
        "OLLAMA_HOST": f"http://127.0.0.1:{server.server_port}",
        **plan["variables"],
    }
    environment = {name: value for name, value in variables.items() if value is not None}
    return subprocess.run(plan["command"], env=environment, timeout=_TIMEOUT_SECONDS).returncode


if __name__ == "__main__":
    sys.exit(_serve_and_run(Path(sys.argv[1])))
