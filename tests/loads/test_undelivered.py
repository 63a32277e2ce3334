"""What never reaches an agent is found, its fix makes it arrive, and undo takes the fix back."""

import pytest

from tests.loads.conftest import auto_memory, note, write

RULES = [
    "Weigh flour in grams.",
    "Name an oven after its street.",
    "Ask before you change a recipe.",
    "Round prices to five cents.",
    "Keep the rota in one file.",
]


def listed(lines):
    return "".join(f"- {line}\n" for line in lines)


def problems(at_top, *words):
    result = at_top("check", *words)
    return [problem for problem in result["findings"] + result["warnings"] if problem["kind"] != "unseen_changes"]


def kinds(at_top, *words):
    return [(problem["kind"], problem["ref"]) for problem in problems(at_top, *words)]


def accept(at_top, *words):
    (proposal,) = at_top("proposals", *words)
    at_top("accept", proposal["id"], "--force", *words)


def when(at_top, agent, *words):
    return {row["path"]: row["when"] for row in at_top("loads", *words) if row["agent"] == agent}


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {
        file: file.read_bytes() for file in files if not any(p.startswith((".git", ".reviewer")) for p in file.parts)
    }


@pytest.mark.parametrize(
    ("importer", "written", "file", "mended"),
    [
        (".claude/CLAUDE.md", "@handbook/ovens.md", "handbook/ovens.md", "@../handbook/ovens.md"),
        ("CLAUDE.md", "Read @ovens.md, always.", "shop/docs/ovens.md", "Read @shop/docs/ovens.md, always."),
        (".claude/rules/heat.md", "# Heat: @ovens.json", "ovens.json", "# Heat: @../../ovens.json"),
    ],
)
def test_an_import_that_leads_nowhere_is_led_to_its_file(project, at_top, importer, written, file, mended):
    harmless = "Ask @maria about @bakery/ui, `@gone.md`, @~/mine.md and @private.md.\n\n```\n@gone.md\n```\n"
    project.commit("Start", {importer: f"{written}\n\n{harmless}", file: "Preheat.\n", ".gitignore": "private.md\n"})
    assert kinds(at_top) == [("dead_import", importer)] and file not in when(at_top, "Claude Code")
    accept(at_top)
    assert (project.root / importer).read_text() == f"{mended}\n\n{harmless}"
    assert kinds(at_top) == [] and when(at_top, "Claude Code")[file] == "start"


def test_an_import_of_a_deleted_file_is_named_and_no_edit_is_guessed(project, at_top):
    project.commit("Start", {"CLAUDE.md": "Bake daily.\n\nAlso follow @ovens.md\n"})
    before = contents(project.root)
    assert "ovens.md" in problems(at_top)[0]["message"] and at_top("proposals")[0]["kind"] == "keep"
    accept(at_top)
    assert kinds(at_top) == [] and contents(project.root) == before


@pytest.mark.parametrize(
    ("agent", "wrong", "right", "header"),
    [
        ("Cursor", ".cursor/rules/shop/tills.md", ".cursor/rules/shop/tills.mdc", "alwaysApply: true"),
        ("Claude Code", ".claude/rules/tills.mdc", ".claude/rules/tills.md", "description: Tills"),
        ("Copilot", ".github/instructions/tills.md", ".github/instructions/tills.instructions.md", 'applyTo: "**"'),
    ],
)
def test_a_rule_with_the_wrong_ending_is_renamed(project, at_top, agent, wrong, right, header):
    readme = f"{wrong.rpartition('/')[0]}/README.md"
    project.commit("Start", {wrong: f"---\n{header}\n---\n\nCount the till at six.\n", readme: "Our rules.\n"})
    before = contents(project.root)
    assert kinds(at_top) == [("ignored_rule", wrong)] and when(at_top, agent)[wrong] == "never"
    accept(at_top)
    assert kinds(at_top) == [] and when(at_top, agent)[right] == "start" and not (project.root / wrong).exists()
    at_top("undo")
    assert contents(project.root) == before


def test_a_rule_that_has_a_twin_with_the_right_ending_is_left_alone(project, at_top):
    project.commit("Start", {".cursor/rules/tills.md": "Count at six.\n", ".cursor/rules/tills.mdc": "Count at six.\n"})
    assert kinds(at_top) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_past_the_limit_of_codex_moves_behind_a_pointer(project, at_top, newline):
    ovens = listed(f"Der Ofen Nr. {number} heißt Süd-{number}." for number in range(30))
    text = f"# Bakery\n\n## Ovens\n\n{ovens}\n## Closing\n\n```sh\nlock up\n```\n".replace("\n", newline)
    project.commit("Start", {"AGENTS.md": text, ".codex/config.toml": "project_doc_max_bytes = 700\n"})
    before = contents(project.root)
    (row,) = (row for row in at_top("loads") if row["agent"] == "Codex")
    assert row["cut_at_line"] == text.encode()[:700].count(b"\n") + 1 and row["tokens"] == 175
    assert kinds(at_top) == [("over_budget", "AGENTS.md")]
    accept(at_top)
    kept, moved = ((project.root / name).read_bytes().decode() for name in ("AGENTS.md", "AGENTS-continued.md"))
    assert len(kept.encode()) <= 700 and "Closing" in kept and moved.startswith(f"## Ovens{newline}")
    assert set(text.split(newline)) <= set((kept + moved).split(newline))
    assert kinds(at_top) == [] and when(at_top, "Claude Code")["AGENTS-continued.md"] == "start"
    at_top("undo")
    assert contents(project.root) == before


def test_check_notices_a_new_limit(project, at_top):
    project.commit("Start", {"AGENTS.md": listed(RULES), ".codex/config.toml": "\n"})
    assert kinds(at_top) == []
    project.write({".codex/config.toml": "project_doc_max_bytes = 50\n"})
    assert kinds(at_top) == [("over_budget", "AGENTS.md")]


def test_the_middle_that_openclaw_leaves_out_moves_where_it_searches(tmp_path, at_top):
    root, lines = tmp_path / "desk", [f"Crate {number} went out on barge {number * 7}." for number in range(700)]
    write(root, {"AGENTS.md": "Be brief.\n", "MEMORY.md": listed(lines), "memory/2026-03-02.md": "- Rain.\n"})
    row = next(row for row in at_top("loads", "--stash", root) if row["ref"] == "MEMORY")
    assert (row["agent"], row["cut_at_line"]) == ("OpenClaw", listed(lines)[:14_000].count("\n") + 1)
    assert kinds(at_top, "--stash", root) == [("over_budget", "MEMORY")]
    accept(at_top, "--stash", root)
    kept, moved = ((root / name).read_text() for name in ("MEMORY.md", "memory/MEMORY-continued.md"))
    assert all((line in kept) != (line in moved) for line in lines) and lines[-1] in kept
    assert kinds(at_top, "--stash", root) == []


def mirrored(claude, agents):
    return {
        "CLAUDE.md": f"# CLAUDE.md\n\nRules for Claude Code.\n\n{listed(claude)}",
        "AGENTS.md": f"# AGENTS.md\n\nRules for Codex.\n\n{listed(agents)}",
    }


@pytest.mark.parametrize(
    ("claude", "agents", "settled"),
    [
        (RULES, [*RULES, "Never sell old cream."], [*RULES, "Never sell old cream."]),
        (RULES[:4], RULES, RULES[:4]),
        (["Wash up.", *RULES], [*RULES, "Lock up."], ["Wash up.", *RULES, "Lock up."]),
    ],
    ids=["added to one", "cut from one", "both changed"],
)
def test_mirrors_get_each_others_changes_and_keep_their_own_names(project, at_top, claude, agents, settled):
    project.commit("Start", mirrored(RULES, RULES))
    assert kinds(at_top) == []
    project.commit("Change", mirrored(claude, agents))
    assert [kind for kind, _ in kinds(at_top)] == ["mirrors_differ"]
    accept(at_top)
    assert {name: (project.root / name).read_text() for name in mirrored([], [])} == mirrored(settled, settled)
    assert kinds(at_top) == []


def test_files_that_were_never_the_same_are_no_mirrors(project, at_top):
    project.commit("Start", mirrored([*RULES, "Use the planning mode."], RULES))
    assert kinds(at_top) == []


def store(name, text):
    return {"MEMORY.md": f"- [{name}]({name}.md) — the {name}\n", f"{name}.md": note(name, text)}


def test_the_notes_of_a_store_in_a_subfolder_are_taken_in(project, at_top):
    own, stray = (project.root / folder / ".claude/agent-memory-local/baker" for folder in ("", "apps/till"))
    write(own, store("yeast", "Yeast keeps for a week."))
    project.commit("Start", {"apps/till/main.py": "", ".gitignore": "agent-memory-local/\n"})
    assert kinds(at_top) == []
    write(stray, store("drawer", "The drawer sticks.") | {"yeast.md": note("dry", "Dry yeast needs warm water.")})
    before = contents(project.root)
    assert "apps/till" in problems(at_top)[0]["message"]
    accept(at_top)
    assert "— the drawer" in (own / "MEMORY.md").read_text() and "a week" in (own / "yeast.md").read_text()
    assert "warm water" in (own / "yeast-2.md").read_text() and kinds(at_top) == []
    at_top("undo")
    assert contents(project.root) == before


def test_a_subfolder_with_agents_of_its_own_is_no_stray(project, at_top):
    write(project.root / ".claude/agent-memory/baker", store("yeast", "Yeast keeps for a week."))
    write(project.root / "site/.claude/agent-memory/baker", store("fonts", "Menus are set in a serif."))
    project.commit("Start", {"site/.claude/agents/baker.md": "Bake pages.\n"})
    assert kinds(at_top) == []


@pytest.mark.parametrize("started_in", [".claude/worktrees/rye", "apps/till"])
def test_the_memory_of_a_worktree_or_subfolder_is_taken_in(project, at_top, home, started_in):
    project.commit("Start", {"apps/till/main.py": ""})
    own = auto_memory(home, project.root)
    write(own, store("yeast", "Yeast keeps for a week."))
    write(auto_memory(home, f"{project.root}-old"), store("coal", "The first oven burnt coal."))
    assert kinds(at_top) == []
    write(auto_memory(home, project.root / started_in), store("rye", "Rye proves overnight."))
    assert kinds(at_top) == [("stray_store", "MEMORY")]
    accept(at_top)
    assert [row["when"] for row in at_top("loads") if row["ref"] == "rye"] == ["on demand"]
    assert kinds(at_top) == []


def test_a_store_whose_folder_is_gone_says_so_itself(at_top, home, tmp_path):
    write(root := auto_memory(home, tmp_path / "sold"), store("coal", "The first oven burnt coal."))
    assert kinds(at_top, "--stash", root) == [("stray_store", "MEMORY")]


@pytest.mark.parametrize(
    "row", ["`{}.md` | bread\n", "| bread | {}.md |\n", "- {}.md: bread\n"], ids=["no edges", "table", "list"]
)
def test_a_bare_name_among_notes_is_a_dead_line(project, at_top, home, row):
    project.commit("Start", {"design.md": "Plans.\n"})
    root, names = auto_memory(home, project.root), ["rye", "spelt", "oat", "corn", "bran"]
    others = "\nElsewhere:\n\n- roadmap.md: in the wiki\n"
    index = "".join(map(row.format, [*names, "design"]))
    write(root, {f"{name}.md": note(name, f"The {name} loaf.") for name in names})
    write(root, {"MEMORY.md": row.format("millet") + index + others})
    assert kinds(at_top) == [("dead_index_line", "millet")]
    at_top("check", "--mend")
    assert (root / "MEMORY.md").read_text() == index + others


def test_a_note_that_a_hub_leads_to_is_no_orphan(project, at_top, home):
    root = auto_memory(home, project.root)
    notes = {
        "doughs": "Open the one that you need.\n\n| Note | For |\n|---|---|\n| [[sour]] | mornings |",
        "sour": "We bake [rye](rye.md) first, then [[spelt]], and [[oat]] when there is time.",
        "rye": "It proves overnight, unlike [[corn]].",
        "spelt": "It needs little kneading.",
        "oat": "Soak the flakes.",
        "corn": "It crumbles.",
        "ring": "- [[ring-2]]",
        "ring-2": "- [[ring]]",
    }
    write(root, {"MEMORY.md": "- [Doughs](doughs.md) — all of them\n"})
    write(root, {f"{name}.md": note(name, text) for name, text in notes.items()})
    assert kinds(at_top) == [("orphan", "corn"), ("orphan", "ring"), ("orphan", "ring-2")]
    assert {row["ref"] for row in at_top("loads") if row["when"] == "never"} == {"corn", "ring", "ring-2"}
    assert at_top("proposals") == []


def test_no_note_is_retired_for_the_hub_that_lists_it(project, at_top, home):
    root = auto_memory(home, project.root)
    hub = "- [Rye](rye.md) — rye proves overnight\n- [[oat]] — soak the flakes first\n"
    write(root, store("doughs", hub) | {"rye.md": note("rye", "Rye proves overnight.")})
    write(root, {"oat.md": note("oat", "Soak the flakes first.")})
    assert at_top("scan")["proposals"] == 0 and kinds(at_top) == []


def test_a_rejected_difference_between_mirrors_stays_rejected_through_other_edits(project, at_top):
    project.commit("Start", mirrored(RULES, RULES))
    project.commit("One more", mirrored([*RULES, "Plan first."], RULES))
    at_top("scan")
    at_top("reject", at_top("proposals")[0]["id"])
    project.commit("Both", mirrored(["Wash up.", *RULES, "Plan first."], ["Wash up.", *RULES]))
    assert kinds(at_top) == []
