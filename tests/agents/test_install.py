"""`mcp install`, `skill install` and their `remove`: each changes only what is ours."""

import json
import re
import shlex
import tomllib

import pytest
import yaml
from click.testing import CliRunner

from reviewer.cli.main import cli
from tests.agents.conftest import WRONG


@pytest.fixture
def change(shop, monkeypatch):
    monkeypatch.chdir(shop.root / "src")
    monkeypatch.delenv("CODEX_HOME", raising=False)

    def run_it(*words, status=0):
        result = CliRunner().invoke(cli, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run_it


def parsed(path):
    data = path.read_bytes()
    return tomllib.loads(data.decode()) if path.suffix == ".toml" else json.loads(data)


@pytest.mark.parametrize(
    ("agent", "user_file", "project_file", "key"),
    [
        ("claude", ".claude.json", ".mcp.json", "mcpServers"),
        ("codex", ".codex/config.toml", ".codex/config.toml", "mcp_servers"),
        ("cursor", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
        ("gemini", ".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
        ("opencode", ".config/opencode/opencode.json", "opencode.json", "mcp"),
    ],
)
def test_the_server_is_installed_and_removed_for_each_agent(change, shop, home, agent, user_file, project_file, key):
    for scope, path in (("project", shop.root / project_file), ("user", home / user_file)):
        options = ("--agent", agent, "--scope", scope)
        assert '"mcp"' in change("mcp", "install", *options, "--dry-run") and not path.exists()
        change("mcp", "install", *options)
        entry = parsed(path)[key]["reviewer"]
        words = entry["command"] if agent == "opencode" else [entry["command"], *entry["args"]]
        assert words[-1] == "mcp" and (words == ["reviewer", "mcp"]) == (scope == "project")
        assert "Nothing to change" in change("mcp", "install", *options)
        change("mcp", "remove", *options)
        assert not path.exists() and "Nothing to change" in change("mcp", "remove", *options)


@pytest.mark.parametrize(
    ("agent", "name", "before"),
    [
        (
            "claude",
            ".mcp.json",
            b'{\n  "a": 1.50,\n  "mcpServers": {\n    "db": {"command": "db", "args": [ ]}\n  }\n}\n',
        ),
        ("claude", ".mcp.json", b'\xef\xbb\xbf{\r\n\t"name": "caf\xc3\xa9 \\u00e9"\r\n}'),
        ("claude", ".mcp.json", b'{"mcpServers":{"db":{"command":"db"}},"z":{"reviewer":1}}'),
        ("claude", ".mcp.json", '{\n  "a": 1\n}\n'.encode("utf-16")),
        ("codex", ".codex/config.toml", b'model = "x"  # mine\n\n[mcp_servers.db]\ncommand = "db"\n\n[tui]\na = 1\n'),
        ("codex", ".codex/config.toml", b"# Only a comment\r\n"),
    ],
)
def test_removing_gives_back_the_file_byte_for_byte(change, shop, agent, name, before):
    path = shop.root / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(before)
    change("mcp", "install", "--agent", agent, "--scope", "project")
    assert "reviewer" in parsed(path)["mcp_servers" if agent == "codex" else "mcpServers"]
    assert b"\r\n" not in before or not re.search(rb"(?<!\r)\n", path.read_bytes())
    change("mcp", "remove", "--agent", agent, "--scope", "project")
    assert path.read_bytes() == before


def test_what_the_person_added_in_and_after_our_table_is_kept(change, home, shop):
    path = home / ".codex/config.toml"
    path.parent.mkdir()
    rest = "\n# My colours\n[tui]\na = 1\n"
    ours = '[mcp_servers.reviewer]\ncommand = "/old/reviewer"\nargs = ["mcp"]\n\n[mcp_servers.reviewer.env]\nA = "1"\n'
    path.write_text(ours + rest)
    change("mcp", "install", "--agent", "codex", "--stash", str(shop.stash.root))
    entry = parsed(path)["mcp_servers"]["reviewer"]
    assert entry["env"] == {"A": "1"} and entry["args"][-2:] == ["--stash", shop.stash.root.as_posix()]
    change("mcp", "remove", "--agent", "codex")
    assert path.read_text() == rest


def test_servers_in_an_inline_table_are_kept(change, home):
    path = home / ".codex/config.toml"
    path.parent.mkdir()
    path.write_text('mcp_servers = { db = { command = "db" } }\n')
    change("mcp", "install", "--agent", "codex")
    assert list(parsed(path)["mcp_servers"]) == ["db", "reviewer"]
    change("mcp", "remove", "--agent", "codex")
    assert parsed(path) == {"mcp_servers": {"db": {"command": "db"}}}


@pytest.mark.parametrize(
    ("agent", "name", "text", "cause"),
    [
        ("gemini", ".gemini/settings.json", '{\n  // mine\n  "a": 1\n}', "not plain JSON"),
        ("claude", ".claude.json", "[]", "does not hold `mcpServers`"),
        ("claude", ".claude.json", '{"mcpServers": {"reviewer": {"command": "pr-reviewer"}}}', "another server"),
        ("codex", ".codex/config.toml", "model = ", "not valid TOML"),
    ],
)
def test_a_file_that_is_not_plain_is_left_alone(change, home, agent, name, text, cause):
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).write_text(text)
    for verb in ("install", "remove"):
        message = change("mcp", verb, "--agent", agent, status=1)
        assert cause in message and "by hand" in message and (home / name).read_text() == text


def test_the_change_shows_no_key_of_another_server(change, home):
    token = "ghp_" + "a1B2c3" * 6
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"git": {"env": {"TOKEN": token}}}}, indent=2))
    assert token not in change("mcp", "install") and token in (home / ".claude.json").read_text()


def test_moved_folders_are_followed(change, tmp_path, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "moved"))
    change("mcp", "install")
    change("skill", "install")
    change("mcp", "install", "--agent", "codex")
    assert {path.name for path in (tmp_path / "moved").iterdir()} == {".claude.json", "skills", "config.toml"}


def test_the_persons_link_is_followed_but_none_out_of_a_project(change, shop, home):
    (home / "dotfile.json").write_text('{"a": 1}')
    for link in (home / ".claude.json", shop.root / ".mcp.json"):
        link.symlink_to(home / "dotfile.json")
    assert "leads it out of the project" in change("mcp", "install", "--scope", "project", status=1)
    change("mcp", "install")
    assert (home / ".claude.json").is_symlink() and "mcpServers" in parsed(home / "dotfile.json")


@pytest.mark.parametrize(("agent", "folder"), [("claude", ".claude/skills"), ("codex", ".agents/skills")])
def test_every_command_of_the_skill_works(change, shop, verdicts, monkeypatch, agent, folder):
    change("skill", "install", "--agent", agent, "--scope", "project", "--stash", str(shop.stash.root))
    path = shop.root / folder / "audit-memory/SKILL.md"
    header = yaml.safe_load(path.read_text().split("---")[1])
    assert header["name"] == path.parent.name and len(header["description"]) <= 1024
    assert str(shop.root) not in path.read_text()

    monkeypatch.chdir(shop.root)
    commands = re.findall(r"```sh\n\s*reviewer (.*?)(?: <<< .*)?\n", path.read_text())
    assert len(commands) == 4
    for command in commands:
        result = CliRunner().invoke(cli, shlex.split(command), input=json.dumps([WRONG]), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert verdicts() == ["wrong", "unread"]

    change("skill", "remove", "--agent", agent, "--scope", "project")
    assert not path.parent.exists()


def test_a_skill_of_the_persons_own_is_left_alone(change, home):
    path = home / ".claude/skills/audit-memory/SKILL.md"
    path.parent.mkdir(parents=True)
    path.write_text("Mine.\n")
    for verb in ("install", "remove"):
        assert "not written by reviewer" in change("skill", verb, status=1)
    assert path.read_text() == "Mine.\n"
