"""The full-text index behind Ask: what it finds, and that it follows the notes."""

import sqlite3
from contextlib import closing

import pytest

from reviewer.search import index
from tests.support.stashes import only

FILLER = "".join(f"- Crate {number} holds rope.\n" for number in range(20))
ANCHOR = "Where is the spare anchor?"


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(index, "LARGE", 0)


@pytest.fixture
def indexed(monkeypatch):
    """The refs that have been indexed."""
    refs, terms = [], index._terms
    monkeypatch.setattr(index, "_terms", lambda note: refs.append(note.ref) or terms(note))
    return refs


def cache_file(stash):
    return closing(sqlite3.connect(stash.root / ".akm/reviewer/cache.sqlite"))


@pytest.mark.parametrize(
    ("question", "claim"),
    [
        ("Which TypeScript version do we use?", "TypeScript 6.0.3"),
        ("what version of postgresql do we run", "PostgreSQL 16.2"),
        ("Who owns the GitHub account?", "GitHub: Ines"),
        ("备份保留多久", "所有数据库的备份都保留十四天。"),
        ("备份", "所有数据库的备份都保留十四天。"),
        ("バックアップの保存期間は？", "バックアップの保存期間は十四日です。"),
        ("백업은 며칠 보관해?", "백업을 14일 동안 보관한다."),
        ("What does --dry-run do?", "`--dry-run` prints the plan."),
    ],
)
def test_a_claim_is_found_in_a_long_note(stash, open_review, any_size, question, claim):
    stash.add("stack", f"{FILLER}- {claim}\n{FILLER}")
    stash.add("release", f"{FILLER}- Use the next version for a release.\n- Owners use the shared account.")
    stash.add("style", f"{FILLER}- Write typescript strictly.\n- Quote postgresql names.")
    row = open_review().ask(question).rows[0]
    assert row.ref == "stack" and claim in row.text


@pytest.mark.parametrize(
    "noise", ['"', '"" OR', "AND NOT", "NEAR(a b)", "terms:*", "^-+{}", "'; --", "\x00", "\udc80", 'http://a/"b']
)
def test_the_syntax_of_fts_is_plain_text(stash, open_review, any_size, noise):
    stash.add("deck", 'The spare anchor is under the "aft" stairs, see http://a/"b AND NEAR(x*).')
    assert only(open_review().ask(f"spare anchor {noise} under the aft stairs").rows).ref == "deck"


def test_only_changed_notes_are_indexed_again(stash, open_review, any_size, indexed):
    for ref in ("deck", "galley", "hold"):
        stash.add(ref, FILLER)
    assert open_review().ask(ANCHOR).rows == []
    indexed.clear()
    stash.add("deck", "The spare anchor is under the stairs.")
    next(stash.root.rglob("hold.md")).unlink()
    assert only(open_review().ask(ANCHOR).rows).ref == "deck"
    assert only(open_review().ask("Which crate holds rope?").rows).ref == "galley"
    assert indexed == ["deck"]
    with cache_file(stash) as db:
        assert db.execute("SELECT count(*) FROM words").fetchone() == (2,)


def test_an_upgrade_indexes_everything_again(stash, open_review, indexed, monkeypatch):
    stash.add("deck", "The spare anchor is under the stairs.")
    open_review().ask(ANCHOR)
    monkeypatch.setattr(index, "code_version", lambda: "next")
    assert only(open_review().ask(ANCHOR).rows).ref == "deck"
    assert indexed == ["deck", "deck"]


@pytest.mark.parametrize("trouble", ["DROP TABLE words", "UPDATE words_data SET block = x'ff'", "BEGIN IMMEDIATE"])
def test_a_damaged_or_busy_cache_gives_the_same_answer(stash, open_review, any_size, trouble):
    stash.add("galley", FILLER)
    open_review().ask(ANCHOR)
    stash.add("deck", "The spare anchor is under the stairs.")
    review = open_review()
    with cache_file(stash) as db:
        db.isolation_level = None
        db.execute(trouble)
        assert only(review.ask(ANCHOR).rows).ref == "deck"


def test_a_purge_leaves_no_word_in_the_index(stash, open_review):
    stash.add("deck", "The locker opens with zq7kestrel.")
    review = open_review()
    assert review.ask("How does the locker open?").rows
    path = stash.root / ".akm/reviewer/cache.sqlite"
    assert b"zq7kestrel" in path.read_bytes()
    review.purging.purge("deck", "deck")
    assert b"zq7kestrel" not in path.read_bytes()
    assert review.ask("How does the locker open?").rows == []
