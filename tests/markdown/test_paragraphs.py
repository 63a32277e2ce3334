import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.markdown import paragraphs
from reviewer.markdown.claims import split_claims
from reviewer.markdown.edits import wrapped_like
from reviewer.markdown.inline import inlines_in
from reviewer.markdown.paragraphs import Paragraphs

LINES = ["", "", "# Title", "One fact. And", "another one.", "- An item", "  goes on.", "12. Twelve", "```", "~~~",
         "> Quoted", "| a | b |", "|---|---|", "    indented", "**Label:** value", "---"]  # fmt: skip


@given(st.lists(st.sampled_from(LINES), max_size=14).map("\n".join))
def test_paragraphs_cover_the_whole_text_and_parts_have_the_claims_of_the_whole(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paragraphs, "_PART", 1)
        page = Paragraphs(text)
        assert "\n".join(page.text[each.start : each.end] for each in page.onward(0)) == page.text
        whole = [(claim.text, claim.start, claim.line) for claim in split_claims(page.text) if claim.kind != "heading"]
        assert [(claim.text, claim.start, claim.line) for claim in page.claims_from(0)] == whole


def test_a_note_without_headings_is_outlined_by_its_bold_openings():
    page = Paragraphs("Intro.\n\n**Gales close the pier.** Always.\n\n**Why:** waves.\n\n```\n# no heading\n```")
    assert [section.title for section in page.outline] == ["Gales close the pier."]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("**a `*b*` c**", [("code", "*b*"), ("strong", "a `*b*` c")]),
        ("src/**/*.py and snake_case_name, 2 * 3 * 4", []),
        ("`[[no]]` [[yes|label]] _so_", [("code", "[[no]]"), ("wikilink", "yes|label"), ("emphasis", "so")]),
    ],
)
def test_inline_marks(text, found):
    assert [(each.kind, text[slice(*each.inner)]) for each in inlines_in(text)] == found


def test_a_claim_that_was_edited_on_one_line_keeps_its_line_ends():
    assert wrapped_like("one two\n  three four", "one 2 three four five") == "one 2\n  three four five"
