import pytest

from reviewer.errors import NeedsConfirmation, Refused
from tests.support.stashes import SECRET, Stash, holders, only, states


def test_after_a_purge_no_byte_of_the_stash_or_our_state_holds_the_text(stash, open_review, ollama):
    ollama.reply = lambda request: "Yes" if request.get("logprobs") else f"One has {SECRET}."
    stash.add("leak", f"The deploy token is {SECRET}.", "2026-01-01", description=f"Token {SECRET}")
    stash.add("leak.derived", f"A summary with {SECRET}.")
    stash.add("other", "The deploy token is kept_in_vault.", "2026-02-01")
    review = open_review(judge="ollama")
    review.scan()
    review.accept(next(proposal for proposal in review.proposals() if proposal.kind != "purge"))
    review.undo()
    review.lock("leak", reason=f"It has {SECRET}")
    stash.write("leak", (stash.read("leak") + "Edited.\n").encode("utf-16"))
    review.refresh()
    review.ask("What is the deploy token?")
    kept = review.deprecate("other").operation
    (review.stash.state_folder / "ledger.damaged-1.sqlite").write_text(SECRET)
    assert {"ledger.sqlite", "cache.sqlite"} <= set(holders(stash))
    with pytest.raises(NeedsConfirmation):
        review.purging.purge("leak", "yes")
    assert "Git history" in " ".join(review.purging.purge("leak", "leak").notes)
    assert holders(stash) == holders(stash, "leak") == []
    review = open_review()
    assert (review.history.changes(), review.check(), review.proposals()) == ([], [], [])
    assert review.undo().summary.endswith("Deprecated other") and review.history.log()[0].operation > kept
    with pytest.raises(Refused, match="nothing to undo"):
        review.undo()
    assert (states(review), holders(stash)) == ({"other": "active"}, [])


def test_a_purge_reaches_a_deleted_file_and_names_live_copies(stash, open_review):
    stash.add("leak", f"The token is {SECRET}.")
    stash.add("copy", f"Also here: {SECRET}")
    review = open_review()
    stash.path("leak").unlink()
    review.refresh()
    assert "memories/copy.md repeats" in review.purging.purge("leak", "leak").notes[-1]
    review.purging.purge("copy", "copy")
    assert holders(stash) == []


def test_a_purge_takes_the_index_line_and_its_stored_versions(tmp_path, open_review):
    stash = Stash(tmp_path / "claude", "")
    stash.write("MEMORY", f"- [Token](leak.md) — it is {SECRET}\n- [Other](other.md) — fine\n")
    stash.add("leak", f"The token is {SECRET}.")
    stash.add("other", "Fine.")
    review = open_review(stash.root)
    review.archive("other")
    review.restore("other")
    review.purging.purge("leak", "leak")
    assert (holders(stash), stash.read("MEMORY")) == ([], "- [Other](other.md) — fine\n")
    assert [event.kind for event in review.history.log()] == ["purge", "restore", "archive"]


@pytest.mark.parametrize(
    "shared", ["**Why:** The team asked for it.", "Runs in us-east-1.", "Needs python3-dev.", "Fixed in 9f3a1c7e2b4d."]
)
def test_what_another_note_says_for_itself_is_not_touched(stash, open_review, shared):
    stash.add("leak", f"The token is {SECRET}.\n\n{shared}")
    stash.add("plan", f"Launch on Monday.\n\n{shared}")
    original, review = stash.read("plan"), open_review()
    stash.path("plan").unlink()
    assert "with plan. They stay there" in " ".join(review.purging.purge("leak", "leak").notes)
    review.history.revert(*review.history.changes())
    assert (stash.read("plan"), holders(stash)) == (original, [])


def test_another_notes_version_is_blanked_and_can_still_be_restored(stash, open_review):
    stash.add("leak", f"Use {SECRET} here.")
    stash.add("keep", f"Use tabs. Key: {SECRET}.")
    review = open_review()
    review.lock("keep")
    stash.add("keep", "Use tabs.")
    review.purging.purge("leak", "leak")
    assert b"Use tabs. Key: (purged)." in review.history.diff_of_change(only(review.history.changes())).before
    review.history.revert(*review.history.changes())
    assert (review.body("keep"), review.memory("keep").seal) == ("Use tabs. Key: (purged).\n", "intact")
    assert holders(stash) == []


def test_a_sentence_that_we_copied_into_another_note_goes_too(stash, open_review):
    stash.add("leak", "The vault opens with correct horse battery.")
    stash.add("other", "Fine.")
    review = open_review()
    review.notes.edit("other", b"Fine. The vault opens\nwith correct horse battery.\n")
    review.undo()
    review.purging.purge("leak", "leak")
    assert holders(stash, "horse") == []


def test_a_text_is_blanked_everywhere_and_seals_and_undo_hold(stash, open_review, run):
    stash.add("a", 'Log in with pa"ss wörd, then deploy.', description='Has pa"ss wörd')
    stash.write("b", 'Also pa"ss\r\nwörd.\r\n'.encode("utf-16"))
    original, review = stash.read("a"), open_review()
    review.lock("a", reason='Because of pa"ss wörd')
    review.stash.ledger.set_mark("any kind", "a", '{"claims": ["Log in with pa\\"ss wörd"]}')
    (unsaved := review.state_folder / "unsaved-1.md").write_text('My draft, pa"ss wörd.', encoding="utf-8")
    run("purge", "--text", "-", "--confirm", "purge", input='pa"ss wörd\n')
    review = open_review()
    assert (holders(stash, "wörd"), review.history.changes(), review.memory("a").seal) == ([], [], "intact")
    assert (stash.path("b").read_text("utf-16"), unsaved.read_text()) == ("Also (purged).\n", "My draft, (purged).")
    review.undo()
    assert stash.read("a") == original.replace('pa"ss wörd', "(purged)")


def test_a_line_takes_its_claim_but_not_the_same_words_in_another_note(stash, open_review):
    stash.write("a", "---\ntags: [x]\n---\n- Use tabs.\n- The door code\n  is 4711.\n- Deploy daily.\n")
    stash.add("b", "Deploy daily.")
    review = open_review()
    review.purging.purge("a", "a", line=7)
    review.purging.purge("a", "a", line=6)
    assert (review.body("a"), review.body("b")) == ("- Use tabs.\n- (purged).\n- (purged).\n", "Deploy daily.\n")
    assert holders(stash, "4711") == []


def test_the_preview_names_all_that_goes_and_erases_nothing(stash, open_review, run):
    stash.add("leak", f"The token is {SECRET}.")
    stash.add("copy", f"Once {SECRET}.")
    open_review().lock("leak")
    stash.add("copy", "Clean now.")
    before, shown = stash.snapshot(), run("purge", "leak", "--dry-run").data
    assert (shown["deleted_files"], shown["lost_undos"]) == (["memories/leak.md"], ["1: Locked leak"])
    assert (shown["erased_versions"], shown["blanked_versions"]) == ({"memories/leak.md": 2}, {"memories/copy.md": 1})
    asked = run("purge", "leak", status=1, input="no\n").stderr
    assert "1: Locked leak" in asked and "tok_9…" in asked and SECRET not in asked
    assert stash.snapshot() == before


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [(["--text", ""], 2, "empty"), (["--text", "ab"], 1, "too short"), (["--text", "absent"], 1, "in no file"),
     (["--line", "99"], 1, "no claim"), (["--text", "active"], 1, "header could not be read")],
)  # fmt: skip
def test_a_purge_that_cannot_be_meant_is_refused(stash, run, words, status, cause):
    stash.add("a", "Fact.", state="active")
    before = stash.snapshot()
    assert cause in run("purge", "a", *words, "--confirm", "a", status=status).stderr
    assert stash.snapshot() == before and not run("list").stderr


def test_the_ledger_of_a_store_below_is_cleaned_and_one_above_is_named(tmp_path, open_review):
    stores = Stash(tmp_path / "stores", "")
    stores.write("s/MEMORY", "- [One](one.md) — x\n- [Two](two.md) — y\n")
    stores.add("s/one", f"The token is {SECRET}.")
    stores.add("s/two", "Fine.")
    open_review(stores.root / "s").lock("one")
    open_review(stores.root).purging.purge("s/one", "s/one")
    assert holders(stores) == []
    notes = open_review(stores.root / "s").purging.purge("two", "two").notes
    assert any(note.startswith(f"{stores.root / '.reviewer/ledger.sqlite'} may hold") for note in notes)


def test_a_purge_takes_what_was_stored_under_an_earlier_name(stash, open_review):
    stash.add("first", "The door code is 4711.")
    open_review().lock("first")
    stash.path("first").rename(stash.path("second"))
    open_review().purging.purge("second", "second")
    assert holders(stash, "4711") == holders(stash, "memories/first") == []
