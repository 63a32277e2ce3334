import pytest

from reviewer.errors import NeedsConfirmation, Refused
from tests.support.ollama_stub import verdict
from tests.support.stashes import Stash, states

SECRET = "tok_9f8e7d6c5b4a"


def holders(stash, text=SECRET):
    files = (path for path in stash.root.rglob("*") if path.is_file())
    return [path.name for path in files if any(text.encode(c) in path.read_bytes() for c in ("utf-8", "utf-16-le"))]


def test_after_a_purge_no_byte_of_the_stash_or_our_state_holds_the_text(stash, open_review, ollama):
    ollama.reply = lambda request: verdict("conflict", reason=f"One has {SECRET}.")
    stash.add("leak", f"The deploy token is {SECRET}.", "2026-01-01", description=f"Token {SECRET}")
    stash.add("leak.derived", f"A summary with {SECRET}.")
    stash.add("other", "The deploy token is kept_in_vault.", "2026-02-01")
    review = open_review(judge="ollama")
    review.scan()
    review.accept(review.proposals()[0])
    review.undo()
    review.lock("leak", reason=f"It has {SECRET}")
    stash.write("leak", (stash.read("leak") + "Edited.\n").encode("utf-16"))
    review.refresh()
    review.ask("What is the deploy token?")
    kept = review.deprecate("other").operation
    (review.stash.state_folder / "ledger.damaged-1.sqlite").write_text(SECRET)
    assert {"ledger.sqlite", "cache.sqlite"} <= set(holders(stash))
    with pytest.raises(NeedsConfirmation):
        review.purge("leak", "yes")
    assert "Git history" in " ".join(review.purge("leak", "leak").notes)
    assert holders(stash) == holders(stash, "leak") == []
    review = open_review()
    assert (review.changes(), review.check(), review.proposals()) == ([], [], [])
    assert review.undo().summary.endswith("Deprecated other") and review.log()[0].operation > kept
    with pytest.raises(Refused, match="nothing to undo"):
        review.undo()
    assert (states(review), holders(stash)) == ({"other": "active"}, [])


def test_a_purge_reaches_a_deleted_file_and_names_live_copies(stash, open_review):
    stash.add("leak", f"The token is {SECRET}.")
    stash.add("copy", f"Also here: {SECRET}")
    review = open_review()
    stash.path("leak").unlink()
    review.refresh()
    assert "memories/copy.md repeats" in review.purge("leak", "leak").notes[-1]
    review.purge("copy", "copy")
    assert holders(stash) == []


def test_a_purge_takes_the_index_line_and_its_stored_versions(tmp_path, open_review):
    stash = Stash(tmp_path / "claude", "")
    stash.write("MEMORY", f"- [Token](leak.md) — it is {SECRET}\n- [Other](other.md) — fine\n")
    stash.add("leak", f"The token is {SECRET}.")
    stash.add("other", "Fine.")
    review = open_review(stash.root)
    review.archive("other")
    review.restore("other")
    review.purge("leak", "leak")
    assert (holders(stash), stash.read("MEMORY")) == ([], "- [Other](other.md) — fine\n")
    assert [event.kind for event in review.log()] == ["purge", "restore", "archive"]
