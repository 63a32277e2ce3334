"""Hosts other than akm and Claude Code, in folders laid out as their documents describe."""

import shutil
import subprocess

import pytest
import yaml

from reviewer.errors import Refused
from tests.locks.test_hook import answer, event
from tests.support.stashes import only, states

FACT = "Deploys go out on Thursday.\n"
LETTA = f"---\ndescription: Deploys\n---\n{FACT}"
FOLDERS = {  # the folder that is opened: its files, the host, and one ref
    "app/.serena": ({"project.yml": "", "memories/a.md": FACT}, "serena", "a"),
    "app/.serena/memories": ({"a.md": FACT}, "serena", "a"),
    ".hermes": ({"memories/USER.md": FACT, "SOUL.md": "", "skills/x.md": ""}, "hermes", "USER"),
    "copy": ({"MEMORY.md": f"{FACT}§\nMore.\n"}, "hermes", "MEMORY"),
    ".codex": ({"memories/MEMORY.md": FACT, "AGENTS.md": ""}, "codex", "MEMORY"),
    "claw": ({"SOUL.md": "Calm.", "memory/2026-10-01.md": FACT}, "openclaw", "memory/2026-10-01"),
    ".gemini": ({"GEMINI.md": FACT, "extensions/x/README.md": ""}, "gemini", "GEMINI"),
    ".gemini/tmp/app/memory": ({"MEMORY.md": "- [A](a.md)\n", "a.md": FACT}, "gemini", "a"),
    "app/.clinerules": ({"a.md": FACT}, "cline", "a"),
    "app/memory-bank": ({"projectbrief.md": FACT}, "cline", "projectbrief"),
    ".letta/agents/1/memory": ({"system/a.md": LETTA}, "letta", "system/a"),
    "bare": ({"memories/a.md": FACT, "memories/USER.md": FACT}, "akm", "a"),
    "store": ({"MEMORY.md": "- [A](a.md)\n", "a.md": FACT, "memories/x.md": FACT}, "claude-code", "a"),
    "rules": ({"AGENTS.md": FACT}, "plain", "AGENTS"),
}


@pytest.fixture
def lay(tmp_path):
    def lay_out(name, more=()):
        for path, text in (FOLDERS[name][0] | dict(more)).items():
            (file := tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
        return tmp_path / name

    return lay_out


def files(root):
    found = (path for path in root.rglob("*") if path.is_file() and not {".reviewer", ".akm"} & set(path.parts))
    return {path.relative_to(root).as_posix(): path.read_bytes().decode() for path in found}


@pytest.mark.parametrize("name", FOLDERS)
def test_each_host_is_known_by_its_marks_and_a_retirement_can_be_restored_and_undone(lay, open_review, name):
    root, (_, host, ref) = lay(name), FOLDERS[name]
    review, before = open_review(root), files(root)
    assert (review.host_name, (root / ".akm").exists()) == (host, host == "akm")
    review.archive(ref)
    assert (open_review(root).memory(ref).state, "Thursday" in review.body(ref)) == ("archived", True)
    review.restore(ref)
    assert (open_review(root).host_name, states(review)[ref], review.history.changes()) == (host, "active", [])
    review.undo()
    review.undo()
    assert (files(root), states(review)[ref], review.history.changes()) == (before, "active", [])


@pytest.mark.parametrize("name", [".hermes", ".codex", ".gemini", "app/.clinerules", ".letta/agents/1/memory", "rules"])
def test_marks_go_to_the_ledger_where_a_header_would_harm_unless_headers_are_asked_for(lay, open_review, name):
    root, ref = lay(name), FOLDERS[name][2]
    before = files(root)
    open_review(root).lock(ref)
    assert (files(root), open_review(root).memory(ref).hot) == (before, True)
    assert open_review(root, states="header").unlock(ref).changed


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("claw", "retired/memory/2026-10-01.md"),
        (".hermes", "memories/retired/USER.md"),
        ("app/.clinerules", "retired/a.markdown"),
    ],
)
def test_a_file_that_is_loaded_whatever_its_header_moves_out_of_reach(lay, open_review, name, place):
    root, ref = lay(name), FOLDERS[name][2]
    review = open_review(root)
    review.deprecate(ref)
    assert [path for path, text in files(root).items() if FACT in text] == [place]
    lay(name)
    review.refresh()
    with pytest.raises(Refused, match="not overwritten"):
        review.restore(review.ref_of(place))
    assert any(path.removeprefix("memories/").startswith("retired-2/") for path in review.archive(ref).changed)
    shutil.rmtree(root / ".reviewer")
    assert not open_review(root).memory(review.ref_of(place)).current


def test_marks_kept_in_the_ledger_on_request_change_no_file(lay, open_review):
    assert open_review(lay("claw"), states="ledger").archive("memory/2026-10-01").changed == ()


def test_hermes_loses_an_entry_with_its_divider_and_gets_no_file_that_it_would_not_read(lay, open_review):
    review = open_review(root := lay("copy"))
    with pytest.raises(Refused, match="would not read a new file"):
        review.contradict("MEMORY", new="Deploys go out on Monday.")
    review.contradict_claim("MEMORY", 1)
    assert files(root) == {"MEMORY.md": "More.\n"}


@pytest.mark.parametrize("opened", ["app/.serena", "app/.serena/memories"])
@pytest.mark.parametrize(
    "config",
    [
        "# Ours\r\nproject_name: app\r\nignored_memory_patterns: [] # none\r\n\r\nread_only_memory_patterns: []\r\n",
        '---\nignored_memory_patterns:\n# old ones\n- "_old/.*"\n# more\n- x\nread_only_memory_patterns: []\n',
    ],
)
def test_serena_is_told_by_its_own_patterns(lay, open_review, tmp_path, opened, config):
    file = lay("app/.serena", {"project.yml": config, "memories/v1.2/c++.md": "Old.\n"}) / "project.yml"
    review = open_review(tmp_path / opened)
    review.archive("v1.2/c++")
    review.lock("a")
    told = yaml.safe_load(file.read_text())
    assert (told["ignored_memory_patterns"][-1], told["read_only_memory_patterns"]) == (r"v1\.2/c\+\+", ["a"])
    review.restore("v1.2/c++")
    review.unlock("a")
    assert file.read_bytes() == config.encode()
    for either in ("app/.serena", "app/.serena/memories"):
        assert open_review(tmp_path / either).state_folder == review.state_folder


def test_codex_gets_a_correction_note_which_is_no_memory_and_goes_with_a_purge(lay, open_review):
    review = open_review(root := lay(".codex"))
    review.contradict_claim("MEMORY", 1, new="Deploys go out on Monday.")
    text = only(list(root.glob("memories/extensions/ad_hoc/*.md"))).read_text()
    assert f"drop it: {FACT}" in text and "keep it: Deploys go out on Monday." in text
    assert list(states(open_review(root))) == ["MEMORY"]
    review.purging.purge("MEMORY", review.purging.preview_purge("MEMORY").confirmation)
    assert list(files(root)) == ["AGENTS.md"]


def test_a_correction_note_repeats_no_secret(lay, open_review):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    root = lay(".codex", {"memories/MEMORY.md": f"The token is {token} today.\n"})
    assert len(open_review(root).contradict_claim("MEMORY", 1).changed) == 2
    assert not any(token in text for text in files(root).values())


def test_letta_gets_a_commit_of_our_files_alone_and_no_key_that_it_rejects(lay, open_review):
    root = lay(".letta/agents/1/memory", {"system/fixed.md": "---\ndescription: x\nread_only: true\n---\nFixed.\n"})

    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True, text=True).stdout

    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*words)
    (root / "draft.md").write_text("The agent's own.\n")
    with open_review(root) as review:
        review.contradict("system/a", new="Mondays now.")
        with pytest.raises(Refused, match="read_only"):
            review.archive("system/fixed")
    assert git("ls-files").split() == ["retired/system/a.md", "system/fixed.md", "system/mondays-now.md"]
    assert git("status", "--porcelain") == "?? draft.md\n"
    assert (root / "system/mondays-now.md").read_text() == "---\ndescription: Mondays now.\n---\nMondays now.\n"


@pytest.mark.parametrize(
    ("name", "path", "size", "setting"),
    [
        ("claw", "MEMORY.md", 20_000, {"../openclaw.json": "{agents: {defaults: {bootstrapMaxChars: 30000}}}"}),
        (
            ".hermes",
            "memories/USER.md",
            1375,
            {"config.yaml": "# user_char_limit: 1\nmemory:\n  user_char_limit: 2000"},
        ),
        (".codex", "memories/memory_summary.md", 10_000, {}),
        (".letta/agents/1/memory", "system/a.md", 80_000, {}),
    ],
)
def test_a_file_over_its_hosts_budget_is_a_warning(lay, open_review, name, path, size, setting):
    def warnings(more):
        return [
            problem.kind
            for problem in open_review(lay(name, more)).check(strict=True)
            if problem.kind != "unseen_changes"
        ]

    assert warnings({path: "x" * size}) == []
    assert warnings({path: "x" * (size + 1)}) == ["over_budget"] and open_review(lay(name)).check() == []
    assert bool(warnings({path: "x" * (size + 1), **setting})) == (not setting)


@pytest.mark.parametrize(("name", "first"), [("app/.serena", "akm"), ("claw", "plain"), ("rules", "auto")])
def test_a_stash_that_has_a_ledger_keeps_its_layout_and_refs(lay, open_review, name, first):
    root, ref = lay(name), FOLDERS[name][2]
    opened = open_review(root, layout=first)
    opened.lock(ref)
    (root / "memories").mkdir(exist_ok=True)
    again = open_review(root)
    assert (again.host_name, again.memory(ref).seal) == (opened.host_name, "intact")


@pytest.mark.parametrize("name", ["memories", "memories_v2"])
def test_codex_finds_none_of_our_state_among_its_memories_and_older_state_moves_out(lay, open_review, name):
    root = lay(".codex", {f"{name}/MEMORY.md": FACT, f"{name}/extensions/ad_hoc/instructions.md": "Read.\n"}) / name
    with open_review(root) as review:
        review.lock_claim("MEMORY", 1)
        assert (review.host_name, list(states(review))) == ("codex", ["MEMORY"])
    review.state_folder.rename(root / ".reviewer")
    assert open_review(root).memory("MEMORY").sealed_claims == (FACT.strip(),)
    assert {file.suffix for file in root.rglob("*") if file.is_file()} == {".md"}
    assert answer(event(root / "MEMORY.md", content="Other.\n"))["permissionDecision"] == "deny"
    assert name != "memories" or open_review(root.parent).state_folder == review.state_folder


@pytest.fixture
def newer_letta(tmp_path):
    """The memory of an agent that has an index in every folder, and a function that runs git in it."""
    root = tmp_path / ".letta/lc-local-backend/memfs/agent-1/memory"
    (root / "ops").mkdir(parents=True)
    (root / "MEMORY.md").write_text("- [Ops](ops/MEMORY.md)\n")
    (root / "ops/MEMORY.md").write_text("- [Deploys](deploys.md) — when\n")
    (root / "ops/deploys.md").write_text(f"---\nname: deploys\ndescription: Deploys\n---\n{FACT}")

    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True, text=True).stdout

    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*words)
    return root, git


def test_a_newer_letta_agent_keeps_an_index_in_each_folder_of_markdown(newer_letta, open_review):
    root, git = newer_letta
    review = open_review(root)
    review.contradict("ops/deploys", new="Mondays now.")
    assert (review.host_name, git("status", "--porcelain")) == ("letta", "")
    assert git("ls-files").split() == [
        "MEMORY.md",
        "ops/MEMORY.md",
        "ops/mondays-now.md",
        "retired/ops/deploys.markdown",
    ]
    assert (root / "ops/MEMORY.md").read_text() == "- [Mondays now](mondays-now.md) — Mondays now.\n"
    assert (
        (root / "ops/mondays-now.md").read_text().startswith("---\nname: mondays-now\ndescription: Mondays now.\n---")
    )
    review.restore("ops/deploys")
    assert "- [Deploys](deploys.md) — when" in (root / "ops/MEMORY.md").read_text()


def test_a_change_that_lettas_hook_refuses_fails_and_leaves_a_clean_tree(newer_letta, open_review):
    root, git = newer_letta
    (hook := root / ".git/hooks/pre-commit").write_text("#!/bin/sh\necho too deep\nexit 1\n")
    hook.chmod(0o755)
    review = open_review(root)
    with pytest.raises(Refused, match="too deep"):
        review.archive("ops/deploys")
    assert (git("status", "--porcelain"), open_review(root).memory("ops/deploys").current) == ("", True)


def test_a_newer_letta_agent_has_limits_for_each_file_and_for_the_root(newer_letta, open_review):
    root, _ = newer_letta

    def over():
        return [finding.ref for finding in open_review(root).check(strict=True) if finding.kind == "over_budget"]

    for name, size in (("a", 20_000), ("b", 20_000), ("c", 20_000), ("ops/d", 20_001)):
        (root / f"{name}.md").write_text("é" * size)
    assert over() == ["ops/d"]
    limits = '"maxCoreMemoryCharacters": 50000, "fileCharacterLimits": [{"pattern": "**/d.md", "maxCharacters": null}]'
    (root / ".memfs.config.json").write_text(f'{{"version": 1, "maxFileCharacters": 20000, {limits}}}')
    assert over() == ["*"]
