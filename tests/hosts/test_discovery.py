import json
import re

from click.testing import CliRunner

from reviewer.cli.main import cli
from reviewer.hosts.discovery import find_akm_stash, find_candidates, find_project_stashes


def test_the_akm_stash_is_found_as_each_version_finds_it(home):
    for name in ("akm", "eight", "nine/notes", "named", ".config/akm"):
        (home / name).mkdir(parents=True)
    config = home / ".config/akm/config.json"
    assert find_akm_stash({}, home) == home / "akm"
    config.write_text(json.dumps({"stashDir": "~/eight"}))
    assert find_akm_stash({}, home) == home / "eight"
    bundle = {"path": str(home / "nine"), "components": {"main": {"root": "notes"}}}
    config.write_text(json.dumps({"defaultBundle": "mine", "bundles": {"mine": bundle}}))
    assert find_akm_stash({}, home) == home / "nine/notes"
    for variable in ("AKM_STASH_DIR", "AKM_BUNDLE_DIR"):
        assert find_akm_stash({variable: str(home / "named")}, home) == home / "named"
    config.write_text("{broken")
    assert find_akm_stash({}, home) == home / "akm"


def test_the_chooser_lists_project_memories_and_subagent_stores(home):
    folders = [".claude/projects/-src-app/memory", ".claude/agent-memory/dev", "app/.claude/agent-memory/qa"]
    for folder in (*folders, ".claude/projects/empty/memory"):
        (home / folder).mkdir(parents=True)
    for folder in folders:
        (home / folder / "MEMORY.md").write_text("- [A](a.md) — a\n")
    found = {candidate.path.relative_to(home).as_posix() for candidate in find_candidates({}, home, home / "app")}
    assert found == {folders[0], ".claude/agent-memory", "app/.claude/agent-memory"}


def test_akms_config_may_hold_comments_and_lie_anywhere(home):
    (home / "a//b").mkdir(parents=True)
    (home / "own.json").write_text('// mine\n{"stashDir": /* here */ "~/a//b"} // end')
    assert find_akm_stash({"AKM_CONFIG_FILE": str(home / "own.json")}, home) == home / "a/b"


def lay(home, *paths):
    for path in paths:
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text("- [A](a.md) — a\n")


def own(home, here):
    found = find_project_stashes({}, home, home / here)
    assert found == [candidate.path for candidate in find_candidates({}, home, home / here)][: len(found)]
    return [path.relative_to(home).as_posix() for path in found]


def test_a_projects_memory_comes_first_from_any_of_its_folders_and_worktrees(home):
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(home / "my.app"))
    auto = f".claude/projects/{slug}/memory"
    lay(home, "akm/memories/a.md", ".claude/projects/-a/memory/MEMORY.md", f"{auto}/MEMORY.md", "tree/src/x.py")
    lay(home, "my.app/.git/worktrees/tree/HEAD", "my.app/.serena/memories/a.md", "my.app/src/x.py")
    (home / "tree/.git").write_text(f"gitdir: {home}/my.app/.git/worktrees/tree\n")
    assert own(home, "my.app/src") == [auto, "my.app/.serena/memories"]
    assert own(home, "tree/src") == [auto]


def test_the_nearest_setting_of_auto_memory_directory_wins(home):
    lay(home, "app/.git/HEAD", "app/.claude/x", ".claude/x", "one/MEMORY.md", "two/MEMORY.md")
    (home / ".claude/settings.json").write_text('{"autoMemoryDirectory": "~/one"}')
    (home / "app/.claude/settings.json").write_text("{broken")
    assert own(home, "app") == ["one"]
    (home / "app/.claude/settings.local.json").write_text(json.dumps({"autoMemoryDirectory": str(home / "two")}))
    assert own(home, "app") == ["two"]


def test_a_repositorys_own_pages_are_never_offered_but_a_folder_of_notes_is(home):
    lay(home, "app/.git/HEAD", "app/CHANGELOG.md", "app/blog/post.md", "app/memory/MEMORY.md", "notes/a.md")
    lay(home, "download/README.md", "download/MEMORY.md")
    for here in ("app", "app/blog"):
        assert [candidate.path for candidate in find_candidates({}, home, home / here)] == [home / "app/memory"]
    assert find_candidates({}, home, home / "download") == []
    assert [candidate.path for candidate in find_candidates({}, home, home / "notes")] == [home / "notes"]


def test_a_command_takes_the_projects_memory_where_there_is_only_one(home, monkeypatch):
    lay(home, "app/.git/HEAD", "app/.serena/memories/a.md")
    monkeypatch.chdir(home / "app")
    assert json.loads(CliRunner().invoke(cli, ["list", "--json"]).stdout)[0]["ref"] == "a"
    lay(home, "app/memory-bank/projectbrief.md")
    result = CliRunner().invoke(cli, ["list"])
    assert (result.exit_code, "memory-bank" in result.stderr) == (2, True)


def test_newer_homes_of_codex_letta_and_gemini_are_found(tmp_path):
    home, moved = tmp_path / "home", tmp_path / "moved"
    folders = [
        home / ".codex/memories_v2",
        home / ".letta/lc-local-backend/memfs/1/memory",
        moved / ".gemini/tmp/a/memory",
    ]
    for folder in folders:
        folder.mkdir(parents=True)
        (folder / "MEMORY.md").write_text("Fact.\n")
    assert [found.path for found in find_candidates({"GEMINI_CLI_HOME": str(moved)}, home, home)] == folders
