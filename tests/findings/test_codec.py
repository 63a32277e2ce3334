import json

import pytest

from reviewer.findings import categories
from reviewer.findings.case import Case, Choice, Draft
from reviewer.findings.codec import decode, encode
from reviewer.findings.finding import AbsentName, Anchor, CodeQuote, Finding, NoteQuote, Origin
from reviewer.findings.remedies.lookup import remedy_for
from reviewer.findings.remedies.remedy import Remedy
from reviewer.ledger.findings import Row
from reviewer.markdown.passages import Hunk
from reviewer.project.history import Commit

EVIDENCE = (NoteQuote("a", "Text.", 3), CodeQuote("app.py", "x = 2", 7), Commit("abc", 1.0, "Set x"), AbsentName("y"))
ANCHOR = Anchor("a", "hash", "Text.", values=("1",), mends=(("1", "2"),), side=1)
CASE = Case(
    Finding("id", categories.CONFLICT, Origin("rule", "model", "some-model"), (ANCHOR,), "Why.", EVIDENCE),
    Draft("some-model", "Body.", {"a": "hash"}, {"Text.": "Better."}, (Hunk("old", "new", 1, ("later",)),)),
    Choice(winner="a", plain=True, left=(1,)),
)


def test_a_finding_its_draft_and_the_choices_are_stored_apart_and_read_back():
    row = encode(CASE)
    assert "Better." in row.draft and "Better." not in row.finding and "plain" in row.choice
    assert decode(row) == CASE
    assert list(map(type, decode(row).finding.evidence)) == list(map(type, EVIDENCE))


def test_keys_of_a_later_release_are_ignored():
    row = encode(CASE)
    stored = json.loads(row.finding) | {"version": 9, "colour": "red"}
    stored["anchors"][0]["weight"] = 2
    stored["evidence"][0].append("more")
    stored["evidence"].append(["picture", "a.png"])
    assert decode(row._replace(finding=json.dumps(stored))) == CASE


@pytest.mark.parametrize("data", ["null", "{", "[]", "{}", '{"version": 2}', '{"version": 3, "anchors": [1]}'])
def test_what_cannot_be_read_is_left_out(data):
    assert decode(Row(data)) is None


@pytest.mark.parametrize("name", categories.BY_NAME)
def test_every_category_has_a_remedy(name):
    assert isinstance(remedy_for(categories.BY_NAME[name]), Remedy)
