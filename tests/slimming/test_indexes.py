"""An index is made smaller with no model, and nothing in it is lost."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.markdown.soundness import what_breaks
from reviewer.writes.indexes import _beginning
from tests.slimming.conftest import files_in, only

PARAGRAPH = (
    "the ferry needs a pilot (always; even by day); " + "tides differ by pier and the `tide; table` says how " * 7
)


def entries(numbers, hook="what it says"):
    return "".join(f"- [Note {number}](note{number}.md) — {hook}\n" for number in numbers)


def notes(count):
    return {f"note{number}": f"Pier {number} has its own keeper." for number in range(count)}


def facts(topic, count):
    return "".join(f"- Fact {number} on {topic} stands here.\n" for number in range(count))


def lines_of(files):
    return {line for data in files.values() for line in data.decode("utf-8-sig").splitlines()}


SHAPES = {
    "a flat list": ("# Index\n\n" + entries(range(230)), 230),
    "sections": (
        "# Index\n" + "".join(f"\n## Part {n}\n" + entries(range(n * 40, n * 40 + 40)) for n in range(6)),
        240,
    ),
    "many small sections": ("# Facts\n" + "".join(f"\n## Topic {n}\n\n" + facts(n, 2) for n in range(90)), 0),
    "subsections": ("# Facts\n\n## Lessons\n" + "".join(f"\n### On {n}\n\n" + facts(n, 30) for n in range(8)), 0),
    "a fence at the limit": (facts("boats", 170) + "\n```\n" + "# no heading\n" * 40 + "```\n\n" + facts("oars", 9), 0),
    "a table at the limit": (facts("boats", 150) + "\n| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 70, 0),
    "too many bytes": ("".join(f"- Fact {n} {'is long ' * 40}.\n" for n in range(100)), 0),
    "CRLF and a BOM": ("\ufeff" + entries(range(230)).replace("\n", "\r\n"), 230),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_check_leads_to_a_proposal_that_fits_the_index_and_loses_nothing(store, open_review, shape):
    index, count = SHAPES[shape]
    root = store(index, **notes(count))
    before, review = files_in(root), open_review(root)
    (problem,) = [problem for problem in review.check() if problem.kind == "index_cut_off"]
    assert problem.fix == "proposal"
    review.accept(problem.target)
    assert review.check() == []
    assert review.stash.host.budgets()[0].share <= 0.9
    assert review.stash.host.budgets()[0].share > 0.6
    assert lines_of(before) <= lines_of(files_in(root))
    review.undo()
    assert files_in(root) == before


def test_each_section_of_the_end_gets_a_note_and_keeps_its_heading(store, scanned):
    lessons = "".join(f"### On {number}\n\n{facts(number, 20)}\n" for number in range(10))
    review = scanned(root=store(f"# Facts\n\n## Lessons\n\n{lessons}## Places\n\n{facts('piers', 9)}"))
    review.accept(only(review, "index-too-long"))
    assert review.body("MEMORY").endswith(
        "### More\n\n- [Lessons, continued](lessons-continued.md) — On 7, On 8, On 9\n\n"
        "## Places\n\n- [Places](places.md)\n"
    )


def test_one_section_moves_if_that_is_enough(store, scanned):
    rules = "".join(f"\n## Rule {number}\n{facts(number, 4)}" for number in range(6))
    index = f"# Facts\n\n## Boats\n{facts('boats', 130)}\n## Oars\n- **Ash:** light.\n{facts('oars', 44)}{rules}"
    review = scanned(root=store(index))
    assert set(review.accept(only(review, "index-too-long")).changed) == {"MEMORY.md", "oars.md"}
    assert review.body("MEMORY").endswith(f"## Oars\n- [Oars](oars.md) — Ash\n{rules}")


def test_a_moved_entry_is_still_cut_when_its_note_is_archived(store, scanned):
    review = scanned(root=(root := store("# Index\n\n" + entries(range(230)), **notes(230))))
    review.accept(only(review, "index-too-long"))
    review.archive("note229")
    assert not any("(note229.md)" in line for line in lines_of(files_in(root)))


def test_a_locked_line_stays_in_the_index(store, scanned):
    review = scanned(root=(root := store("# Facts\n\n" + facts("boats", 240))))
    review.lock_claim("MEMORY", 223)
    review.accept(only(review, "index-too-long"))
    assert "Fact 220 on boats" in (root / "MEMORY.md").read_text()
    assert review.check() == []


def test_an_index_that_cannot_be_parted_says_so(store, scanned):
    review = scanned(root=store("```\n" + "one line\n" * 300 + "```\n"))
    assert "by hand" in only(review, "index-too-long").warnings[0]


def test_a_limit_of_ones_own_is_a_warning(store, open_review):
    root = store("# Index\n\n" + entries(range(70)), **notes(70))
    assert "over_budget" not in [problem.kind for problem in open_review(root).check(strict=True)]
    review = open_review(root, index_lines=60)
    assert review.check() == []
    (problem,) = [problem for problem in review.check(strict=True) if problem.kind == "over_budget"]
    review.accept(problem.target)
    assert len((root / "MEMORY.md").read_text().splitlines()) <= 54


def test_a_long_line_keeps_its_beginning_and_its_note_gets_the_whole(store, scanned):
    root = store(entries([0], PARAGRAPH.strip()) + entries([1]), note0="# Pier\n\nIt is old.", note1="It is new.")
    review = scanned(root=root)
    (offer,) = review.slimming.offers()
    review.accept(offer.proposal)
    assert (root / "MEMORY.md").read_text() == entries(
        [0], "the ferry needs a pilot (always; even by day) …"
    ) + entries([1])
    assert review.body("note0") == f"# Pier\n\nFrom the index: {PARAGRAPH.strip()}\n\nIt is old.\n"
    assert 85 <= offer.saving.at_start <= 95


def test_a_note_that_has_the_text_or_is_locked_is_left_alone(store, scanned):
    root = store(entries([0, 1], PARAGRAPH.strip()), note0=PARAGRAPH, note1="It is new.")
    review = scanned(root=root)
    review.lock("note1")
    assert review.accept(only(review, "long-index-lines")).changed == ("MEMORY.md",)
    assert (root / "MEMORY.md").read_text().endswith(entries([1], PARAGRAPH.strip()))


def test_long_lines_are_shortened_before_any_entry_is_moved(store, scanned):
    review = scanned(root=(root := store(entries(range(70), PARAGRAPH.strip()), **notes(70))))
    review.accept(only(review, "index-too-long"))
    assert len((root / "MEMORY.md").read_text().splitlines()) == 70
    assert review.check() == []


def test_a_rejection_outlasts_an_edit_of_another_line(store, scanned):
    review = scanned(root=store(entries([0], PARAGRAPH.strip()) + entries([1]), **notes(2)))
    review.reject(only(review, "long-index-lines"))
    review.archive("note1")
    review.scan()
    assert review.slimming.offers() == []


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(["tide", "pier;", "(a; b)", "`x. y`", "**so; be it**", "[[a b]]", "—", "end."]), min_size=60
    )
)
def test_a_shortened_hook_breaks_no_markup(words):
    hook = " ".join(words)
    short = _beginning(hook)
    assert hook.startswith(short.removesuffix(" …"))
    assert not what_breaks(short, [hook])
