import pytest

from reviewer.text import rewording
from reviewer.text.tokens import tokenise

LABELLED = [
    "Uploads: {}",
    "**Uploads:** {}",
    "**Uploads**: **{}**",
    "| uploads | {} |",
    "Uploads — {}",
    "Uploads -- {}",
]
VALUES = ["No retries", "Not retried", "Never retried", "Three retries", "Disabled", "Enabled"]


def meaning(text):
    return [(token.key, token.kind, token.flipped) for token in tokenise(text)]


@pytest.mark.parametrize("line", LABELLED)
@pytest.mark.parametrize("value", VALUES)
def test_a_capital_after_a_label_changes_no_meaning(line, value):
    titled, plain = line.format(value), line.format(value.lower())
    assert meaning(titled) == meaning(plain)
    assert rewording.flags(titled, plain) == []


@pytest.mark.parametrize(("text", "word"), [("Store: Postgres", "postgres"), ("Ivo works at Three Rivers", "three")])
def test_other_capitals_still_make_a_name(text, word):
    assert {token.text: token.kind for token in tokenise(text)}[word] == "name"
