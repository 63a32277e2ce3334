import pytest

from reviewer.markdown import edits
from reviewer.text import guard

SOURCE = "Ask Ines before a release. A 429 pauses the sender. Never run `make wipe all` on /srv/data."


@pytest.mark.parametrize(
    ("old", "new", "flag"),
    [
        ("A 429", "An error", ("drops", "number", "429")),
        ("sender", "sender for 30 seconds", ("invents", "number", "30 seconds")),
        ("Ines", "Noor", ("invents", "name", "Noor")),
        ("/srv/data", "the disk", ("drops", "path", "/srv/data")),
        ("make wipe all", "make all wipe", ("drops", "command", "make wipe all")),
        ("Never run", "Run", ("drops", "negation", "Never run `make wipe all` on /srv/data")),
        ("pauses", "never pauses", ("invents", "negation", "A 429 never pauses the sender")),
        ("Ask Ines before a release. ", "", ("drops", "claim", "Ask Ines before a release.")),
    ],
)
def test_each_kind_of_dropped_or_invented_fact_is_flagged(old, new, flag):
    assert flag in guard.flags([SOURCE], SOURCE.replace(old, new))


def test_a_faithful_rewording_is_not_flagged():
    draft = "Before a release, ask Ines. The sender is paused by a 429. Do not run `make wipe all` on /srv/data."
    assert guard.flags([SOURCE], draft) == []


def test_numbers_that_change_subjects_are_flagged():
    assert guard.flags(
        ["Staging has 2 workers.", "Production has 16 workers."], "Staging has 16 workers. Production has 2 workers."
    )


@pytest.mark.parametrize(
    ("body", "rest"),
    [
        ("One. Cut. Three.\n", "One. Three.\n"),
        ("One. Cut.\n", "One.\n"),
        ("- One.\n- Cut.\n- Three.\n", "- One.\n- Three.\n"),
        ("- Cut. Two.\n", "- Two.\n"),
        ("One.\n\nCut.\n\nThree.\n", "One.\n\nThree.\n"),
        ("One.\n\nCut.\n", "One.\n"),
    ],
)
def test_cutting_a_claim_leaves_a_tidy_note(body, rest):
    assert edits.without(body, ["Cut."]) == rest
