import json

from reviewer.hosts.discovery import find_akm_stash, find_candidates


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
    found = {each.path.relative_to(home).as_posix() for each in find_candidates({}, home, home / "app")}
    assert found == {folders[0], ".claude/agent-memory", "app/.claude/agent-memory"}
