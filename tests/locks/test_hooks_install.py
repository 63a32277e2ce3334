import json

import pytest
from click.testing import CliRunner

from reviewer.cli.main import cli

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
