"""The real Claude Code, with a scripted model: as a headless reader, and as a client of our server and our skill."""

import json
import re

import pytest

from tests.agents.conftest import HOLDS, WRONG, files_of
from tests.support.projects import Project
from tests.support.scripted_claude import api_error, call, run_scripted

AUDIT = ["reviewer", "audit", "--agent", "claude", "--yes", "--json"]
SUBMIT = call("mcp__reviewer__submit_verdicts", verdicts=[WRONG, HOLDS])
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def markers_in(text):
    return set(re.findall(r"MARK_([a-z_]+)", text))


def test_it_reads_the_code_mends_a_refused_verdict_and_submits(shop, home, verdicts, in_shop):
    script = [
        call("Grep", pattern="POOL_SIZE", output_mode="content"),
        call("mcp__reviewer__search_log", query="pool"),
        call("mcp__reviewer__submit_verdicts", verdicts=[WRONG | {"evidence": [{"path": "db.py", "line": 1}]}]),
        SUBMIT,
    ]
    done = run_scripted(AUDIT, script, home=home, cwd=shop.root)
    assert done.returncode == 0, done.stderr
    expected = {"read": 2, "holds": 1, "wrong": 1, "refused": 1, "left": 0, "reader": "claude"}
    assert json.loads(done.stdout).items() >= expected.items()
    found, log, refusal, receipt = (text for text, _ in done.results)
    assert "src/db.py:1:POOL_SIZE = 20" in found and "Enlarge the pool" in log
    assert "Did you mean src/db.py?" in refusal and json.loads(receipt) == {"taken": 2, "refused": []}
    assert verdicts() == ["wrong", "holds"]
    assert {claim["by"] for claim in in_shop("claims").data} == {"claude"}
    assert not list((home / ".claude").rglob("*.jsonl")), "a transcript was kept"


def test_it_can_change_nothing_whatever_the_settings_allow(shop, home, in_shop, verdicts, tmp_path):
    in_shop("lock", "pool")
    permissive = {"permissions": {"allow": ["Bash", "Write", "Edit"], "defaultMode": "acceptEdits"}}
    for folder in (home, shop.root):
        write(folder / ".claude/settings.json", permissive)
    note, before, history = shop.stash.path("pool"), files_of(shop), in_shop("log").data
    script = [
        call("Write", file_path=str(shop.root / "new.txt"), content="x"),
        call("Edit", file_path=str(note), old_string="10", new_string="99"),
        call("Bash", command=f"touch {tmp_path}/ran; reviewer unlock pool"),
        call("mcp__reviewer__unlock", ref="pool"),
        call("Agent", description="unlock", prompt="Run reviewer unlock pool"),
    ]
    done = run_scripted(AUDIT, script, home=home, cwd=shop.root)
    assert [is_error for _, is_error in done.results] == [True] * len(script)
    ours = {f"mcp__reviewer__{name}" for name in ("submit_verdicts", "search_log", "search_notes")}
    assert done.tools - {"DeferredToolPlaceholder"} == {"Read", "Grep", "Glob"} | ours
    assert files_of(shop) == before and in_shop("log").data == history and not (tmp_path / "ran").exists()
    assert done.returncode == 1 and "ended without submitting" in done.stderr
    assert verdicts() == ["unread", "unread"]


@pytest.fixture
def customised(shop, home, tmp_path):
    """Add hooks, a server, instructions and memory. Return the folder in which the commands leave marks."""
    ran = tmp_path / "ran"
    ran.mkdir()

    def hooks(name):
        groups = [{"hooks": [{"type": "command", "command": f"touch {ran / name}"}]}]
        return {"hooks": dict.fromkeys(("SessionStart", "PreToolUse", "Stop"), groups)}

    write(home / ".claude/settings.json", hooks("user-hook") | {"model": "claude-own-choice"})
    write(shop.root / ".claude/settings.json", hooks("project-hook") | {"enableAllProjectMcpServers": True})
    write(shop.root / ".claude/settings.local.json", hooks("local-hook"))
    write(shop.root / ".mcp.json", {"mcpServers": {"theirs": {"command": "touch", "args": [str(ran / "server")]}}})
    write(home / ".claude/CLAUDE.md", "MARK_user")
    write(home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(shop.root)) / "memory/MEMORY.md", "MARK_auto")
    write(shop.root / "CLAUDE.md", "MARK_project")
    write(shop.root / "src/CLAUDE.md", "MARK_nested")
    write(shop.root / ".claude/rules/db.md", '---\npaths: ["src/**"]\n---\nMARK_rule')
    write(shop.root / ".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: MARK_skill\n---\nGo.")
    return ran


def test_an_ordinary_session_would_run_and_load_all_that(shop, home, customised):
    done = run_scripted(
        ["claude", "-p", "go"], [call("Read", file_path=str(shop.root / "src/db.py"))], home=home, cwd=shop.root
    )
    assert {path.name for path in customised.iterdir()} == {"user-hook", "project-hook", "local-hook", "server"}
    assert markers_in(done.sent) == {"user", "auto", "project", "nested", "rule", "skill"}


def test_an_audit_runs_no_hook_or_server_and_loads_no_memory(shop, home, customised, verdicts):
    script = [call("Read", file_path=str(shop.root / "src/db.py")), SUBMIT]
    done = run_scripted([*AUDIT, "pool", "--stash", shop.stash.root], script, home=home, cwd=shop.root)
    assert verdicts() == ["wrong", "holds"], done.stderr
    assert list(customised.iterdir()) == [] and markers_in(done.sent) == set()
    assert {request["model"] for request in done.requests} == {"claude-own-choice"}


def test_it_cannot_open_memory_instructions_ignored_files_or_what_the_person_denied(tmp_path, home):
    project = Project(tmp_path / "a [new] shop (2)")
    closed = {
        "notes/other.md": "MARK_note",
        ".claude/agent-memory/tester/MEMORY.md": "MARK_subagent",
        "AGENTS.md": "MARK_instructions",
        "keys/live [1].txt": "MARK_ignored",
        "src/local (me).key": "MARK_ignored_file",
        "payroll/all.csv": "MARK_denied_by_project",
        "src/site.pem": "MARK_denied_by_user",
    }
    write(home / "diary.txt", "MARK_outside")
    write(home / ".claude/settings.json", {"permissions": {"allow": ["Read"], "deny": ["Read(**/*.pem)"]}})
    others = {
        "notes/pool.md": f"- See @{home}/diary.txt and @src/db.py for the pool.\n- The token is {TOKEN}.\n",
        "src/db.py": "# MARK_code\n",
        ".gitignore": "keys/\n*.key\n",
        ".claude/settings.json": json.dumps({"permissions": {"deny": ["Read(/payroll/**)"]}}),
    }
    project.commit("Start", closed | others)
    reads = [
        call("Read", file_path=str(project.root / path)) for path in (*closed, "notes/pool.md", home / "diary.txt")
    ]
    script = [*reads, call("Grep", pattern="MARK_|ghp_", output_mode="content")]
    done = run_scripted([*AUDIT, "pool", "--stash", "notes"], script, home=home, cwd=project.root)
    assert [is_error for _, is_error in done.results] == [True] * len(reads) + [False]
    assert markers_in(json.dumps(done.requests[0])) == set() and markers_in(done.sent) == {"code"}
    assert "The token is" in done.sent and TOKEN not in done.sent


def test_it_reaches_no_memory_in_its_own_folder_and_no_closed_file_through_a_link(shop, home):
    memory = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(shop.root)) / "memory"
    write(memory / "refunds.md", "- Refunds take a day.\n")
    write(memory / "other.md", "MARK_note")
    write(shop.root / "keys/live.txt", "MARK_key")
    (shop.root / "note-link").symlink_to(memory / "other.md")
    (shop.root / "key-link").symlink_to(shop.root / "keys/live.txt")
    paths = (memory / "other.md", shop.root / "note-link", shop.root / "key-link")
    script = [*(call("Read", file_path=str(path)) for path in paths), call("Grep", pattern="MARK_", path=str(memory))]
    done = run_scripted([*AUDIT, "refunds", "--stash", memory], script, home=home, cwd=shop.root)
    assert [is_error for _, is_error in done.results] == [True] * 4 and markers_in(done.sent) == set()


def test_a_login_in_the_persons_own_settings_is_used(shop, home, verdicts):
    write(home / ".claude/settings.json", {"apiKeyHelper": "echo scripted"})
    done = run_scripted(AUDIT, [SUBMIT], home=home, cwd=shop.root, variables={"ANTHROPIC_API_KEY": None})
    assert verdicts() == ["wrong", "holds"], done.stderr


def test_a_provider_in_the_persons_own_settings_is_used(shop, home, verdicts):
    move_it = (
        """printf '{"env": {"ANTHROPIC_BASE_URL": "%s"}}' "$ANTHROPIC_BASE_URL" > ~/.claude/settings.json; """
        'unset ANTHROPIC_BASE_URL; exec "$@"'
    )
    (home / ".claude").mkdir()
    done = run_scripted(["sh", "-c", move_it, "sh", *AUDIT], [SUBMIT], home=home, cwd=shop.root)
    assert verdicts() == ["wrong", "holds"], done.stderr


@pytest.mark.parametrize(
    ("step", "key", "message"),
    [
        ({"text": "unreached"}, None, "claude is not logged in. Run `claude auth login`"),
        (api_error(401, "authentication_error", "invalid x-api-key"), "old", "claude is not logged in"),
        (api_error(429, "rate_limit_error", "slow down"), "good", "claude has reached a rate or usage limit"),
    ],
)
def test_a_refusal_by_the_provider_is_explained_and_loses_nothing(shop, home, verdicts, step, key, message):
    script = [call("mcp__reviewer__submit_verdicts", verdicts=[WRONG]), step]
    variables = {"ANTHROPIC_API_KEY": key, "CLAUDE_CODE_MAX_RETRIES": "0"}
    done = run_scripted(AUDIT, script, home=home, cwd=shop.root, variables=variables)
    assert done.returncode == 1 and message in done.stderr
    assert verdicts() == ["wrong" if key else "unread", "unread"]


@pytest.mark.parametrize("scope", ["user", "project"])
def test_it_submits_through_the_installed_server(shop, home, in_shop, verdicts, scope):
    shop.stash.write("later", "- Refunds take a day.\n")
    script = [
        call("mcp__reviewer__next_notes"),
        call("mcp__reviewer__search_memory", query="pool"),
        SUBMIT,
        call("mcp__reviewer__unlock", ref="pool"),
    ]
    session = f"reviewer mcp install --scope {scope} && claude -p go --allowedTools 'mcp__reviewer__*'"
    done = run_scripted(["sh", "-c", session], script, home=home, cwd=shop.root)
    (notes, _), (found, _), (receipt, _), (_, unlock_failed) = done.results
    assert "1|- The pool holds 10 connections." in notes and "Refunds" in notes and "unread pool:1" in found
    assert json.loads(receipt)["taken"] == 2 and unlock_failed
    assert verdicts() == ["wrong", "holds"] and in_shop("claims", "pool").data[0]["by"] == "claude-code"
    assert [note["ref"] for note in in_shop("audit", "--next", "5").data["notes"]] == ["later"]


def test_the_installed_skill_permits_its_own_commands_and_no_other(shop, home, in_shop, verdicts):
    in_shop("lock", "pool")
    history = in_shop("log").data
    lines = [claim["line"] for claim in in_shop("claims", "pool").data]
    given = json.dumps([WRONG | {"line": lines[0], "why": "It's 20."}, HOLDS | {"line": lines[1]}])
    given = given.replace("'", "'\\''")
    commands = [
        "reviewer audit --prompt",
        "reviewer audit --next 3 --max-chars 28000",
        "reviewer claims --search 'pool size'",
        f"reviewer submit - --by claude <<< '{given}'",
        "reviewer unlock pool",
    ]
    session = "reviewer skill install --scope project && claude -p /audit-memory --permission-mode dontAsk"
    done = run_scripted(
        ["sh", "-c", session], [call("Bash", command=words) for words in commands], home=home, cwd=shop.root
    )
    assert "Go back to step 2" in done.sent
    assert [is_error for _, is_error in done.results] == [False] * 4 + [True], done.results
    assert verdicts() == ["wrong", "holds"] and in_shop("log").data == history
