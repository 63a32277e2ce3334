"""The proposals for stale citations, and what accepting or rejecting them does."""

import pytest

from reviewer.cli.demo import build_demo
from reviewer.errors import Refused, Stale
from reviewer.findings.case import Choice, Draft
from reviewer.findings.submit import adjust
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
    review.accept(only([each for each in review.proposals() if each.kind == "repoint"]))
    review.accept(next(each for each in review.proposals() if "fax" in each.fact))
    assert stash.read("note").startswith("`app/main.py` calls `src/post.py`, `src/fax.py` (removed in ")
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


@pytest.mark.parametrize(
    "before, after",
    [
        ("- Faxes go by `src/fax.py`.\n- Be brief.", "- Be brief."),
        ("Hello.\n\n## Files\n\n- **Fax**: `src/fax.py` — the sender", "Hello."),
        ("| a | b |\n|-|-|\n| `src/fax.py` | Dials |\n| c | d |", "| a | b |\n|-|-|\n| c | d |"),
        ("- `src/fax.py`: overview. Confirmed 3 May.", "- `src/fax.py`§: overview. Confirmed 3 May."),
        ("Never send twice (`src/fax.py`).\n\nHello.", "Never send twice (`src/fax.py`§).\n\nHello."),
        ("- `src/fax.py` — never dial at night\n- b", "- `src/fax.py`§ — never dial at night\n- b"),
        ("1. `src/fax.py`\n2. Wait.", "1. `src/fax.py`§\n2. Wait."),
        ("- `src/fax.py`\n  - It dials.", "- `src/fax.py`§\n  - It dials."),
        (
            "`src/main.py` calls **`src/fax.py:3`**. So `fax.py` waits.",
            "`src/main.py` calls **`src/fax.py:3`**§. So `fax.py` waits.",
        ),
        ("Start it with `python src/fax.py --now`.", None),
        ("# `src/fax.py`\n\nHello.", None),
    ],
)
def test_a_gone_name_takes_its_whole_item_or_gets_one_mark_or_no_edit(project, stash, scanned, before, after):
    project.commit("Start", FILES, note=before)
    gone = project.commit("Drop the fax", {"src/fax.py": None})
    review = scanned()
    proposal = only(review.proposals())
    assert (proposal.kind, proposal.unsure) == ("revise" if after else "keep", "§" in (after or ""))
    review.accept(proposal)
    assert stash.read("note") == (after or before).replace("§", f" (removed in {gone[:7]})") + "\n"
    assert (review.verify(), review.proposals(), scanned().proposals()) == ([], [], [])


def test_a_removed_subsystem_is_one_row_whose_hunks_can_be_left(project, stash, scanned, run):
    notes = {name: f"The {name} queue is emptied by `src/{name}.py` at night." for name in ("fax", "mail", "pager")}
    project.commit("Start", FILES, **notes)
    project.commit("Drop", dict.fromkeys(f"src/{name}.py" for name in notes))
    proposal = only(of(scanned(), "gone-name"))
    assert [(hunk.number, hunk.ref) for hunk in proposal.hunks] == [(1, "fax"), (2, "mail"), (3, "pager")]
    run("accept", proposal.id, "--leave", "1,2,3", status=1)
    assert ", 2 of 3 hunks" in run("accept", proposal.id, "--leave", "2").stdout
    assert ["removed in" in stash.read(name) for name in notes] == [True, False, True]
    assert run("verify").data == [] and of(scanned(), "gone-name") == []


def test_many_causes_in_one_note_are_one_row(project, stash, scanned):
    names = ["fax", "mail", "pager", "main"]
    project.commit("Start", FILES, note="\n".join(f"- The {name} is in `src/{name}.py`." for name in names))
    for name in names:
        project.commit(f"Move the {name}", move={f"src/{name}.py": f"{name}/{name}.py"})
    review = scanned()
    review.accept(only(review.proposals()))
    assert "src/" not in stash.read("note")


@pytest.mark.parametrize(
    "before, after",
    [
        ("[ref]: ../../src/net/pool.py", "[ref]: <../../the net/pool.py>"),
        ("```sh\npython src/net/pool.py\n```", '```sh\npython "the net/pool.py"\n```'),
        (
            "Try `cat 'src/net/pool.py'` and `cat src/net/pool.py`.",
            "Try `cat 'the net/pool.py'` and `cat \"the net/pool.py\"`.",
        ),
        ("It is `src/net/pool.py`, or src/net/pool.py.", "It is `the net/pool.py`, or `the net/pool.py`."),
    ],
)
def test_a_new_path_keeps_its_way_up_and_is_quoted_where_it_has_a_space(project, stash, scanned, before, after):
    project.commit("Start", FILES, note=before)
    project.commit("Move", move={"src/net": "the net"})
    scanned().findings.accept_all()
    assert stash.read("note") == f"{after}\n"


def test_a_changed_value_is_written_in_bulk_only_where_nothing_else_hangs_on_it(project, stash, scanned):
    code = "MAX_ROWS = {}\nWAIT_MS = {}\n"
    project.commit("Start", {"a.py": code.format(500, 3000)}, a="`MAX_ROWS` is 500.", b="`WAIT_MS` is 3000, so 3 s.")
    project.commit("Raise", {"a.py": code.format(800, 9000)})
    review = scanned()
    review.findings.accept_all()
    assert (stash.read("a"), only(review.proposals()).refs) == ("`MAX_ROWS` is 800.\n", ["b"])


def test_a_dead_link_is_led_to_the_note_that_it_means_and_the_rest_of_a_folder_is_one_row(project, stash, scanned):
    project.commit(
        "Start",
        {".gitignore": "private/\n"},
        feedback_tone="Be brief.",
        a="Ferries leave hourly. See [[tone]], [[lost-one]].",
        b="Tickets are blue (see [[lost-two]]). This refines [[lost-three]].",
        c="Keys are in [the safe](private/keys.md).",
    )
    review = scanned()
    assert [proposal.kind for proposal in review.proposals()] == ["repoint", "revise"]
    review.accept(review.proposals()[0])
    review.accept(only(review.proposals()))
    assert stash.read("a") == "Ferries leave hourly. See [[feedback_tone]].\n"
    assert stash.read("b") == "Tickets are blue. This refines [[lost-three]].\n"
    assert only(review.proposals()).kind == "keep"


def test_obsidian_finds_an_attachment_anywhere_in_its_vault(project, scanned):
    files = {".claude/memory/.obsidian/app.json": "{}", ".claude/memory/pictures/2026/Quay.jpg": "x"}
    project.commit("Start", files, a="The quay: ![](quay.jpg) and ![](2026/Quay.jpg), but not ![](pier.jpg) here.")
    assert "pier.jpg" in only(scanned().proposals()).fact


@pytest.mark.parametrize("suffix", [" (Kim's conflicted copy 2026-03-04)", ".sync-conflict-20260304-101500-ABCDEF2"])
def test_a_conflict_copy_is_merged_into_the_real_note(stash, scanned, suffix):
    stash.write("tides", "High tide is at noon.\n\nLow tide is at six.\n")
    stash.write(f"tides{suffix}", "High tide is at noon.\n\nSpring tides flood the slip.\n\nLow tide is at six.\n")
    review = scanned()
    assert only(review.proposals()).detector == "sync-copy"
    review.findings.accept_all()
    assert stash.read("tides") == "High tide is at noon.\n\nSpring tides flood the slip.\n\nLow tide is at six.\n"
    assert [memory.ref for memory in review.memories() if memory.current] == ["tides"]


def test_a_conflict_copy_that_went_its_own_way_is_a_guess_and_loses_no_line(stash, scanned):
    stash.write("tides", "- Moor at the quay.\n- High tide is at noon.\n")
    stash.write("tides (conflicted copy 2026-03-04)", "- Moor at the quay.\n- High tide is at one.\n")
    review = scanned()
    assert only(review.proposals()).unsure
    review.accept(only(review.proposals()))
    assert stash.read("tides") == "- Moor at the quay.\n- High tide is at noon.\n- High tide is at one.\n"


@pytest.mark.parametrize("draft", ["```\nIt dials.", "**It dials.", "It dials (twice.", "<details>It dials."])
def test_a_models_draft_that_breaks_markdown_is_refused_but_the_persons_own_is_not(project, stash, scanned, draft):
    line = "Orders are dialled by `src/fax.py` at night."
    project.commit("Start", FILES, note=f"{line}\n\n## Rules\n\nBe brief.")
    project.commit("Drop", {"src/fax.py": None})
    review = scanned()
    proposal = only(review.proposals())
    proposal = adjust(review.queue, proposal, Choice(), Draft("a model", corrections={line: draft}))
    assert any("would leave" in warning for warning in proposal.warnings)
    with pytest.raises(Refused, match="note.md: this edit would leave"):
        review.accept(proposal)
    review.accept(adjust(review.queue, proposal, Choice(body=draft, body_of="note")))
    assert stash.read("note") == f"{draft}\n"


@pytest.mark.parametrize("draft", ["a\rb", "a\r\nb", "a\0b", "---\nname: [\n---\nText", "\ufeff", "\n"])
def test_no_stored_draft_stops_the_stash_from_opening(project, scanned, run, draft):
    line = "Orders are dialled by `src/fax.py` at night."
    project.commit("Start", FILES, note=line)
    project.commit("Drop", {"src/fax.py": None})
    review = scanned()
    adjust(review.queue, only(review.proposals()), Choice(), Draft("a model", corrections={line: draft}))
    run("reject", only(run("proposals").data)["id"])
    assert run("proposals").data == []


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
    gone = project.commit("Drop", {"src/fax.py": None})
    review = scanned()
    review.findings.decisions.set_draft(only(review.proposals()), "Send by mail. Be brief.")
    review.scan()
    review.accept(only(review.proposals()))
    assert only(review.proposals()).refs == ["b"]
    review.accept(only(review.proposals()))
    assert (stash.read("a"), stash.read("b")) == (
        "Send by mail. Be brief.\n",
        f"Hello. The sender is `src/fax.py` (removed in {gone[:7]}).\n",
    )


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
    assert (review.proposals(), review.verify(), stash.read("note").count("removed in")) == ([], [], 1)


@pytest.mark.parametrize(
    "claim", ["The pool is set up in `app/pool.py`.", "Pools are small. See [[sizing]]."], ids=["a move", "a dead link"]
)
def test_one_cause_is_one_row_for_each_scope(project, stash, scanned, claim):
    owners = {"ana-1": "ana", "ana-2": "ana", "bo-1": "bo"}
    notes = {ref: f"---\nscope_user: {user}\n---\n{claim}\n\nCrew {ref} owns it." for ref, user in owners.items()}
    project.commit("Add the pool", {"app/pool.py": source("pool")}, **notes)
    project.commit("Name it for its job", move={"app/pool.py": "app/connections.py"})
    mends = [proposal for proposal in scanned().proposals() if proposal.detector in ("moved-name", "dead-link")]
    assert sorted(sorted(proposal.refs) for proposal in mends) == [["ana-1", "ana-2"], ["bo-1"]]
