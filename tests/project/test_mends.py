"""The proposals for stale citations, and what accepting or rejecting them does."""

import pytest

from reviewer.cli.demo import build_demo
from reviewer.errors import Stale
from tests.support.projects import source
from tests.support.stashes import only

FILES = {f"src/{name}.py": source(name[-3:]) for name in ("net/retry", "net/pool", "fax", "main", "mail", "pager")}


def of(review, detector):
    return [each for each in review.proposals() if each.detector == detector]


def test_one_moved_folder_is_one_proposal_and_one_undo(project, stash, scanned):
    one = (
        "---\ndescription: About src/net/pool.py\n---\n# `net/retry.py`\r\n\r\nSee ./src/net/retry.py:9, in `src/net/`."
    )
    two = "```sh\npython src/net/pool.py\n```\n\nNot `vendor/src/net/pool.py`, nor https://example.invalid/src/net/pool.py"
    project.commit("Start", FILES, one=one, two=two)
    project.commit("Rename", move={"src/net": "src/io"})
    before, review = stash.snapshot(), scanned()
    proposal = only(review.proposals())
    assert (proposal.kind, proposal.fact, proposal.warnings) == ("repoint", "src/net/ → src/io/", [])
    review.accept(proposal)
    assert stash.read("one").replace("\r", "") == one.replace("net/", "io/").replace("\r", "") + "\n"
    assert stash.read("two") == two.replace("net/", "io/", 1) + "\n"
    assert (review.verify(), review.proposals()) == ([], [])
    review.undo()
    assert stash.snapshot() == before and only(review.proposals()).id == proposal.id


def test_mends_that_share_a_claim_go_in_together_and_leave_its_other_names_provable(project, stash, scanned, verified):
    project.commit("Start", FILES, note="`src/main.py` calls `src/mail.py`, `src/fax.py` and `src/pager.py`.")
    project.commit("Move", {"src/fax.py": None}, move={"src/main.py": "app/main.py", "src/mail.py": "src/post.py"})
    project.commit("Drop", {"src/pager.py": None})
    review = scanned()
    assert review.findings.accept_all("repoint").skipped == ()
    review.accept(next(each for each in review.proposals() if "fax" in each.fact))
    assert stash.read("note").startswith(
        "`app/main.py` calls `src/post.py`, `src/fax.py` and `src/pager.py` (Outdated:"
    )
    project.commit("Mend the memory")
    assert verified() == {"src/pager.py": None}


def test_locked_text_is_named_and_never_rewritten(project, stash, scanned):
    line = "Start in `src/main.py`."
    project.commit("Start", FILES, hot=f"Hot. {line}", sealed=f"Sealed.\n\n{line}", free=f"Free. {line}")
    review = scanned()
    review.lock("hot")
    review.lock_claim("sealed", 3)
    project.commit("Move", move={"src/main.py": "app/main.py"})
    before = stash.snapshot()
    assert {each.ref for each in review.check(strict=True) if each.kind == "stale_citation"} == {
        "hot",
        "sealed",
        "free",
    }
    review.accept(only(of(review, "moved-name")))
    review.findings.accept_all()
    assert [path for path, data in stash.snapshot().items() if data != before[path]] == ["free.md"]
    assert only(of(review, "moved-name")).kind == "keep"
    assert [each.ref for each in review.verify()] == ["hot", "sealed"]


def test_a_gone_name_cuts_a_short_claim_marks_a_fuller_one_and_spares_a_record(project, stash, scanned):
    body = "- Faxes go by `src/fax.py`.\n- `src/main.py` calls `src/fax.py`.\n- Fixed a leak in `src/fax.py`."
    project.commit("Start", FILES, note=body)
    gone = project.commit("Drop the fax", {"src/fax.py": None})
    review = scanned()
    assert review.findings.accept_all().operation is None
    review.accept(only(review.proposals()))
    marked = f"- `src/main.py` calls `src/fax.py` (Outdated: `src/fax.py` is gone since {gone[:7]})."
    assert stash.read("note") == f"{marked}\n- Fixed a leak in `src/fax.py`.\n"
    assert only(review.proposals()).kind == "keep"
    review.accept(only(review.proposals()))
    assert (review.verify(), review.proposals()) == ([], [])


def test_keeping_a_claim_as_history_is_remembered_until_it_changes(project, stash, scanned, run):
    project.commit("Start", FILES, note="Faxes go by `src/fax.py`.\n\nMail is slow.")
    project.commit("Drop", {"src/fax.py": None})
    review = scanned()
    review.reject(only(review.proposals()))
    project.commit("More", {"b.py": source("b")}, note="Faxes go by `src/fax.py`.\n\nMail is quick.")
    assert run("verify").data == [] and scanned().proposals() == []
    review.undo()
    run("verify", status=1)


def test_a_draft_edits_one_note_and_the_proposal_returns_with_the_rest(project, stash, scanned):
    project.commit("Start", FILES, a="Send by `src/fax.py`. Be brief.", b="Hello. The sender is `src/fax.py`.")
    project.commit("Drop", {"src/fax.py": None})
    review = scanned()
    review.findings.decisions.set_draft(only(review.proposals()), "Send by mail. Be brief.")
    review.scan()
    review.accept(only(review.proposals()))
    assert only(review.proposals()).refs == ["b"]
    review.accept(only(review.proposals()))
    assert (stash.read("a"), stash.read("b")) == ("Send by mail. Be brief.\n", "Hello.\n")


def test_a_note_that_is_mostly_about_gone_things_can_be_deprecated(project, scanned):
    project.commit("Start", FILES, old="`src/fax.py` dials.\n`src/mail.py` queues.\n`src/pager.py` beeps.")
    project.commit("Drop", dict.fromkeys(["src/fax.py", "src/mail.py", "src/pager.py"]))
    review = scanned()
    review.accept(only(of(review, "mostly-gone")))
    assert (review.memory("old").state, review.proposals(), review.verify()) == ("deprecated", [], [])


def test_a_proposal_follows_the_project(project, scanned):
    project.commit("Start", FILES, note="Start in `src/main.py`.")
    project.commit("Move", move={"src/main.py": "app/main.py"})
    review = scanned()
    project.commit("Move back", move={"app/main.py": "src/main.py"})
    with pytest.raises(Stale, match="app/main.py is not in the project"):
        review.accept(only(review.proposals()))
    assert (review.check(strict=True), review.proposals()) == ([], [])


def test_links_to_moved_files_are_led_on_and_ignored_ones_are_left(project, stash, scanned):
    body = "Read [the pool](../../src/net/pool.py#L3), [more](more.md) and [the log](../../out/a.log)."
    project.commit("Start", FILES | {".gitignore": "out/\n"}, note=body, more=source("more"))
    project.commit("Move", move={"src/net": "src/io", ".claude/memory/more.md": ".claude/memory/deep/extra.md"})
    review = scanned()
    review.accept(only(review.proposals()))
    assert stash.read("note") == body.replace("net/", "io/").replace("more.md", "deep/extra.md") + "\n"


def test_the_demo_shows_each_kind(tmp_path, open_review):
    stash, project = build_demo(tmp_path)
    review = open_review(stash, project=str(project))
    review.scan()
    shown = {each.detector for each in review.proposals()}
    assert shown >= {"moved-name", "gone-name", "mostly-gone", "dead-link", "relative-date"}
    assert {each.kind for each in review.verify()} == {"path", "symbol", "script"}
    assert only(only(review.freshness()["log/gates"].to_reread).commits).subject == "Count infants in the manifest"


@pytest.mark.parametrize(
    "form", ['{} says "done."', "**{}.**", "({}!)", "{}?", "{}:\n- a", "| a |\n|-|\n| {}. |", "{}。"]
)
def test_a_mark_stays_inside_its_claim_however_that_ends(project, stash, scanned, form):
    project.commit("Start", FILES, note=form.format("`src/main.py` calls `src/fax.py`"))
    project.commit("Drop", {"src/fax.py": None})
    review = scanned()
    review.accept(only(review.proposals()))
    assert (review.proposals(), review.verify(), stash.read("note").count("Outdated")) == ([], [], 1)
