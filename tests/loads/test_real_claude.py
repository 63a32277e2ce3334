"""`loads` is held against what the real Claude Code sends, file by file and to the line.

In each file, every `¤` becomes a word that names the file and its line.
"""

import json
import os
import re
from pathlib import Path

import pytest

from tests.loads.conftest import auto_memory, note, write
from tests.support.projects import Project
from tests.support.scripted_claude import call, run_scripted

_WARNING = re.compile(r"WARNING: MEMORY\.md is .*?\"\)")  # it quotes the first line that is cut off


@pytest.fixture
def project(home):
    """It lies in the home, as most do."""
    return Project(home / "work" / "bakery")


class Layout:
    def __init__(self, project, home, at_top):
        self.root, self.home, self.at_top = project.root, home, at_top
        self.marks = {}  # the file and the line of each

    def write(self, files, folder=None):
        for path, text in files.items():
            file = Path(os.path.normpath((folder or self.root) / path))
            lines = [
                line.replace("¤", self._mark(file, number, line)) for number, line in enumerate(text.split("\n"), 1)
            ]
            write(file.parent, {file.name: "\n".join(lines)})

    def _mark(self, file, number, line):
        mark = f"Q{len(self.marks)}Q"
        if "¤" in line:
            self.marks[mark] = (file, number)
        return mark

    def listed(self, when, *agents):
        """Return each marked line that `loads` says these agents are given at that time."""
        rows = [row for row in self.at_top("loads") if row["agent"] in agents and row["when"] == when]
        cuts = {(self.root / os.path.expanduser(row["path"])).resolve(): row["cut_at_line"] for row in rows}
        assert len(cuts) == len(rows)
        return {(file, line) for file, line in self.marks.values() if file in cuts and line < (cuts[file] or 10**6)}

    def sent(self, *arguments, reading=()):
        """Return the marked lines of the first request, and those that reading these files adds."""
        script = [call("Read", file_path=str(self.root / path)) for path in reading]
        done = run_scripted(["claude", "-p", "go", *arguments], script, home=self.home, cwd=self.root)
        requests = [_WARNING.sub("", json.dumps(request)) for request in done.requests if request.get("tools")]
        first, last = (
            {self.marks[mark] for mark in re.findall(r"Q\d+Q", text)} for text in (requests[0], requests[-1])
        )
        return first, last - first


@pytest.fixture
def layout(project, home, at_top):
    return Layout(project, home, at_top)


def entries(count, filler=""):
    return "".join(f"- ¤ {filler}\n" for _ in range(count))


def test_claude_md_with_imports_rules_and_an_index_of_too_many_lines(layout, home):
    imports = (
        "¤ @docs/hop1.md, **@docs/bold.md** and @docs/part.md#top\n\n> @docs/two\\ words.md\n\n- @shop.json\n\n"
        "(@no/brackets.md) `@no/code.md` @no/comma.txt, @no/rule.mdc @../outside.md\n\n<!-- @no/comment.md -->\n\n"
        "    @no/indented.md\n\n~~~\n@no/fence.md\n~~~\n"
    )
    plain = """docs/bold.md docs/part.md shop.json no/brackets.md no/code.md no/comma.txt no/rule.mdc no/comment.md
        no/indented.md no/fence.md ../outside.md ../CLAUDE.md AGENTS.md CLAUDE.local.md docs/eager.md till/CLAUDE.md
        till/AGENTS.md till/.claude/rules/cash.md .claude/rules/deep/er.md .claude/rules/odd.mdc .claude/rules/skip.md
        .claude/memory/MEMORY.md"""
    layout.write(dict.fromkeys([*plain.split(), "docs/two words.md"], "¤\n"))
    layout.write({f"docs/hop{number}.md": f"¤ @hop{number + 1}.md\n" for number in range(1, 7)})
    layout.write(
        {
            "CLAUDE.md": imports,
            ".claude/CLAUDE.md": "¤ @docs/part.md @../CLAUDE.md\n",
            ".claude/rules/all.md": '---\npaths: "**"\n---\n¤\n',
            ".claude/rules/till.md": "---\npaths:\n  - till/**\n---\n¤ @../../docs/eager.md\n",
            ".claude/settings.json": '{"claudeMdExcludes": ["**/skip.md"]}',
            "till/main.py": "pass\n",
        }
    )
    layout.write({".claude/CLAUDE.md": "¤ @~/mine.md\n", "mine.md": "¤\n", ".claude/rules/tone.md": "¤\n"}, home)
    index = (
        f"---\nname: index\n---\n\n<!-- two\nlines -->\n\n¤\n\n<!-- one -->\n\n\n- ¤\n  <!-- kept -->\n{entries(230)}"
    )
    layout.write({"MEMORY.md": index, "rye.md": note("rye", "¤")}, auto_memory(home, layout.root))
    at_start, later = layout.sent(reading=["till/main.py"])
    assert layout.listed("start", "Claude Code") == at_start and len(at_start) > 200
    assert layout.listed("on demand", "Claude Code") == later and len(later) == 3


def test_agents_md_alone_and_a_moved_index_of_too_many_characters(layout, home):
    plain = ["../AGENTS.md", ".claude/AGENTS.md", "AGENTS.override.md", "docs/ovens.md", "shared/rule.md"]
    layout.write(dict.fromkeys([*plain, "till/AGENTS.md", "site/AGENTS.md", "site/CLAUDE.md"], "¤\n"))
    layout.write({"AGENTS.md": "¤ @docs/ovens.md\n", "till/a": "pass\n", "site/a": "pass\n"})
    (layout.root / ".claude/rules").symlink_to("../shared")
    layout.write({".claude/CLAUDE.md": "¤\n", ".claude/settings.json": '{"autoMemoryDirectory": "~/notes"}'}, home)
    layout.write({"MEMORY.md": entries(150, "빵🥖" * 70).replace("\n", "\r\n")}, home / "notes")
    layout.write({"MEMORY.md": "¤\n"}, auto_memory(home, layout.root))
    at_start, later = layout.sent(reading=["till/a", "site/a"])
    assert layout.listed("start", "Claude Code") == at_start and 100 < len(at_start) < 150
    assert layout.listed("on demand", "Claude Code") == later and len(later) == 2


@pytest.mark.parametrize("subagent", ["baker", "taster", "driver"])
def test_subagents_with_a_linked_claude_md(layout, home, subagent):
    layout.write({"AGENTS.md": "¤\n"})
    (layout.root / "CLAUDE.md").symlink_to("AGENTS.md")
    for name, memory in (("baker", "memory: project\n"), ("taster", "memory: local\n"), ("driver", "")):
        layout.write({f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: Helps\n{memory}---\nHelp.\n"})
        layout.write({f".claude/agent-memory/{name}/MEMORY.md": entries(210)})
    layout.write({".claude/agent-memory-local/taster/MEMORY.md": entries(120, "x" * 240)})
    at_start, _ = layout.sent("--agent", subagent)
    assert layout.listed("start", "Claude Code", f"Claude Code: {subagent}") == at_start
    assert (len(at_start) > 90) == (subagent != "driver")
