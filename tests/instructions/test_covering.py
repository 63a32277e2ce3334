"""Which files are covered, and what is reported of them."""

import pytest

from tests.instructions.conftest import RULES
from tests.support.projects import source
from tests.support.stashes import only

CITES = "Mix glazes in `kiln/glaze.py`.\n"


def covered(review):
    return [memory.ref for memory in review.memories(instructions=True) if memory.is_instructions]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("GEMINI.md", CITES),
        (".cursorrules", CITES),
        (".cursor/rules/glaze.mdc", f"---\ndescription:\nglobs: **/*.py\nalwaysApply: false\n---\n{CITES}"),
        (".claude/rules/deep/glaze.md", f"---\npaths:\n  - **/*.py\n---\n{CITES}"),
        (".github/instructions/glaze.instructions.md", f"---\napplyTo: '**'\n---\n{CITES}"),
        (".github/copilot-instructions.md", CITES.replace("\n", "\r\n")),
        ("shop/AGENTS.md", CITES),
        ("shop/.cursor/rules/till.mdc", CITES),
    ],
)
def test_a_moved_path_is_reported_and_mended_in_each_kind_of_file(kiln, open_review, path, text):
    kiln.commit("Add rules", {path: text})
    kiln.commit("Move", move={"kiln/glaze.py": "kiln/mixing/glaze.py"})
    review = open_review()
    assert [(stale.ref, stale.now) for stale in review.verify()] == [(path, "kiln/mixing/glaze.py")]
    assert [problem.ref for problem in review.check(strict=True)] == [path]
    review.accept(only(review.proposals()))
    assert (kiln.root / path).read_bytes() == text.replace("kiln/", "kiln/mixing/").encode()
    review.undo()
    assert kiln.git("status", "--porcelain") == ""


def test_a_nested_file_cites_from_its_own_folder(kiln, open_review):
    files = {"shop/src/main.py": source("till"), "shop/src/tax.py": source("tax"), "src/main.py": source("entrance")}
    kiln.commit("Shop", files | {"shop/AGENTS.md": "Start in `src/main.py`.\n\nRates are in `src/tax.py`.\n"})
    kiln.commit("Move", move={"src/main.py": "app/main.py", "shop/src/tax.py": "shop/lib/tax.py"})
    review = open_review()
    review.scan()
    review.accept(only(review.proposals()))
    assert (kiln.root / "shop/AGENTS.md").read_text() == "Start in `src/main.py`.\n\nRates are in `lib/tax.py`.\n"


def test_links_are_read_from_the_files_own_folder(kiln, open_review):
    text = "Read [the guide](docs/guide.md), and write `[[x]]` or [[any name]] for a page.\n"
    kiln.commit("Guide", {"docs/guide.md": source("guide"), "GEMINI.md": text})
    assert open_review().check(strict=True) == []
    kiln.commit("Move", move={"docs/guide.md": "manual/guide.md"})
    review = open_review()
    review.scan()
    review.accept(only(review.proposals()))
    assert (kiln.root / "GEMINI.md").read_text() == text.replace("docs/", "manual/")


def test_imports_and_symlinks_are_followed_only_inside_the_project(kiln, open_review, tmp_path):
    (tmp_path / "private.md").write_text("Not the project's.\n")
    kiln.write({"CLAUDE.local.md": "@docs/a.md @../private.md `@docs/c.md`\n", "docs/a.md": "@b.md\n"})
    kiln.write({"docs/b.md": "@a.md\n", "docs/c.md": "Only quoted.\n"})
    (kiln.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (kiln.root / "GEMINI.md").symlink_to(tmp_path / "private.md")
    assert covered(open_review()) == ["AGENTS.md", "CLAUDE.local.md", "docs/a.md", "docs/b.md"]


def test_what_git_ignores_is_covered_only_at_the_top(kiln, open_review):
    kiln.write({".gitignore": "vendor/\nCLAUDE.local.md\n", "vendor/x/AGENTS.md": CITES, "CLAUDE.local.md": CITES})
    kiln.write({"node_modules/y/AGENTS.md": CITES, ".cursor/rules/README.md": CITES})
    kiln.write({".claude/skills/pottery/AGENTS.md": CITES})
    assert covered(open_review()) == ["AGENTS.md", "CLAUDE.local.md"]


def test_a_file_that_is_no_longer_imported_leaves_without_being_called_deleted(kiln, open_review):
    kiln.write({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": CITES})
    review = open_review()
    kiln.write({"CLAUDE.md": "Be brief.\n"})
    review.refresh(())
    for opened in (review, open_review()):
        assert covered(opened) == ["AGENTS.md", "CLAUDE.md"]
        assert [change.ref for change in opened.history.changes()] == ["CLAUDE.md"]


def test_a_quiet_tick_notices_an_edit_and_a_new_file(kiln, open_review):
    review = open_review()
    kiln.write({"AGENTS.md": RULES + "Sweep up.\n"})
    review.refresh(())
    kiln.write({"GEMINI.md": CITES})
    review.refresh(())
    assert {(c.ref, c.kind) for c in review.history.changes()} == {("AGENTS.md", "edited"), ("GEMINI.md", "added")}


def test_a_ledger_that_never_knew_them_does_not_call_them_new(kiln, open_review):
    (kiln.root / "AGENTS.md").rename(kiln.root / "aside")
    ledger = open_review().stash.ledger
    ledger.set_fact("baseline", ledger.fact("baseline") | {"instructions": None})
    (kiln.root / "aside").rename(kiln.root / "AGENTS.md")
    review = open_review()
    assert covered(review) == ["AGENTS.md"] and review.history.changes() == []


def test_what_a_program_lists_does_not_grow(run, open_review):
    assert [memory.ref for memory in open_review().memories()] == ["tone"]
    assert [record["ref"] for record in run("list").data] == ["tone"]
    assert run("health").data["memories"] == 1
    listed = [(record["ref"], record["path"]) for record in run("list", "--instructions").data]
    assert listed == [("tone", "tone.md"), ("AGENTS.md", "../../AGENTS.md")]
    assert "AGENTS.md" in run("list", as_json=False).stdout


def test_a_note_keeps_its_name_beside_an_instruction_file(kiln, open_review, agents):
    kiln.stash.write("AGENTS", "A note about agents.\n")
    review = open_review()
    assert review.memory("AGENTS.md").ref == "AGENTS"
    assert review.memory(str(agents)).ref == review.memory("../../AGENTS.md").ref == "AGENTS.md"


def test_a_project_that_is_opened_whole_holds_each_file_once(kiln, open_review):
    kiln.write({".github/copilot-instructions.md": CITES})
    assert set(open_review(kiln.root).by_ref) == {"AGENTS", ".github/copilot-instructions.md"}


def test_a_header_does_not_retire_one(kiln, open_review):
    kiln.write({"GEMINI.md": f"---\nbeliefState: archived\nexpires: 2020-01-01\n---\n{CITES}"})
    review = open_review()
    assert review.memory("GEMINI.md").current and review.check(strict=True) == []


def test_a_reader_gets_their_claims_and_its_correction_is_accepted_singly(open_review, agents):
    review = open_review()
    assert "AGENTS.md" in [note.ref for note in review.audit.next(5).notes]
    new, evidence = "- Never fire above 1300 degrees.", [{"path": "kiln/curves.py", "line": 1}]
    verdict = {"ref": "AGENTS.md", "line": 4, "verdict": "wrong", "why": "Raised.", "new": new, "evidence": evidence}
    assert review.audit.submit([verdict]).taken == 1
    review.accept(only(review.proposals()))
    assert agents.read_text() == RULES.replace("1280", "1300")
