import pytest

from tests.support.stashes import Stash, only, states


@pytest.mark.parametrize("name", ["a.markdown", "a.mdx", "a.mdc", "a.MD", "a.Markdown"])
def test_each_ending_opens_takes_a_mark_and_comes_back_under_its_name(stash, open_review, name):
    file = stash.folder / name
    file.write_text("A fact.\n")
    review = open_review()
    assert review.lock("a").changed == (f"memories/{name}",)
    locked = file.read_text()
    file.unlink()
    review.refresh()
    review.history.revert(*review.history.changes())
    assert (file.read_text(), only(review.memories()).ref) == (locked, name)


def test_files_that_differ_in_their_ending_alone_are_told_apart(stash, open_review):
    for name in ("a.md", "a.mdx", "b.mdx.md", "b.mdx"):
        (stash.folder / name).write_text(f"In {name}")
    review = open_review()
    assert [review.body(ref) for ref in ("a", "a.mdx", "b.mdx")] == ["In a.md", "In a.mdx", "In b.mdx.md"]
    assert "Rename one" in only(review.memory("b.mdx (hidden)").problems)


def test_an_index_line_follows_a_note_with_another_ending(tmp_path, open_review):
    stash = Stash(tmp_path / "claude", "")
    stash.write("MEMORY", index := "- [A](a.markdown) — a fact\n")
    (stash.root / "a.markdown").write_text("A fact.\n")
    review = open_review(stash.root)
    assert review.check() == []
    review.archive("a")
    assert (stash.read("MEMORY"), states(review)) == ("", {"a.markdown": "archived"})
    review.restore("a")
    assert stash.read("MEMORY") == index
