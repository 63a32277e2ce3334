"""Two people decide different things, and git joins their files."""

import random
import subprocess

import pytest

from reviewer.ledger.shared_file import parse
from tests.sharing.conftest import Clone, environment
from tests.sharing.test_travel import DROP, FRIDAY

CLAIMS = [(f"note{note}", line) for note in range(3) for line in range(1, 5)]


def text_of(claim):
    return f"Rule {'ABCD'[claim[1] - 1]} of {claim[0]} stands."


def decide(review, claim, held):
    """Turn one claim's lock on or off."""
    (review.unlock_claim if claim in held else review.lock_claim)(*claim)
    held ^= {claim}


@pytest.mark.parametrize("seed", range(8))
def test_neighbouring_decisions_merge_and_none_is_lost(tmp_path, open_review, seed):
    """Removals are the hard case: a merge that keeps both sides brings a removed line back."""
    chance, first = random.Random(seed), Clone(tmp_path / "first")
    first.commit("Start", **{ref: "\n".join(f"- {text_of(c)}" for c in CLAIMS if c[0] == ref) for ref, _ in CLAIMS})
    open_review(first.stash.root).sharing.start()
    first.commit("Share")
    clones = [first, Clone(tmp_path / "second", first)]
    reviews, held = [open_review(clone.stash.root) for clone in clones], set()
    for _ in range(3):
        claims = chance.sample(CLAIMS, 8)
        for clone, review, own in zip(clones, reviews, (claims[:4], claims[4:]), strict=True):
            for claim in own:
                decide(review, claim, held)
            clone.commit("Decide")
        clones[0].git("pull", chance.choice(["--rebase", "--no-rebase"]), "--no-edit", str(clones[1].root), "main")
        clones[1].pull(clones[0])
        for clone, review in zip(clones, reviews, strict=True):
            review.refresh()
            assert {lock.text for lock in review.locks.listed()} == set(map(text_of, held))
            assert clone.is_clean()
    fresh = open_review(Clone(tmp_path / "third", first).stash.root)
    assert {lock.text for lock in fresh.locks.listed()} == set(map(text_of, held))


def test_decisions_on_different_notes_need_no_merge_rule(ana, clone_of):
    ana.run("share")
    ana.file.with_name(".gitattributes").unlink()
    ben = clone_of(ana)
    ana.run("lock", "new", "--line", "4")
    ben.run("lock", "old", "--line", "4")
    for clone in (ana, ben):
        clone.commit("Lock")
    ana.pull(ben)
    assert {ref for ref, _ in ana.locks()} == {"new", "old"}


def test_of_two_verdicts_on_one_claim_both_clones_keep_the_later(ana, clone_of, open_review):
    ana.run("share")
    ben = clone_of(ana)
    for clone, verdict in ((ana, "record"), (ben, "uncheckable")):
        review = open_review(clone.stash.root)
        review.audit.submit([{"ref": "style", "line": 1, "verdict": verdict}])
        review.refresh()
        clone.commit("Audit")
    ana.pull(ben)
    ben.pull(ana)
    for clone in (ana, ben):
        assert [claim["verdict"] for claim in clone.run("claims", "style").data] == ["uncheckable"]
        assert clone.is_clean()


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_conflict_is_named_and_loses_nothing(ana, clone_of, style):
    ana.run("lock", "deploy", "--line", "6")
    ana.run("share")
    ana.file.with_name(".gitattributes").unlink()
    ben = clone_of(ana)
    ana.run("lock", "deploy", "--line", "5")
    ana.run("unlock", "deploy", "--line", "6")
    ben.run("lock", "deploy", "--line", "10")
    for clone in (ana, ben):
        clone.commit("Decide")
    pull = ["git", "-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", str(ben.root), "main"]
    assert subprocess.run(pull, cwd=ana.root, env=environment(), capture_output=True).returncode == 1
    conflicted = ana.file.read_bytes()

    problem = ana.run("check", status=1).data["findings"][0]
    assert problem["ref"] == ".reviewer-shared" and "merge conflict" in problem["message"]
    assert ana.locks() == {("deploy", DROP), ("deploy", FRIDAY)}
    assert "reviewer share" in ana.run("lock", "style").stderr
    assert ana.file.read_bytes() == conflicted

    assert ana.run("share").data["summary"] == "Joined both sides of the conflict, and shared 3 locks"
    assert not parse(ana.file.read_bytes()).fault
    ana.commit("Merge")
    ben.pull(ana)
    assert ben.locks() == ana.locks() == {("deploy", DROP), ("deploy", FRIDAY), ("style", "")}


def test_two_people_may_each_start_sharing(ana, clone_of):
    ben = clone_of(ana)
    for clone, line in ((ana, "5"), (ben, "10")):
        clone.run("lock", "deploy", "--line", line)
        clone.run("share")
        clone.commit("Share")
    ana.pull(ben)
    assert ana.locks() == {("deploy", DROP), ("deploy", FRIDAY)}
    assert ana.is_clean()
