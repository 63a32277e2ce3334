"""How an instruction file may be written, and how it may not."""

import pytest

from reviewer.errors import Refused
from reviewer.writes.plan import Plan
from tests.instructions.conftest import RULES
from tests.support.stashes import SECRET, holders, only


def test_accepting_all_leaves_it_for_a_single_accept(kiln, run, agents):
    kiln.commit("Note", cones="Cones are listed in `kiln/curves.py`.")
    kiln.commit("Move", move={"kiln/curves.py": "kiln/heat/curves.py"})
    run("scan")
    run("accept", "--all", "--force")
    assert agents.read_text() == RULES and "kiln/heat/" in kiln.stash.read("cones")
    left = only(run("proposals").data)
    assert "This edits the project's instructions: AGENTS.md." in str(left)
    run("accept", left["id"])
    assert agents.read_text() == RULES.replace("kiln/", "kiln/heat/")


@pytest.mark.parametrize("states", ["auto", "header", "ledger"])
def test_locking_changes_no_file(kiln, open_review, states):
    review = open_review(states=states)
    review.lock("AGENTS.md")
    assert open_review().memory("AGENTS.md").seal == "intact"
    review.unlock("AGENTS.md")
    assert not review.memory("AGENTS.md").hot and kiln.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "act",
    [
        lambda review: review.archive("AGENTS.md", force=True),
        lambda review: review.deprecate("tone", "AGENTS.md"),
        lambda review: review.contradict("AGENTS.md", new="Fire as hot as you like."),
        lambda review: review.supersede("AGENTS.md", by="tone"),
        lambda review: review.supersede("tone", by="AGENTS.md"),
    ],
)
def test_it_is_never_retired(kiln, open_review, act):
    with pytest.raises(Refused, match="is an instruction file"):
        act(open_review())
    assert kiln.git("status", "--porcelain") == ""


def test_the_persons_own_edit_is_written_and_undone(kiln, open_review, agents):
    review = open_review()
    review.contradict_claim("AGENTS.md", 4, new="Never fire above 1300 degrees.")
    assert kiln.git("status", "--porcelain") == "M AGENTS.md" and "1300" in agents.read_text()
    open_review().undo()
    assert agents.read_text() == RULES


def test_a_deleted_one_is_brought_back_after_a_restart(open_review, agents):
    open_review()
    agents.unlink()
    open_review()
    review = open_review()
    review.history.revert(only(review.history.changes()))
    assert agents.read_text() == RULES


def test_no_other_file_of_the_project_can_be_written(kiln, open_review):
    kiln.write({"README.md": "Kiln\n"})
    plan = Plan(open_review().stash, "edit")
    for path in ("../../README.md", "../../kiln/curves.py"):
        with pytest.raises(Refused, match="outside the stash"):
            plan.write(path, b"")


def test_nothing_is_read_or_written_once_a_symlink_leads_its_folder_away(kiln, open_review, tmp_path):
    kiln.write({"shop/AGENTS.md": RULES})
    review = open_review()
    shown = review.memory("shop/AGENTS.md")
    (kiln.root / "shop").rename(tmp_path / "elsewhere")
    (kiln.root / "shop").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Refused, match="symlink"):
        review.notes.edit(shown, b"Gone.\n")
    assert (tmp_path / "elsewhere/AGENTS.md").read_text() == RULES


def test_a_purge_blanks_a_secret_but_never_deletes_the_file(kiln, run, agents):
    kiln.write({"AGENTS.md": f"{RULES}The token is {SECRET} for now.\n"})
    run("list")
    assert "never deleted" in run("purge", "AGENTS.md", "--confirm", "AGENTS.md", status=1).output
    run("purge", "AGENTS.md", "--text", SECRET, "--confirm", "AGENTS.md")
    assert agents.read_text().startswith(RULES) and SECRET not in agents.read_text()
    assert not holders(kiln.stash)


def test_serena_is_not_told_of_a_lock_on_one(kiln, open_review):
    kiln.commit("Serena", {".serena/project.yml": "project_name: kiln\n", ".serena/memories/a.md": "Be brief.\n"})
    open_review(kiln.root / ".serena/memories").lock("AGENTS.md")
    assert kiln.git("status", "--porcelain") == ""


def test_accepting_all_leaves_it_even_as_the_only_proposal(kiln, run, agents):
    kiln.commit("Move", move={"kiln/curves.py": "kiln/heat/curves.py"})
    run("scan")
    run("accept", "--all", "--force")
    assert agents.read_text() == RULES and len(run("proposals").data) == 1
