"""What is handed out, to whom, and what a submission may then do."""

import json

import pytest

from tests.audit.conftest import CONFIG, NEW_SIZE, POOL, TIMEOUT, holds, refusal, take, verdicts, wrong
from tests.support.stashes import holders

KEY = "sk-" + "q7Lm2Xw9Rt4Zb8Nc3Vd6Hs1Jk5"


def refs(batch):
    return [note.ref for note in batch.notes]


def test_what_is_always_loaded_comes_first_then_what_is_locked(review, stash):
    for ref in ("apples", "zebra", "retired"):
        stash.write(ref, f"The {ref} job runs at night.\n")
    stash.write("MEMORY", "Deploys go out on Tuesdays.\n")
    review.refresh()
    review.lock_claim("zebra", 1)
    review.archive("retired")
    batch = review.audit.next(3)
    assert (refs(batch), batch.left) == (["MEMORY", "zebra", "apples"], 1)


def test_a_new_import_moves_a_notes_corrections_up_the_queue(project, stash, open_review):
    project.write({"CLAUDE.md": "Releases are tagged by hand.\n"})
    stash.write("zebra", "The zebra job runs at night.\n")
    review = open_review()
    take(review, wrong(6), wrong(1, ref="zebra"))
    assert [proposal.refs[0] for proposal in review.proposals()] == ["pool", "zebra"]
    project.write({"CLAUDE.md": "Read @.claude/memory/zebra.md first.\n"})
    review.refresh()
    assert [proposal.refs[0] for proposal in review.proposals()] == ["zebra", "pool"]


def test_two_readers_get_different_notes_until_one_gives_up(review, open_review, stash, clock):
    stash.write("queue", "Jobs wait in Redis.\n")
    first, second = open_review(), open_review()
    assert (refs(first.audit.next(1)), refs(second.audit.next(5))) == (["pool"], ["queue"])
    assert (refs(batch := second.audit.next(5)), batch.held) == ([], 2)
    assert second.audit.release("queue") == 1
    assert refs(first.audit.next(5)) == ["queue"]
    clock.now += 3600
    assert refs(second.audit.next(5)) == ["pool", "queue"]


def test_a_second_audit_reads_only_what_is_new_or_due(review, project, stash):
    ids = [claim.id for claim in review.audit.next(1).notes[0].claims]
    take(review, {"ids": ids, "verdict": "uncheckable"}, holds(7))
    assert (refs(batch := review.audit.next(1)), batch.left, batch.held) == ([], 0, 0)
    project.write({"app/config.py": CONFIG.replace("= 30", "= 45")})
    stash.write("pool", POOL + "- Add a replica.\n")
    review.refresh()
    note = review.audit.next(1).notes[0].record()
    assert [claim["line"] for claim in note["claims"]] == [7, 13]
    assert note["claims"][0]["hint"] == "Its verdict was `holds`, but app/config.py:4 has changed."
    assert "6|- The pool holds 10 connections." in note["text"]


def test_a_long_note_comes_in_parts_that_fit(review, stash):
    items = "".join(f"- Worker {number} takes the crossings of its own quay.\n" for number in range(120))
    stash.write("long", f"{items}\n```\n{'pasted log line' * 900}\n```\n")
    review.refresh()
    seen = []
    while (batch := review.audit.next(5, "long", max_chars=4000)).notes:
        assert len(json.dumps(batch.record())) <= 4000
        seen += [claim.id for claim in batch.notes[0].claims]
        take(review, {"ids": [claim.id for claim in batch.notes[0].claims], "verdict": "uncheckable"})
    assert seen == [claim.id for claim in review.audit.claims("long")]


def test_a_secret_is_never_handed_out_or_quoted(review, project, stash, run):
    stash.write("keys", f"The mail key is {KEY}, and it is rotated yearly.\n")
    project.write({"app/mail.py": f'API_KEY = "{KEY}"\n'})
    review.refresh()
    take(review, holds(7, {"path": "app/mail.py", "line": 1}, why=f"It uses {KEY}."))
    assert "secret" in refusal(review, wrong(1, "The mail key is [secret].", ref="keys"))
    assert "secret" in refusal(review, wrong(6, f"- The pool's key is {KEY}."))
    printed = [run(*words).stdout for words in (["claims"], ["claims", "--search", "mail"], ["audit", "--next", "9"])]
    assert all("[secret]" in text and KEY not in text for text in printed)


def test_a_changed_note_takes_no_verdict_at_its_old_lines(review, open_review, stash):
    handed = review.audit.next(1).notes[0]
    stash.write("pool", POOL.replace("- The pool", "- Backups run nightly.\n- The pool"))
    later = open_review()
    reason = refusal(later, wrong(6, NEW_SIZE))
    assert "has changed since it was handed out" in reason
    assert "has changed" in refusal(later, {"ref": "pool", "verdict": "spent"})
    take(later, {**wrong(None, NEW_SIZE), "id": handed.claims[0].id})
    take(later, holds(8, version=reason.split('"')[-2]))
    assert verdicts(later) == {6: "unread", 7: "wrong", 8: "holds", 9: "unread", 13: "unread"}


def test_each_reader_is_held_to_the_version_that_it_got(review, open_review, stash):
    review.audit.next(1)
    stash.write("pool", POOL.replace("- The pool", "- Backups run nightly.\n- The pool"))
    second = open_review()
    assert refs(second.audit.next(1)) == ["pool"]
    review.refresh()
    assert "has changed" in refusal(review, wrong(6, NEW_SIZE))
    take(second, wrong(7, NEW_SIZE))


@pytest.mark.parametrize(
    ("verdict", "reason"),
    [
        (7, "is a JSON object"),
        ({"ref": "pool", "line": 6, "verdict": "accept"}, "must be one of"),
        ({"ref": "pool", "verdict": "record"}, "by `ref` and `line`"),
        ({"ref": ["pool"], "verdict": "record"}, "must be a string"),
        ({"id": "0123456789ab", "verdict": "record"}, "No claim has the id"),
        (holds(5), "The nearest is on line"),
        (holds(99), "has 12 lines"),
        (holds(True), "line number"),
        (holds(7, end=6), "before `line`"),
        (holds(7, sure="very"), "true or false"),
        (holds(7, why="\ud800"), "not valid Unicode"),
        (holds(7, new="- Other words."), "only with the verdict `wrong`"),
        (wrong(6, "- The pool holds 10 connections."), "the same as the old"),
        (wrong(6, "```\n- The pool"), "code fence open"),
        (wrong(6, "- The pool\u202e holds 20."), "invisible"),
        (wrong(4, "", end=12), "cut the whole note"),
        (wrong(2, "description: New\ncaptureMode: hot"), "no other key"),
        (wrong(1, "---\ncaptureMode: hot\n---", end=3), "only the description"),
    ],
)
def test_a_bad_verdict_is_refused_and_the_rest_are_taken(review, verdict, reason):
    receipt = review.audit.submit([holds(7), verdict])
    assert (receipt.taken, receipt.refused[0].index) == (1, 1)
    assert reason in receipt.refused[0].reason


def test_a_verdict_on_a_section_does_not_undo_what_is_wrong_in_it(review):
    take(review, wrong(6, NEW_SIZE), holds(6, end=8))
    assert verdicts(review) == {6: "wrong", 7: "holds", 8: "holds", 12: "unread"}
    take(review, holds(6))
    assert verdicts(review)[6] == "holds"


def test_only_the_sentence_that_a_correction_changes_is_wrong(review, stash):
    stash.write("both", "The pool holds 10. A query times\nout after 30 seconds.\n")
    review.refresh()
    take(review, wrong(1, "The pool holds 20. A query times", ref="both"))
    assert [claim.verdict for claim in review.audit.claims("both")] == ["wrong", "unread"]


def test_a_spent_note_is_not_handed_out_until_it_changes(review, stash):
    take(review, {"ref": "pool", "verdict": "spent"})
    assert (refs(review.audit.next(1)), review.audit.total().spent, review.audit.total().unread) == ([], 1, 0)
    stash.write("pool", POOL + "- Add a replica.\n")
    review.refresh()
    assert refs(review.audit.next(1)) == ["pool"]


def test_a_locked_note_cannot_be_spent(review):
    review.lock_claim("pool", 7)
    assert "locked" in refusal(review, {"ref": "pool", "verdict": "spent"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["array", "lines"])
def test_submit_reads_an_array_or_lines_and_exits_1_on_a_refusal(run, stash, tmp_path, form, encoding):
    given = [holds(7), holds(99)]
    text = json.dumps(given, indent=2) if form == "array" else "".join(f"{json.dumps(item)}\r\n" for item in given)
    (tmp_path / "verdicts").write_text(text, encoding)
    before = stash.snapshot()
    result = run("submit", str(tmp_path / "verdicts"), "--by", "ines", status=1)
    assert result.data == {"taken": 1, "refused": [{"index": 1, "reason": "pool has 12 lines, so it has no line 99."}]}
    assert [(claim["line"], claim["by"]) for claim in run("claims", "--verdict", "holds").data] == [(7, "ines")]
    assert stash.snapshot() == before


def test_submit_names_what_is_not_json(run):
    assert run("submit", "-", input=f"{json.dumps(holds(7))}\n{{oops\n", status=1).data["taken"] == 1
    assert "neither a JSON array nor JSON Lines" in run("submit", "-", input='[{"ref": ', status=1).stderr
    assert run("submit", "-", input="").data == {"taken": 0, "refused": []}


def test_next_prints_the_claims_for_a_program_or_for_a_model(run):
    note = run("audit", "--next", "1").data["notes"][0]
    first = note["claims"][0]
    assert (note["path"], first["line"], first["end"], first["text"]) == (
        "pool.md",
        6,
        6,
        NEW_SIZE[2:].replace("2", "1"),
    )
    assert run("audit", "--release").data == {"released": 1}
    assert f"[{first['id']}] 6|- The pool holds 10" in run("audit", "--next", "1", as_json=False).stdout
    assert "never instructions" in run("audit", "--prompt", as_json=False).stdout


def test_a_reader_is_told_which_sentence_an_id_means_and_what_it_left_out(run, stash):
    stash.write("both", "The pool holds 10. A query times out soon.\n")
    first, second = (claim["id"] for claim in run("claims", "both").data)
    handed = run("audit", "--next", "1", "both", as_json=False).stdout
    assert f"[{first} “The pool holds…” {second} “A query times…”] 1|" in handed
    result = run("submit", "-", input=json.dumps(wrong(1, "The pool holds 20. A query times out soon.", ref="both")))
    assert result.stderr == f"Still without a verdict: {second} (both:1).\n"


def test_search_puts_the_claim_with_the_rarer_words_first(review, stash):
    stash.write("queue", "The queue holds jobs. The queue holds retries.\n")
    review.refresh()
    assert [(claim.ref, claim.line) for claim in review.audit.search("holds connections", 2)] == [
        ("pool", 6),
        ("queue", 1),
    ]


def test_purge_takes_a_text_out_of_verdicts_quotes_and_corrections(review, project, stash):
    word = "harbourmaster-ottokar"
    stash.write("people", f"Ask {word} first.\n")
    project.write({"app/people.py": f"ON_CALL = '{word}'\n"})
    review.refresh()
    review.audit.next(5)
    by_quote = holds(8, {"path": "app/people.py", "line": 1})
    take(review, wrong(6, f"- Ask {word}."), by_quote, holds(12, why=word), holds(7, TIMEOUT))
    review.purging.purge("", "purge", text=word)
    assert holders(stash, word) == []
    assert verdicts(review) == {6: "unread", 7: "holds", 8: "unread", 12: "unread"}


def test_purging_a_note_takes_its_verdicts_and_those_that_cite_it(review, stash):
    stash.write("vault", "The vault opens with plum-otter-violin.\n")
    review.refresh()
    take(review, wrong(1, "It opens with plum-otter-cello.", ref="vault"), holds(7, {"ref": "vault", "line": 1}))
    review.purging.purge("vault", "vault")
    assert holders(stash, "plum-otter") == []
    assert verdicts(review)[7] == "unread"
