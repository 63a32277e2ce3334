import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from reviewer.errors import Refused
from reviewer.markdown.document import parse_document
from reviewer.markdown.splice import with_body, with_fields

SHAPES = [
    " plain",
    " 'single'",
    ' "double"',
    " no",
    " 0123",
    " 2026-13-45",
    " 값 😀",
    " x  # why",
    "",
    " []",
    " [a, b]",
    "\n  - a\n  - b",
    "\n- a",
    "\n    - deep",
    "\n  nested: 1\n  more:\n    - x",
    " |\n  block\n  text",
    " >-\n  folded",
    " wrapped\n  over lines",
    ' "quoted\n  and wrapped"',
    " use this: always",
    " [a,\n  b]",
]
KEYS = ["alpha", "beta", "gamma", "delta", "beliefState"]
TEXTS = st.text(st.characters(exclude_categories=["Cs", "Co"]), min_size=1, max_size=12)


@given(
    entries=st.dictionaries(
        st.sampled_from(KEYS), st.tuples(st.sampled_from(SHAPES), st.sampled_from(["", "# note\n", "\n"])), min_size=1
    ),
    key=st.sampled_from(KEYS),
    value=st.none() | TEXTS | st.lists(TEXTS, max_size=2),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_a_splice_changes_only_its_key(entries, key, value, newline):
    def text_of(keys):
        return "".join(f"{entries[each][1]}{each}:{entries[each][0]}\n" for each in keys).replace("\n", newline)

    keys = list(entries)
    at = keys.index(key) if key in keys else len(keys)
    head, tail = f"---{newline}{text_of(keys[:at])}", f"{text_of(keys[at + 1 :])}---{newline}  Body: kept"
    before = parse_document(head + text_of(keys[at : at + 1]) + tail)
    after = with_fields(before, {key: value})
    assert after.text.startswith(head) and after.text.endswith(tail)
    assert after.header.values.get(key) == value
    others = [{k: v for k, v in each.header.values.items() if k != key} for each in (before, after)]
    assert others[0] == others[1]


@pytest.mark.parametrize("value", ["a: b", "PR #34", "it's", '"both" kinds\' \\', "no", "12", "memory:a b/ü", "[x]"])
def test_what_is_written_is_the_same_text_to_a_strict_parser(value):
    header = with_fields(parse_document("x"), {"key": value}).text.split("---\n")[1]
    assert yaml.safe_load(header) == {"key": value}


def test_a_comment_and_the_spacing_around_a_value_stay():
    document = parse_document("---\nbeliefState:   active  # checked in May\n---\n")
    assert (
        with_fields(document, {"beliefState": "archived"}).text
        == "---\nbeliefState:   archived  # checked in May\n---\n"
    )


@pytest.mark.parametrize("header", ["a: &x 1\nb: *x", "a: 1\na: 1", "{a: 1}"])
def test_a_header_that_cannot_be_spliced_safely_is_refused(header):
    with pytest.raises(Refused, match="Edit"):
        with_fields(parse_document(f"---\n{header}\n---\n"), {"a": "2"})


def test_a_new_body_keeps_the_header_and_the_line_ends():
    document = parse_document("---\r\na: 1\r\n---\r\nkept\nold\r\n")
    assert with_body(document, "kept\nnew\n").text == "---\r\na: 1\r\n---\r\nkept\nnew\r\n"


def test_a_body_that_would_stack_a_header_is_refused():
    with pytest.raises(Refused, match="second header"):
        with_body(parse_document("---\na: 1\n---\nx"), "---\nbeliefState: active\n---\nx")
