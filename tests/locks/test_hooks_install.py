import json
import subprocess

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli
from reviewer.hosts.claude_code.settings import SettingsFile
from tests.support.stashes import SECRET

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
SETTINGS = [
    '{\n  "model": "opus",\n  "permissions": {"deny": ["Read(.env)", "Read(é)"]}\n}\n',
    '\ufeff{\r\n\t"limit": 1.50\r\n}',
    '{"model":"opus"}',
    "{}\n",
    json.dumps({"hooks": {"PreToolUse": [THEIRS], "Stop": []}, "model": "opus"}, indent=4),
]


def hooks(*words, status=0):
    result = CliRunner().invoke(cli, ["hooks", *words], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


@pytest.mark.parametrize("text", SETTINGS)
def test_install_shows_the_change_and_remove_gives_back_the_same_bytes(settings, text):
    settings.write_bytes(text.encode())
    assert '"matcher": "Write|Edit' in hooks("install", "--dry-run") and settings.read_bytes() == text.encode()
    hooks("install")
    before, after = json.loads(text.encode()), json.loads(settings.read_bytes())
    assert before | {"hooks": None} == after | {"hooks": None}
    for name in ("PreToolUse", "PostToolUse"):
        assert after["hooks"][name][-1]["hooks"][0]["command"].endswith("reviewer hook")
    assert "Nothing to change" in hooks("install")
    hooks("remove")
    assert settings.read_bytes() == text.encode()


def test_each_scope_has_its_file_and_a_linked_file_stays_a_link(settings, tmp_path, monkeypatch):
    (tmp_path / "app/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "app/.git")
    (tmp_path / "dotfile.json").write_text("{}")
    settings.symlink_to(tmp_path / "dotfile.json")
    assert "Nothing to change" in hooks("remove", "--scope", "local")
    for scope in ("user", "project", "local"):
        hooks("install", "--scope", scope)
    assert settings.is_symlink() and "reviewer hook" in (tmp_path / "dotfile.json").read_text()
    assert '"reviewer hook"' in (tmp_path / "app/.claude/settings.json").read_text()
    assert {file.name for file in (tmp_path / "app/.claude").iterdir()} == {"settings.json", "settings.local.json"}


@pytest.mark.parametrize("text", ["{,", "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {"a": 1}}}'])
def test_settings_that_cannot_be_read_are_named_and_left(settings, text):
    settings.write_text(text)
    assert str(settings) in hooks("install", status=1) and settings.read_text() == text


def handler_settings(**handler):
    return json.dumps({"hooks": {"PreToolUse": [{"matcher": "Write", "hooks": [{"type": "command", **handler}]}]}})


@pytest.mark.parametrize("command", ["./lint && reviewer hook", "./lint;/bin/reviewer hook", "uv run reviewer hook"])
def test_a_command_of_the_persons_own_that_calls_the_hook_stays(settings, command):
    settings.write_text(text := handler_settings(command=command))
    hooks("install")
    assert command in hooks("remove") and json.loads(settings.read_text()) == json.loads(text)


@pytest.mark.parametrize(
    "handler",
    [
        {"command": "'/my tools/reviewer' hook"},
        {"command": "/opt/python3.12 -P -m reviewer hook"},
        {"command": "C:\\My Tools\\reviewer.exe", "args": ["hook"]},
    ],
)
def test_each_form_of_our_own_command_is_removed(settings, handler):
    settings.write_text(handler_settings(**handler))
    hooks("remove")
    assert json.loads(settings.read_text()) == {}


def test_where_the_shell_is_unknown_the_hook_is_a_program_with_arguments(settings):
    wanted = SettingsFile(settings).with_hook(["C:/My Tools/reviewer.exe", "hook"], without_shell=True)
    handler = json.loads(wanted)["hooks"]["PreToolUse"][0]["hooks"][0]
    assert (handler["command"], handler["args"]) == ("C:/My Tools/reviewer.exe", ["hook"])


def test_it_does_not_claim_to_hold_where_any_scope_turns_hooks_off(settings, tmp_path, monkeypatch):
    (local := tmp_path / "app/.claude/settings.local.json").parent.mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "app")
    local.write_text('{"disableAllHooks": true}')
    said = hooks("install")
    assert f"{local} sets `disableAllHooks`" in said and "It holds" not in said
    settings.write_text('{"disableAllHooks": true}')
    local.write_text('{"disableAllHooks": false}')
    assert "It holds" in hooks("install")


def test_local_settings_are_kept_out_of_git(settings, tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", tmp_path / "app"], check=True)
    monkeypatch.chdir(tmp_path / "app")
    assert "info/exclude" in hooks("install", "--scope", "local")
    assert subprocess.run(["git", "status", "--porcelain"], capture_output=True, check=True).stdout == b""
    assert "info/exclude" not in hooks("install", "--scope", "local")


def test_a_key_beside_the_change_is_masked_in_the_diff_and_kept_in_the_file(settings):
    settings.write_text(json.dumps({"env": {"API_TOKEN": SECRET}}, indent=2))
    shown = hooks("install")
    assert ("API_TOKEN" in shown, SECRET in shown, SECRET in settings.read_text()) == (True, False, True)
