import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.markdown.claims import split_claims
from reviewer.markdown.diff import FileChange, word_diff
from reviewer.text.tokens import content_keys
from reviewer.text.visible import visible

NOTE = """# Ports

It runs v1.2.3, e.g. on `a. b`. The second
sentence is wrapped.

Limits:
- one item
- another

| service | port |
|---|---|
| api | 80 |

```sh
make. all
```
"""


def test_a_note_splits_into_sentences_items_rows_and_whole_code():
    assert [(claim.text, claim.context) for claim in split_claims(NOTE)][1:] == [
        ("It runs v1.2.3, e.g. on `a. b`.", "Ports"),
        ("The second\nsentence is wrapped.", "Ports"),
        ("Limits:", "Ports"),
        ("one item", "Ports > Limits:"),
        ("another", "Ports > Limits:"),
        ("| api | 80 |", "Ports > Limits: > | service | port |"),
        ("```sh\nmake. all\n```", "Ports > Limits:"),
    ]


def test_korean_and_japanese_sentences_are_split():
    claims = split_claims("배포는 목요일이다. 로그는 남긴다. 会議室は三階です。鍵は受付にあります。")
    assert [claim.text for claim in claims] == [
        "배포는 목요일이다.",
        "로그는 남긴다.",
        "会議室は三階です。",
        "鍵は受付にあります。",
    ]


@given(st.text("ab1 .\n-#|`。:>$'", max_size=60))
def test_claims_are_exact_stretches_that_never_overlap(body):
    claims = split_claims(body)
    assert all(claim.text == body[claim.start : claim.end] and claim.text for claim in claims)
    assert all(a.end <= b.start for a, b in zip(claims, claims[1:], strict=False))
    assert all(key for claim in claims for key in content_keys(claim.text))


@pytest.mark.parametrize(
    ("a", "b"),
    [("60 s", "one minute"), ("2 weeks", "14 days"), ("1,500", "1500"), ("3pm", "15:00"), ("1 GB", "1024MB")],
)
def test_two_spellings_of_a_value_have_one_key(a, b):
    assert content_keys(a) == content_keys(b)


def test_a_word_diff_marks_only_the_changed_words():
    old, new = word_diff(FileChange("a", b"port is 5433 today\n", b"port is 6432 today\n"))
    assert ([old.text[a:b] for a, b in old.changed], [new.text[a:b] for a, b in new.changed]) == (["5433"], ["6432"])


def test_control_and_direction_characters_become_visible():
    assert visible("a\x1b]0;t\x07\x9b\u202e\n") == "a\\x1b]0;t\\x07\\x9b\\u202e\n"
