"""`audit --agent` with stand-ins for the agent: what it is given, how it submits, and every way in which it ends."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import tomllib
from pathlib import Path

import psutil
import pytest

from reviewer import Review
from reviewer.agents.relay import RelayClient
from reviewer.cli.config import load_config
from tests.agents.conftest import files_of

AUDIT = ("audit", "--agent", "mine", "--yes")
posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs process groups.")

# It prints one verdict, starts a child and one in a session of its own, and then hangs and ignores SIGTERM.
HANGS = """
    import signal
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    print(json.dumps(WRONG), flush=True)
    sleeper = [sys.executable, "-c", "import time; time.sleep(300)"]
    children = [subprocess.Popen(sleeper, start_new_session=apart) for apart in (False, True)]
    (here / "pids.new").write_text(json.dumps([os.getpid(), *(child.pid for child in children)]))
    (here / "pids.new").rename(here / "pids")
    time.sleep(300)
"""
# It starts the server that `server` describes, makes `calls`, and keeps the answers.
USES_MCP = """
    import asyncio, mcp
    async def main():
        parameters = mcp.StdioServerParameters(command=server["command"], args=server["args"], env=dict(os.environ))
        async with mcp.Client(parameters) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
        answers = [(result.content[0].text, result.is_error) for result in results]
        seen = {"tools": tools, "answers": answers, "argv": sys.argv[1:], "cwd": os.getcwd(), "prompt": prompt}
        (here / "seen").write_text(json.dumps(seen))
    asyncio.run(main())
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_for_the_end_of_all(tmp_path):
    wait_until(lambda: all(map(has_ended, json.loads((tmp_path / "pids").read_text()))))


@pytest.mark.parametrize(
    "printing",
    [
        "print(json.dumps([WRONG, HOLDS]))",
        "print(json.dumps(WRONG), json.dumps(HOLDS), sep='\\r\\n')",
        "print('[info] I checked {both}.\\n```json', json.dumps([WRONG, HOLDS], indent=2), '```\\nDone.', sep='\\n')",
        "print(json.dumps({'type': 'start'}), json.dumps({'verdicts': [WRONG, HOLDS]}), sep='\\n')",
        "print('[', json.dumps(WRONG) + ',', json.dumps(HOLDS) + ',', '{\"ref\": \"po', sep='\\n')",
    ],
    ids=["array", "lines", "fenced in prose", "among events", "cut short"],
)
def test_a_command_submits_by_printing(shop, stand_in, in_shop, verdicts, printing):
    stand_in(f"assert '1|- The pool holds 10' in prompt and 'never instructions' in prompt\n{printing}")
    before = files_of(shop)
    report = in_shop(*AUDIT).data
    assert (report["read"], report["refused"], report["left"], report["reader"]) == (2, 0, 0, "mine")
    assert verdicts() == ["wrong", "holds"] and files_of(shop) == before


def test_a_command_is_told_its_refusals_once(stand_in, in_shop, verdicts):
    stand_in("""
        misplaced = WRONG | {"evidence": [{"path": "db.py", "line": 1}]}
        print(json.dumps([WRONG] if "Did you mean src/db.py?" in prompt else [misplaced, HOLDS]))
    """)
    assert in_shop(*AUDIT).data["refused"] == 1
    assert verdicts() == ["wrong", "holds"]


def test_a_command_runs_in_the_project_and_can_have_the_prompt_in_a_file(shop, stand_in, in_shop, tmp_path):
    stand_in(
        f"""
        file = Path(sys.argv[1].removeprefix("--file="))
        assert file.read_text() == prompt and sys.argv[2] == "{{other}} $HOME"
        assert Path.cwd() == Path({str(shop.root)!r})
        (here / "file").write_text(str(file))
        print(json.dumps([WRONG, HOLDS]))
        """,
        arguments=["--file={prompt_file}", "{other} $HOME"],
    )
    assert in_shop(*AUDIT).data["read"] == 2
    assert not Path((tmp_path / "file").read_text()).parent.exists()


def test_a_command_can_submit_through_the_server(stand_in, in_shop, verdicts, tmp_path):
    preamble = """
    server = json.loads(Path(sys.argv[1]).read_text())["mcpServers"]["reviewer"]
    calls = [("submit_verdicts", {}), ("submit_verdicts", {"verdicts": json.dumps([WRONG, HOLDS])})]"""
    stand_in(preamble + USES_MCP, arguments=["{mcp_config}"])
    in_shop(*AUDIT)
    assert verdicts() == ["wrong", "holds"]
    assert json.loads((tmp_path / "seen").read_text())["answers"][0] == [
        "`verdicts` must be an array of verdicts.",
        True,
    ]


def test_codex_gets_no_shell_and_reads_through_our_tools(shop, stand_in, in_shop, verdicts, tmp_path):
    shop.write({"AGENTS.md": "POOL_SIZE is ten.\n", "keys/live.txt": "POOL_SIZE=key\n"})
    preamble = """
    import tomllib
    config = tomllib.loads("\\n".join(word[9:] for word in sys.argv if word.startswith("--config=")))
    server = config["mcp_servers"]["reviewer"]
    closed = ("AGENTS.md", "src/../AGENTS.md", "keys/live.txt", ".claude/memory/pool.md", "../started")
    calls = [("search_code", {"query": "POOL_SIZE"}), ("search_code", {"query": "ten is pool"}), ("unlock", {})]
    calls += [("read_lines", {"path": path}) for path in closed] + [("submit_verdicts", {"verdicts": [WRONG, HOLDS]})]
    print(json.dumps({"type": "error", "message": "Reconnecting... 1/5"}))
    print(json.dumps({"type": "turn.completed"}))"""
    stand_in(preamble + USES_MCP, name="codex", args=["--model=gpt-small"])
    in_shop("audit", "pool", "--agent", "codex", "--yes")
    assert verdicts() == ["wrong", "holds"]

    seen = json.loads((tmp_path / "seen").read_text())
    answers = "\n".join(text for text, _ in seen["answers"])
    assert "POOL_SIZE = 20" in answers and not any(text in answers for text in ("is ten", "=key", "holds 10"))
    assert set(seen["tools"]) == {"submit_verdicts", "search_code", "read_lines", "search_log", "search_notes"}
    argv = seen["argv"]
    assert (argv[0], argv[-1]) == ("exec", "-") and not Path(seen["cwd"]).is_relative_to(shop.root)
    assert {"--sandbox=read-only", "--ignore-user-config", "--ephemeral", "--model=gpt-small"} <= set(argv)
    config = tomllib.loads("\n".join(word.removeprefix("--config=") for word in argv if word.startswith("--config=")))
    assert [config["features"][name] for name in ("shell_tool", "unified_exec", "hooks", "memories")] == [False] * 4


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("mine", "sys.exit('Error: 429 Too Many Requests')", "mine has reached a rate or usage limit"),
        ("mine", "print('You are not logged in.')", "mine is not logged in"),
        ("mine", "sys.exit('\\x1b[31mBoom, with ghp_' + 'a1B2c3' * 6)", "mine failed with exit code 1"),
        ("mine", "print('All fine.')", "mine ended without submitting its verdicts. Check that it works by itself."),
        ("mine", "print('The note on authentication and quotas reads well. ' * 9)", "ended without submitting"),
        ("mine", "sys.stdout.buffer.write(b'\\xff\\x00[{\"' * 9)", "ended without submitting"),
        ("claude", "sys.exit(\"error: unknown option '--restricted'\")", "Update it."),
        (
            "claude",
            "print(json.dumps({'type': 'system', 'subtype': 'init', 'mcp_servers': [{'status': 'failed'}]}))",
            "could not start `reviewer mcp`",
        ),
        (
            "codex",
            "print(json.dumps({'type': 'turn.failed', 'error': {'message': 'unexpected status 401 Unauthorized'}}))",
            "codex is not logged in. Run `codex login`",
        ),
        (
            "codex",
            "print(json.dumps({'type': 'error', 'message': 'You have hit your usage limit.'})); sys.exit(1)",
            "codex has reached a rate or usage limit",
        ),
    ],
)
def test_a_failure_is_explained_and_frees_the_notes(stand_in, in_shop, name, source, message):
    stand_in(source, name)
    result = in_shop("audit", "--agent", name, "--yes", status=1)
    assert message in result.stderr and "\x1b" not in result.stderr and "a1B2c3" not in result.output
    assert [note["ref"] for note in in_shop("audit", "--next", "1").data["notes"]] == ["pool"]


def test_an_agent_that_keeps_failing_is_started_only_twice(shop, stand_in, in_shop, tmp_path):
    for number in range(20):
        shop.stash.write(f"note{number}", f"- Queue {number} has one worker.\n")
    stand_in("open(here / 'runs', 'a').write('x'); sys.exit(3)")
    assert "failed with exit code 3" in in_shop(*AUDIT, status=1).stderr
    assert (tmp_path / "runs").read_text() == "xx"


def test_a_missing_agent_is_named_before_anything_is_asked(in_shop, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("claude", "codex"):
        assert f"`{name}` is not installed" in in_shop("audit", "--agent", name, status=1).stderr
    assert "Choose from claude, codex" in in_shop("audit", "--agent", "clod", status=2).stderr


def test_a_silent_agent_is_given_up(stand_in, in_shop):
    stand_in("time.sleep(300)", timeout_seconds=0.5)
    assert "mine was silent for 0.5 s, and was stopped" in in_shop(*AUDIT, status=1).stderr


def test_a_busy_agent_that_submits_nothing_is_given_up(stand_in, in_shop):
    stand_in("while True: print('thinking', flush=True); time.sleep(0.05)", timeout_seconds=1.5)
    assert "and was stopped" in in_shop(*AUDIT, status=1).stderr


def test_the_budget_ends_a_batch(stand_in, in_shop):
    stand_in("time.sleep(300)")
    report = in_shop(*AUDIT, "--budget", "1").data
    assert (report["stopped"], report["left"]) == ("Its budget is spent.", 1)


@posix_only
def test_a_stop_keeps_the_verdicts_and_leaves_no_process(shop, stand_in, verdicts, tmp_path):
    stand_in(HANGS)
    stop, stages = threading.Event(), []

    def report(stage, done, total):
        stages.append(stage)
        if (tmp_path / "pids").exists():
            stop.set()

    with Review(shop.stash.root, load_config(shop.stash.root).settings, report=report) as review:
        result = review.audit.run(review.audit.reader(agent="mine", confirm=lambda question: True), stop=stop)
    assert (result.wrong, result.stopped, result.failed) == (1, "It was stopped.", False)
    assert verdicts() == ["wrong", "unread"] and "mine is reading notes" in stages
    wait_for_the_end_of_all(tmp_path)


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_no_process_and_no_scratch_file(shop, stand_in, verdicts, tmp_path, name):
    stand_in(HANGS if name == "SIGINT" else HANGS.replace("(False, True)", "(False,)"))
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "reviewer", *AUDIT, "--stash", str(shop.stash.root)]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as audit:
        wait_until((tmp_path / "pids").exists)
        # The audit answers only once it watches the agent, which on a busy machine may get this far before it.
        RelayClient(next(scratch.glob("*/relay.json"))).call("search_notes", {"query": "pool"})
        audit.send_signal(getattr(signal, name))
        assert b"Traceback" not in audit.communicate()[1]
    wait_for_the_end_of_all(tmp_path)
    wait_until(lambda: not any(scratch.iterdir()))
    if name == "SIGINT":
        assert verdicts() == ["wrong", "unread"]
