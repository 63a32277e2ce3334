import pytest

from reviewer.errors import Refused
from reviewer.markdown.document import parse_document
from reviewer.markdown.splice import with_fields
from reviewer.markdown.standard_reader import values_of
from tests.support.stashes import Stash, only

HEADERS = {
    "toml": '+++\ntitle = "Deploys"  # kept\ndate = 2026-03-14\n\n[extra]\nweight = 1\n+++\n',
    "json": '{\n  "title": "Deploys",\n  "date": "2026-03-14"\n}\n',
    "obsidian": "---\nDue Date: 2026-03-14\nCost (€): 5\n---\n",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("form", HEADERS)
def test_a_header_is_marked_in_its_own_form(tmp_path, open_review, form, newline):
    stash, original = Stash(tmp_path / "plain", ""), (HEADERS[form] + "Deploys\n").replace("\n", newline)
    stash.write("a", original)
    stash.add("b", "Newer.")
    review = open_review(stash.root)
    assert (review.body("a"), review.memory("a").description) == ("Deploys\n", "Deploys")
    review.supersede("a", by="b")
    marked = values_of(stash.read("a").removesuffix(f"Deploys{newline}"))
    assert marked == values_of(HEADERS[form]) | {"beliefState": "superseded", "supersededBy": ["memory:b"]}
    assert not {"\r", "\n"} & set(stash.read("a").replace(newline, ""))
    review.restore("a")
    assert (review.memory("a").state, review.memory("a").successors) == ("active", ())
    review.undo(), review.undo()
    assert stash.read("a") == original


@pytest.mark.parametrize("header", [*HEADERS.values(), '{"title": "D"}\n'])
def test_a_key_that_is_set_and_removed_leaves_no_trace(header):
    marked = with_fields(parse_document(f"{header}Body"), {"beliefState": "archived"})
    assert with_fields(marked, {"beliefState": None}).text == f"{header}Body"


@pytest.mark.parametrize(
    "header", ["+++\ntitle = \n+++\n", '{\n"title": D\n}\n', "---\nDue Date: [a\n---\n", "---toml\na = 1\n---\n"]
)
def test_a_broken_header_opens_but_is_never_given_a_second(stash, open_review, header):
    stash.write("a", f"{header}Body")
    with pytest.raises(Refused, match="a.md: It starts with a header"):
        open_review().lock("a")
    memory = only(open_review().memories())
    assert memory.state == "active" and "header that cannot be read" in only(memory.problems)


def test_a_mark_that_akm_would_not_see_is_refused(stash, open_review):
    stash.write("a", HEADERS["toml"])
    with pytest.raises(Refused, match="akm would not see a mark in its TOML header"):
        open_review().archive("a")
