import textwrap

from hypothesis import given
from hypothesis import strategies as st

from reviewer.llm.shaping import shaped_like
from reviewer.markdown.claims import split_claims
from reviewer.markdown.passages import passages


def cut(body, size):
    return [body[each.start : each.end] for each in passages(body, split_claims(body), size, lambda claim: False)]


def test_an_item_comes_with_those_nested_in_it():
    first, second = "- Tag each release\n  - Since March", "- Rotate the keys\n  - Ops does that\n  - Each quarter"
    assert cut(f"{first}\n{second}\n", len(first) + 25) == [first, second]


def test_the_rest_of_a_long_item_is_not_joined_to_the_next_one():
    body = "- Rotate the signing keys\n  - Ops does that each quarter\n  - Ask Ines\n- Tag it\n"
    assert cut(body, 60) == ["- Rotate the signing keys\n  - Ops does that each quarter", "  - Ask Ines", "- Tag it"]


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.integers(30, 120), st.sampled_from(["  ", "\t"]))
def test_a_passage_that_comes_back_as_it_was_sent_keeps_its_place_in_the_list(depths, size, step):
    lines, depth = [], -1
    for number, wanted in enumerate(depths):
        depth = min(wanted, depth + 1)
        lines.append(f"{step * depth}- Rule {number} stands")
    found = cut("\n".join(lines) + "\n", size)
    assert [shaped_like(each, textwrap.dedent(each)) for each in found] == found
    assert "\n".join(found).splitlines() == lines
