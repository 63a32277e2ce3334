"""What `loads` says of each agent, and what else follows that definition."""

import json
import os

import pytest

from tests.loads.conftest import auto_memory, note, write


def rows(at_top, agent, *words):
    return {row["path"]: row for row in at_top("loads", *words) if row["agent"] == agent}


def when(at_top, agent, *words):
    return {path: row["when"] for path, row in rows(at_top, agent, *words).items()}


def test_each_agent_is_given_its_own_files(project, at_top):
    project.commit(
        "Start",
        {
            "AGENTS.md": "Bake daily.\n",
            "GEMINI.md": "@docs/ovens.md\n",
            "docs/ovens.md": "Preheat.\n",
            "till/AGENTS.md": "Count twice.\n",
            "till/AGENTS.override.md": "Count once.\n",
            ".cursor/rules/all.mdc": "---\nalwaysApply: true\n---\nBe brief.\n",
            ".cursor/rules/web.mdc": "---\nglobs: *.{ts,tsx}\nalwaysApply: false\n---\nUse tabs.\n",
            ".github/copilot-instructions.md": "Be kind.\n",
        },
    )
    assert when(at_top, "Codex") == {
        "AGENTS.md": "start",
        "till/AGENTS.override.md": "on demand",
        "till/AGENTS.md": "never",
    }
    assert when(at_top, "Gemini CLI") == {"GEMINI.md": "start", "docs/ovens.md": "start"}
    cursor = rows(at_top, "Cursor")
    assert cursor[".cursor/rules/all.mdc"]["when"] == "start" and "*.{ts,tsx}" in cursor[".cursor/rules/web.mdc"]["why"]
    assert when(at_top, "Copilot")[".github/copilot-instructions.md"] == "start"


def test_a_subfolders_file_shares_the_limit_of_codex_with_those_above(project, at_top, home):
    write(home, {".codex/config.toml": "project_doc_max_bytes = 30\n", ".codex/AGENTS.md": "Mine.\n" * 20})
    project.commit("Start", {"AGENTS.md": "123456789\n" * 2, "till/AGENTS.md": "123456789\n" * 3})
    cuts = {path: row["cut_at_line"] for path, row in rows(at_top, "Codex").items()}
    assert cuts == {"~/.codex/AGENTS.md": None, "AGENTS.md": None, "till/AGENTS.md": 2}


def test_verdicts_are_counted_in_the_text_that_is_given(project, at_top, home, tmp_path):
    project.commit("Start", {"oven.py": "HEAT = 230\n"})
    index = "".join(f"- Oven {number} is heated to 200 degrees.\n" for number in range(205)) + "- [Rye](rye.md)\n"
    write(auto_memory(home, project.root), {"MEMORY.md": index, "rye.md": note("rye", "It proves overnight.")})
    wrong = {"ref": "MEMORY", "verdict": "wrong", "why": "It is 230.", "evidence": [{"path": "oven.py", "line": 1}]}
    (tmp_path / "verdicts.json").write_text(json.dumps([wrong | {"line": 3}, wrong | {"line": 203}]))
    at_top("submit", tmp_path / "verdicts.json")
    main, rye = at_top("loads")
    assert [main[key] for key in ("cut_at_line", "cut_to_line", "claims", "wrong", "unread")] == [201, 206, 200, 1, 199]
    assert main["bytes"] == len(index) and main["tokens"] == -(-index.index("- Oven 200") // 4)
    assert rye["when"] == "never" and "cut off" in rye["why"]
    assert "█ 206 of 200 lines" in (text := at_top("loads", as_json=False)) and "cut at line 201" in text


def test_a_folder_that_claude_code_does_not_look_in_is_not_loaded_until_something_leads_there(project, at_top):
    project.commit("Start", {".claude/memory/MEMORY.md": "- [Rye](rye.md)\n", ".claude/memory/rye.md": "Proves.\n"})
    for files, expected in [
        ({}, "never"),
        ({"CLAUDE.md": "Your notes are in .claude/memory.\n"}, "on demand"),
        ({"CLAUDE.md": "@.claude/memory/MEMORY.md\n"}, "start"),
        ({"CLAUDE.md": None, ".claude/settings.json": '{"autoMemoryDirectory": ".claude/memory"}'}, "start"),
    ]:
        project.write(files)
        assert when(at_top, "Claude Code")[".claude/memory/MEMORY.md"] == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_odd_files_and_settings_do_not_stop_it(project, at_top, encoding):
    imports = "@a.md @pipe.md @loop.md @docs @" + "x" * 5000 + ".md\r\n"
    project.commit("Start", {"a.md": "@CLAUDE.md\n", ".claude/settings.json": '{"claudeMdExcludes": ["/[", 3]}'})
    write(project.root, {"CLAUDE.md": imports.encode(encoding), ".codex/config.toml": "= broken", "docs/b.md": ""})
    os.mkfifo(project.root / "pipe.md")
    (project.root / "loop.md").symlink_to("loop.md")
    (project.root / ".claude/rules").symlink_to(".")
    assert when(at_top, "Claude Code") == {"CLAUDE.md": "start", "a.md": "start"}
    assert at_top("check")["findings"] == []


def test_the_audit_begins_with_what_is_loaded_at_the_start(project, at_top):
    rules = {".claude/rules/a.md": "---\npaths: web/**\n---\nUse tabs.\n", ".claude/rules/z.md": "Be brief.\n"}
    project.commit("Start", rules | {"CLAUDE.md": "Bake daily, as in @zest.md\n", "zest.md": "Grate it fine.\n"})
    order = [work["ref"] for work in at_top("audit", "--next", "4")["notes"]]
    assert order == [".claude/rules/z.md", "CLAUDE.md", "zest.md", ".claude/rules/a.md"]
