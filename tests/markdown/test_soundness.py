"""The one check that every edit of a rule or a model passes."""

import pytest

from reviewer.markdown.claims import split_claims
from reviewer.markdown.diff import FileChange, word_diff
from reviewer.markdown.edits import without_emptied_labels
from reviewer.markdown.link_edits import without_dead_links
from reviewer.markdown.links import links_in
from reviewer.markdown.soundness import what_breaks

TABLE = "| a | b |\n|-|-|\n| 1 | 2 |\n| 3 | 4 |\n"


@pytest.mark.parametrize(
    "before, after, broken",
    [
        ("Text.\n\n## Rules\n", "```\nText.\n\n## Rules\n", "code fence"),
        ("- a\n  ~~~\n  b\n  ~~~\n", "- a\n  ~~~\n  b\n", "code fence"),
        (TABLE, TABLE.replace("| 1 | 2 |", "| 1 |"), "table"),
        (TABLE, TABLE.replace("| 1 | 2 |", ""), "table"),
        (TABLE, TABLE.replace("|-|-|\n", ""), "table"),
        ("**Back up. Then run.**", "**Back up.", "bold"),
        ("**Back up. Then run.**", "Then run.**", "bold"),
        ("*Back up. Then run.*", "Then run.*", "italic"),
        ("~~One. Two.~~", "~~One.", "bold"),
        ("Run `a. b` now.", "Run `a.", "backtick"),
        ("(See a. Ask Dana.)", "Ask Dana.)", "bracket"),
        ("[One. Two](a.md)", "Two](a.md)", "bracket"),
        ("<details><summary>A</summary>\n\nB\n</details>", "B\n</details>", "HTML"),
        ("<!-- a. b -->", "<!-- a.", "HTML"),
    ],
)
def test_what_was_whole_must_stay_whole(before, after, broken):
    assert broken in what_breaks(after, [before])
    assert what_breaks(before, [after]) is None


@pytest.mark.parametrize(
    "added",
    ["Use src/* and a * b.", "`**` and `(`", "1) one, b) two :)", r"A \* and a \(", "a --> b", "```\n**(\n```", TABLE],
)
def test_plain_text_that_looks_like_markup_is_no_fault(added):
    assert what_breaks(f"Start.\n\n{added}", ["Start."]) is None


def test_a_fault_that_was_there_is_tolerated_but_not_a_second():
    assert what_breaks("**One.\n\nTwo.", ["**One.\n\nThree."]) is None
    assert what_breaks("**One.\n\n**Two.", ["**One."])
    assert what_breaks("**One.\n\n**Two.", ["**One.", "**Two."]) is None


@pytest.mark.parametrize(
    "text, left",
    [
        ("See [[dead]].", ""),
        ("**Related:** [[dead]] · [[dead-too]] (the seam)", ""),
        ("See `mem:dead` for the details.", ""),
        ("See [[dead]], [[live]] and [[dead-too]].", "See [[live]]."),
        ("Related: [[live]] (why), [[dead]] (how),\n[[alive]].", "Related: [[live]] (why),\n[[alive]]."),
        ("Keep costs low (see [[dead]]).", "Keep costs low."),
        ("Keep costs low ([the rules](dead.md)), and say so.", "Keep costs low, and say so."),
        ("Keep costs low — see [[dead]].", "Keep costs low."),
        ("This refines [[dead]], which is older.", None),
        ("Read [the guide](dead.md) before you start.", None),
        ("See [[dead]] — but this one was a real break.", None),
    ],
)
def test_a_dead_link_goes_with_its_whole_pointer_or_stays(text, left):
    claim = split_claims(text)[0]
    dead = [link for link in links_in(claim) if "dead" in link.target]
    assert without_dead_links(text, claim, dead) == (text if left is None else left)


@pytest.mark.parametrize(
    "before, after, left",
    [
        ("A.\n\n## Related\n\n- b\n", "A.\n\n## Related\n", "A.\n"),
        ("## A\n\n- a\n\n## B\n\nB.\n", "## A\n\n## B\n\nB.\n", "## B\n\nB.\n"),
        ("## A\n\na\n\n### B\n\nB.\n", "## A\n\n### B\n\nB.\n", None),
        ("A.\n\n**Files:**\n- a\n\nB.\n", "A.\n\n**Files:**\n\nB.\n", "A.\n\nB.\n"),
        ("A.\n\n## T\n\n| a |\n|-|\n| 1 |\n", "A.\n\n## T\n\n| a |\n|-|\n", "A.\n"),
        ("## Empty\n\n## B\n\nB. C.\n", "## Empty\n\n## B\n\nB.\n", None),
    ],
)
def test_a_label_goes_with_the_last_thing_below_it(before, after, left):
    assert without_emptied_labels(before, after) == (left or after)


def test_a_line_that_only_lacks_words_says_where_so_that_a_folded_diff_shows_the_place():
    old, new = word_diff(FileChange("a.md", b"Call `a.py` at night.", b"Call `a.py` (since removed) at night."))
    ((start, end),) = old.changed
    assert start == end and old.text[:start].startswith("Call `a.py") and new.changed
