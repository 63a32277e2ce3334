import json

import pytest

from reviewer.findings.codec import decode, encode
from reviewer.findings.finding import Anchor, Evidence, Finding

FINDING = Finding(
    "id",
    "rule",
    "conflict",
    (Anchor("a", "hash", "Text.", values=("1",), side=1),),
    "Why.",
    evidence=(Evidence("a", "Text.", 3),),
)


def test_keys_of_a_later_release_are_ignored():
    stored = json.loads(encode(FINDING))
    stored |= {"version": 9, "colour": "red"}
    stored["anchors"][0]["weight"] = 2
    stored["evidence"][0].append("commit")
    assert decode(json.dumps(stored)) == FINDING


@pytest.mark.parametrize("data", ["null", "{", "[]", "{}", '{"version": 2}', '{"version": 2, "anchors": [1]}'])
def test_what_cannot_be_read_is_left_out(data):
    assert decode(data) is None
